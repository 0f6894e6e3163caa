import networkx as nx
import numpy as np
import pytest

from graphalike import GraphSet
from graphalike.graphs.perturb import perturb


def collection(directed, nodes=4):
    rng = np.random.default_rng(0)
    graphs = [nx.gnp_random_graph(nodes, 0.5, seed, directed) for seed in range(8)]
    for graph in graphs:
        nx.set_node_attributes(graph, {n: "CNO"[rng.integers(3)] for n in graph}, "kind")
        nx.set_edge_attributes(graph, {e: "-="[rng.integers(2)] for e in graph.edges}, "bond")
    return GraphSet(graphs, node_label="kind", edge_label="bond")


def distance(a, b):
    return nx.graph_edit_distance(a.to_networkx(), b.to_networkx(), dict.__eq__, dict.__eq__)


@pytest.mark.parametrize("directed", [False, True])
def test_distance_is_at_most_the_number_of_edits(directed):
    graphs = collection(directed)
    sources, edits = np.arange(40) % 8, np.arange(40) % 5
    copies = GraphSet(perturb(graphs.data, sources, edits, seed=1, renumber=True))
    found = np.array([distance(graphs[s], copy) for s, copy in zip(sources, copies, strict=True)])
    assert (found <= edits).all()
    assert (found[edits == 1] == 1).all()
    assert found.sum() > 0.7 * edits.sum()


def test_copies_stay_simple_and_keep_a_node():
    for copy in GraphSet(perturb(collection(False).data, np.arange(200) % 8, 30)):
        graph = copy.to_networkx()
        assert len(graph) and not graph.is_multigraph() and not nx.number_of_selfloops(graph)


def test_the_seed_decides_and_renumbering_moves_nodes():
    data = collection(False, nodes=9).data
    first, again, other = (perturb(data, [3], 0, seed, renumber=True).edges for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()
    assert (perturb(data, [3], 0).edges == data.take(slice(3, 4)).edges).all()


def test_graphs_that_allow_no_edit_are_copied_as_they_are():
    data = GraphSet([nx.empty_graph(0), nx.empty_graph(1)]).data
    assert perturb(data, [0, 1], 3).node_counts.tolist() == [0, 1]
    assert len(perturb(data, [], 3)) == 0
