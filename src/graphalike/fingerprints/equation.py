"""The DRESS equation, as kernels.

With N[u] the neighbours of u and u itself, and the term t(u, x) = W(u, x) d(u, x):

    d(u, v) <- sum over x in both N[u] and N[v] of (t(u, x) + t(v, x)) / (|u| |v|)
    |u|^2    = sum over x in N[u] of t(u, x)

Every sum is taken in 64-bit fixed point. Integer addition is associative, so no numbering of
the nodes and no split among threads changes a single bit, and nothing has to be sorted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.graphs.columns import Offsets
from graphalike.jit import kernel, step

Floats = NDArray[np.float64]
Integers = NDArray[np.int32]

MAX_ROUNDS = 100
TOLERANCE = 1e-6
SELF_VALUE = 2.0
SELF_TERM = 2.0 * SELF_VALUE
FULL_SCALE = 2.0**62


class Pairs(NamedTuple):
    """The adjacent pairs of one graph: loops left out, parallel and opposite edges merged."""

    ends: Integers
    """(pairs, 2), the end of higher degree first, grouped by that end."""
    weights: Floats
    values: Floats
    in_triangle: NDArray[np.bool_]
    """True until the first round has found no common neighbour."""
    of_edge: Integers
    """The pair of each edge; -1 for a loop."""


class Nodes(NamedTuple):
    """Node u has one slot for each neighbour: starts[u]:starts[u + 1]."""

    starts: Offsets
    neighbours: Integers
    pairs: Integers
    terms: Floats
    norms: Floats


@kernel
def solve_graphs(
    node_offsets: Offsets, edge_offsets: Offsets, edges: Integers, weights: Floats
) -> Floats:
    """The value of every edge of many small graphs."""
    values = np.empty(len(edges))
    for graph in range(len(node_offsets) - 1):
        count = node_offsets[graph + 1] - node_offsets[graph]
        first, last = edge_offsets[graph], edge_offsets[graph + 1]
        pairs, nodes = lay_out(count, edges[first:last], weights[first:last])
        _iterate(pairs, nodes, np.full(count, -1, np.int64))
        read_values(pairs, values[first:last])
    return values


@step
def _iterate(pairs: Pairs, nodes: Nodes, slots: Offsets) -> None:
    for _ in range(MAX_ROUNDS):
        _update_nodes(pairs, nodes, 0, len(nodes.norms))
        if _update_pairs(pairs, nodes, slots, 0, len(pairs.values)) < TOLERANCE:
            break


@kernel
def update_nodes(pairs: Pairs, nodes: Nodes, start: int, stop: int) -> None:
    """The first half of a round, for a range of nodes."""
    _update_nodes(pairs, nodes, start, stop)


@kernel
def update_pairs(pairs: Pairs, nodes: Nodes, slots: Offsets, start: int, stop: int) -> float:
    """The second half of a round, for a range of pairs. Returns the largest change."""
    return _update_pairs(pairs, nodes, slots, start, stop)


@kernel
def read_values(pairs: Pairs, values: Floats) -> None:
    for edge, pair in enumerate(pairs.of_edge):
        values[edge] = pairs.values[pair] if pair >= 0 else SELF_VALUE


@step
def _update_nodes(pairs: Pairs, nodes: Nodes, start: int, stop: int) -> None:
    for node in range(start, stop):
        first, last = nodes.starts[node], nodes.starts[node + 1]
        largest = 1.0
        for slot in range(first, last):
            pair = nodes.pairs[slot]
            nodes.terms[slot] = term = pairs.weights[pair] * pairs.values[pair]
            largest = max(largest, term)
        unit = largest * (last - first + 1) / FULL_SCALE
        scale, total = 1 / unit, 0
        for slot in range(first, last):
            total += int(nodes.terms[slot] * scale)
        nodes.norms[node] = np.sqrt(SELF_TERM + total * unit)


@step
def _update_pairs(pairs: Pairs, nodes: Nodes, slots: Offsets, start: int, stop: int) -> float:
    change, noted = 0.0, -1
    for pair in range(start, stop):
        u, v = pairs.ends[pair, 0], pairs.ends[pair, 1]
        shared = 2 * (SELF_TERM + pairs.weights[pair] * pairs.values[pair])
        if pairs.in_triangle[pair]:
            if u != noted:
                noted = u
                for slot in range(nodes.starts[u], nodes.starts[u + 1]):
                    slots[nodes.neighbours[slot]] = slot
            common, pairs.in_triangle[pair] = _sum_common_terms(nodes, slots, u, v)
            shared += common
        value = shared / (nodes.norms[u] * nodes.norms[v])
        change = max(change, abs(value - pairs.values[pair]))
        pairs.values[pair] = value
    return change


@step
def _sum_common_terms(nodes: Nodes, slots: Offsets, u: int, v: int) -> tuple[float, bool]:
    """Sum over the common neighbours, and say if there are any.

    slots[x] is one of u's slots exactly if x is a neighbour of u.
    """
    unit = (nodes.norms[u] ** 2 + nodes.norms[v] ** 2) / FULL_SCALE
    scale, total, found = 1 / unit, 0, False
    first, last = nodes.starts[u], nodes.starts[u + 1]
    for slot in range(nodes.starts[v], nodes.starts[v + 1]):
        other = slots[nodes.neighbours[slot]]
        if first <= other < last:
            total += int((nodes.terms[slot] + nodes.terms[other]) * scale)
            found = True
    return total * unit, found


@kernel
def lay_out(count: int, edges: Integers, weights: Floats) -> tuple[Pairs, Nodes]:
    """Arrange one graph for the rounds. `weights` is what each edge adds to W."""
    ends, of_edge = np.empty_like(edges), np.empty(len(edges), np.int32)
    scratch = np.zeros(3 * count + 1 + len(edges), np.int32)
    found = _find_pairs(count, edges, scratch, ends, of_edge)
    pairs = Pairs(ends[:found], np.zeros(found), np.ones(found), np.ones(found, np.bool_), of_edge)
    # Parallel edges add up from the lightest, since their own order must not matter.
    merged = found < len(edges)
    for edge in np.argsort(weights, kind="mergesort") if merged else np.arange(len(edges)):
        if of_edge[edge] >= 0:
            pairs.weights[of_edge[edge]] += weights[edge]

    slots = 2 * found
    nodes = Nodes(
        starts=np.zeros(count + 1, np.int64),
        neighbours=np.empty(slots, np.int32),
        pairs=np.empty(slots, np.int32),
        terms=np.empty(slots),
        norms=np.empty(count),
    )
    _fill_slots(pairs, nodes)
    return pairs, nodes


@step
def _find_pairs(
    count: int, edges: Integers, scratch: Integers, ends: Integers, of_edge: Integers
) -> int:
    """Number the adjacent pairs, and return how many there are."""
    degrees, latest = scratch[:count], scratch[count : 2 * count]
    starts, order = scratch[2 * count : 3 * count + 1], scratch[3 * count + 1 :]
    for edge in range(len(edges)):
        degrees[edges[edge, 0]] += 1
        degrees[edges[edge, 1]] += 1
    for edge in range(len(edges)):
        starts[_busier_first(edges, degrees, edge)[0] + 1] += 1
    for node in range(count):
        starts[node + 1] += starts[node]
    for edge in range(len(edges)):
        u = _busier_first(edges, degrees, edge)[0]
        order[starts[u]] = edge
        starts[u] += 1

    found = 0
    for edge in order:
        u, v = _busier_first(edges, degrees, edge)
        pair = latest[v]
        if u == v:
            pair = -1
        elif pair >= found or ends[pair, 0] != u or ends[pair, 1] != v:
            latest[v] = pair = found
            ends[pair, 0], ends[pair, 1] = u, v
            found += 1
        of_edge[edge] = pair
    return found


@step
def _busier_first(edges: Integers, degrees: Integers, edge: int) -> tuple[int, int]:
    """Common neighbours are sought from the second end, which keeps hubs cheap."""
    u, v = edges[edge, 0], edges[edge, 1]
    return (u, v) if (degrees[u], u) > (degrees[v], v) else (v, u)


@step
def _fill_slots(pairs: Pairs, nodes: Nodes) -> None:
    starts = nodes.starts
    for pair in range(len(pairs.ends)):
        starts[pairs.ends[pair, 0]] += 1
        starts[pairs.ends[pair, 1]] += 1
    for node in range(1, len(starts)):
        starts[node] += starts[node - 1]
    # Each node fills its slots from the last, which leaves `starts` at the first.
    for pair in range(len(pairs.ends)):
        for end in range(2):
            node = pairs.ends[pair, end]
            starts[node] -= 1
            nodes.neighbours[starts[node]] = pairs.ends[pair, 1 - end]
            nodes.pairs[starts[node]] = pair
