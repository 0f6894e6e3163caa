"""The strong bound: a linear program over fractional mappings.

Row u has a share x[u, v] of column v, and link (u, u') has a share z of arc (v, v'). At each pair
of nodes (u, v), the link shares that use one given arc of u, or of v, sum to at most x[u, v]. The
*toll* is the multiplier of such a constraint. Tolls that cover the gain of every pair of links turn
the problem into an assignment, in which (u, v) gains its node gain plus the tolls at it.

Primal-dual hybrid gradient steps (Chambolle and Pock) improve the tolls. They run in float32 and
need not converge: any tolls give a true bound once `fill_strong_gains` has corrected them.
"""

import numpy as np

from graphalike.distance.solver.placement import link_gain
from graphalike.distance.solver.state import NONE, Relaxation, Work
from graphalike.distance.solver.tolls import (
    LEAST,
    OVERSHOOT,
    STRUCK,
    allot_scratch,
    charge,
    cover,
    gather_flow,
    measure,
    step_tolls,
    sum_income,
    transpose_pairs,
)
from graphalike.jit import step
from graphalike.native.buffers import copy, fill, padded, transpose
from graphalike.native.lanes import (
    DOUBLES,
    SINGLES,
    all_singles,
    ceiling,
    doubles,
    maximum,
    singles,
    store,
    total,
    where,
)
from graphalike.native.structs import SingleGrid, allot

FIRST_TOLL = 0.4
# The shares' step grows, and the tolls' shrinks, as the shares gather on fewer pairs.
FIRST_STEP, STEP_GROWTH, LAST_STEP = 0.1, 1.08, 0.8
# Far more than float32 rounding can take from a bound, for each arc.
ROUNDING = 1e-5
SAVED_FLOATS = 1 << 20


@step
def iteration_effort(work: Work) -> int:
    ours = padded(work.rows.links, SINGLES) + padded(work.rows.nodes + 1, SINGLES)
    theirs = padded(work.columns.links, SINGLES) + padded(work.columns.nodes, SINGLES)
    return 100 + ours * theirs // 3


@step
def allot_relaxation(work: Work) -> None:
    arena, relaxation = work.arena, work.relaxation
    rows, columns = relaxation.rows, relaxation.columns
    measure(rows, work.rows, work.rows.nodes + 1)
    measure(columns, work.columns, work.columns.nodes)
    nodes, pairs = (rows.span, columns.span), (rows.half, 2 * columns.half)

    start = arena.top
    relaxation.iterate = allot(arena, np.float32, 0)
    relaxation.share = allot(arena, np.float32, nodes)
    relaxation.link_share = allot(arena, np.float32, pairs)
    for ours, theirs in ((rows, columns), (columns, rows)):
        ours.toll = allot(arena, np.float32, (2 * ours.half, theirs.span))
        ours.income = allot(arena, np.float32, (ours.span, theirs.span))
        ours.price = allot(arena, np.float32, ours.span)
    relaxation.iterate_size = (arena.top - start) // 4

    relaxation.node_gain = allot(arena, np.float32, nodes)
    relaxation.spare_nodes = allot(arena, np.float32, nodes)
    relaxation.link_gain = allot(arena, np.float32, pairs)
    relaxation.live_gain = allot(arena, np.float32, pairs)
    relaxation.spare_pairs = allot(arena, np.float32, pairs)
    allot_scratch(arena, rows, columns)
    allot_scratch(arena, columns, rows)
    relaxation.prices = allot(arena, np.float64, work.width)
    relaxation.image = allot(arena, np.int32, rows.nodes)
    relaxation.size = (arena.top - start) // 4

    relaxation.saved_levels = min(rows.nodes, SAVED_FLOATS // relaxation.iterate_size)
    relaxation.saved = allot(arena, np.float32, (relaxation.saved_levels, relaxation.iterate_size))


@step
def start_relaxation(work: Work) -> None:
    """Begin from even shares and even tolls."""
    relaxation = work.relaxation
    rows, columns = relaxation.rows, relaxation.columns
    fill(relaxation.iterate, relaxation.size, 0.0)
    relaxation.unit = (work.rules.any_edge + work.rules.same_edge) / 2
    relaxation.step = FIRST_STEP
    _fill_link_gains(work)
    for ours, theirs in ((rows, columns), (columns, rows)):
        for link in range(ours.links):
            ours.degree[ours.tail[link]] += 1
            ours.degree[ours.head[link]] += 1
        fill(ours.toll[0], 2 * ours.half * theirs.span, FIRST_TOLL)
        sum_income(ours, theirs, ours.toll)
    # With these prices, every pair of nodes that can be kept unchanged just breaks even.
    for u in range(rows.nodes):
        rows.price[u] = FIRST_TOLL * rows.degree[u]
        fill(relaxation.share[u], columns.span, 1 / columns.nodes)
    for v in range(columns.nodes):
        columns.price[v] = FIRST_TOLL * columns.degree[v]
    relaxation.iterations = 0


@step
def _fill_link_gains(work: Work) -> None:
    relaxation, rows, columns = work.relaxation, work.rows, work.columns
    half, top = relaxation.columns.half, 0.0
    fill(relaxation.link_gain[0], relaxation.rows.half * 2 * half, STRUCK)
    for other in range(columns.links):
        tail, head = columns.tail[other], columns.head[other]
        forward, backward = columns.between[tail, head], columns.between[head, tail]
        for link in range(rows.links):
            kind = rows.between[rows.tail[link], rows.head[link]]
            along, against = link_gain(work, kind, forward), link_gain(work, kind, backward)
            relaxation.link_gain[link, other] = along / relaxation.unit
            relaxation.link_gain[link, half + other] = against / relaxation.unit
            top = max(top, max(along, against))
    relaxation.top_gain = top / relaxation.unit


@step
def restrict(work: Work) -> None:
    """Hold at zero the shares of struck pairs, and of the links at them."""
    relaxation, tree = work.relaxation, work.tree
    rows, columns = relaxation.rows, relaxation.columns
    penalty = rows.next_share
    fill(columns.price_step, columns.span, 0.0)
    for u in range(rows.nodes):
        fill(penalty[u], columns.span, -STRUCK)
        if u < work.rows.nodes and work.placement.image[u] != NONE:
            penalty[u, work.placement.image[u]] = 0.0
        elif u < work.rows.nodes or columns.nodes > u:
            for v in range(0, work.width, DOUBLES):
                store(penalty[u], v, where(doubles(tree.struck[u], v) > tree.level, 0.0, -STRUCK))
        fill(relaxation.node_gain[u], columns.span, 0.0)
        if u < work.rows.nodes:
            for v in range(0, work.width, DOUBLES):
                loss = doubles(work.node_gain[u], v) - work.rules.same_node
                store(relaxation.node_gain[u], v, maximum(loss * (1 / relaxation.unit), STRUCK))
        choices = all_singles(0.0)
        for v in range(0, columns.span, SINGLES):
            live = where(singles(penalty[u], v) == 0, 1.0, 0.0)
            choices += live
            store(columns.price_step, v, singles(columns.price_step, v) + live)
            gain = singles(relaxation.node_gain[u], v)
            store(relaxation.node_gain[u], v, gain - singles(penalty[u], v))
            store(relaxation.share[u], v, singles(relaxation.share[u], v) * live)
        rows.price_step[u] = 1 / max(total(choices), 1.0)
    for v in range(0, columns.span, SINGLES):
        store(columns.price_step, v, 1.0 / maximum(singles(columns.price_step, v), 1.0))

    for link in range(rows.links):
        copy(penalty[rows.tail[link]], rows.flow[link], columns.span)
        copy(penalty[rows.head[link]], rows.flow[rows.half + link], columns.span)
    _charge_row_tolls(relaxation, rows.flow)
    gain, charged = relaxation.link_gain[0], relaxation.spare_pairs[0]
    for i in range(0, rows.links * 2 * columns.half, SINGLES):
        store(relaxation.live_gain[0], i, singles(gain, i) - singles(charged, i))
    work.effort += iteration_effort(work)


@step
def iterate(work: Work) -> None:
    """One step of the shares, then one of the tolls and prices against where the shares head."""
    relaxation = work.relaxation
    rows, columns = relaxation.rows, relaxation.columns
    _step_link_shares(relaxation)
    _step_node_shares(relaxation, work.columns.nodes - work.rows.nodes)
    transpose_pairs(columns, rows, rows.pairs)
    for ours, theirs in ((rows, columns), (columns, rows)):
        gather_flow(ours, theirs, False)
        step_tolls(ours, theirs, 1 / relaxation.step)
        sum_income(ours, theirs, ours.toll)
    relaxation.step = min(relaxation.step * STEP_GROWTH, LAST_STEP)
    relaxation.iterations += 1
    work.effort += iteration_effort(work)


@step
def _step_link_shares(relaxation: Relaxation) -> None:
    """Leave the extrapolated link shares in `columns.pairs`."""
    rows, columns = relaxation.rows, relaxation.columns
    _charge_row_tolls(relaxation, rows.toll)
    charge(columns, rows, columns.toll)
    gain, shares, rate = relaxation.live_gain[0], relaxation.link_share[0], relaxation.step / 4
    charged, pairs = relaxation.spare_pairs[0], columns.pairs[0]
    for i in range(0, rows.links * 2 * columns.half, SINGLES):
        share, profit = (
            singles(shares, i),
            singles(gain, i) - singles(charged, i) - singles(pairs, i),
        )
        change = maximum(share + rate * profit, LEAST) - share
        store(shares, i, share + OVERSHOOT * change)
        store(pairs, i, share + 2.0 * change)


@step
def _step_node_shares(relaxation: Relaxation, left_over: int) -> None:
    """Leave the extrapolated shares in each side's `next_share`, and step the prices."""
    rows, columns, span = relaxation.rows, relaxation.columns, relaxation.columns.span
    transpose(columns.income[0], rows.span, relaxation.spare_nodes[0], span, span, rows.span)
    rate, column_sum = OVERSHOOT / relaxation.step, rows.flow[0]
    fill(column_sum, span, -1.0)
    for u in range(rows.nodes):
        shares, next_share, row_sum = relaxation.share[u], rows.next_share[u], all_singles(0.0)
        gain, ours, theirs = relaxation.node_gain[u], rows.income[u], relaxation.spare_nodes[u]
        price, constraints = rows.price[u], 2 + rows.degree[u]
        for v in range(0, span, SINGLES):
            income = singles(gain, v) + singles(ours, v) + singles(theirs, v)
            profit = income - price - singles(columns.price, v)
            pace = relaxation.step / (singles(columns.degree, v) + constraints)
            share = singles(shares, v)
            change = maximum(share + pace * profit, LEAST) - share
            ahead = share + 2.0 * change
            store(shares, v, share + OVERSHOOT * change)
            store(next_share, v, ahead)
            store(column_sum, v, singles(column_sum, v) + ahead)
            row_sum += ahead
        excess = total(row_sum) - (left_over if u == rows.nodes - 1 else 1)
        rows.price[u] += rate * rows.price_step[u] * excess
    for v in range(0, span, SINGLES):
        rise = rate * singles(columns.price_step, v) * singles(column_sum, v)
        store(columns.price, v, maximum(singles(columns.price, v) + rise, STRUCK / 4))
    transpose(rows.next_share[0], span, columns.next_share[0], rows.span, rows.span, span)


@step
def _charge_row_tolls(relaxation: Relaxation, tolls: SingleGrid) -> None:
    """As `charge`, but into `spare_pairs`, which is laid out like the columns' pairs."""
    charge(relaxation.rows, relaxation.columns, tolls)
    transpose_pairs(relaxation.rows, relaxation.columns, relaxation.spare_pairs)


@step
def fill_strong_gains(work: Work) -> float:
    """Write the assignment's gains and prices, as whole numbers so that its sums are exact.

    Return what the placed rows add to its bound.
    """
    relaxation, assignment, tree = work.relaxation, work.assignment, work.tree
    rows, columns, unit = relaxation.rows, relaxation.columns, relaxation.unit
    _correct_tolls(relaxation)
    sum_income(rows, columns, rows.safe_toll)
    sum_income(columns, rows, columns.safe_toll)
    theirs = relaxation.spare_nodes
    transpose(columns.income[0], rows.span, theirs[0], columns.span, columns.span, rows.span)
    placed_gain = ROUNDING * relaxation.top_gain * unit * 2 * rows.links
    spare = work.rows.nodes
    for i in range(spare):
        u = tree.order[i]
        gains = assignment.gain[u]
        for v in range(0, work.width, DOUBLES):
            income = (doubles(rows.income[u], v) + doubles(theirs[u], v)) * (unit * (1 + ROUNDING))
            gain = doubles(work.node_gain[u], v) + ceiling(income)
            allowed = doubles(tree.struck[u], v) > (tree.level if i >= tree.placed else -1)
            store(gains, v, where(allowed, gain, -np.inf))
        if i < tree.placed:
            placed_gain += gains[work.placement.image[u]]
    for v in range(0, work.width, DOUBLES):
        allowed = doubles(tree.struck[spare], v) > tree.level
        store(assignment.gain[spare], v, where(allowed, 0.0, -np.inf))
        free = doubles(tree.prices[tree.level], v) < np.inf
        store(relaxation.prices, v, where(free, ceiling(doubles(columns.price, v) * unit), np.inf))
    sum_income(rows, columns, rows.toll)
    sum_income(columns, rows, columns.toll)
    work.effort += 3 * iteration_effort(work)
    return placed_gain


@step
def _correct_tolls(relaxation: Relaxation) -> None:
    """Make `safe_toll` just cover every pair of links: the rows' tolls, then the columns'."""
    rows, columns = relaxation.rows, relaxation.columns
    _fill_uncovered(relaxation, rows.toll)
    transpose_pairs(columns, rows, rows.pairs)
    cover(rows, columns)
    _fill_uncovered(relaxation, rows.safe_toll)
    cover(columns, rows)


@step
def _fill_uncovered(relaxation: Relaxation, row_tolls: SingleGrid) -> None:
    """Leave in `columns.pairs` the gain of each pair of links, less its four tolls."""
    rows, columns = relaxation.rows, relaxation.columns
    _charge_row_tolls(relaxation, row_tolls)
    charge(columns, rows, columns.toll)
    gain, charged, pairs = relaxation.live_gain[0], relaxation.spare_pairs[0], columns.pairs[0]
    for i in range(0, rows.links * 2 * columns.half, SINGLES):
        store(pairs, i, singles(gain, i) - singles(charged, i) - singles(pairs, i))
