"""A lower bound on the distance to every graph of a collection, at under a nanosecond each.

A graph's *profile* counts its nodes of each label, its nodes with at least 1, 2, 3... edges, and
the same for the edges of each label. Whatever the query has more of than a graph cannot be kept.
Labels share counters, counters stop at 255, and the last level of each kind holds all those above
it; each of these can only lower the bound.
"""

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.pairs import PairSolver, Positions, kernel_view
from graphalike.distance.solver.setup import Graphs
from graphalike.graphs.data import GraphData
from graphalike.jit import frozen, kernel, step
from graphalike.native.lanes import SINGLES, lowest, maximum, singles, store
from graphalike.native.structs import buffer_of

NODE_LABELS, DEGREES, EDGE_LABELS, LEVELS = 24, 8, 8, 4
WIDTH = NODE_LABELS + DEGREES + EDGE_LABELS * LEVELS
# More than the float32 sums can be off by, relative to their terms.
ROUNDING = 1e-5

Profiles = NDArray[np.uint8]


def profiles_of(data: GraphData) -> Profiles:
    """(graphs, WIDTH). They depend on the label codes."""
    profiles = np.zeros((len(data), WIDTH), dtype=np.uint8)
    degrees = np.zeros((data.node_counts.max(initial=0), 1 + EDGE_LABELS), dtype=np.int32)
    _count_profiles(kernel_view(data), data.directed, degrees, profiles)
    return profiles


@step
def tally(counts: NDArray[np.uint8], graph: int, counter: int) -> None:
    counts[graph, counter] = min(counts[graph, counter] + 1, 255)


@kernel
def _count_profiles(
    graphs: Graphs, directed: bool, degrees: NDArray[np.int32], profiles: Profiles
) -> None:
    for graph in range(len(profiles)):
        first = graphs.node_offsets[graph]
        for u in range(graphs.node_offsets[graph + 1] - first):
            tally(profiles, graph, graphs.node_labels[first + u] % NODE_LABELS)
            for kind in range(1 + EDGE_LABELS):
                degrees[u, kind] = 0
        for edge in range(graphs.edge_offsets[graph], graphs.edge_offsets[graph + 1]):
            for end in range(2):
                u, label = graphs.edges[edge, end], graphs.edge_labels[edge]
                kind = (2 * label + end if directed else label) % EDGE_LABELS
                level = min(degrees[u, kind], LEVELS - 1)
                tally(profiles, graph, NODE_LABELS + DEGREES + kind * LEVELS + level)
                tally(profiles, graph, NODE_LABELS + min(degrees[u, EDGE_LABELS], DEGREES - 1))
                degrees[u, kind] += 1
                degrees[u, EDGE_LABELS] += 1


class Screen:
    """A collection's profiles, turned so that a scan reads only the counters that a query has."""

    def __init__(self, data: GraphData, profiles: Profiles) -> None:
        self.count = len(data)
        width = -(-self.count // SINGLES) * SINGLES
        self._counters = np.zeros((WIDTH, width), dtype=np.uint8)
        _turn(frozen(profiles), self._counters)
        self._sizes = np.zeros((2, width), dtype=np.float32)
        self._sizes[:, : self.count] = data.node_counts, data.edge_counts

    def scan(
        self, query: "Queries", position: int, limit: float, start: int = 0
    ) -> tuple[Positions, NDArray[np.float64]]:
        """The graphs from `start` on whose bound does not exceed `limit`, and those bounds."""
        positions, bounds = np.empty(self.count, np.int64), np.empty(self.count)
        found = _scan(
            self._counters,
            self._sizes,
            query.profiles[position],
            query.sizes[position],
            query.weights,
            limit,
            start,
            positions,
            bounds,
        )
        return positions[:found], bounds[:found]


class Queries:
    """The profiles of a solver's first graphs, and what a missing count costs under its costs."""

    def __init__(self, solver: PairSolver) -> None:
        data, costs = solver.first, solver.costs
        self.profiles = profiles_of(data)
        self.sizes = np.column_stack([data.node_counts, data.edge_counts]).astype(np.float32)
        node, edge = costs.node_delete + costs.node_insert, costs.edge_delete + costs.edge_insert
        node_label = min(solver.least_substitution(), node)
        if len(data.edge_labels.vocabulary) > 1:
            edge_label = min(costs.edge_substitute, edge)
        else:
            edge_label = edge if data.directed else 0  # those counters also know the direction
        self.typical_cost = (node + edge) / 4 or 1.0
        sizes = [costs.node_insert, costs.edge_insert, node - node_label]
        self.weights = np.array(
            [node_label] * NODE_LABELS
            + [(edge - edge_label) / 2] * DEGREES
            + [edge_label / 2] * (EDGE_LABELS * LEVELS)
            + sizes,
            dtype=np.float64,
        )


@kernel
def _turn(profiles: Profiles, counters: NDArray[np.uint8]) -> None:
    for graph in range(len(profiles)):
        for counter in range(WIDTH):
            counters[counter, graph] = profiles[graph, counter]


@kernel
def _scan(
    counters: NDArray[np.uint8],
    sizes: NDArray[np.float32],
    profile: Profiles,
    size: NDArray[np.float32],
    weights: NDArray[np.float64],
    limit: float,
    start: int,
    positions: Positions,
    bounds: NDArray[np.float64],
) -> int:
    """Bound the cost as the growth in size, plus the gain that each missing count forgoes."""
    unit = 1e-300
    for weight in weights:
        unit = max(unit, weight)
    rows, haves, costs = (
        np.empty(WIDTH, np.int64),
        np.empty(WIDTH, np.float32),
        np.empty(WIDTH, np.float32),
    )
    active = 0
    for counter in range(WIDTH):
        rows[active], haves[active] = counter * counters.shape[1], profile[counter]
        costs[active] = weights[counter] / unit
        active += profile[counter] > 0 and weights[counter] > 0
    node_insert, edge_insert, lost_node = (
        weights[WIDTH] / unit,
        weights[WIDTH + 1] / unit,
        weights[WIDTH + 2] / unit,
    )
    margin, found = ROUNDING * (1 + size[0] + size[1]), 0
    nodes, edges, counts = buffer_of(sizes), buffer_of(sizes) + sizes.shape[1], buffer_of(counters)
    lanes = np.empty(SINGLES, np.float32)

    for first in range(start - start % SINGLES, len(positions), SINGLES):
        more_nodes = singles(nodes, first) - size[0]
        bound = more_nodes * node_insert + (singles(edges, first) - size[1]) * edge_insert
        bound += maximum(0.0 - more_nodes, 0.0) * lost_node
        for i in range(active):
            bound += maximum(haves[i] - singles(counts + rows[i], first), 0.0) * costs[i]
        bound = maximum(bound * (1 - ROUNDING) - margin, 0.0)
        if lowest(bound) * unit <= limit:
            store(buffer_of(lanes), 0, bound)
            for graph in range(max(first, start), min(first + SINGLES, len(positions))):
                positions[found], bounds[found] = graph, lanes[graph - first] * unit
                found += bounds[found] <= limit
    return found
