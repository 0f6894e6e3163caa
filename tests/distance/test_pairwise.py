import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import LABELS, costs, exhaustive_distance, graph_lists, random_graph, renumbered

import graphalike as ga


@settings(max_examples=60)
@given(graph_lists(4, most_nodes=4), costs(), st.booleans())
def test_table_equals_exhaustive_search(graphs, costs, square):
    graphs.append(renumbered(graphs[0], random.Random(0)))
    rows = graphs if square else graphs[1:3]
    table = ga.pairwise(rows, None if square else graphs, costs=costs, **LABELS)
    truth = [[exhaustive_distance(a, b, costs) for b in graphs] for a in rows]
    assert table.exact.all()
    np.testing.assert_allclose(table, truth, atol=1e-8)


@settings(max_examples=100)
@given(graph_lists(7, most_nodes=6), costs(), st.integers(0, 48), st.booleans())
def test_near_pairs_are_those_of_the_full_table(graphs, costs, pick, square):
    graphs.append(renumbered(graphs[0], random.Random(0)))
    second = None if square else graphs
    full = ga.pairwise(graphs, second, costs=costs, **LABELS).distance
    within = full.flat[pick]
    near = ga.pairwise(graphs, second, within=within, costs=costs, **LABELS)
    wanted = full <= within + 1e-9
    if square:
        wanted &= np.triu(wanted, 1) if costs.is_symmetric else ~np.eye(len(graphs), dtype=bool)
    assert near.complete
    assert [(i, j) for i, j, _ in near] == list(zip(*np.nonzero(wanted), strict=True))
    np.testing.assert_allclose(near.distance, full[wanted], atol=1e-8)


def test_threads_and_deduplication_change_nothing():
    rng = random.Random(0)
    graphs = [random_graph(rng, rng.randint(1, 9), 8) for _ in range(60)]
    graphs += [renumbered(graph, rng) for graph in graphs[:20]]
    plain = ga.pairwise(graphs, graphs, workers=1, deduplicate=False, **LABELS)
    shared = ga.pairwise(graphs, workers=3, **LABELS)
    np.testing.assert_array_equal(shared.distance, plain.distance)
    np.testing.assert_array_equal(shared.similarity, plain.similarity)


def test_graphs_that_colours_cannot_tell_apart_are_not_taken_for_copies():
    hexagon, triangles = nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    for graph in hexagon, triangles:
        graph.add_node("apart")
    assert ga.pairwise([hexagon, triangles]).distance.tolist() == [[0, 4], [4, 0]]
    assert not len(ga.pairwise([hexagon, triangles], within=1))


@pytest.mark.parametrize("within", [0, 1])
def test_copies_among_regular_graphs_are_those_that_networkx_finds(within):
    graphs = [nx.random_regular_graph(3, 10, seed) for seed in range(40)]
    copies = [[j for j, b in enumerate(graphs) if nx.is_isomorphic(a, b)] for a in graphs]
    near = ga.pairwise(graphs, graphs, within=within)
    assert list(near) == [(i, j, 0) for i, listed in enumerate(copies) for j in listed]
    found = ga.Index(graphs).search_many(graphs, within=within)
    assert [[hit.position for hit in hits] for hits in found] == copies


def test_large_regular_graphs_are_told_apart_with_no_time_to_solve():
    graphs = [nx.random_regular_graph(3, 200, seed) for seed in range(10)]
    near = ga.pairwise(graphs, within=1, timeout=0)
    assert near.complete
    assert not len(near)


def test_a_table_needs_a_path_to_be_written_to():
    with pytest.raises(ga.GraphalikeError, match="3 is not a path"):
        ga.pairwise(["C"], out=3)


def test_near_pairs_are_incomplete_when_a_pair_runs_out_of_time():
    graphs = [nx.random_regular_graph(4, 80, seed=seed) for seed in range(2)]
    assert not ga.pairwise(graphs, within=40, timeout=0.001).complete


def test_no_graphs_give_an_empty_table():
    assert ga.pairwise([]).shape == (0, 0)
    assert ga.pairwise([], ["C"]).shape == (0, 1)
    assert list(ga.pairwise(["C"], [], within=1)) == []


def test_an_error_in_a_cost_function_reaches_the_caller():
    def broken(old, new):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        ga.pairwise(["C", "N", "O"] * 50, costs=ga.Costs(node_substitute=broken), workers=2)


@pytest.mark.parametrize("directed", [False, True])
def test_thousands_of_hard_pairs_give_one_distance_from_either_side(directed):
    # Rare paths through the tree show only in numbers; renumbering sends each pair down others.
    rng = random.Random(3)
    graphs = [
        random_graph(rng, rng.randint(11, 14), 15, directed, "aaab", "x", simple=True)
        for _ in range(70)
    ]
    forth = ga.pairwise(graphs, timeout=None, **LABELS)
    back = ga.pairwise([renumbered(graph, rng) for graph in graphs], graphs, timeout=None, **LABELS)
    np.testing.assert_array_equal(forth.distance, back.distance)
