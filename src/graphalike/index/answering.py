"""Shares a set of queries out among threads, or the workers of a cluster."""

from __future__ import annotations

import math
from dataclasses import dataclass
from threading import Event

from graphalike import cluster
from graphalike.distance.costs import Costs
from graphalike.graphs.data import GraphData
from graphalike.index.by_dress import Dress
from graphalike.index.contents import Contents
from graphalike.index.nearest import Found, Searcher
from graphalike.index.ranked import Scored, search_ranked
from graphalike.index.rankers import Ranker
from graphalike.progress import progress

Answers = list[Found] | list[Scored]


@dataclass(frozen=True)
class Request:
    contents: Contents
    queries: GraphData
    ranking: Dress | Ranker | None
    costs: Costs | None
    k: int | None
    within: float
    timeout: float
    deduplicate: bool

    def answer(self, workers: int) -> list[Found | Scored]:
        count = len(self.queries)
        # Many queries keep the workers busy by themselves; a few share them instead.
        if cluster.current() is None and (self.ranking is not None or count < 2 * workers):
            return list(self._answer_some(slice(0, count), None, workers))
        if cluster.current() is None:
            self.contents.catalogue  # noqa: B018 (laid out once, before the threads ask for it)
        with progress("Searching", count) as advance:
            blocks = cluster.gather(self._answer_some, count, workers, advance)
        return [answer for block in blocks for answer in block]

    def _answer_some(self, block: slice, stop: Event | None, workers: int = 1) -> Answers:
        queries = (
            self.queries
            if block.stop - block.start == len(self.queries)
            else self.queries.take(block)
        )
        if self.ranking is not None:
            exact = self.timeout == math.inf
            return search_ranked(self.contents, queries, self.ranking, self.k or 1, exact, workers)
        searcher = Searcher(self.contents.catalogue, queries, self.costs)
        limits = self.k, self.within, self.timeout
        return [
            searcher.search(query, *limits, workers, self.deduplicate, stop)
            for query in range(len(queries))
            if not (stop and stop.is_set())
        ]
