"""Finds graphs that are renumbered copies of an earlier one, so that each is solved once."""

import math

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.pairs import PairSolver, Positions
from graphalike.distance.shapes import shape_hashes
from graphalike.graphs.data import GraphData

# A copy that takes longer than this to recognise is simply treated as a graph of its own.
PROOF_SECONDS = 0.01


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
