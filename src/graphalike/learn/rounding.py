"""Edit distances are whole numbers, so a precise estimate gains from being drawn to the nearest."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphalike.learn.batches import Positions, Store
from graphalike.learn.vocabulary import Vocabulary

SHARPNESSES = (0.0, 1.0, 2.0, 4.0, 8.0, 16.0)


@dataclass(frozen=True)
class Rounding:
    """A soft staircase, which keeps scores continuous. The default changes nothing."""

    step: int = 1
    """Without labels, a pair's possible distances lie 2 apart."""
    sharpness: float = 0.0

    @staticmethod
    def choices(vocabulary: Vocabulary) -> list[Rounding]:
        unlabelled = len(vocabulary.node_labels) <= 1 and len(vocabulary.edge_labels) <= 1
        return [Rounding(1 + unlabelled, sharpness) for sharpness in SHARPNESSES]

    def apply(
        self, scores: NDArray[np.float32], store: Store, pairs: Positions
    ) -> NDArray[np.float32]:
        """Round the distances behind these GED similarities."""
        if not self.sharpness:
            return scores
        nodes, edges = store.sizes[pairs].sum(axis=1), store.edge_counts[pairs].sum(axis=1)
        mean_nodes, least = np.maximum(nodes, 1) / 2, (nodes + edges) % self.step
        distances = -np.log(np.maximum(scores, 1e-30), dtype=np.float64) * mean_nodes
        part, whole = np.modf(np.maximum(distances - least, 0) / self.step)
        part = (1 + np.tanh(self.sharpness * (part - 0.5)) / np.tanh(self.sharpness / 2)) / 2
        rounded = np.exp(-(least + self.step * (whole + part)) / mean_nodes)
        return np.asarray(rounded, np.float32)
