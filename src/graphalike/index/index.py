"""A collection of graphs that can be searched."""

from __future__ import annotations

from functools import cached_property
from numbers import Integral
from threading import Event
from typing import Any

from graphalike.blocks import count_workers, share_out
from graphalike.distance.costs import Costs
from graphalike.distance.limits import as_limit
from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.convert import as_data, labels_of
from graphalike.graphs.data import GraphData
from graphalike.graphs.graphset import Graph, GraphSet
from graphalike.graphs.labels import DEFAULT, Default, LabelArgument, Labelling
from graphalike.index.hits import Hits
from graphalike.index.nearest import Catalogue, Searcher
from graphalike.index.summary import summarise
from graphalike.progress import progress

DEFAULT_K = 10
TOP_K_SECONDS = 1.0


class Index:
    """Graphs to search among. It remembers which labels count, and reads queries the same way.

    >>> index = Index(["CCO", "CCCl", "c1ccccc1"])
    >>> [(hit.name, hit.distance) for hit in index.search("CCN", k=2)]
    [('CCO', 1.0), ('CCCl', 1.0)]
    """

    def __init__(
        self,
        graphs: Any = (),
        node_label: LabelArgument = DEFAULT,
        edge_label: LabelArgument = DEFAULT,
    ) -> None:
        self._data = as_data(graphs, Labelling.of(node_label, edge_label))

    def __len__(self) -> int:
        return len(self._data)

    @property
    def graphs(self) -> GraphSet:
        return GraphSet(self._data)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._data, summarise(self._data))

    def search(
        self,
        query: Any,
        k: int | None = None,
        *,
        within: float | None = None,
        costs: Costs | None = None,
        timeout: float | Default | None = DEFAULT,
        workers: int | None = None,
        deduplicate: bool = True,
    ) -> Hits:
        """The `k` graphs nearest to the query (10 by default), or all `within` a distance.

        `timeout` is in seconds: by default 1 for the k nearest and none for `within` alone. None
        proves the answer, however long that takes.
        """
        return self.search_many(
            Graph(self._as_queries(query)),
            k,
            within=within,
            costs=costs,
            timeout=timeout,
            workers=workers,
            deduplicate=deduplicate,
        )[0]

    def search_many(
        self,
        queries: Any,
        k: int | None = None,
        *,
        within: float | None = None,
        costs: Costs | None = None,
        timeout: float | Default | None = DEFAULT,
        workers: int | None = None,
        deduplicate: bool = True,
    ) -> list[Hits]:
        """`search` for each query; `timeout` applies to each."""
        if k is not None and (not isinstance(k, Integral) or k < 1):
            raise GraphalikeError(f"k must be a whole number of at least 1, not {k!r}.")
        count = DEFAULT_K if k is None and within is None else k
        if timeout is DEFAULT:
            timeout = None if count is None else TOP_K_SECONDS
        limits = count, as_limit("within", within), as_limit("timeout", timeout)
        threads, data = count_workers(workers), self._as_queries(queries)
        searcher = Searcher(self._catalogue, data, costs)

        # Many queries keep the workers busy by themselves; a few share them instead.
        if len(data) < 2 * threads:
            found = {q: searcher.search(q, *limits, threads, deduplicate) for q in range(len(data))}
        else:
            found = {}

            def answer(block: slice, stop: Event) -> None:
                for query in range(block.start, block.stop):
                    found[query] = searcher.search(query, *limits, 1, deduplicate, stop)

            with progress("Searching", len(data)) as advance:
                share_out(answer, len(data), threads, advance)
        costs = searcher.solver.costs
        return [Hits(data, query, self._data, costs, found[query]) for query in range(len(data))]

    def _as_queries(self, queries: Any) -> GraphData:
        data = as_data(queries, labels_of(self._data))
        ours, theirs = self._data.node_labels.vocabulary, data.node_labels.vocabulary
        if len(self) and len(data) and ours is not theirs and ours and theirs:
            kinds = [
                {isinstance(x, int | float) for x in v if x is not None} for v in (ours, theirs)
            ]
            if kinds in ([{True}, {False}], [{False}, {True}]):
                raise GraphalikeError(
                    f"The query {quoted(data.names[0])} has node labels such as {theirs[0]!r}, but "
                    f"the collection has labels such as {ours[0]!r}, so none could match."
                )
        return data
