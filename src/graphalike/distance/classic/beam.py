"""Beam search (Neuhaus, Riesen and Bunke, 2006).

The first graph's nodes are taken in order. Each partial edit path either deletes the next node or
keeps it as a free node of the second graph, and only the cheapest paths so far go on.
"""

import numpy as np

from graphalike.distance.solver.placement import bundle_size, link_gain
from graphalike.distance.solver.setup import out_of_memory
from graphalike.distance.solver.state import NONE, Work
from graphalike.jit import step
from graphalike.native.buffers import copy, padded
from graphalike.native.lanes import DOUBLES
from graphalike.native.structs import DoubleGrid, Doubles, IntGrid, Ints, allot

BEAM_WIDTH = 10
# The columns of the table of extensions. Costs leave out what all paths of one length share.
COST, GAIN, PATH, COLUMN = range(4)


@step
def search_beam(work: Work) -> None:
    rows, width, arena = work.rows.nodes, work.width, work.arena
    # Paths of even and odd length take turns in the two halves of these.
    images = allot(arena, np.int32, (2 * BEAM_WIDTH, padded(rows, DOUBLES)))
    insertions = allot(arena, np.float64, (2 * BEAM_WIDTH, width))
    totals = allot(arena, np.float64, (BEAM_WIDTH, 2))
    best = allot(arena, np.float64, (BEAM_WIDTH + 1, DOUBLES))
    gains = allot(arena, np.float64, width)
    if out_of_memory(work):
        return
    for v in range(work.real_columns):
        loops = bundle_size(work.columns, work.columns.between[v, v]) // 2
        insertions[0, v] = work.rules.node_insert + loops * work.rules.edge_insert
    paths, totals[0, COST], totals[0, GAIN] = 1, 0.0, 0.0

    for u in range(rows):
        old, new, found = u % 2 * BEAM_WIDTH, (u + 1) % 2 * BEAM_WIDTH, 0
        for path in range(paths):
            _fill_gains(work, u, images[old + path], gains)
            cost, gain = totals[path, COST], totals[path, GAIN]
            for v in range(work.real_columns):
                more = insertions[old + path, v] - gains[v]
                if more < np.inf and (found < BEAM_WIDTH or cost + more < best[found - 1, COST]):
                    found = _offer(best, found, cost + more, gain + gains[v], path, v)
            found = _offer(best, found, cost, gain, path, NONE)
        paths = found
        for path in range(paths):
            totals[path, COST], totals[path, GAIN] = best[path, COST], best[path, GAIN]
            parent, v = old + int(best[path, PATH]), int(best[path, COLUMN])
            _extend(work, images, insertions, parent, new + path, u, v)

    winner = 0
    for path in range(paths):
        winner = path if totals[path, GAIN] > totals[winner, GAIN] else winner
    work.best = totals[winner, GAIN]
    copy(images[rows % 2 * BEAM_WIDTH + winner], work.best_image, rows)


@step
def _fill_gains(work: Work, u: int, image: Ints, gains: Doubles) -> None:
    """What keeping u as each column gains, with its edges to the rows before it."""
    rows, columns = work.rows, work.columns
    copy(work.node_gain[u], gains, work.width)
    for arc in range(rows.arc_start[u], rows.arc_start[u + 1]):
        v = image[rows.arc_node[arc]] if rows.arc_node[arc] < u else NONE
        if v != NONE:
            kind = rows.between[rows.arc_node[arc], u]
            for other in range(columns.arc_start[v], columns.arc_start[v + 1]):
                gains[columns.arc_node[other]] += link_gain(work, kind, columns.arc_kind[other])


@step
def _offer(best: DoubleGrid, found: int, cost: float, gain: float, path: int, v: int) -> int:
    """Sort an extension in, after those that cost the same. Return how many are kept."""
    place = found
    while place and best[place - 1, COST] > cost:
        copy(best[place - 1], best[place], DOUBLES)
        place -= 1
    best[place, COST], best[place, GAIN], best[place, PATH], best[place, COLUMN] = (
        cost,
        gain,
        path,
        v,
    )
    return min(found + 1, BEAM_WIDTH)


@step
def _extend(
    work: Work, images: IntGrid, insertions: DoubleGrid, parent: int, child: int, u: int, v: int
) -> None:
    """A column's insertion covers its edges to the columns in use, and is infinite once it is."""
    columns = work.columns
    copy(images[parent], images[child], u)
    copy(insertions[parent], insertions[child], work.width)
    images[child, u] = v
    if v != NONE:
        insertions[child, v] = np.inf
        for end in range(columns.end_start[v], columns.end_start[v + 1]):
            insertions[child, columns.end_node[end]] += work.rules.edge_insert
