import dress as reference
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import graphalike as ga
from graphalike.fingerprints import dress as module
from graphalike.fingerprints import equation


def expected_values(graph, weight=lambda u, v, data: data.get("w", 1)):
    edges = list(graph.edges(data=True))
    return reference.fit(
        len(graph),
        [u for u, _, _ in edges],
        [v for _, v, _ in edges],
        weights=[float(weight(*edge)) for edge in edges],
        variant=reference.DIRECTED if graph.is_directed() else reference.UNDIRECTED,
    ).edge_dress


def renumbered(graph, seed):
    random = np.random.default_rng(seed)
    copy, edges = type(graph)(), list(graph.edges(data=True))
    copy.add_nodes_from((node, graph.nodes[node]) for node in random.permutation(len(graph)))
    copy.add_edges_from(edges[i] for i in random.permutation(len(edges)))
    return copy


@st.composite
def weighted_graphs(draw, kinds):
    graph = nx.empty_graph(draw(st.integers(2, 9)), draw(st.sampled_from(kinds)))
    node = st.integers(0, len(graph) - 1)
    weight = st.sampled_from([1, 0, 0.1, 0.7, 3.3, 1e-9, 1e12])
    ends = st.tuples(node, node).filter(lambda edge: edge[0] != edge[1] or graph.is_multigraph())
    for u, v in draw(st.lists(ends, min_size=1, max_size=30)):
        graph.add_edge(u, v, w=draw(weight))
    return graph


@given(weighted_graphs([nx.Graph, nx.DiGraph]))
def test_values_equal_the_reference(graph):
    assert ga.dress(graph, weight="w") == pytest.approx(expected_values(graph), abs=1e-9, rel=1e-9)
    assert ga.dress(graph) == pytest.approx(expected_values(graph, lambda *_: 1), abs=1e-9)


@given(weighted_graphs([nx.MultiGraph, nx.MultiDiGraph]), st.integers(0, 99))
def test_numbering_changes_no_bit(graph, seed):
    first, second = ga.fingerprint([graph, renumbered(graph, seed)], weight="w")
    assert first.tobytes() == second.tobytes()


@pytest.mark.parametrize(
    "graph",
    [nx.petersen_graph(), nx.complete_graph(30), nx.random_regular_graph(7, 40, seed=1)],
    ids=["Petersen", "complete", "7-regular"],
)
def test_numbering_changes_no_bit_of_a_regular_graph(graph):
    rows = ga.fingerprint([renumbered(graph, seed) for seed in range(10)])
    assert len({row.tobytes() for row in rows}) == 1


def test_workers_pauses_and_overflowing_triangles_change_no_bit(monkeypatch):
    graphs = [nx.path_graph(4), nx.gnp_random_graph(70, 0.8, seed=0), nx.empty_graph(2)]
    graphs += [nx.powerlaw_cluster_graph(300, 4, 0.5, seed=0), nx.complete_graph(5)]
    in_one_go = ga.fingerprint(graphs, workers=1)
    monkeypatch.setattr(module, "RUN_EDGES", 100)
    monkeypatch.setattr(module, "STEPS_AT_A_TIME", 1)
    monkeypatch.setattr(equation, "TRIANGLE_ROOM", 0)
    assert ga.fingerprint(graphs, workers=3).tobytes() == in_one_go.tobytes()
    assert ga.dress(graphs[1]) == pytest.approx(expected_values(graphs[1]), abs=1e-9)


@pytest.mark.parametrize("percentiles", [2, 20, 80])
def test_fingerprint_equals_its_definition_in_numpy(percentiles):
    graphs = [nx.gnm_random_graph(12 + seed, 8 + 15 * seed, seed=seed) for seed in range(12)]
    for graph, row in zip(graphs, ga.fingerprint(graphs, percentiles=percentiles), strict=True):
        values = np.array(expected_values(graph))
        assert row == pytest.approx(
            [
                *np.percentile(values, np.linspace(0, 100, percentiles)),
                entropy(np.histogram(values, 50)[0], base=2),
                len(values),
                len(np.unique(values.round(8))),
                np.mean(values < 1e-10),
            ]
        )


def test_values_near_zero_are_counted():
    graph = nx.Graph([(0, 1, {"w": 1e15}), (1, 2, {"w": 1}), (2, 3, {"w": 1e15})])
    assert ga.fingerprint(graph, weight="w")[0, -1] == pytest.approx(1 / 3)


def test_loops_are_ignored_and_parallel_edges_add_up():
    graph = nx.MultiGraph([(0, 0), (0, 1), (0, 1), (1, 2)])
    double, single = expected_values(nx.Graph([(0, 1, {"w": 2}), (1, 2)]))
    assert ga.dress(graph) == pytest.approx([2, double, double, single])
    assert ga.fingerprint(graph)[0, -3] == 3


def test_graphs_without_edges_are_all_zero():
    assert not ga.fingerprint([nx.Graph(), nx.empty_graph(3), nx.Graph([(0, 0)])]).any()
    assert ga.dress(nx.empty_graph(3)).shape == (0,)
    assert ga.fingerprint([]).shape == (0, 84)


def test_label_weights_follow_the_ranks():
    graph = nx.cycle_graph(6)
    nx.set_node_attributes(graph, dict(enumerate("OCCNCN")), "element")

    def by_ranks(rank, count):
        def weight(u, v, _):
            low, high = sorted(rank[graph.nodes[x]["element"]] for x in (u, v))
            return low * count + high + 1

        return pytest.approx(expected_values(graph, weight))

    found = ga.dress(graph, node_label="element", label_weights=True)
    assert found == by_ranks({"C": 0, "N": 1, "O": 2}, 3)
    found = ga.dress(graph, node_label="element", label_weights=["O"])
    assert found == by_ranks({"O": 0, "C": 1, "N": 1}, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "w"}, "weight -1"),
        ({"percentiles": 0}, "percentiles must be"),
        ({"label_weights": True}, "need node labels"),
        ({"label_weights": "element"}, "list of labels"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ga.GraphalikeError, match=message):
        ga.fingerprint(nx.Graph([(0, 1, {"w": -1})]), **options)


def test_a_weight_that_was_not_kept_is_refused():
    with pytest.raises(ga.GraphalikeError, match="weight='w'"):
        ga.fingerprint(ga.GraphSet(nx.Graph([(0, 1, {"w": 2})])), weight="w")
