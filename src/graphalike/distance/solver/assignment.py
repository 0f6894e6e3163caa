"""The best assignment of unplaced rows to free columns, by shortest augmenting paths.

It starts from any prices and images, so a tree node inherits most of its parent's work. The duals
bound the result from above all along, so it stops as soon as they show that it is too small.
"""

import numpy as np

from graphalike.distance.solver.state import NONE, Assignment, Work
from graphalike.jit import step
from graphalike.native.buffers import fill
from graphalike.native.clock import monotonic
from graphalike.native.lanes import (
    DOUBLES,
    all_doubles,
    counting_from,
    doubles,
    first_where,
    highest,
    lowest,
    maximum,
    minimum,
    store,
    total,
    where,
)
from graphalike.native.structs import allot

# Less than any difference between gains: among equally near columns, a free one ends a search.
TAKEN = 0.125
EFFORT_BETWEEN_POLLS = 20_000


@step
def allot_assignment(work: Work) -> None:
    arena, assignment, rows, width = work.arena, work.assignment, work.rows.nodes + 1, work.width
    assignment.gain = allot(arena, np.float64, (rows, width))
    assignment.profit = allot(arena, np.float64, rows)
    assignment.waiting = allot(arena, np.int32, rows)
    assignment.owner = allot(arena, np.int32, width)
    assignment.distance = allot(arena, np.float64, width)
    assignment.via = allot(arena, np.float64, width)
    assignment.open_price = allot(arena, np.float64, width)
    assignment.tie_break = allot(arena, np.float64, width)
    assignment.scanned = allot(arena, np.int32, width)
    assignment.scanned_at = allot(arena, np.float64, width)


@step
def must_pause(work: Work) -> bool:
    """Whether time is up. Once it is, this stays true until `next_poll` is reset."""
    if work.effort >= work.next_poll and monotonic() < work.pause_at:
        work.next_poll = work.effort + EFFORT_BETWEEN_POLLS
    return work.effort >= work.next_poll


@step
def assign(work: Work, needed: float) -> tuple[float, bool]:
    """Return a bound on the total gain, and whether `image` now reaches it.

    It does not if the bound fell below `needed`, or if time ran out.
    """
    assignment, rows = work.assignment, work.rows.nodes
    bound = _tighten_duals(work)
    if not bound >= needed:
        return bound, False

    for i in range(_keep_tight_images(work)):
        bound -= _augment(work, assignment.waiting[i], bound - needed)
        if bound < needed or must_pause(work):
            return bound, False

    left_over = work.columns.nodes - rows
    while left_over:
        for v in range(work.columns.nodes):
            if assignment.owner[v] == NONE and _is_tight(assignment, rows, v):
                assignment.owner[v], assignment.tie_break[v] = rows, TAKEN
                left_over -= 1
        if left_over:
            # The spare's one profit counts for every column that it still has to take.
            bound -= left_over * _augment(work, rows, bound - needed)
            left_over -= 1
            if bound < needed or must_pause(work):
                return bound, False
    return bound, True


@step
def _keep_tight_images(work: Work) -> int:
    """Keep the old images that the duals still allow. List the other rows, and count them."""
    assignment, owner, waiting = work.assignment, work.assignment.owner, 0
    fill(owner, work.width, NONE)
    fill(assignment.tie_break, work.width, 0.0)
    for i in range(work.tree.placed, work.rows.nodes):
        u = work.tree.order[i]
        v = assignment.image[u]
        # Without branches, which no processor could predict here.
        keep = (owner[v] == NONE) & _is_tight(assignment, u, v)
        owner[v] += keep * (u - NONE)
        assignment.tie_break[v] += keep * TAKEN
        assignment.waiting[waiting] = u
        waiting += 1 - keep
    return waiting


@step
def _is_tight(assignment: Assignment, u: int, v: int) -> bool:
    return assignment.gain[u, v] - assignment.price[v] >= assignment.profit[u]


@step
def _tighten_duals(work: Work) -> float:
    """Set profits, then prices, as low as they can be. Return the bound that they give."""
    assignment, tree, width, spare = work.assignment, work.tree, work.width, work.rows.nodes
    price, offer = assignment.price, assignment.distance
    left_over = work.columns.nodes - spare
    fill(offer, width, -np.inf)
    bound = 0.0
    for i in range(tree.placed, spare + (left_over > 0)):
        u = tree.order[i]
        gain, best = assignment.gain[u], all_doubles(-np.inf)
        for v in range(0, width, DOUBLES):
            best = maximum(doubles(gain, v) - doubles(price, v), best)
        profit = assignment.profit[u] = highest(best)
        bound += profit * (left_over if u == spare else 1)
        for v in range(0, width, DOUBLES):
            store(offer, v, maximum(doubles(gain, v) - profit, doubles(offer, v)))
    if bound == -np.inf:
        return bound
    prices = all_doubles(0.0)
    for v in range(0, width, DOUBLES):
        free = doubles(price, v) < np.inf
        store(price, v, where(free, doubles(offer, v), np.inf))
        prices += where(free, doubles(offer, v), 0.0)
    return bound + total(prices)


@step
def _augment(work: Work, start: int, slack: float) -> float:
    """Give row `start` a column. Return how far its profit fell, or at least more than `slack`."""
    assignment, width = work.assignment, work.width
    distance, via, open_price = assignment.distance, assignment.via, assignment.open_price
    for j in range(0, width, DOUBLES):
        store(distance, j, all_doubles(np.inf))
        store(open_price, j, doubles(assignment.price, j))
    scanned = 0
    if start == work.rows.nodes:
        for v in range(work.columns.nodes):
            if assignment.owner[v] == start:
                open_price[v], assignment.scanned[scanned] = np.inf, v
                assignment.scanned_at[scanned] = 0.0
                scanned += 1

    u, v, reached = start, NONE, 0.0
    while u != NONE:
        gain, base = assignment.gain[u], reached + assignment.profit[u]
        nearest, nearest_column = all_doubles(np.inf), all_doubles(0.0)
        for j in range(0, width, DOUBLES):
            column = counting_from(j)
            price = where(column == v, np.inf, doubles(open_price, j))
            known = where(column == v, np.inf, doubles(distance, j))
            offered = price + base - doubles(gain, j)
            store(open_price, j, price)
            store(distance, j, minimum(offered, known))
            store(via, j, where(offered < known, u, doubles(via, j)))
            rank = minimum(offered, known) + doubles(assignment.tie_break, j)
            nearest_column = where(rank < nearest, column, nearest_column)
            nearest = minimum(rank, nearest)
        least = lowest(nearest)
        work.effort += 10 + width // 4
        if least == np.inf:
            return least
        v = first_where(nearest == least, nearest_column)
        u, reached = assignment.owner[v], distance[v]
        if reached > slack:
            return reached
        assignment.scanned[scanned], assignment.scanned_at[scanned] = v, reached
        scanned += 1

    profit = assignment.profit[start] - reached
    for i in range(scanned - 1):
        column, rise = assignment.scanned[i], reached - assignment.scanned_at[i]
        assignment.price[column] += rise
        assignment.profit[assignment.owner[column]] -= rise
    assignment.profit[start] = profit
    assignment.tie_break[v] = TAKEN
    while u != start:
        u = int(via[v])
        assignment.owner[v] = u
        assignment.image[u], v = v, assignment.image[u]
    return reached


@step
def strike_hopeless_images(work: Work, slack: float) -> None:
    """Forbid each pairing whose reduced cost alone would exceed the slack."""
    assignment, tree, spare = work.assignment, work.tree, work.rows.nodes
    for i in range(tree.placed, spare + (work.columns.nodes > spare)):
        u = tree.order[i]
        gain, struck, choices = assignment.gain[u], tree.struck[u], all_doubles(0.0)
        for v in range(0, work.width, DOUBLES):
            hopeless = (
                doubles(assignment.price, v) - doubles(gain, v) > slack - assignment.profit[u]
            )
            level = doubles(struck, v)
            store(struck, v, where(hopeless, minimum(level, tree.level), level))
            choices += where(hopeless, 0.0, 1.0)
        tree.choices[u] = total(choices)
