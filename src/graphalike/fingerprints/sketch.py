"""The sketch: hashed counts of what surrounds each node, which predict edit distance.

It decides whom a search tries first, and never whom it leaves out.
"""

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.pairs import Positions, kernel_view
from graphalike.distance.screen import tally
from graphalike.distance.solver.setup import Graphs
from graphalike.graphs.data import GraphData
from graphalike.jit import frozen, kernel, step
from graphalike.native.buffers import scramble
from graphalike.native.lanes import SINGLES, all_singles, maximum, singles, total
from graphalike.native.structs import buffer_of

# The first counters are for labelled neighbourhoods, and the rest for wider, unlabelled shapes.
LABELLED, WIDTH = 112, 192
SHAPE_STEPS = 2
LABELLED_WEIGHT = 3.0

Sketches = NDArray[np.uint8]


def sketches_of(data: GraphData) -> Sketches:
    """(graphs, WIDTH). They depend on the label codes."""
    sketches = np.zeros((len(data), WIDTH), dtype=np.uint8)
    nodes = np.empty((2, data.node_counts.max(initial=0)), dtype=np.int64)
    _count_patterns(kernel_view(data), data.directed, nodes, sketches)
    return sketches


def sketch_distances(query: Sketches, sketches: Sketches, chosen: Positions) -> NDArray[np.float64]:
    """The weighted L1 distance from one sketch to each chosen one."""
    distances = np.empty(len(chosen))
    _measure(frozen(query), frozen(sketches), chosen, distances)
    return distances


@step
def _count(sketches: Sketches, graph: int, start: int, stop: int, pattern: int) -> None:
    tally(sketches, graph, start + ((scramble(pattern) & 0xFFFF) * (stop - start) >> 16))


@kernel
def _count_patterns(
    graphs: Graphs, directed: bool, nodes: NDArray[np.int64], sketches: Sketches
) -> None:
    for graph in range(len(sketches)):
        first = graphs.node_offsets[graph]
        count = graphs.node_offsets[graph + 1] - first
        edges = range(graphs.edge_offsets[graph], graphs.edge_offsets[graph + 1])
        for u in range(count):
            nodes[0, u], nodes[1, u] = graphs.node_labels[first + u], 1
        for edge in edges:
            u, v, label = graphs.edges[edge, 0], graphs.edges[edge, 1], graphs.edge_labels[edge]
            nodes[0, u] += scramble((graphs.node_labels[first + v] << 32) + 4 * label + 1)
            nodes[0, v] += scramble(
                (graphs.node_labels[first + u] << 32) + 4 * label + 1 + directed
            )
        for u in range(count):
            _count(sketches, graph, 0, LABELLED, nodes[0, u])
        # Colour refinement: the first round gives each node its degree.
        for _ in range(1 + SHAPE_STEPS):
            for u in range(count):
                nodes[0, u] = nodes[1, u] = scramble(nodes[1, u])
            for edge in edges:
                u, v = graphs.edges[edge, 0], graphs.edges[edge, 1]
                nodes[1, u] += 3 * nodes[0, v]
                nodes[1, v] += (3 + 2 * directed) * nodes[0, u]
        for u in range(count):
            _count(sketches, graph, LABELLED, WIDTH, nodes[1, u])


@kernel
def _measure(
    query: Sketches, sketches: Sketches, chosen: Positions, distances: NDArray[np.float64]
) -> None:
    ours = buffer_of(query)
    for i in range(len(chosen)):
        theirs, gaps = buffer_of(sketches) + chosen[i] * WIDTH, all_singles(0.0)
        for counter in range(0, WIDTH, SINGLES):
            gap = singles(ours, counter) - singles(theirs, counter)
            gaps += maximum(gap, 0.0 - gap) * (LABELLED_WEIGHT if counter < LABELLED else 1.0)
        distances[i] = total(gaps)
