"""How unlike the wider surroundings of two nodes are: a hint for the heuristic, never a bound."""

import numpy as np

from graphalike.distance.solver.state import NONE, Regrowth, Side, Work
from graphalike.jit import step
from graphalike.native.buffers import fill, padded, scramble
from graphalike.native.lanes import SINGLES, all_singles, maximum, singles, store
from graphalike.native.structs import SingleGrid, allot

PROJECTIONS = 3
RADII = 6
# Diffusion flattens the numbers, so each round scales them up again.
AMPLIFY = 1.2
# The distance between profiles at which two nodes count as half unlike.
HALF_UNLIKE = 6.0
# If this share of the edges joins like nodes, only rings can tell places apart.
UNIFORM = 0.75
# The search for rings around a node follows at most so many arcs.
RING_ARCS = 400


@step
def allot_likeness(work: Work) -> None:
    arena, regrowth, span = work.arena, work.regrowth, padded(work.width, SINGLES)
    regrowth.unlikeness = allot(arena, np.float32, (work.rows.nodes, span))
    regrowth.row_profile = allot(arena, np.float32, (PROJECTIONS * RADII, span))
    regrowth.column_profile = allot(arena, np.float32, (PROJECTIONS * RADII, span))
    regrowth.queue = allot(arena, np.int32, span)
    regrowth.seen_from = allot(arena, np.int32, span)


@step
def fill_unlikeness(work: Work) -> None:
    """Rate each row against each column, from 0 for equal surroundings to nearly 1."""
    regrowth, span = work.regrowth, padded(work.width, SINGLES)
    _seed(work.rows, regrowth.row_profile, span)
    _seed(work.columns, regrowth.column_profile, span)
    if _is_uniform(work.rows, regrowth.row_profile):
        _add_rings(regrowth, work.rows, regrowth.row_profile)
        _add_rings(regrowth, work.columns, regrowth.column_profile)
    _diffuse(work.rows, regrowth.row_profile)
    _diffuse(work.columns, regrowth.column_profile)
    for u in range(work.rows.nodes):
        for v in range(0, span, SINGLES):
            distance = all_singles(0.0)
            for i in range(PROJECTIONS * RADII):
                gap = singles(regrowth.column_profile[i], v) - regrowth.row_profile[i, u]
                distance += maximum(gap, 0.0 - gap)
            store(regrowth.unlikeness[u], v, distance / (distance + HALF_UNLIKE))
    work.effort += 1000 + work.rows.nodes * span


@step
def _seed(side: Side, profile: SingleGrid, span: int) -> None:
    """Give each node a random number for its label and edges, in each projection."""
    fill(profile[0], PROJECTIONS * RADII * span, 0.0)
    for projection in range(PROJECTIONS):
        for u in range(side.nodes):
            value = _centred(3 * side.label[u] + 1, projection)
            for end in range(side.end_start[u], side.end_start[u + 1]):
                value += _centred(3 * side.end_kind[end] + 2, projection)
            profile[projection * RADII, u] = value


@step
def _is_uniform(side: Side, profile: SingleGrid) -> bool:
    alike = 0
    for u in range(side.nodes):
        for arc in range(side.arc_start[u], side.arc_start[u + 1]):
            alike += profile[0, u] == profile[0, side.arc_node[arc]]
    return alike >= UNIFORM * side.arc_start[side.nodes]


@step
def _add_rings(regrowth: Regrowth, side: Side, profile: SingleGrid) -> None:
    """Count the rings around each node, breadth first, and further out for each projection."""
    queue, seen_from = regrowth.queue, regrowth.seen_from
    fill(seen_from, side.nodes, NONE)
    for centre in range(side.nodes):
        queue[0], seen_from[centre] = centre, centre
        visited, reached, arcs = 0, 1, 0
        for level in range(2 + PROJECTIONS):
            last, more = reached, 0
            for i in range(visited, last):
                more += side.arc_start[queue[i] + 1] - side.arc_start[queue[i]]
            # A level counts whole or not at all, so that the order of the nodes has no say.
            if arcs + more <= RING_ARCS:
                for i in range(visited, last):
                    for arc in range(side.arc_start[queue[i]], side.arc_start[queue[i] + 1]):
                        v = side.arc_node[arc]
                        if seen_from[v] != centre:
                            queue[reached], seen_from[v] = v, centre
                            reached += 1
                visited, arcs = last, arcs + more
            if level >= 2:
                # In a tree, each arc would reach a new node or lead back to a parent.
                rings = arcs - (reached - 1) - (visited - 1)
                profile[(level - 2) * RADII, centre] += np.sqrt(max(rings, 0))


@step
def _diffuse(side: Side, profile: SingleGrid) -> None:
    for first in range(0, PROJECTIONS * RADII, RADII):
        for i in range(first + 1, first + RADII):
            for u in range(side.nodes):
                value = profile[i - 1, u]
                for arc in range(side.arc_start[u], side.arc_start[u + 1]):
                    value += profile[i - 1, side.arc_node[arc]]
                profile[i, u] = AMPLIFY * value / (1 + side.arc_start[u + 1] - side.arc_start[u])


@step
def _centred(key: int, projection: int) -> float:
    return scramble(key * PROJECTIONS + projection) / 2.0**63
