"""Search by a score instead of by edit distance: fingerprints, or a model over a shortlist."""

from __future__ import annotations

from dataclasses import replace
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import share_out
from graphalike.errors import GraphalikeError
from graphalike.graphs.convert import labels_of
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import Labelling
from graphalike.index.by_dress import Dress
from graphalike.index.contents import Contents
from graphalike.index.nearest import Searcher
from graphalike.index.rankers import Embedding, Ranker
from graphalike.index.vectors import Nearest, embed
from graphalike.progress import progress

SHORTLIST = 1000
"""Graphs that a model scores for each query, or four for each hit asked for if that is more."""


class Scored(NamedTuple):
    """Hits, best first."""

    positions: NDArray[np.int64]
    scores: NDArray[np.float64]
    complete: bool


def as_ranking(by: Any) -> Dress | Ranker | None:
    """Check the user's `by`. None stands for edit distance."""
    if isinstance(by, str):
        if by.lower() == "ged":
            return None
        if dress := Dress.named(by):
            return dress
    elif isinstance(by, Dress | Ranker):
        return by
    raise GraphalikeError(f'by must be "ged", "dress", a `Dress` or a model, not {by!r}.')


def query_labelling(data: GraphData, by: Dress | Ranker | None) -> Labelling:
    """How to read a query. Besides labels, fingerprints need weights, and models features too."""
    if by is None:
        return labels_of(data)
    return replace(data.labelling, node_features=()) if isinstance(by, Dress) else data.labelling


def search_ranked(
    contents: Contents, queries: GraphData, by: Dress | Ranker, k: int, exact: bool, workers: int
) -> list[Scored]:
    if not len(contents.data) or not len(queries):
        return [Scored(np.zeros(0, np.int64), np.zeros(0), True)] * len(queries)
    if not isinstance(by, Dress):
        return _by_model(contents, queries, by, k, exact, workers)
    if contents.data.edge_weights is None:
        queries = replace(queries, edge_weights=None)
    embedding = by.embedding(contents.data, contents.keys, workers)
    found = _nearest(contents, queries, embedding, k, exact, workers)
    return [Scored(x.positions, 1 / (1 + x.distances), x.complete) for x in found]


def _nearest(
    contents: Contents, queries: GraphData, embedding: Embedding, k: int, exact: bool, workers: int
) -> list[Nearest]:
    rows = embed(queries, embedding)
    vectors, found = contents.vectors(embedding, partitioned=not exact), {}

    def answer(block: slice, stop: Event) -> None:
        for query in range(block.start, block.stop):
            found[query] = vectors.nearest(rows[query], k, exact)

    with progress("Searching", len(rows)) as advance:
        share_out(answer, len(rows), workers, advance)
    return [found[query] for query in range(len(rows))]


def _by_model(
    contents: Contents, queries: GraphData, model: Ranker, k: int, exact: bool, workers: int
) -> list[Scored]:
    data, length = contents.data, max(SHORTLIST, 4 * k)
    complete = exact or length >= len(data)
    embedding = model.shortlist_embedding()
    searcher = None if complete or embedding else Searcher(contents.catalogue, queries, None)

    def answer(number: int) -> Scored:
        query, positions = queries.take(slice(number, number + 1)), np.arange(len(data))
        if searcher is not None:
            positions = searcher.shortlist(number, length)
        elif embedding is not None and not complete:
            positions = _nearest(contents, query, embedding, length, False, workers)[0].positions
        listed = data if complete else data.take(positions)
        scores = np.asarray(model.score_shortlist(query, listed), np.float64)
        best = np.lexsort((positions, -scores))[:k]
        advance(1)
        return Scored(positions[best], scores[best], complete)

    with progress("Searching", len(queries)) as advance:
        return [answer(number) for number in range(len(queries))]
