"""Every way of ranking, in the one form that evaluation takes."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from scipy.spatial.distance import cdist

from graphalike.distance.pairwise import pairwise
from graphalike.errors import GraphalikeError, quoted
from graphalike.evaluation.matrices import SUFFIXES
from graphalike.graphs.graphset import GraphSet
from graphalike.index.by_dress import Dress
from graphalike.index.vectors import embed
from graphalike.metrics import Matrix

Meaning = Literal["score", "similarity", "distance"]


@dataclass(frozen=True)
class Method:
    """A way to rank, and what its numbers mean.

    `predict` is a function of the queries and the database, as two `GraphSet`s, that returns a
    matrix; or that matrix itself, as an array or a file. A "score" only ranks, larger being more
    alike. A "distance" estimates the edit distance, and a "similarity" exp(-distance / mean node
    count); these two also get a mean squared error.
    """

    predict: Callable[[GraphSet, GraphSet], Any] | Any
    meaning: Meaning = "score"
    warm_up: bool = False
    """Whether to call it on one pair first, so that its time leaves out loading and compiling."""

    def __post_init__(self) -> None:
        if self.meaning not in get_args(Meaning):
            raise GraphalikeError(
                f"The meaning is one of {get_args(Meaning)}, not {self.meaning!r}."
            )


def as_method(given: Any, timeout: float | None, workers: int | None) -> Method:
    if isinstance(given, Method):
        return given
    if isinstance(given, Dress):
        return Method(partial(_by_dress, given, workers), warm_up=True)
    if hasattr(given, "score"):
        return Method(given.score, "similarity", warm_up=True)
    if not isinstance(given, str | os.PathLike):
        return Method(given)

    def by_ged(queries: GraphSet, database: GraphSet) -> Matrix:
        return pairwise(queries, database, timeout=timeout, workers=workers).distance

    named = {"ged": Method(by_ged, "distance", warm_up=True), "size": Method(_by_size)}
    if given in named:
        return named[str(given)]
    if dress := Dress.named(str(given)):
        return as_method(dress, timeout, workers)
    if Path(given).suffix.lower() in SUFFIXES:
        return Method(given)
    raise GraphalikeError(
        f"{quoted(given)} is not a method. Give dress, {', '.join(named)}, a model, or a matrix of "
        "scores (.npy, .npz or .csv)."
    )


def _by_size(queries: GraphSet, database: GraphSet) -> Matrix:
    """The difference in nodes plus the difference in edges."""
    sizes = (np.column_stack([x.data.node_counts, x.data.edge_counts]) for x in (queries, database))
    return -np.asarray(cdist(*sizes, "cityblock"))


def _by_dress(dress: Dress, workers: int | None, queries: GraphSet, database: GraphSet) -> Matrix:
    embedding = dress.embedding(database.data, workers=workers)
    rows = (embed(graphs.data, embedding) for graphs in (queries, database))
    return -np.asarray(cdist(*rows, "cityblock" if embedding.metric == "l1" else "euclidean"))
