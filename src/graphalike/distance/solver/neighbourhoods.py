"""The quick bound.

Mapping u to v gains at most the node itself, its edges to placed nodes, and half of the best
matching between the other edges at u and at v. Their other ends claim the other half.
"""

import numpy as np

from graphalike.distance.solver.loading import count_end, reverse
from graphalike.distance.solver.state import Side, Work
from graphalike.jit import step
from graphalike.native.lanes import DOUBLES, all_doubles, doubles, minimum, store, where


@step
def fill_quick_gains(work: Work) -> None:
    """Write the assignment's gains, and lift the strikes of levels that the tree has left."""
    tree, spare = work.tree, work.rows.nodes
    ours, theirs, features = work.rows.open_gain, work.columns.open_gain, work.rules.features
    width, level = work.width, tree.level
    for i in range(tree.placed, spare + 1):
        u = tree.order[i]
        gains, struck = work.assignment.gain[u], tree.struck[u]
        for v in range(0, width, DOUBLES):
            gain = all_doubles(0.0)
            if u != spare:
                gain = doubles(work.placement.anchored[u], v)
                for feature in range(features):
                    gain += minimum(doubles(theirs[feature], v), ours[feature, u])
            allowed = doubles(struck, v) > level
            store(gains, v, where(allowed, gain, -np.inf))
            store(struck, v, where(allowed, np.inf, doubles(struck, v)))
    work.effort += 50 + (spare - tree.placed) * (6 + width * (features + 4) // 24)


@step
def open_edges(work: Work, side: Side, node: int, sign: float) -> None:
    """Count a node's edges as open for its neighbours if `sign` is 1, and no longer if it is -1."""
    for end in range(side.end_start[node], side.end_start[node + 1]):
        if side.end_node[end] != node:
            kind = reverse(work.rules, side.end_kind[end])
            count_end(work.rules, side, side.end_node[end], kind, sign / 2)
