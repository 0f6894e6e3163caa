"""Walks over a store's graphs, along edges in either direction. Each gives a row for each node."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphalike.learn.batches import Positions, Store

WALK_STEPS = 5


def breadth_first_ranks(store: Store) -> NDArray[np.float32]:
    """A node's place when each component is visited breadth first from its first node."""
    neighbours, starts = _neighbours(store)
    components = sparse.csgraph.connected_components(neighbours, directed=False)[1]
    firsts = np.unique(components, return_index=True)[1]
    # One more node, which leads to every component, lets one search visit them all.
    root = len(starts)
    targets = np.append(neighbours.indices, firsts)
    rooted = sparse.csr_array(
        (np.ones(len(targets)), targets, np.append(neighbours.indptr, len(targets))),
        (root + 1, root + 1),
    )
    visits = sparse.csgraph.breadth_first_order(rooted, root, return_predecessors=False)[1:]
    ranks = np.empty(root, np.float32)
    ranks[visits[np.argsort(firsts[components[visits]], kind="stable")]] = np.arange(root) - starts
    return ranks


def random_walks(store: Store) -> Positions:
    """The nodes on one walk from each node. Draws go by position, so a graph keeps its walks."""
    neighbours, starts = _neighbours(store)
    draws = np.random.default_rng(0).random((store.sizes.max(initial=0), WALK_STEPS))
    degrees, walks = np.diff(neighbours.indptr), [np.arange(len(starts))]
    for draw in draws[walks[0] - starts].T:
        here = walks[-1].copy()
        moving = degrees[here] > 0
        arcs = neighbours.indptr[here] + (draw * degrees[here]).astype(np.int64)
        here[moving] = neighbours.indices[arcs[moving]]
        walks.append(here)
    return np.column_stack(walks) - starts[:, None]


def _neighbours(store: Store) -> tuple[sparse.csr_array, Positions]:
    """The adjacency of all the nodes, and for each node where its graph starts."""
    starts = store.sizes.cumsum() - store.sizes
    ends = store.arcs[:-1, 1:].numpy(force=True) + np.repeat(starts, store.arc_counts)[:, None]
    nodes = int(store.sizes.sum())
    adjacency = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), (nodes, nodes))
    return adjacency, np.repeat(starts, store.sizes)
