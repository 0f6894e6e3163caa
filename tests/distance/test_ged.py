import math
import os
import random
import signal
import threading
import time
from itertools import count

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from oracle import (
    LABELS,
    apply_edits,
    contents,
    costs,
    exhaustive_distance,
    graph_lists,
    integer_program_distance,
    random_graph,
    renumbered,
)

import graphalike as ga

ODD_COSTS = [
    ga.Costs(),
    ga.Costs(node_insert=0.3, node_delete=2, edge_insert=1.5, edge_substitute=0.25),
    ga.Costs(node_substitute=5, edge_substitute=9),
    ga.Costs(node_substitute={("a", "b"): math.sqrt(0.5)}, edge_delete=math.pi),
    ga.Costs(node_insert=50, node_delete=50, node_substitute=20, edge_insert=0.1),
]


def assert_real_path(match, second):
    assert apply_edits(match) == contents(second)
    assert sum(edit.cost for edit in match.edits) == pytest.approx(match.distance, abs=1e-8)


@settings(max_examples=500)
@given(graph_lists(2), costs())
def test_distance_equals_exhaustive_search(graphs, costs):
    match = ga.ged(*graphs, costs=costs, **LABELS)
    assert match.exact
    assert match.distance == pytest.approx(exhaustive_distance(*graphs, costs), abs=1e-8)
    assert_real_path(match, graphs[1])


@settings(max_examples=150)
@given(graph_lists(2), costs())
def test_bounds_bracket_the_truth_with_no_time_at_all(graphs, costs):
    match = ga.ged(*graphs, costs=costs, timeout=0, **LABELS)
    truth = exhaustive_distance(*graphs, costs)
    assert match.lower_bound - 1e-8 <= truth <= match.distance + 1e-8
    assert_real_path(match, graphs[1])


@pytest.mark.parametrize("seed", range(20))
def test_pairs_hard_enough_for_the_strong_bound_equal_an_integer_program(seed):
    rng, costs = random.Random(seed), ODD_COSTS[seed % len(ODD_COSTS)]
    first, second = (
        random_graph(rng, rng.randint(12, 15), 15, directed=seed % 2, simple=seed % 3 == 0)
        for _ in range(2)
    )
    truth = integer_program_distance(first, second, costs)
    for timeout in (0, 5e-5, 2e-4, None):
        match = ga.ged(first, second, costs=costs, timeout=timeout, **LABELS)
        assert match.lower_bound - 1e-6 <= truth <= match.distance + 1e-6
        assert_real_path(match, second)
    assert match.exact


@pytest.mark.parametrize("seed", range(10))
def test_node_order_and_argument_order_change_nothing(seed):
    rng = random.Random(seed)
    first, second = (random_graph(rng, rng.randint(16, 24), 24, seed % 2) for _ in range(2))
    distance = ga.ged(first, second, timeout=None, **LABELS).distance
    shuffled = renumbered(second, rng), renumbered(first, rng)
    assert ga.ged(*shuffled, timeout=None, **LABELS).distance == distance


def _labelled_pair(*edges):
    graph = nx.Graph(edges)
    graph.add_nodes_from([(0, {"kind": "A"}), (1, {"kind": "B"})])
    return graph


@pytest.mark.parametrize(
    ("first", "second", "distance"),
    [
        (nx.Graph([(0, 0)]), nx.Graph(), 2),
        (nx.Graph(), nx.Graph(), 0),
        (nx.complete_graph(3), nx.complete_graph(4), 4),
        (nx.star_graph(3), nx.path_graph(4), 2),
        (nx.path_graph(5), nx.cycle_graph(5), 1),
        (nx.DiGraph([(0, 1), (1, 2)]), nx.DiGraph([(0, 1), (2, 1)]), 2),
        (nx.MultiGraph([(0, 1)] * 3), nx.path_graph(2), 2),
        (nx.complete_bipartite_graph(20, 20), nx.complete_graph(40), 380),
    ],
)
def test_known_distances(first, second, distance):
    for match in (ga.ged(first, second), ga.ged(second, first)):
        assert (match.distance, match.exact) == (distance, True)


def test_an_edge_never_becomes_a_loop():
    edge, loop = _labelled_pair((0, 1)), _labelled_pair((0, 0))
    assert ga.ged(edge, loop, node_label="kind").distance == 2
    assert ga.ged(loop, edge, node_label="kind").distance == 2


@pytest.mark.parametrize("nodes", [63, 64, 65, 300, 2048])
def test_a_renumbered_copy_with_two_edits_is_found_at_any_size(nodes):
    rng = random.Random(nodes)
    graph = random_graph(rng, nodes, 2 * nodes, simple=True)
    copy = renumbered(graph, rng)
    assert ga.ged(graph, copy, timeout=None, **LABELS).similarity == 1
    copy.remove_edges_from(list(copy.edges)[:2])
    match = ga.ged(graph, copy, timeout=None, **LABELS)
    assert (match.distance, match.exact) == (2, True)


@pytest.mark.parametrize("costs", ODD_COSTS)
def test_a_large_copy_is_at_distance_zero_under_any_costs(costs):
    rng = random.Random(0)
    graph = random_graph(rng, 150, 40_000)
    near = ga.pairwise(
        [graph], [renumbered(graph, rng)], within=0, costs=costs, timeout=None, **LABELS
    )
    assert list(near) == [(0, 0, 0)]


@pytest.mark.parametrize(("nodes", "edges"), [(120, 400), (400, 30_000)])
def test_a_pair_too_hard_to_finish_returns_a_path_and_a_bound(nodes, edges):
    first, second = (random_graph(random.Random(seed), nodes, edges) for seed in (1, 2))
    match = ga.ged(first, second, timeout=0.05, **LABELS)
    assert not match.exact
    assert match.lower_bound < match.distance < 2 * edges + nodes
    assert apply_edits(match) == contents(second) if nodes < 200 else len(match.mapping) == nodes


@pytest.mark.parametrize(("degree", "nodes"), [(3, 300), (4, 200)])
def test_a_near_copy_of_a_regular_graph_is_proven(degree, nodes):
    graph = nx.random_regular_graph(degree, nodes, seed=0)
    copy = renumbered(graph, random.Random(0))
    assert ga.ged(graph, copy).distance == 0
    copy.remove_edges_from(list(copy.edges)[::150])
    match = ga.ged(graph, copy)
    assert (match.distance, match.exact) == (len(graph.edges) - len(copy.edges), True)


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize("call", ["ged", "pairwise", "search", "fingerprint"])
def test_ctrl_c_stops_a_call_that_has_no_time_limit(call):
    graphs = [nx.gnm_random_graph(80, 400, seed=seed) for seed in range(6)]
    many = ga.GraphSet(graphs)[[0] * 1000]
    ga.Index(graphs).search(graphs[0], k=1)
    ga.fingerprint(graphs)
    calls = {
        "ged": lambda: ga.ged(*graphs[:2], timeout=None),
        "fingerprint": lambda: all(ga.fingerprint(many, workers=1).size for _ in count()),
        "pairwise": lambda: ga.pairwise(graphs, timeout=None, workers=2),
        "search": lambda: ga.Index(graphs).search_many(graphs, k=3, timeout=None, workers=2),
    }
    threads = threading.active_count()
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        calls[call]()
    timer.join()
    assert threading.active_count() == threads


def test_the_kernels_clock_is_pythons():
    from graphalike.native.clock import monotonic

    read = pytest.importorskip("numba").njit(lambda: monotonic())
    read()
    assert time.monotonic() - 1e-6 <= read() <= time.monotonic() + 1e-6


def test_mapping_and_edits_use_the_users_node_names():
    first, second = nx.path_graph("abc"), nx.path_graph([("x", 1), ("y", 2)])
    nx.set_node_attributes(first, {"a": 1, "b": 2, "c": 3}, "kind")
    nx.set_node_attributes(second, {("x", 1): "1", ("y", 2): 2.0}, "kind")
    match = ga.ged(first, second, node_label="kind")
    assert match.mapping == {"a": ("x", 1), "b": ("y", 2)}
    assert [(edit.action, edit.first) for edit in match.edits] == [
        ("delete", ("b", "c")),
        ("delete", "c"),
    ]
    assert match.similarity == pytest.approx(math.exp(-2 / 2.5))


def test_a_converted_graph_lends_its_labels_to_the_other():
    graph = _labelled_pair((0, 1))
    other = graph.copy()
    other.nodes[0]["kind"] = "Z"
    assert ga.ged(ga.Graph(graph, node_label="kind"), other).distance == 1
    assert ga.ged(ga.Graph(graph, node_label="kind"), other, node_label=None).distance == 0


def test_attributes_in_another_order_are_not_compared_crosswise():
    graph = nx.Graph()
    graph.add_node(0, a="x", b="y")
    first, second = (ga.Graph(graph, node_label=list(names)) for names in ("ab", "ba"))
    with pytest.raises(ga.GraphalikeError, match="the same node label"):
        ga.ged(first, second)
    assert ga.ged(first, second, node_label=["a", "b"]).distance == 0


@settings(max_examples=150)
@given(graph_lists(2))
def test_common_subgraph_equals_exhaustive_search(graphs):
    first, second = graphs
    forbidding = ga.Costs(
        node_insert=0, node_delete=0, node_substitute=math.inf, edge_substitute=math.inf
    )
    unshared = exhaustive_distance(first, second, forbidding)
    common = ga.mcs(first, second, **LABELS)
    assert common.exact
    assert common.size == len(common.edges) == (first.size() + second.size() - unshared) / 2
    assert all(second.has_edge(common.mapping[u], common.mapping[v]) for u, v in common.edges)
    assert all(first.nodes[u] == second.nodes[v] for u, v in common.mapping.items())


@pytest.mark.parametrize("cost", [np.int32(300), np.uint8(200), np.float16(2)])
def test_numpy_costs_count_as_their_values(cost):
    edits = ("node_insert", "node_delete", "node_substitute", "edge_insert", "edge_delete")
    assert ga.ged("CCO", "CCN", costs=ga.Costs(**dict.fromkeys(edits, cost))).distance == cost


@pytest.mark.parametrize("substitution", [0.1, {("O", "N"): 0.1}, lambda old, new: 0.1])
def test_a_substitution_is_not_rounded_away_beside_huge_costs(substitution):
    def distance(huge):
        costs = ga.Costs(node_insert=huge, node_delete=huge, node_substitute=substitution)
        return ga.ged("CCO", "CCN", costs=costs).distance

    assert distance(1e6) == pytest.approx(0.1)
    with pytest.raises(ga.GraphalikeError, match="digits"):
        distance(1e9)


def test_a_computed_cost_may_be_next_to_nothing():
    costs = ga.Costs(node_substitute=lambda old, new: 1e-17)
    assert ga.ged("CCO", "CCN", costs=costs).distance == pytest.approx(0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ga.Costs(edge_insert=-1), "edge_insert must be a number of at least 0"),
        (lambda: ga.Costs(node_delete=math.nan), "node_delete"),
        (lambda: ga.Costs(node_delete=10**400), "out of range"),
        (lambda: ga.Costs(node_delete=math.inf), "must be finite"),
        (lambda: ga.Costs(node_substitute={"C": 1}), "not a pair"),
        (lambda: ga.ged("C", "N", costs=ga.Costs(node_substitute=lambda a, b: -1)), "'C', 'N'"),
        (lambda: ga.ged("C", "N", costs={"node_insert": 1}), "must be a `Costs`"),
        (lambda: ga.ged("C", "N", costs=ga.Costs(node_insert=1e15, edge_insert=0.1)), "digits"),
        (lambda: ga.ged("C", "N", timeout=-1), "timeout must be"),
        (lambda: ga.ged(nx.DiGraph([(0, 1)]), nx.path_graph(2)), "One graph is directed but"),
        (lambda: ga.ged("C", ga.Index(["N"]).search("C")[0]), "is a Hit, not a graph"),
        (lambda: ga.ged(nx.path_graph(2049), nx.path_graph(2)), "2,049 nodes"),
        (lambda: ga.ged(nx.path_graph(2), nx.path_graph(2), node_label="kind"), '"kind"'),
        (lambda: ga.ged(["C", "N"], "C"), "one graph"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ga.GraphalikeError, match=cause):
        call()
