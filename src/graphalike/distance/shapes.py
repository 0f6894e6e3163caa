"""A hash of each graph that renumbering its nodes cannot change, by colour refinement."""

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import cut
from graphalike.distance.pairs import kernel_view
from graphalike.distance.solver.setup import Graphs
from graphalike.graphs.data import GraphData
from graphalike.jit import kernel, step
from graphalike.native.buffers import scramble

ROUNDS = 4
NOBODY = -1
# Marking each node in turn takes nodes x (nodes + edges) steps a round, and is done up to so many.
MARKING_STEPS = 1_000_000
# So that Ctrl-C gets through, even if all of them are marked.
GRAPHS_AT_A_TIME = 100

Hashes = NDArray[np.int64]


def shape_hashes(data: GraphData) -> Hashes:
    """Graphs with different hashes are not isomorphic. The hashes depend on the label codes."""
    hashes = np.zeros(len(data), dtype=np.int64)
    colours = np.empty((2, data.node_counts.max(initial=0)), dtype=np.int64)
    graphs = kernel_view(data)
    for block in cut(len(data), GRAPHS_AT_A_TIME):
        _hash_some(graphs, block.start, block.stop, data.directed, colours, hashes)
    return hashes


@kernel
def _hash_some(
    graphs: Graphs, start: int, stop: int, directed: bool, colours: Hashes, hashes: Hashes
) -> None:
    for graph in range(start, stop):
        nodes = graphs.node_offsets[graph + 1] - graphs.node_offsets[graph]
        edges = graphs.edge_offsets[graph + 1] - graphs.edge_offsets[graph]
        hashes[graph] = _refine(graphs, graph, directed, NOBODY, colours)
        alike = 1
        while alike < nodes and colours[1, alike] == colours[1, 0]:
            alike += 1
        # Refinement cannot tell regular graphs apart, unless one node stands out.
        if alike == nodes and nodes * (nodes + edges) <= MARKING_STEPS:
            for marked in range(nodes):
                hashes[graph] += scramble(_refine(graphs, graph, directed, marked, colours))


@step
def _refine(graphs: Graphs, graph: int, directed: bool, marked: int, colours: Hashes) -> int:
    """Leave the nodes' colours in colours[1], and return their hash."""
    first = graphs.node_offsets[graph]
    nodes = graphs.node_offsets[graph + 1] - first
    for u in range(nodes):
        colours[1, u] = -2 if u == marked else graphs.node_labels[first + u]
    for _ in range(ROUNDS):
        for u in range(nodes):
            colours[0, u] = colours[1, u] = scramble(colours[1, u] + 1)
        for edge in range(graphs.edge_offsets[graph], graphs.edge_offsets[graph + 1]):
            u, v = graphs.edges[edge, 0], graphs.edges[edge, 1]
            weight = 4 * graphs.edge_labels[edge] + 3
            colours[1, u] += colours[0, v] * weight
            colours[1, v] += colours[0, u] * (weight + 2 * directed)
    total = 0
    for u in range(nodes):
        total += scramble(colours[1, u])
    return total
