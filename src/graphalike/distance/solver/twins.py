"""Twins: nodes with the same label and the same neighbours, which any mapping may exchange."""

from graphalike.distance.solver.placement import bundle_edge, bundle_size
from graphalike.distance.solver.state import Side
from graphalike.jit import step
from graphalike.native.buffers import scramble


@step
def find_twins(side: Side) -> None:
    """Link each class of twins into a ring."""
    for u in range(side.nodes):
        side.twin[u], side.signature[u] = u, side.label[u]
        for end in range(side.end_start[u], side.end_start[u + 1]):
            side.signature[u] += scramble(side.end_node[end] + 1)
    leaders = 0
    for u in range(side.nodes):
        for i in range(leaders):
            other = side.scratch[i]
            if _may_be_twins(side, u, other) and _are_twins(side, u, other):
                side.twin[u], side.twin[other] = side.twin[other], u
                break
        else:
            side.scratch[leaders] = u
            leaders += 1


@step
def _may_be_twins(side: Side, u: int, v: int) -> bool:
    difference = side.signature[u] - side.signature[v]
    if side.between[u, v] | side.between[u, u] == 0:
        return difference == 0
    mutual = bundle_size(side, side.between[u, v]) - bundle_size(side, side.between[u, u])
    return difference == mutual * (scramble(v + 1) - scramble(u + 1))


@step
def _are_twins(side: Side, u: int, v: int) -> bool:
    ends = side.end_start
    if side.label[u] != side.label[v] or ends[u + 1] - ends[u] != ends[v + 1] - ends[v]:
        return False
    for end in range(ends[u], ends[u + 1]):
        neighbour = side.end_node[end]
        exchanged = v if neighbour == u else u if neighbour == v else neighbour
        ours, theirs = side.between[u, neighbour], side.between[v, exchanged]
        if bundle_size(side, ours) != bundle_size(side, theirs):
            return False
        for i in range(bundle_size(side, ours)):
            if bundle_edge(side, ours, i) != bundle_edge(side, theirs, i):
                return False
    return True
