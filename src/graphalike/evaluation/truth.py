"""The edit distances that methods are measured against."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from graphalike.distance.pairwise import pairwise
from graphalike.errors import GraphalikeError
from graphalike.evaluation.journal import UNREADABLE
from graphalike.evaluation.matrices import as_matrix
from graphalike.evaluation.split import Split
from graphalike.files import replacing
from graphalike.metrics import Matrix

CACHE = user_cache_path("graphalike") / "distances"


class Truth(NamedTuple):
    distance: Matrix
    settled: NDArray[np.bool_]
    """Proven, or given by the user. The other distances are upper bounds."""


def true_distances(
    split: Split, given: Any, timeout: float | None, workers: int | None, cache: bool
) -> Truth:
    """The user's matrix, if any. The solver fills what is negative or missing."""
    if given is None:
        return _solved(split, timeout, workers, cache)
    distance = as_matrix(given, split, "The matrix of distances")
    known = (distance >= 0) & np.isfinite(distance)
    if known.all():
        return Truth(distance, known)
    solved = _solved(split, timeout, workers, cache)
    return Truth(np.where(known, distance, solved.distance), known | solved.settled)


def _solved(split: Split, timeout: float | None, workers: int | None, cache: bool) -> Truth:
    path, limit = CACHE / f"{split.digest()}.npz", math.inf if timeout is None else timeout
    if cache:
        # A cache that cannot be read or written only costs time.
        with suppress(*UNREADABLE), np.load(path) as kept:
            if kept["settled"].all() or kept["timeout"] >= limit:
                return Truth(kept["distance"], kept["settled"])
    table = pairwise(*split, timeout=timeout, workers=workers)
    if cache:
        with suppress(OSError, GraphalikeError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                np.savez_compressed(
                    file, distance=table.distance, settled=table.exact, timeout=limit
                )
    return Truth(table.distance, table.exact)
