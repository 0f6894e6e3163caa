"""Nearest vectors, with FAISS: a scan of them all, or of the cells nearest to the query."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import cut
from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.data import GraphData
from graphalike.index.rankers import Embedding
from graphalike.progress import progress

Rows = NDArray[np.float32]

SCAN_UP_TO = 50_000
"""A scan of this many vectors takes about as long as the cells of a million."""
PROBED_CELLS = 24
SAMPLES_PER_CELL = 32
BLOCK_ROWS = 16_384


class Cells(NamedTuple):
    """A k-means partition into about sqrt(rows) cells."""

    centres: Rows
    of_row: NDArray[np.int32]


class Nearest(NamedTuple):
    positions: NDArray[np.int64]
    distances: NDArray[np.float64]
    complete: bool


@dataclass(frozen=True, eq=False)
class Vectors:
    """One embedding of the first len(rows) graphs of an index."""

    metric: str
    rows: Rows = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    cells: Cells | None = None

    def covering(self, data: GraphData, embedding: Embedding) -> Vectors:
        """With rows for the graphs that have none yet."""
        known = len(self.rows)
        if known == len(data):
            return self
        fresh, rows = data.take(slice(known, len(data))), None
        with progress("Vectors", len(fresh)) as advance:
            for block in cut(len(fresh), BLOCK_ROWS):
                part = embed(fresh.take(block), embedding)
                if rows is None:
                    rows = np.empty((len(data), part.shape[1]), np.float32)
                    rows[:known] = self.rows.reshape(known, part.shape[1])
                rows[known:][block] = part
                advance(len(part))
        return Vectors(self.metric, np.asarray(rows), self.cells)

    def partitioned(self) -> Vectors:
        """With every row in a cell, if there are too many to scan.

        Cells are drawn anew when the rows have doubled, so that growth costs no speed.
        """
        import faiss

        count, cells = len(self.rows), self.cells
        if count <= SCAN_UP_TO:
            return self if cells is None else replace(self, cells=None)
        if cells is not None and len(cells.of_row) == count:
            return self
        if cells is None or count > 2 * len(cells.centres) ** 2:
            cells = Cells(_find_centres(self.rows), np.zeros(0, np.int32))
        fresh, of_row = self.rows[len(cells.of_row) :], [cells.of_row]
        with progress("Vector index", len(fresh)) as advance:
            for block in cut(len(fresh), BLOCK_ROWS):
                of_row.append(faiss.knn(fresh[block], cells.centres, 1)[1][:, 0].astype(np.int32))
                advance(len(of_row[-1]))
        return replace(self, cells=cells._replace(of_row=np.concatenate(of_row)))

    def keeping(self, kept: NDArray[np.bool_]) -> Vectors:
        """Without the rows of removed graphs."""
        rows, cells = self.rows[kept[: len(self.rows)]], None
        if self.cells is not None:
            of_row = self.cells.of_row
            cells = self.cells._replace(of_row=of_row[kept[: len(of_row)]])
        return Vectors(self.metric, rows, cells)

    def nearest(self, query: Rows, k: int, exact: bool) -> Nearest:
        """The k rows nearest to one embedded query, with ties in order of position."""
        k = min(k, len(self.rows))
        with _one_thread():
            if k and not exact and self.cells is not None:
                distances, positions = self._probe(query[None], k)
                if positions[-1] >= 0:
                    return self._in_order(positions, distances, k, complete=False)
            return self._scan(query[None], k)

    def _probe(self, query: Rows, k: int) -> tuple[Rows, NDArray[np.int64]]:
        import faiss

        index = self._inverted_lists
        probes = PROBED_CELLS + 8 * k * index.nlist // index.ntotal
        distances, positions = index.search(
            query, k, params=faiss.SearchParametersIVF(nprobe=probes)
        )
        return distances[0], positions[0]

    def _scan(self, query: Rows, k: int) -> Nearest:
        import faiss

        if not k:
            return Nearest(np.zeros(0, np.int64), np.zeros(0), True)
        # FAISS promises no order among ties, so fetch until past all that tie with the k-th.
        fetched = 2 * k + 32
        while True:
            fetched = min(fetched, len(self.rows))
            (distances,), (positions,) = faiss.knn(query, self.rows, fetched, self._faiss_metric)
            if distances[-1] > distances[k - 1] or fetched == len(self.rows):
                return self._in_order(positions, distances, k, complete=True)
            fetched *= 8

    def _in_order(
        self, positions: NDArray[np.int64], found: Rows, k: int, complete: bool
    ) -> Nearest:
        order = np.lexsort((positions, found))[:k]
        return Nearest(positions[order], _distances(found[order], self.metric), complete)

    @property
    def _faiss_metric(self) -> int:
        import faiss

        return int(faiss.METRIC_L1 if self.metric == "l1" else faiss.METRIC_L2)

    @cached_property
    def _inverted_lists(self) -> Any:
        """Filled from our own arrays, whose format, unlike FAISS's, is ours to keep."""
        import faiss

        assert self.cells is not None
        count, width = self.cells.centres.shape
        quantiser = faiss.IndexFlat(width, self._faiss_metric)
        quantiser.add(self.cells.centres)
        index = faiss.IndexIVFFlat(quantiser, width, count, self._faiss_metric)
        of_row = self.cells.of_row.astype(np.int64)
        index.add_core(len(of_row), faiss.swig_ptr(self.rows), None, faiss.swig_ptr(of_row))
        return index


def embed(data: GraphData, embedding: Embedding) -> Rows:
    """Vectors as FAISS takes them. Cosine distance becomes L2 between unit vectors."""
    rows = np.ascontiguousarray(embedding.compute(data), np.float32)
    if not np.isfinite(rows).all():
        name = data.names[int(np.isfinite(rows).all(axis=1).argmin())]
        raise GraphalikeError(f"The vector of {quoted(name)} is not finite, so it has no rank.")
    if embedding.metric != "cosine":
        return rows
    # Zero vectors get a direction of their own, at right angles to all others.
    rows = np.column_stack([rows, ~rows.any(axis=1)])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


@contextmanager
def _one_thread() -> Iterator[None]:
    """One query gives FAISS's other threads nothing to do, yet it waits until they get a core."""
    import faiss

    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


def _distances(found: Rows, metric: str) -> NDArray[np.float64]:
    """FAISS leaves L2 squared, which between unit vectors is twice the cosine distance."""
    distances = found.astype(np.float64)
    if metric == "l1":
        return distances
    return np.sqrt(distances) if metric == "l2" else distances / 2


def _find_centres(rows: Rows) -> Rows:
    import faiss

    count = math.isqrt(len(rows))
    size = min(len(rows), SAMPLES_PER_CELL * count)
    sample = np.sort(np.random.default_rng(0).choice(len(rows), size, replace=False))
    means = faiss.Kmeans(rows.shape[1], count, niter=6, seed=0, min_points_per_centroid=1)
    means.train(rows[sample])
    return np.asarray(means.centroids)
