"""The gain of mapping nodes, one at a time or all at once."""

import numpy as np

from graphalike.distance.solver.loading import BACKWARD, FORWARD
from graphalike.distance.solver.state import NONE, Placement, Side, Work
from graphalike.jit import step
from graphalike.native.buffers import copy
from graphalike.native.lanes import DOUBLES, counting_from, doubles, store, where
from graphalike.native.structs import Ints, allot


@step
def link_gain(work: Work, row_kind: int, column_kind: int) -> float:
    """The gain of keeping what joins two rows, which is not nothing, as what joins two columns."""
    if row_kind | column_kind < 0:
        return _bundle_gain(work, row_kind, column_kind)
    same_direction = row_kind & column_kind & (FORWARD | BACKWARD) != 0
    return work.rules.any_edge * same_direction + work.rules.same_edge * (row_kind == column_kind)


@step
def bundle_size(side: Side, kind: int) -> int:
    return side.bundles[-kind] if kind < 0 else min(kind, 1)


@step
def bundle_edge(side: Side, kind: int, i: int) -> int:
    return side.bundles[1 + i - kind] if kind < 0 else kind


@step
def _bundle_gain(work: Work, row_kind: int, column_kind: int) -> float:
    """Edges pair up within their direction, equal labels first."""
    rows, columns = work.rows, work.columns
    ours, theirs = bundle_size(rows, row_kind), bundle_size(columns, column_kind)
    our_forward = their_forward = equal = i = j = 0
    while i < ours or j < theirs:
        our = bundle_edge(rows, row_kind, i) if i < ours else 1 << 32
        their = bundle_edge(columns, column_kind, j) if j < theirs else 1 << 32
        equal += our == their
        if our <= their:
            i, our_forward = i + 1, our_forward + (our & FORWARD)
        if their <= our:
            j, their_forward = j + 1, their_forward + (their & FORWARD)
    paired = min(our_forward, their_forward) + min(ours - our_forward, theirs - their_forward)
    return work.rules.any_edge * paired + work.rules.same_edge * equal


@step
def fill_node_gains(work: Work) -> None:
    """Price each row against each column, loops included. Voids gain nothing."""
    rules, rows, columns = work.rules, work.rows, work.columns
    real = work.real_columns
    for u in range(rows.nodes):
        gain, label = work.node_gain[u], rows.label[u]
        for v in range(0, work.width, DOUBLES):
            kept = where(doubles(columns.label, v) == label, rules.same_node, rules.other_node)
            store(gain, v, where(counting_from(v) < real, kept, 0.0))
        if rules.table_width:
            for v in range(real):
                i, j = (columns.label[v], label) if work.swapped else (label, columns.label[v])
                gain[v] = rules.table[i * rules.table_width + j]
        if rows.has_loops and rows.between[u, u]:
            for v in range(real):
                gain[v] += link_gain(work, rows.between[u, u], columns.between[v, v]) / 2


@step
def allot_placement(work: Work, placement: Placement) -> None:
    placement.image = allot(work.arena, np.int32, work.rows.nodes)
    placement.anchored = allot(work.arena, np.float64, (work.rows.nodes, work.width))


@step
def clear_placement(work: Work, placement: Placement) -> None:
    placement.gain = 0.0
    copy(work.node_gain[0], placement.anchored[0], work.rows.nodes * work.width)
    for u in range(work.rows.nodes):
        placement.image[u] = NONE


@step
def shift(work: Work, placement: Placement, u: int, v: int, sign: float) -> None:
    """Place row u on column v if `sign` is 1, and take it off again if it is -1."""
    rows, columns = work.rows, work.columns
    placement.image[u] = v if sign > 0 else NONE
    placement.gain += sign * placement.anchored[u, v]
    first, last = columns.arc_start[v], columns.arc_start[v + 1]
    for arc in range(rows.arc_start[u], rows.arc_start[u + 1]):
        anchored, kind = placement.anchored[rows.arc_node[arc]], rows.arc_kind[arc]
        for other in range(first, last):
            anchored[columns.arc_node[other]] += sign * link_gain(
                work, kind, columns.arc_kind[other]
            )
    work.effort += 10 + (last - first) * (rows.arc_start[u + 1] - rows.arc_start[u])


@step
def consider(work: Work, image: Ints) -> None:
    """Keep a complete mapping if it is the best so far."""
    rows, between, gain = work.rows, work.columns.between, 0.0
    for u in range(rows.nodes):
        gain += work.node_gain[u, image[u]]
    for link in range(rows.links):
        u, other = rows.tail[link], rows.head[link]
        gain += link_gain(work, rows.between[u, other], between[image[u], image[other]])
    work.effort += 2 * rows.links
    if gain > work.best:
        work.best = gain
        work.want = max(work.want, gain + work.step)
        for u in range(rows.nodes):
            work.best_image[u] = image[u]


@step
def reachable(work: Work, bound: float) -> float:
    """The largest gain, up to `bound`, that a mapping can have."""
    return work.origin + np.floor((bound - work.origin) / work.step) * work.step
