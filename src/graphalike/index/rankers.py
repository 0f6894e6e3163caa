"""What a search needs from a way of ranking other than edit distance."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from graphalike.graphs.data import GraphData


class Embedding(NamedTuple):
    """One vector a graph, such that graphs that are alike lie close together."""

    key: str
    """Names these vectors in a stored index, so it must change whenever they would."""
    metric: Literal["l1", "l2", "cosine"]
    compute: Callable[[GraphData], NDArray[np.float32]]
    """(graphs, dimensions). It is called on a few thousand graphs at a time."""


@runtime_checkable
class Ranker(Protocol):
    """Scores that cost too much for every graph: the index draws a shortlist for them."""

    def shortlist_embedding(self) -> Embedding | None:
        """The vectors that choose the shortlist; None leaves it to the edit distance's filters."""

    def score_shortlist(self, query: GraphData, shortlist: GraphData) -> NDArray[np.floating]:
        """How alike the one query and each listed graph are; larger is more alike."""
