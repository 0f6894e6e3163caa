"""Finds graphs that are renumbered copies of an earlier one, so that each is solved once."""

import math

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.pairs import PairSolver, Positions, kernel_view
from graphalike.distance.solver.setup import Graphs
from graphalike.graphs.data import GraphData
from graphalike.jit import kernel
from graphalike.native.buffers import scramble

ROUNDS = 4
# A copy that takes longer than this to recognise is simply treated as a graph of its own.
PROOF_SECONDS = 0.01


def shape_hashes(data: GraphData) -> NDArray[np.int64]:
    """A number for each graph that renumbering its nodes cannot change."""
    hashes = np.zeros(len(data), dtype=np.int64)
    colours = np.empty((2, data.node_counts.max(initial=0)), dtype=np.int64)
    _refine_colours(kernel_view(data), data.directed, colours, hashes)
    return hashes


@kernel
def _refine_colours(
    graphs: Graphs, directed: bool, colours: NDArray[np.int64], hashes: NDArray[np.int64]
) -> None:
    for graph in range(len(hashes)):
        first = graphs.node_offsets[graph]
        nodes = graphs.node_offsets[graph + 1] - first
        for u in range(nodes):
            colours[1, u] = graphs.node_labels[first + u]
        for _ in range(ROUNDS):
            for u in range(nodes):
                colours[0, u] = colours[1, u] = scramble(colours[1, u] + 1)
            for edge in range(graphs.edge_offsets[graph], graphs.edge_offsets[graph + 1]):
                u, v = graphs.edges[edge, 0], graphs.edges[edge, 1]
                weight = 4 * graphs.edge_labels[edge] + 3
                colours[1, u] += colours[0, v] * weight
                colours[1, v] += colours[0, u] * (weight + 2 * directed)
        for u in range(nodes):
            hashes[graph] += scramble(colours[1, u])


class Duplicates:
    """Equal hashes only suggest a copy; the solver proves each one when it is first asked for."""

    def __init__(self, data: GraphData, hashes: NDArray[np.int64]) -> None:
        _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
        self._suspected = firsts[groups]
        self._original = np.where(self._suspected == np.arange(len(data)), self._suspected, -1)
        self._solver = PairSolver(data, data, None)

    def originals(self, positions: Positions, deadline: float = math.inf) -> Positions:
        """For each graph, the first one that can be shown in time to be isomorphic to it."""
        originals = self._original[positions]
        if originals.min(initial=0) < 0:
            unknown = originals < 0
            copies = positions[unknown]
            suspects = self._suspected[copies]
            distance, _ = self._solver.solve(copies, suspects, 0.0, PROOF_SECONDS, deadline)
            originals[unknown] = np.where(distance == 0, suspects, copies)
            self._original[copies] = np.where(distance < math.inf, originals[unknown], -1)
        return originals


def originals_of(data: GraphData, deduplicate: bool) -> Positions:
    positions = np.arange(len(data))
    return Duplicates(data, shape_hashes(data)).originals(positions) if deduplicate else positions
