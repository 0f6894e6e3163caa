"""Each classic method against a plain statement of its definition."""

import math
from dataclasses import replace
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import (
    LABELS,
    apply_edits,
    contents,
    costs,
    exhaustive_distance,
    graph_lists,
    mapping_costs,
)
from scipy.optimize import linear_sum_assignment

import graphalike as ga

# Whole numbers, so that ties fall the same way here and in the kernels.
whole_costs = st.builds(
    ga.Costs,
    **{
        f"{part}_{action}": st.integers(1, 4)
        for part in ("node", "edge")
        for action in ("insert", "delete", "substitute")
    },
)


def edges_at(graph, node):
    """The direction and label of each edge at a node, loops aside."""
    directed = graph.is_directed()
    return [
        (u == node and directed, bond)
        for u, v, bond in graph.edges(data="bond")
        if (u == node) != (v == node)
    ]


def alone(graph, node):
    """The node with its loops."""
    return graph.subgraph([] if node is None else [node]).copy()


def node_cost(first, u, second, v, costs):
    mapping = {} if None in (u, v) else {u: v}
    return mapping_costs(alone(first, u), alone(second, v), costs)(mapping)


def edge_substitution(ours, theirs, costs):
    return math.inf if ours[0] != theirs[0] else costs.edge_substitute * (ours[1] != theirs[1])


def star_cost(first, u, second, v, costs):
    ours, theirs = edges_at(first, u), edges_at(second, v)
    removal = costs.edge_delete + costs.edge_insert
    gains = np.array(
        [[max(0, removal - edge_substitution(p, q, costs)) for q in theirs] for p in ours]
    )
    gains = gains.reshape(len(ours), len(theirs))
    kept = gains[linear_sum_assignment(gains, maximize=True)].sum()
    edges = len(ours) * costs.edge_delete + len(theirs) * costs.edge_insert - kept
    return node_cost(first, u, second, v, costs) + edges


@pytest.mark.parametrize("method", ["beam", "hungarian", "vj"])
@settings(max_examples=60)
@given(graphs=graph_lists(2), costs=costs())
def test_an_approximation_is_a_real_edit_path(method, graphs, costs):
    match = ga.ged(*graphs, costs=costs, method=method, **LABELS)
    assert match.lower_bound - 1e-8 <= exhaustive_distance(*graphs, costs) <= match.distance + 1e-8
    assert apply_edits(match) == contents(graphs[1])
    assert sum(edit.cost for edit in match.edits) == pytest.approx(match.distance, abs=1e-8)


@pytest.mark.parametrize("method", ["hungarian", "vj"])
@settings(max_examples=60)
@given(graphs=graph_lists(2, most_nodes=4), costs=whole_costs)
def test_bipartite_methods_follow_a_best_assignment_of_stars(method, graphs, costs):
    first, second = graphs
    assume(len({bond for graph in graphs for *_, bond in graph.edges(data="bond")}) <= 8)
    stars = {
        (u, v): star_cost(first, u, second, v, costs)
        for u in [*first, None]
        for v in [*second, None]
    }

    def assignment_cost(images):
        inserted = sum(stars[None, v] for v in second if v not in images)
        return inserted + sum(stars[pair] for pair in zip(first, images, strict=True))

    mapping = ga.ged(first, second, costs=costs, method=method, **LABELS).mapping
    every = set(permutations([*second, *[None] * len(first)], len(first)))
    assert assignment_cost([mapping.get(u) for u in first]) == min(map(assignment_cost, every))


@settings(max_examples=40)
@given(graph_lists(2, most_nodes=6), whole_costs)
def test_beam_keeps_the_ten_cheapest_paths_of_each_length(graphs, costs):
    first, second = graphs
    paths = [{}]
    for u in first:
        done = first.subgraph(range(u + 1))
        longer = [
            path if v is None else path | {u: v}
            for path in paths
            for v in [*second, None]
            if v not in path.values()
        ]
        longer.sort(
            key=lambda path: mapping_costs(done, second.subgraph(path.values()), costs)(path)
        )
        paths = longer[:10]
    expected = min(map(mapping_costs(first, second, costs), paths))
    assert ga.ged(first, second, costs=costs, method="beam", **LABELS).distance == expected


def hausdorff(ours, theirs, delete, insert, substitute):
    total = sum(min([delete(x), *(substitute(x, y) / 2 for y in theirs)]) for x in ours)
    return total + sum(min([insert(y), *(substitute(x, y) / 2 for x in ours)]) for y in theirs)


@settings(max_examples=60)
@given(graph_lists(2), whole_costs)
def test_hed_is_its_definition_and_a_lower_bound(graphs, costs):
    first, second = graphs
    costs = replace(costs, edge_substitute=min(costs.edge_substitute, 2))

    def substitute(u, v):
        ours, theirs = edges_at(first, u), edges_at(second, v)
        edges = hausdorff(
            ours,
            theirs,
            lambda _: costs.edge_delete,
            lambda _: costs.edge_insert,
            lambda p, q: edge_substitution(p, q, costs),
        )
        surplus = len(ours) - len(theirs)
        edges = max(edges, surplus * costs.edge_delete, -surplus * costs.edge_insert)
        return node_cost(first, u, second, v, costs) + edges / 2

    nodes = hausdorff(
        first,
        second,
        lambda u: (
            node_cost(first, u, second, None, costs)
            + len(edges_at(first, u)) * costs.edge_delete / 2
        ),
        lambda v: (
            node_cost(first, None, second, v, costs)
            + len(edges_at(second, v)) * costs.edge_insert / 2
        ),
        substitute,
    )
    surplus = len(first) - len(second)
    match = ga.ged(first, second, costs=costs, method="hed", **LABELS)
    assert match.lower_bound == max(
        nodes, surplus * costs.node_delete, -surplus * costs.node_insert
    )
    assert match.lower_bound <= exhaustive_distance(first, second, costs)
    assert math.isnan(match.distance) and not match.exact


def test_baselines_get_no_isomorphism_shortcut():
    cycle = nx.cycle_graph(8)
    star_polygon = nx.empty_graph(8)
    star_polygon.add_edges_from((i, (i + 3) % 8) for i in range(8))
    table = ga.pairwise([cycle, star_polygon], method="hungarian")
    assert table.distance[0, 1] == ga.ged(cycle, star_polygon, method="hungarian").distance > 0
    assert not table.exact[0, 1]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ga.ged("C", "N", method="astar"), "method is exact, beam"),
        (lambda: ga.ged("C", "N", method="hed").edits, "only a lower bound"),
        (lambda: ga.pairwise(["C"], within=1, method="vj"), "need the exact method"),
        (lambda: ga.ged(nx.path_graph(501), nx.Graph(), method="beam"), "at most 500"),
    ],
)
def test_misuse_names_its_cause(call, cause):
    with pytest.raises(ga.GraphalikeError, match=cause):
        call()
