"""The course of one pair: what to look for, with which bound, and when to try the heuristic.

Each round searches the tree for a gain of `want` or more. The first asks for nearly all that the
root's bound allows, so its tree is small; each round that fails proves a lower ceiling and asks for
less. Easy pairs finish before they pay for the heuristic or the strong bound.
"""

import numpy as np

from graphalike.distance.solver.assignment import EFFORT_BETWEEN_POLLS, must_pause
from graphalike.distance.solver.regrowth import (
    IDLE,
    allot_regrowth,
    cut_short,
    regrow,
    start_regrowth,
)
from graphalike.distance.solver.relaxation import (
    allot_relaxation,
    iteration_effort,
    start_relaxation,
)
from graphalike.distance.solver.setup import out_of_memory
from graphalike.distance.solver.state import Work
from graphalike.distance.solver.tree import restart, visit
from graphalike.jit import step

NEVER = 1 << 62
# In typical costs: how far below the ceiling round one aims, and when a proof is out of sight.
FIRST_STRIDE, WIDE_GAP = 2, 8
# From this many rows, a good mapping is wanted before the first assignment.
LARGE = 64
FIRST_REGROWTH = 200_000
# The crowding at which the strong bound gets its shortest turns.
USELESS = 128.0
# Above this, one check of the strong bound would take milliseconds.
LARGEST_ITERATION = 300_000


@step
def begin(work: Work, limit: float) -> None:
    """Begin on a pair that has just been set up. Costs above `limit` need not be found."""
    rules = work.rules
    # Without node labels all mappings keep the same, edges aside: hence the parity of distances.
    only_edges_differ = rules.same_node == rules.other_node and not rules.table_width
    work.origin = work.rows.nodes * rules.same_node if only_edges_differ else 0.0
    work.step = max(rules.edge_step if only_edges_differ else rules.step, work.rounding)
    least = max(work.full_cost - limit - 2 * work.rounding, 0.5)
    work.floor = work.origin + np.ceil((least - work.origin) / work.step) * work.step
    work.want = work.floor
    work.stride = FIRST_STRIDE * rules.least_cost if limit == np.inf else work.ceiling
    _plan_effort(work, limit)


@step
def _plan_effort(work: Work, limit: float) -> None:
    rows = work.rows.nodes
    work.relaxed, work.regrowth.attempts, work.regrowth.stage = False, 0, IDLE
    work.relaxation.size = work.effort = work.round_start = work.last_round = 0
    work.next_poll = EFFORT_BETWEEN_POLLS
    work.next_regrowth = 0 if rows >= LARGE and limit == np.inf else FIRST_REGROWTH
    work.next_switch = NEVER
    iteration = iteration_effort(work)
    edges_count = work.rules.any_edge + work.rules.same_edge > 0
    if work.rows.links and work.columns.links and edges_count and iteration < LARGEST_ITERATION:
        # The smaller the graphs, the likelier the quick bound is to finish them first.
        # On dense graphs the strong bound is slow, and adds little.
        density = max(work.rows.links / rows, work.columns.links / work.columns.nodes)
        work.crowding, work.strong_lead = max(1.0, density) ** 4, np.inf
        work.next_switch = int(5000 + 6e7 / rows**3 + 4 * iteration * work.crowding)


@step
def finished(work: Work) -> bool:
    return work.ceiling <= work.best or work.ceiling < work.floor


@step
def advance(work: Work) -> None:
    """Work until the pair is finished, or time or memory runs out."""
    while not finished(work) and not out_of_memory(work):
        if work.effort >= work.next_regrowth or work.regrowth.stage != IDLE:
            _regrow(work)
        elif work.effort >= work.next_switch:
            _switch_bound(work)
        elif work.relaxed and work.crowding < USELESS and _strong_bound_adds_nothing(work):
            work.crowding = USELESS
            _switch_bound(work)
        elif visit(work):
            _next_round(work)
        if must_pause(work):
            return


@step
def give_up(work: Work, grace_until: float) -> None:
    """Time is up: make sure of a fair mapping, if one could still matter."""
    if work.regrowth.attempts == 0 or (work.best == 0 and work.regrowth.stage != IDLE):
        work.pause_at = grace_until
        _regrow(work)
    if not out_of_memory(work):
        cut_short(work)


@step
def _regrow(work: Work) -> None:
    before = work.effort
    if work.regrowth.attempts == 0:
        allot_regrowth(work)
        if out_of_memory(work):
            return
        start_regrowth(work)
    regrow(work)
    spent = work.effort - before
    # With a proof in sight the heuristic gets a tenth of the time, and otherwise half.
    gap = work.ceiling - max(work.best, work.floor)
    work.next_regrowth += spent * (10 if gap <= WIDE_GAP * work.rules.least_cost else 2)
    work.next_switch += spent


@step
def _strong_bound_adds_nothing(work: Work) -> bool:
    """As on regular graphs, where even shares satisfy the relaxation."""
    return work.strong_lead < work.rules.least_cost / 8


@step
def _switch_bound(work: Work) -> None:
    """Take turns, ever longer, since neither bound is the better for every pair."""
    if work.relaxation.size == 0:
        allot_relaxation(work)
        if out_of_memory(work):
            return
        start_relaxation(work)
    work.relaxed = not work.relaxed
    turn = 1 + 600 / work.crowding**2 if work.relaxed else min(8.0, work.crowding / 16)
    work.next_switch = work.effort + int(work.effort * turn) + 1
    work.want = max(work.floor, work.best + work.step)
    restart(work)


@step
def _next_round(work: Work) -> None:
    aimed_high = work.want > work.best + work.step
    work.ceiling = min(work.ceiling, work.want - work.step) if aimed_high else work.best
    spent = work.effort - work.round_start
    if spent < 2 * work.last_round:
        work.stride *= 2
    work.round_start, work.last_round = work.effort, spent
    work.want = max(work.floor, work.best + work.step)
    if not finished(work):
        restart(work)
