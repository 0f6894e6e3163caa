"""The adjacent pairs of a graph, and the triangles among them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.jit import step

Floats = NDArray[np.float64]
Edges = NDArray[np.int32]
Indices = NDArray[np.uint32]
"""Unsigned, which spares each look-up the check for a negative index."""

LOOP = np.uint32(2**32 - 1)


class Pairs(NamedTuple):
    """Room for one graph, with loops left out and parallel or opposite edges merged.

    A pair belongs to its end of lower degree, so no node owns more than sqrt(2 x edges) of them.
    """

    owners: Indices
    others: Indices
    weights: Floats
    starts: Indices
    """Node u owns the pairs starts[u]:starts[u + 1]."""
    of_edge: Indices
    """The pair of each edge, or LOOP."""
    degrees: Indices
    latest: Indices
    """Scratch: the last pair seen whose other end is this node."""
    order: Indices
    """Scratch: the edges, grouped by owner."""


def room_for_pairs(nodes: int, edges: int) -> Pairs:
    owners, others, of_edge, order = np.empty((4, edges), np.uint32)
    starts, degrees, latest = np.empty((3, nodes + 1), np.uint32)
    return Pairs(owners, others, np.empty(edges), starts, of_edge, degrees, latest, order)


@step
def find_pairs(pairs: Pairs, nodes: int, edges: Edges, weights: Floats) -> None:
    """Fill `pairs`; starts[nodes] counts them. Merged weights add up in the edges' order."""
    _group_by_owner(pairs, nodes, edges)
    found = 0
    for node in range(nodes + 1):
        pairs.starts[node], pairs.latest[node] = 0, LOOP
    for edge in pairs.order[: len(edges)]:
        u = pairs.of_edge[edge]
        v = np.uint32(edges[edge, 0] + edges[edge, 1] - u)
        pair = pairs.latest[v]
        if u == v:
            pair = LOOP
        elif pair != LOOP and pairs.owners[pair] == u:
            pairs.weights[pair] += weights[edge]
        else:
            pairs.latest[v] = pair = np.uint32(found)
            pairs.owners[pair], pairs.others[pair], pairs.weights[pair] = u, v, weights[edge]
            pairs.starts[u + 1] += 1
            found += 1
        pairs.of_edge[edge] = pair
    _accumulate(pairs.starts, nodes)


@step
def list_triangles(pairs: Pairs, first: int, count: int, triangles: Indices) -> tuple[int, int]:
    """List triangles as three pairs each, from pair `first` on, while there is room.

    Returns the pair to go on from, and the number listed.
    """
    listed, noted = 0, LOOP
    for uv in range(first, count):
        u, v = pairs.owners[uv], pairs.others[uv]
        start, stop = pairs.starts[u], pairs.starts[u + 1]
        if stop - start < 2:
            continue
        if listed + stop - start > len(triangles):
            return uv, listed
        if u != noted:
            noted = u
            for ux in range(start, stop):
                pairs.latest[pairs.others[ux]] = ux
        for vx in range(pairs.starts[v], pairs.starts[v + 1]):
            ux = pairs.latest[pairs.others[vx]]
            triangles[listed, 0], triangles[listed, 1], triangles[listed, 2] = uv, ux, vx
            listed += (start <= ux) & (ux < stop)
    return count, listed


@step
def _group_by_owner(pairs: Pairs, nodes: int, edges: Edges) -> None:
    """Fill `order`, and leave each edge's owner in `of_edge`."""
    starts = pairs.starts
    for node in range(nodes + 1):
        starts[node] = pairs.degrees[node] = 0
    for edge in range(len(edges)):
        pairs.degrees[np.uint32(edges[edge, 0])] += 1
        pairs.degrees[np.uint32(edges[edge, 1])] += 1
    for edge in range(len(edges)):
        u, v = np.uint32(edges[edge, 0]), np.uint32(edges[edge, 1])
        low, high = min(u, v), max(u, v)
        owner = np.uint32(low + (high - low) * (pairs.degrees[low] > pairs.degrees[high]))
        pairs.of_edge[edge] = owner
        starts[np.uint32(owner + 1)] += 1
    _accumulate(starts, nodes)
    for edge in range(len(edges)):
        owner = pairs.of_edge[edge]
        pairs.order[starts[owner]] = edge
        starts[owner] += 1


@step
def _accumulate(counts: Indices, last: int) -> None:
    total = 0
    for i in range(last + 1):
        total += counts[i]
        counts[i] = total
