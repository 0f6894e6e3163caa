"""The DRESS equation, as kernels.

With N[u] the neighbours of u and u itself, and the term t(u, x) = W(u, x) d(u, x):

    d(u, v) <- sum over x in both N[u] and N[v] of (t(u, x) + t(v, x)) / (|u| |v|)
    |u|^2    = sum over x in N[u] of t(u, x)

Each term is split into a coarse and a fine part, each on a grid on which sums are exact. So no
numbering of the nodes changes a single bit, and nothing has to be sorted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.fingerprints.pairs import (
    LOOP,
    Edges,
    Floats,
    Indices,
    Pairs,
    find_pairs,
    list_triangles,
)
from graphalike.graphs.columns import Offsets
from graphalike.jit import kernel, step

Parts = NDArray[np.complex128]
"""The coarse part of a number as the real component, and the fine part as the imaginary one."""

MAX_ROUNDS = 100
TOLERANCE = 1e-6
SELF_VALUE = 2.0
SELF_TERM = 2.0 * SELF_VALUE
LANES = 8
EPSILON = 2.0**-52
TRIANGLE_ROOM = 1 << 22
"""Triangles kept between rounds, unless there are more edges. If they overflow, each round lists
them anew, a roomful at a time."""


class Graphs(NamedTuple):
    node_offsets: Offsets
    edge_offsets: Offsets
    edges: Edges
    weights: Floats
    """What each edge adds to W."""


class Sums(NamedTuple):
    """Room for the rounds of one graph."""

    values: Floats
    terms: Parts
    common: Parts
    """For each pair, the sum over its common neighbours."""
    at_node: Parts
    inverse_norms: Floats
    triangles: Indices


class Place(NamedTuple):
    """How far the work has come."""

    graph: int = 0
    rounds: int = 0
    pair: int = 0
    """The next pair whose triangles this round needs."""
    triangles: int = -1
    """How many the graph has, once they are all known to fit."""


def room_for_sums(nodes: int, edges: int) -> Sums:
    terms, common = np.zeros((2, edges), np.complex128)
    triangles = np.empty((min(int(edges**1.5), TRIANGLE_ROOM) + 4 * edges, 3), np.uint32)
    at_node = np.zeros(nodes, np.complex128)
    return Sums(np.empty(edges), terms, common, at_node, np.ones(nodes + LANES), triangles)


@kernel
def solve(
    graphs: Graphs, pairs: Pairs, sums: Sums, place: Place, steps: int, out: Floats
) -> tuple[int, int, int, int]:
    """Work on the value of every edge for about `steps` steps. Return the place to go on from."""
    while place.graph < len(graphs.node_offsets) - 1 and steps > 0:
        place, steps = _solve_one(graphs, pairs, sums, place, steps, out)
    return place.graph, place.rounds, place.pair, place.triangles


@step
def _solve_one(
    graphs: Graphs, pairs: Pairs, sums: Sums, place: Place, steps: int, out: Floats
) -> tuple[Place, int]:
    graph, rounds, pair, triangles = place
    nodes = graphs.node_offsets[graph + 1] - graphs.node_offsets[graph]
    first, last = graphs.edge_offsets[graph], graphs.edge_offsets[graph + 1]
    if rounds == 0 and pair == 0:
        find_pairs(pairs, nodes, graphs.edges[first:last], graphs.weights[first:last])
        sums.values[: pairs.starts[nodes]] = 1.0
    count, most_terms, largest = pairs.starts[nodes], 1, 0.0
    for node in range(nodes):
        most_terms = max(most_terms, 2 * pairs.degrees[node])
    for i in range(count):
        largest = max(largest, pairs.weights[i] * sums.values[i])

    while steps > 0:
        if pair == 0:
            _sum_at_nodes(pairs, sums, count, largest, most_terms)
        listed = triangles
        if triangles < 0:
            following, listed = list_triangles(pairs, pair, count, sums.triangles)
            triangles = listed if pair == 0 and following == count else -1
            pair = following if following < count else 0
        _sum_over_triangles(sums, listed)
        steps -= 1 + nodes + count + listed
        if pair == 0:
            change, largest = _update(pairs, sums, nodes, count)
            rounds += 1
            if change < TOLERANCE or rounds == MAX_ROUNDS:
                for edge in range(last - first):
                    its_pair = pairs.of_edge[edge]
                    out[first + edge] = SELF_VALUE if its_pair == LOOP else sums.values[its_pair]
                return Place(graph + 1, 0, 0, -1), steps
    return Place(graph, rounds, pair, triangles), steps


@step
def _sum_at_nodes(pairs: Pairs, sums: Sums, count: int, largest: float, most_terms: int) -> None:
    # Adding and subtracting a number above every sum rounds a term to that number's last place.
    above_coarse = 2 * most_terms * largest
    above_fine = 4 * most_terms * EPSILON * above_coarse
    for pair in range(count):
        term = pairs.weights[pair] * sums.values[pair]
        coarse = (term + above_coarse) - above_coarse
        sums.terms[pair] = parts = complex(coarse, (term - coarse + above_fine) - above_fine)
        sums.at_node[pairs.owners[pair]] += parts
        sums.at_node[pairs.others[pair]] += parts


@step
def _sum_over_triangles(sums: Sums, listed: int) -> None:
    for i in range(listed):
        uv, ux, vx = sums.triangles[i, 0], sums.triangles[i, 1], sums.triangles[i, 2]
        first, second, third = sums.terms[uv], sums.terms[ux], sums.terms[vx]
        sums.common[uv] += second + third
        sums.common[ux] += first + third
        sums.common[vx] += first + second


@step
def _update(pairs: Pairs, sums: Sums, nodes: int, count: int) -> tuple[float, float]:
    """End a round, and clear its sums. Returns the largest change and the largest term."""
    for node in range(nodes):
        sums.inverse_norms[node] = SELF_TERM + _whole(sums.at_node[node])
        sums.at_node[node] = 0
    for node in range(-(-nodes // LANES) * LANES):  # Apart and in whole vectors, for speed.
        sums.inverse_norms[node] = 1 / np.sqrt(sums.inverse_norms[node])
    change = largest = 0.0
    for pair in range(count):
        weight, old = pairs.weights[pair], sums.values[pair]
        shared = 2 * (SELF_TERM + weight * old) + _whole(sums.common[pair])
        scale = sums.inverse_norms[pairs.owners[pair]] * sums.inverse_norms[pairs.others[pair]]
        sums.values[pair] = new = shared * scale
        sums.common[pair] = 0
        change, largest = max(change, abs(new - old)), max(largest, weight * new)
    return change, largest


@step
def _whole(parts: complex) -> float:
    return parts.real + parts.imag
