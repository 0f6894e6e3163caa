"""A lower bound on the distance to every graph of a collection, at under a nanosecond each.

A graph's *profile* counts its nodes of each label, its nodes with at least 1, 2, 3... edges, and
the same for the edges of each label. Whatever the query has more of than a graph cannot be kept.
Labels share counters, counters stop at 255, and the last level of each kind holds all those above
it; each of these can only lower the bound. Within a very small distance, graphs of the query's size
must also have its shape.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.pairs import PairSolver, Positions, kernel_view
from graphalike.distance.shapes import Hashes, shape_hashes
from graphalike.distance.solver.setup import Graphs
from graphalike.graphs.data import GraphData
from graphalike.jit import frozen, kernel, step
from graphalike.native.lanes import SINGLES, all_singles, ceiling, lowest, maximum, singles, store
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


class Prices(NamedTuple):
    """Costs in multiples of `unit`, which keeps them within float32."""

    group_starts: NDArray[np.int64]
    group_losses: NDArray[np.float64]  # for each node or edge that the group shows to be missing
    node_insert: float
    edge_insert: float
    lost_node: float
    unit: float


class Screen:
    """A collection's profiles, turned so that a scan reads only the counters that a query has."""

    def __init__(self, data: GraphData, profiles: Profiles, shapes: Hashes) -> None:
        self.count, self._shapes = len(data), shapes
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
            query.prices,
            limit,
            start,
            positions,
            bounds,
        )
        positions, bounds = positions[:found], bounds[:found]
        if limit >= query.cheapest_reshaping:
            return positions, bounds
        resized = (self._sizes[:, positions] != query.sizes[position, :, None]).any(axis=0)
        possible = resized | (self._shapes[positions] == query.shapes[position])
        return positions[possible], bounds[possible]


class Queries:
    """The profiles of a solver's first graphs, and what a missing count costs under its costs."""

    def __init__(self, solver: PairSolver) -> None:
        data, costs = solver.first, solver.costs
        self._solver, self.profiles = solver, profiles_of(data)
        self.sizes = np.column_stack([data.node_counts, data.edge_counts]).astype(np.float32)
        node, edge = costs.node_delete + costs.node_insert, costs.edge_delete + costs.edge_insert
        node_label = min(solver.least_substitution(), node)
        if len(data.edge_labels.vocabulary) > 1:
            edge_label = min(costs.edge_substitute, edge)
        else:
            edge_label = edge if data.directed else 0  # those counters also know the direction
        self.typical_cost = (node + edge) / 4 or 1.0
        # Between graphs of one size, each deletion comes with an insertion.
        reshaping = min(
            node_label if len(data.node_labels.vocabulary) > 1 else node,
            edge_label if len(data.edge_labels.vocabulary) > 1 else edge,
        )
        self.cheapest_reshaping = reshaping * (1 - ROUNDING) - ROUNDING
        # Counters are judged in groups: node labels, degrees, then the ends of each edge label.
        label_width = LEVELS * (2 if data.directed else 1)
        starts = [0, NODE_LABELS, *range(NODE_LABELS + DEGREES, WIDTH + 1, label_width)]
        losses = [node_label, edge - edge_label, *[edge_label] * (len(starts) - 3)]
        sizes = costs.node_insert, costs.edge_insert, node - node_label
        unit = max(*losses, *sizes) or 1.0
        shares = (np.array(sizes) / unit).tolist()
        self.prices = Prices._make(
            [np.array(starts), np.array(losses) / unit, *shares, float(unit)]
        )

    @cached_property
    def shapes(self) -> Hashes:
        return shape_hashes(self._solver.first)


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
    prices: Prices,
    limit: float,
    start: int,
    positions: Positions,
    bounds: NDArray[np.float64],
) -> int:
    """Bound the cost as the growth in size, plus the gain that each missing count forgoes."""
    groups, unit = len(prices.group_losses), prices.unit
    rows, haves = np.empty(WIDTH, np.int64), np.empty(WIDTH, np.float32)
    stops, active = np.zeros(groups + 1, np.int64), 0
    for group in range(groups):
        for counter in range(prices.group_starts[group], prices.group_starts[group + 1]):
            rows[active], haves[active] = counter * counters.shape[1], profile[counter]
            active += profile[counter] > 0 and prices.group_losses[group] > 0
        stops[group + 1] = active
    while groups and stops[groups - 1] == active:
        groups -= 1
    margin, found = ROUNDING * (1 + size[0] + size[1]), 0
    nodes, edges, counts = buffer_of(sizes), buffer_of(sizes) + sizes.shape[1], buffer_of(counters)
    lanes = np.empty(SINGLES, np.float32)

    for first in range(start - start % SINGLES, len(positions), SINGLES):
        more_nodes, more_edges = singles(nodes, first) - size[0], singles(edges, first) - size[1]
        bound = more_nodes * prices.node_insert + more_edges * prices.edge_insert
        bound += maximum(0.0 - more_nodes, 0.0) * prices.lost_node
        for group in range(groups):
            missing = all_singles(0.0)
            for i in range(stops[group], stops[group + 1]):
                missing += maximum(haves[i] - singles(counts + rows[i], first), 0.0)
            # An edge has two ends, and is lost whole.
            bound += ceiling(missing * (0.5 if group else 1.0)) * prices.group_losses[group]
        bound = maximum(bound * (1 - ROUNDING) - margin, 0.0)
        if lowest(bound) * unit <= limit:
            store(buffer_of(lanes), 0, bound)
            for graph in range(max(first, start), min(first + SINGLES, len(positions))):
                positions[found], bounds[found] = graph, lanes[graph - first] * unit
                found += bounds[found] <= limit
    return found
