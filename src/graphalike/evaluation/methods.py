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
from graphalike.evaluation.neural import (
    Trainee,
    architecture_named,
    architecture_names,
    is_architecture,
    is_model,
    score_with,
)
from graphalike.graphs.graphset import GraphSet
from graphalike.index.by_dress import Dress
from graphalike.index.vectors import embed
from graphalike.metrics import Matrix

Meaning = Literal["score", "similarity", "distance"]

SOLVERS = "ged", "beam", "hungarian", "vj", "hed"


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


@dataclass(frozen=True)
class BuiltIn(Method):
    """One of ours: with a `key`, its result is kept for a call that carries on after a kill."""

    warm_up: bool = True
    key: str | None = None


def as_method(given: Any, timeout: float | None, workers: int | None) -> Method | Trainee:
    if isinstance(given, Method):
        return given
    if isinstance(given, Dress):
        return BuiltIn(partial(_by_dress, given, workers))
    if is_architecture(given):
        return Trainee.of(given)
    if is_model(given):
        return BuiltIn(partial(score_with, given, workers), "similarity")
    if hasattr(given, "score"):
        return Method(given.score, "similarity", warm_up=True)
    if not isinstance(given, str | os.PathLike) or Path(given).suffix.lower() in SUFFIXES:
        return Method(given)
    name = os.fspath(given).lower()
    if name in SOLVERS:
        solve = partial(_by_solver, name, timeout, workers)
        return BuiltIn(solve, "distance", key=f"{name} {timeout}")
    if name == "size":
        return BuiltIn(_by_size)
    if found := Dress.named(name) or architecture_named(name):
        return as_method(found, timeout, workers)
    raise GraphalikeError(
        f"{quoted(given)} is not a method. Give dress, size, {', '.join(SOLVERS)}, an architecture "
        f"to train ({architecture_names()}), a model, or a matrix of scores (.npy, .npz or .csv)."
    )


def is_model_file(text: str) -> bool:
    """Whether a file of this name exists, and the text is no matrix and no name of a method."""
    path, name = Path(text), text.lower()
    if not path.is_file() or path.suffix.lower() in SUFFIXES or name in (*SOLVERS, "size"):
        return False
    return not (Dress.named(name) or architecture_named(name))


def _by_solver(
    name: str, timeout: float | None, workers: int | None, queries: GraphSet, database: GraphSet
) -> Matrix:
    if name == "ged":
        return pairwise(queries, database, timeout=timeout, workers=workers).distance
    table = pairwise(queries, database, method=name, workers=workers)
    return table.lower_bound if name == "hed" else table.distance


def _by_size(queries: GraphSet, database: GraphSet) -> Matrix:
    """The difference in nodes plus the difference in edges."""
    sizes = (np.column_stack([x.data.node_counts, x.data.edge_counts]) for x in (queries, database))
    return -np.asarray(cdist(*sizes, "cityblock"))


def _by_dress(dress: Dress, workers: int | None, queries: GraphSet, database: GraphSet) -> Matrix:
    embedding = dress.embedding(database.data, workers=workers)
    rows = (embed(graphs.data, embedding) for graphs in (queries, database))
    return -np.asarray(cdist(*rows, "cityblock" if embedding.metric == "l1" else "euclidean"))
