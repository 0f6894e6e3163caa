"""Finds graphs that are renumbered copies of an earlier one, so that each is solved once."""

import math

import numpy as np

from graphalike.distance.pairs import PairSolver, Positions
from graphalike.distance.shapes import Hashes, shape_hashes
from graphalike.graphs.data import GraphData
from graphalike.jit import frozen, kernel

# A copy that takes longer than this to recognise is simply treated as a graph of its own.
PROOF_SECONDS = 0.01


@kernel
def _find_firsts(hashes: Hashes, slots: Positions, firsts: Positions) -> None:
    """Where each hash first occurs. A hash table beats sorting, once there are millions."""
    mask = len(slots) - 1
    for position, value in enumerate(hashes):
        slot = value & mask
        while slots[slot] >= 0 and hashes[slots[slot]] != value:
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot] = position
        firsts[position] = slots[slot]


class Duplicates:
    """Equal hashes only suggest a copy; the solver proves each one when it is first asked for."""

    def __init__(self, data: GraphData, hashes: Hashes) -> None:
        self._suspected = np.empty(len(data), np.int64)
        slots = np.full(1 << (3 * len(data) // 2).bit_length(), -1)
        _find_firsts(frozen(hashes), slots, self._suspected)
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


def originals_of(data: GraphData, deduplicate: bool, hashes: Hashes | None = None) -> Positions:
    positions = np.arange(len(data))
    if not deduplicate:
        return positions
    return Duplicates(data, shape_hashes(data) if hashes is None else hashes).originals(positions)
