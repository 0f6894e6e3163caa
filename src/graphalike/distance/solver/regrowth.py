"""The heuristic: tear out part of a mapping, and grow it back from its edges, best pair first.

Growth alone cannot see past a node's neighbours, so pairs whose wider surroundings differ wait.
"""

import numpy as np

from graphalike.distance.solver.assignment import must_pause
from graphalike.distance.solver.likeness import allot_likeness, fill_unlikeness
from graphalike.distance.solver.placement import (
    allot_placement,
    clear_placement,
    consider,
    link_gain,
    shift,
)
from graphalike.distance.solver.state import NONE, Regrowth, Work
from graphalike.jit import step
from graphalike.native.buffers import copy, fill, scramble
from graphalike.native.lanes import (
    DOUBLES,
    all_doubles,
    counting_from,
    doubles,
    first_where,
    highest,
    maximum,
    where,
)
from graphalike.native.structs import allot

IDLE, TEARING, GROWING, RETRACTING, RESTORING = range(5)
FAILURES_PER_ROW = 16
# The most that unlikeness and noise may weigh in an attempt, in gains of an edge.
CAUTION, DARING = 2.0, 0.4
NOISE_OFFSETS = 64


@step
def allot_regrowth(work: Work) -> None:
    arena, regrowth, rows = work.arena, work.regrowth, work.rows.nodes
    allot_placement(work, regrowth.placement)
    regrowth.blocked = allot(arena, np.float64, work.width)
    allot_likeness(work)
    regrowth.noise = allot(arena, np.float32, work.width + NOISE_OFFSETS)
    regrowth.wish = allot(arena, np.int32, rows)
    regrowth.wish_score = allot(arena, np.float64, rows)
    regrowth.loose = allot(arena, np.int32, rows)
    regrowth.is_loose = allot(arena, np.int32, rows)
    regrowth.old_image = allot(arena, np.int32, rows)


@step
def start_regrowth(work: Work) -> None:
    regrowth = work.regrowth
    regrowth.random = 0
    for i in range(work.width + NOISE_OFFSETS):
        regrowth.noise[i] = _uniform(regrowth)
    fill_unlikeness(work)


@step
def _uniform(regrowth: Regrowth) -> float:
    regrowth.random += 1
    return scramble(regrowth.random) / 2.0**64 + 0.5


@step
def _below(regrowth: Regrowth, count: int) -> int:
    return min(int(_uniform(regrowth) * count), count - 1)


@step
def regrow(work: Work) -> None:
    """Make one attempt, or go on with a paused one. An attempt that gains less is taken back."""
    regrowth, placement = work.regrowth, work.regrowth.placement
    if regrowth.stage == IDLE:
        _plan(work)
    if regrowth.stage == TEARING and _move_loose_rows(work, False):
        regrowth.stage, regrowth.pending = GROWING, regrowth.loose_count
        fill(regrowth.wish_score, work.rows.nodes, -np.inf)
        for i in range(regrowth.loose_count):
            _make_wish(work, regrowth.loose[i])
    if regrowth.stage == GROWING and _grow(work):
        regrowth.failures = 0 if placement.gain > regrowth.old_gain else regrowth.failures + 1
        regrowth.stage = RETRACTING if placement.gain < regrowth.old_gain else IDLE
        if placement.gain > work.best:
            consider(work, placement.image)
    if regrowth.stage == RETRACTING and _move_loose_rows(work, False):
        regrowth.stage = RESTORING
    if regrowth.stage == RESTORING and _move_loose_rows(work, True):
        regrowth.stage = IDLE


@step
def cut_short(work: Work) -> None:
    """Complete a growing mapping with any free columns, since time is up."""
    regrowth, image, v = work.regrowth, work.regrowth.placement.image, work.columns.nodes - 1
    if regrowth.stage == GROWING:
        for u in range(work.rows.nodes):
            while image[u] == NONE:
                if not regrowth.blocked[v]:
                    image[u] = v
                v -= 1
        consider(work, image)


@step
def _plan(work: Work) -> None:
    """Choose the rows to tear out: all of them at first, and again after many failures."""
    regrowth, rows = work.regrowth, work.rows.nodes
    if regrowth.attempts == 0 or regrowth.failures > FAILURES_PER_ROW * rows:
        clear_placement(work, regrowth.placement)
        fill(regrowth.blocked, work.width, -np.inf)
        for v in range(work.columns.nodes):
            regrowth.blocked[v] = 0.0
        regrowth.old_gain, regrowth.loose_count = -np.inf, rows
        for u in range(rows):
            regrowth.loose[u] = u
    else:
        regrowth.old_gain = regrowth.placement.gain
        copy(regrowth.placement.image, regrowth.old_image, rows)
        _loosen_around_flaws(work)
    edge = work.rules.any_edge + work.rules.same_edge
    regrowth.caution = edge * (CAUTION * _uniform(regrowth) ** 2 if regrowth.attempts else 1.0)
    regrowth.daring = edge * (DARING * _uniform(regrowth) if regrowth.attempts else 0.0)
    regrowth.attempts += 1
    regrowth.stage = TEARING


@step
def _move(work: Work, u: int, v: int) -> None:
    """Place an unplaced row on column v, or lift a placed one if v is NONE."""
    regrowth = work.regrowth
    column = regrowth.placement.image[u] if v == NONE else v
    regrowth.blocked[column] = 0.0 if v == NONE else -np.inf
    shift(work, regrowth.placement, u, column, -1.0 if v == NONE else 1.0)


@step
def _move_loose_rows(work: Work, back: bool) -> bool:
    """Lift them, or put them back where they were. Return False if that has to pause."""
    regrowth = work.regrowth
    for i in range(regrowth.loose_count):
        u = regrowth.loose[i]
        v = regrowth.old_image[u] if back else NONE
        if regrowth.placement.image[u] != v:
            _move(work, u, v)
            if must_pause(work):
                return False
    return True


@step
def _loosen_around_flaws(work: Work) -> None:
    """List a random number of rows, outwards from one or two that the mapping edits."""
    regrowth, rows = work.regrowth, work.rows
    fill(regrowth.is_loose, rows.nodes, 0.0)
    wanted = min(rows.nodes, int(3 * (rows.nodes / 2) ** _uniform(regrowth)))
    seeds, visited, regrowth.loose_count = 1 + _below(regrowth, 2), 0, 0
    while regrowth.loose_count < wanted:
        if seeds > 0 or visited == regrowth.loose_count:
            u = _below(regrowth, rows.nodes)
            for _ in range(rows.nodes // 2):
                if not regrowth.is_loose[u] and _is_flawed(work, u):
                    break
                u = _below(regrowth, rows.nodes)
            seeds -= 1
            _loosen(regrowth, u)
        else:
            u = regrowth.loose[visited]
            visited += 1
            for arc in range(rows.arc_start[u], rows.arc_start[u + 1]):
                if regrowth.loose_count < wanted:
                    _loosen(regrowth, rows.arc_node[arc])


@step
def _loosen(regrowth: Regrowth, u: int) -> None:
    if not regrowth.is_loose[u]:
        regrowth.is_loose[u], regrowth.loose[regrowth.loose_count] = 1, u
        regrowth.loose_count += 1


@step
def _is_flawed(work: Work, u: int) -> bool:
    """Whether the mapping edits row u or an edge at it."""
    rows, columns, image = work.rows, work.columns, work.regrowth.old_image
    v = image[u]
    degree = rows.end_start[u + 1] - rows.end_start[u]
    work.effort += 10
    if (
        rows.label[u] != columns.label[v]
        or degree != columns.end_start[v + 1] - columns.end_start[v]
    ):
        return True
    gain = 0.0
    for arc in range(rows.arc_start[u], rows.arc_start[u + 1]):
        gain += link_gain(work, rows.arc_kind[arc], columns.between[v, image[rows.arc_node[arc]]])
    return gain < degree * (work.rules.any_edge + work.rules.same_edge)


@step
def _grow(work: Work) -> bool:
    """Grant the strongest wish until every row is placed. Return False if that has to pause."""
    regrowth, rows = work.regrowth, work.rows
    image, scores = regrowth.placement.image, regrowth.wish_score
    while regrowth.pending:
        if must_pause(work):
            return False
        best, best_row = all_doubles(-np.inf), all_doubles(0.0)
        for j in range(0, rows.nodes, DOUBLES):
            best_row = where(doubles(scores, j) > best, counting_from(j), best_row)
            best = maximum(doubles(scores, j), best)
        u = first_where(best == highest(best), best_row)
        work.effort += 10 + rows.nodes // 8
        if regrowth.blocked[regrowth.wish[u]]:
            _make_wish(work, u)
            continue
        _move(work, u, regrowth.wish[u])
        scores[u] = -np.inf
        regrowth.pending -= 1
        for arc in range(rows.arc_start[u], rows.arc_start[u + 1]):
            if image[rows.arc_node[arc]] == NONE:
                _make_wish(work, rows.arc_node[arc])
    return True


@step
def _make_wish(work: Work, u: int) -> None:
    regrowth = work.regrowth
    anchored, unlikeness = regrowth.placement.anchored[u], regrowth.unlikeness[u]
    noise = regrowth.noise + (scramble(regrowth.attempts << 16 | u) & NOISE_OFFSETS - 1)
    best, best_column = all_doubles(-np.inf), all_doubles(0.0)
    for v in range(0, work.width, DOUBLES):
        score = doubles(anchored, v) + doubles(regrowth.blocked, v)
        score += regrowth.daring * doubles(noise, v) - regrowth.caution * doubles(unlikeness, v)
        best_column = where(score > best, counting_from(v), best_column)
        best = maximum(score, best)
    regrowth.wish_score[u] = highest(best)
    regrowth.wish[u] = first_where(best == highest(best), best_column)
    work.effort += 10 + work.width // 6
