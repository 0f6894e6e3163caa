"""The sketch: hashed counts of small labelled patterns, which predict edit distance.

It decides whom a search tries first, and never whom it leaves out.
"""

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.pairs import Positions, kernel_view
from graphalike.distance.screen import tally
from graphalike.distance.solver.batch import Graphs
from graphalike.graphs.data import GraphData
from graphalike.jit import frozen, kernel, step
from graphalike.native.buffers import scramble
from graphalike.native.lanes import SINGLES, all_singles, maximum, singles, total
from graphalike.native.structs import buffer_of

WIDTH = 192

Sketches = NDArray[np.uint8]


def sketches_of(data: GraphData) -> Sketches:
    """(graphs, WIDTH). They depend on the label codes."""
    sketches = np.zeros((len(data), WIDTH), dtype=np.uint8)
    nodes = np.empty((2, data.node_counts.max(initial=0)), dtype=np.int64)
    _count_patterns(kernel_view(data), data.directed, nodes, sketches)
    return sketches


def sketch_distances(query: Sketches, sketches: Sketches, chosen: Positions) -> NDArray[np.float64]:
    """The L1 distance from one sketch to each chosen one."""
    distances = np.empty(len(chosen))
    _measure(frozen(query), frozen(sketches), chosen, distances)
    return distances


@step
def _count(sketches: Sketches, graph: int, family: int, pattern: int) -> None:
    tally(sketches, graph, (scramble(8 * pattern + family) & 0xFFFF) * WIDTH >> 16)


@step
def _edge_pattern(source: int, target: int, label: int, directed: bool) -> int:
    return scramble(2 * source + directed) + scramble(2 * target) + label


@kernel
def _count_patterns(
    graphs: Graphs, directed: bool, nodes: NDArray[np.int64], sketches: Sketches
) -> None:
    degree, around = nodes[0], nodes[1]
    for graph in range(len(sketches)):
        labels = graphs.node_labels[graphs.node_offsets[graph] : graphs.node_offsets[graph + 1]]
        edges = range(graphs.edge_offsets[graph], graphs.edge_offsets[graph + 1])
        for u in range(len(labels)):
            degree[u], around[u] = 0, labels[u]
        for edge in edges:
            u, v, label = graphs.edges[edge, 0], graphs.edges[edge, 1], graphs.edge_labels[edge]
            degree[u], degree[v] = degree[u] + 1, degree[v] + 1
            around[u] += scramble((labels[v] << 32) + 4 * label + 1)
            around[v] += scramble((labels[u] << 32) + 4 * label + 1 + directed)
        for u in range(len(labels)):
            _count(sketches, graph, 0, labels[u])
            _count(sketches, graph, 1, around[u])
        for edge in edges:
            u, v, label = graphs.edges[edge, 0], graphs.edges[edge, 1], graphs.edge_labels[edge]
            _count(sketches, graph, 2, label)
            _count(sketches, graph, 3, _edge_pattern(labels[u], labels[v], label, directed))
            _count(sketches, graph, 4, _edge_pattern(degree[u], degree[v], 0, directed))


@kernel
def _measure(
    query: Sketches, sketches: Sketches, chosen: Positions, distances: NDArray[np.float64]
) -> None:
    ours = buffer_of(query)
    for i in range(len(chosen)):
        theirs, gaps = buffer_of(sketches) + chosen[i] * WIDTH, all_singles(0.0)
        for counter in range(0, WIDTH, SINGLES):
            gap = singles(ours, counter) - singles(theirs, counter)
            gaps += maximum(gap, 0.0 - gap)
        distances[i] = total(gaps)
