"""How unlike the wider surroundings of two nodes are: a hint for the heuristic, never a bound."""

import numpy as np

from graphalike.distance.solver.state import Side, Work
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


@step
def allot_likeness(work: Work) -> None:
    arena, regrowth, span = work.arena, work.regrowth, padded(work.width, SINGLES)
    regrowth.unlikeness = allot(arena, np.float32, (work.rows.nodes, span))
    regrowth.row_profile = allot(arena, np.float32, (PROJECTIONS * RADII, span))
    regrowth.column_profile = allot(arena, np.float32, (PROJECTIONS * RADII, span))


@step
def fill_unlikeness(work: Work) -> None:
    """Rate each row against each column, from 0 for equal surroundings to nearly 1."""
    regrowth, span = work.regrowth, padded(work.width, SINGLES)
    _fill_profiles(work.rows, regrowth.row_profile, span)
    _fill_profiles(work.columns, regrowth.column_profile, span)
    for u in range(work.rows.nodes):
        for v in range(0, span, SINGLES):
            distance = all_singles(0.0)
            for i in range(PROJECTIONS * RADII):
                gap = singles(regrowth.column_profile[i], v) - regrowth.row_profile[i, u]
                distance += maximum(gap, 0.0 - gap)
            store(regrowth.unlikeness[u], v, distance / (distance + HALF_UNLIKE))
    work.effort += 1000 + work.rows.nodes * span


@step
def _fill_profiles(side: Side, profile: SingleGrid, span: int) -> None:
    """Give each node a random number for its label and edges, and let those diffuse."""
    fill(profile[0], PROJECTIONS * RADII * span, 0.0)
    for projection in range(PROJECTIONS):
        first = projection * RADII
        for u in range(side.nodes):
            value = _centred(3 * side.label[u] + 1, projection)
            for end in range(side.end_start[u], side.end_start[u + 1]):
                value += _centred(3 * side.end_kind[end] + 2, projection)
            profile[first, u] = value
        for i in range(first + 1, first + RADII):
            for u in range(side.nodes):
                value = profile[i - 1, u]
                for arc in range(side.arc_start[u], side.arc_start[u + 1]):
                    value += profile[i - 1, side.arc_node[arc]]
                profile[i, u] = AMPLIFY * value / (1 + side.arc_start[u + 1] - side.arc_start[u])


@step
def _centred(key: int, projection: int) -> float:
    return scramble(key * PROJECTIONS + projection) / 2.0**63
