import networkx as nx
import numpy as np
import pytest
from contents import contents, expected
from scipy import sparse

import graphalike as ga
from graphalike.graphs.convert import as_data
from graphalike.graphs.labels import Labelling


def labelled(kind=nx.Graph):
    graph = kind([("a", "b", {"w": 1}), ("b", "a", {"w": 2}), ("c", "c", {"w": 3})])
    graph.add_node("d")
    for i, node in enumerate(graph):
        graph.add_node(node, kind=i % 2, size=i)
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_graphs_and_views_lose_nothing(kind):
    for graph in labelled(kind), labelled(kind).subgraph("abd"):
        assert contents(ga.Graph(graph, "kind", "w")) == expected(graph, "kind", "w")


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_igraph_equals_networkx(kind):
    theirs = pytest.importorskip("igraph").Graph.from_networkx(labelled(kind), "name")
    assert contents(ga.Graph(theirs, "kind", "w")) == expected(labelled(kind), "kind", "w")


def test_a_sparse_matrix_is_undirected_if_its_whole_collection_is_symmetric():
    symmetric, other = sparse.csr_array([[3, 2], [2, 0]]), sparse.coo_matrix([[0, 2], [1, 0]])
    graph = nx.Graph([(0, 0, {"weight": 3}), (0, 1, {"weight": 2})])
    assert contents(ga.Graph(symmetric, edge_label="weight")) == expected(graph, None, "weight")
    both = ga.GraphSet([symmetric, other], edge_label="weight")
    assert contents(both[0]) == expected(graph.to_directed(), None, "weight")
    with pytest.raises(ga.GraphalikeError, match="must be square"):
        ga.Graph(sparse.csr_array(np.ones((2, 3))))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pyg_graphs_and_batches_pair_their_arcs():
    pyg, torch = pytest.importorskip("torch_geometric.data"), pytest.importorskip("torch")
    graph = pyg.Data(
        x=torch.tensor([[1.0, 0], [0, 1], [0, 1]]),
        edge_index=torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]),
        edge_attr=torch.tensor([[5], [5], [6], [6]]),
        y=torch.tensor([1]),
    )
    batch = pyg.Batch.from_data_list([graph, graph])
    found = ga.GraphSet(batch, "x", "edge_attr", node_features="x")
    edges = {(frozenset([0, 1]), 5): 1, (frozenset([1, 2]), 6): 1}
    assert contents(found[1]) == (False, {0: (1, 0), 1: (0, 1), 2: (0, 1)}, edges)
    assert found.columns["y"] == ["1", "1"]
    assert found.data.node_features.shape == (6, 2)


def test_a_mapping_names_its_graphs():
    assert ga.GraphSet({"x": "CCO", "y": ga.Graph("CC")}).names == ["x", "y"]
    assert ga.GraphSet({1: nx.karate_club_graph()}).names == ["1"]


def test_a_converted_graph_narrows_its_labels_but_never_ignores_a_typed_one():
    graph = ga.Graph(labelled(), ["kind", "size"], "w")
    assert contents(ga.Graph(graph, "kind", None)) == expected(labelled(), "kind")
    with pytest.raises(ga.GraphalikeError, match=r"read with edge_label='w'.* edge_label='v'"):
        ga.Graph(graph, edge_label="v")
    with pytest.raises(ga.GraphalikeError, match="read with node_label=None"):
        ga.Graph(ga.Graph(labelled()), "kind")
    with pytest.raises(ga.GraphalikeError, match="read with weight=None"):
        ga.GraphSet(graph, weight="w")


def test_a_remembered_labelling_accepts_a_query_that_chose_its_own_attribute():
    query = ga.Graph(labelled(), "kind")
    data = as_data(query, Labelling(("label",), ()))
    assert data.node_labels.tolist() == [0, 1, 0, 1]


def test_a_converted_molecule_can_take_other_labels():
    assert contents(ga.Graph(ga.Graph("C[O-]"), "charge"))[1] == {0: 0, 1: -1}


@pytest.mark.parametrize(
    ("graphs", "cause"),
    [
        ("C1CC", r'^"C1CC" is not valid SMILES \(unclosed ring\)\.$'),
        (["CC", ""], "Item 1: the SMILES is empty"),
        (["CC", None], "Item 1 is a NoneType, not a graph"),
        (__file__, "Use `read` for a file"),
        ([nx.Graph([(0, 1)]), nx.DiGraph([(0, 1)])], "is directed but"),
    ],
)
def test_what_is_no_graph_is_refused(graphs, cause):
    with pytest.raises(ga.GraphalikeError, match=cause):
        ga.GraphSet(graphs)


def test_smiles_against_other_labels_is_refused_with_the_reason():
    with pytest.raises(ga.GraphalikeError, match=r'"CCO" .* "label": molecules have only element'):
        as_data("CCO", Labelling(("label",), ("label",)))


def test_features_may_be_text_and_a_missing_one_names_its_graph():
    graph = nx.Graph(name="g")
    graph.add_nodes_from([(0, {"f": "[1, 2.5]"}), (1, {"f": "3|4"})])
    assert ga.GraphSet(graph, node_features="f").data.node_features.tolist() == [[1, 2.5], [3, 4]]
    graph.add_node(2)
    with pytest.raises(ga.GraphalikeError, match='one in "g" holds nothing'):
        ga.GraphSet(graph, node_features="f")


def test_misused_sets_say_what_to_write():
    graphs = ga.GraphSet({"ethane": "CC", "methanol": "CO"})
    with pytest.raises(ga.GraphalikeError, match=r"graphs\.names\.index\('methanol'\)"):
        graphs["methanol"]
    assert graphs[graphs.names.index("methanol")].name == "methanol"
    with pytest.raises(ga.GraphalikeError, match="one edge attribute"):
        ga.GraphSet([nx.path_graph(2)], weight=["a", "b"])
