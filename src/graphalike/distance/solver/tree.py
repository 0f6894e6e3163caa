"""Depth-first branch and bound: map a row to a column, or else forbid that pair and its twins."""

import numpy as np

from graphalike.distance.solver.assignment import assign, must_pause, strike_hopeless_images
from graphalike.distance.solver.neighbourhoods import fill_quick_gains, open_edges
from graphalike.distance.solver.placement import consider, reachable, shift
from graphalike.distance.solver.relaxation import fill_strong_gains, iterate, restrict
from graphalike.distance.solver.state import NONE, Work
from graphalike.distance.solver.twins import find_twins
from graphalike.jit import step
from graphalike.native.buffers import copy, fill, padded
from graphalike.native.lanes import (
    DOUBLES,
    all_doubles,
    counting_from,
    doubles,
    highest,
    total,
    where,
)
from graphalike.native.structs import allot

PAUSED = np.inf
# Iterations between checks of the strong bound.
ITERATIONS = 10
# A node iterates on if, at its present pace, it would close within so many checks.
PATIENCE, ROOT_PATIENCE = 2, 10


@step
def allot_tree(work: Work) -> None:
    arena, tree, rows = work.arena, work.tree, work.rows.nodes + 1
    tree.order = allot(arena, np.int32, rows)
    tree.level_start = allot(arena, np.int32, rows)
    tree.struck = allot(arena, np.float32, (rows, work.width))
    tree.choices = allot(arena, np.float64, rows)
    tree.prices = allot(arena, np.float64, (rows, work.width))
    tree.images = allot(arena, np.int32, (rows, padded(rows, DOUBLES)))


@step
def plant(work: Work) -> None:
    """Begin a new pair."""
    tree = work.tree
    tree.level = tree.placed = tree.level_start[0] = 0
    tree.twins_known = False
    for u in range(work.rows.nodes + 1):
        tree.order[u], tree.images[0, u] = u, u
    restart(work)


@step
def restart(work: Work) -> None:
    """Go back to the root, and forget what was ruled out."""
    tree = work.tree
    _lift(work, 0)
    tree.level = 0
    tree.pristine = True
    fill(tree.struck[0], (work.rows.nodes + 1) * work.width, np.inf)
    fill(tree.prices[0], work.width, 0.0)
    for v in range(work.columns.nodes, work.width):
        tree.prices[0, v] = np.inf


@step
def visit(work: Work) -> bool:
    """Bound the node in hand, and move on to the next. Return whether the tree is exhausted."""
    tree, assignment = work.tree, work.assignment
    fill_quick_gains(work)
    assignment.price, assignment.image = tree.prices[tree.level], tree.images[tree.level]
    slack = _settle(work, work.placement.gain)
    if 0 <= slack < PAUSED and work.relaxed:
        quick_bound = work.want + slack
        slack = _settle_relaxation(work)
        if tree.pristine and 0 <= slack < PAUSED:
            work.strong_lead = quick_bound - (work.want + slack)
    if slack < 0:
        return _backtrack(work)
    if slack == PAUSED:
        return False
    if tree.pristine:
        # Now that the root's bound is known, the round can set its aim.
        tree.pristine = False
        more = max(0.0, reachable(work, work.ceiling - work.stride) - work.want)
        work.want += more
        strike_hopeless_images(work, slack - more)
    # The quick bound is worth refreshing before a branch; the strong one costs too much for that.
    if not _place_forced_rows(work) or (work.relaxed and tree.placed < work.rows.nodes):
        _descend(work)
    return False


@step
def _settle(work: Work, placed_gain: float) -> float:
    """Solve the assignment, try it as a mapping, and strike by it.

    Return how far the bound exceeds what is wanted: negative if the node is closed, or PAUSED.
    """
    tree, image = work.tree, work.assignment.image
    bound, solved = assign(work, work.want - placed_gain)
    bound += placed_gain
    if tree.level == 0:
        # Whatever was ruled out gains less than we want.
        work.ceiling = min(work.ceiling, reachable(work, max(bound, work.want - work.step)))
    if not solved:
        return PAUSED if bound >= work.want and must_pause(work) else -1.0
    for i in range(tree.placed):
        image[tree.order[i]] = work.placement.image[tree.order[i]]
    consider(work, image)
    if tree.placed == work.rows.nodes or bound < work.want:
        return -1.0
    strike_hopeless_images(work, bound - work.want)
    return bound - work.want


@step
def _settle_relaxation(work: Work) -> float:
    """Iterate for as long as the bound falls fast enough to close this node soon."""
    relaxation, assignment = work.relaxation, work.assignment
    assignment.price, assignment.image = relaxation.prices, relaxation.image
    slack = np.inf
    while True:
        restrict(work)
        for _ in range(ITERATIONS):
            iterate(work)
        before, slack = slack, _settle(work, fill_strong_gains(work))
        if not 0 <= slack < PAUSED:
            return slack
        patience = PATIENCE if work.tree.level else ROOT_PATIENCE
        if (before - slack) * patience <= slack and relaxation.iterations > 2 * ITERATIONS:
            return slack
        if must_pause(work):
            return PAUSED


@step
def _place(work: Work, i: int, v: int) -> None:
    """Map the row at place i of the order to column v."""
    tree = work.tree
    u = tree.order[i]
    tree.order[i], tree.order[tree.placed] = tree.order[tree.placed], u
    tree.placed += 1
    tree.prices[tree.level, v] = np.inf
    _shift(work, u, v, 1.0)


@step
def _lift(work: Work, placed: int) -> None:
    """Undo placements until only so many are left."""
    tree = work.tree
    while tree.placed > placed:
        tree.placed -= 1
        u = tree.order[tree.placed]
        _shift(work, u, work.placement.image[u], -1.0)


@step
def _shift(work: Work, u: int, v: int, sign: float) -> None:
    shift(work, work.placement, u, v, sign)
    open_edges(work, work.rows, u, -sign)
    open_edges(work, work.columns, v, -sign)


@step
def _place_forced_rows(work: Work) -> bool:
    tree, placed = work.tree, work.tree.placed
    for i in range(placed, work.rows.nodes):
        if tree.choices[tree.order[i]] == 1:
            _place(work, i, work.assignment.image[tree.order[i]])
            if must_pause(work):
                break
    return tree.placed > placed


@step
def _descend(work: Work) -> None:
    tree, relaxation = work.tree, work.relaxation
    chosen = _choose_row(work)
    if work.relaxed and tree.level < relaxation.saved_levels:
        copy(relaxation.iterate, relaxation.saved[tree.level], relaxation.iterate_size)
    copy(tree.prices[tree.level], tree.prices[tree.level + 1], work.width)
    copy(tree.images[tree.level], tree.images[tree.level + 1], work.rows.nodes)
    tree.level += 1
    tree.level_start[tree.level] = tree.placed
    _place(work, chosen, work.assignment.image[tree.order[chosen]])


@step
def _choose_row(work: Work) -> int:
    """The place in the order of the row to branch on: one whose fate settles many edges."""
    tree, chosen, best = work.tree, work.tree.placed, -np.inf
    for i in range(tree.placed, work.rows.nodes):
        u = tree.order[i]
        v = work.assignment.image[u]
        ours = theirs = 0.0
        for feature in range(work.rules.features):
            ours += work.rows.open_gain[feature, u]
            theirs += work.columns.open_gain[feature, v]
        if work.relaxed:
            # Where the relaxation is most in doubt, both branches move its bound.
            share = work.relaxation.share[u, v]
            score = (min(ours, theirs) + work.relaxation.unit / 2) * (min(share, 1 - share) + 0.01)
        else:
            score = (ours + theirs + work.placement.anchored[u, v]) / (tree.choices[u] - 1.5)
        if score > best:
            chosen, best = i, score
    return chosen


@step
def _backtrack(work: Work) -> bool:
    """Leave the levels that have failed. Return whether the root is among them."""
    tree, relaxation = work.tree, work.relaxation
    while tree.level:
        place = tree.level_start[tree.level]
        u = tree.order[place]
        failed = work.placement.image[u]
        _lift(work, place)
        tree.level -= 1
        _forbid(work, u, failed)
        choices, last = all_doubles(0.0), all_doubles(0.0)
        for v in range(0, work.width, DOUBLES):
            # Forced rows may have taken columns since this row was last struck.
            free = doubles(tree.prices[tree.level], v) < np.inf
            allowed = where(free, doubles(tree.struck[u], v), -1.0) > tree.level
            choices += where(allowed, 1.0, 0.0)
            last = where(allowed, counting_from(v), last)
        # A row that is down to no choice, or one, needs no bound to say so.
        if total(choices) == 0:
            continue
        if total(choices) == 1:
            _place(work, place, int(highest(last)))
        if work.relaxed and tree.level < relaxation.saved_levels:
            copy(relaxation.saved[tree.level], relaxation.iterate, relaxation.iterate_size)
        return False
    return True


@step
def _forbid(work: Work, u: int, v: int) -> None:
    """Free twins are interchangeable, so what failed for this pair fails for all of theirs."""
    tree = work.tree
    if not tree.twins_known:
        find_twins(work.rows)
        find_twins(work.columns)
        tree.twins_known = True
    row = u
    while True:
        column = v
        while work.placement.image[row] == NONE:
            tree.struck[row, column] = min(tree.struck[row, column], tree.level)
            column = work.columns.twin[column]
            if column == v:
                break
        row = work.rows.twin[row]
        if row == u:
            return
