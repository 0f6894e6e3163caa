"""A collection of graphs that can be searched."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import count_workers
from graphalike.cluster import using
from graphalike.distance.costs import UNIT_COSTS, Costs
from graphalike.distance.limits import as_limit
from graphalike.errors import GraphalikeError, quoted
from graphalike.files import PathLike, located
from graphalike.graphs.convert import as_data
from graphalike.graphs.data import GraphData, check_comparable
from graphalike.graphs.graphset import Graph, GraphSet
from graphalike.graphs.labels import DEFAULT, Default, LabelArgument, Labelling
from graphalike.index import folder, storage
from graphalike.index.answering import Request
from graphalike.index.by_dress import Dress
from graphalike.index.contents import Contents
from graphalike.index.hits import Hits
from graphalike.index.ranked import as_ranking, query_labelling
from graphalike.index.rankers import Embedding, Ranker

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
        choice = Labelling.of(node_label, edge_label)
        data = as_data(graphs, choice)
        if not len(data):
            # What the user left open is settled by the first graphs that are added.
            kept = data.labelling
            still_open = choice.resolved(kept.node_label or None, kept.edge_label or None)
            kept = replace(kept, node_label=still_open.node_label, edge_label=still_open.edge_label)
            data = replace(data, labelling=kept)
        self._contents = Contents(data)

    @classmethod
    def open(cls, path: PathLike) -> Index:
        """Map a saved index into memory. `add`, `remove` and `prepare` then change it on disk."""
        return cls._of(storage.Stored(folder.read(located(path))))

    @classmethod
    def build(cls, path: PathLike, batches: Iterable[Any], executor: Any = None) -> Index:
        """Write an index one batch of graphs at a time, in bounded memory, and open it."""
        chunks = chain([empty := cls()._data], _converted(batches, empty))
        with using(executor):
            return cls._of(storage.create(located(path), chunks, {}))

    @classmethod
    def _of(cls, stored: storage.Stored) -> Index:
        index = cls()
        index._contents = Contents(stored)
        return index

    def save(self, path: PathLike) -> None:
        """Write a copy to a folder. It takes the place of an older index, but of nothing else."""
        contents, path = self._contents, located(path)
        if contents.stored is not None and contents.stored.snapshot.path == path and path.exists():
            self._contents = contents.adding(())
        else:
            storage.create(path, storage.in_blocks(contents.data), contents.all_vectors())

    def add(self, graphs: Any) -> None:
        """Append graphs, with the index's own choice of labels. Names may repeat."""
        self.add_batches([graphs])

    def add_batches(self, batches: Iterable[Any]) -> None:
        """`add` each batch in turn. If one fails, none is added."""
        self._contents = self._contents.adding(_converted(batches, self._data))

    def remove(self, names: str | Iterable[str]) -> int:
        """Remove every graph of these names, and return how many. Later graphs move up."""
        is_many = isinstance(names, Iterable) and not isinstance(names, str)
        unwanted = set(map(str, names if is_many else [names]))
        removed: list[str] = []

        def keep(data: GraphData) -> NDArray[np.bool_]:
            kept = np.fromiter((name not in unwanted for name in data.names), bool, len(data))
            removed.extend(data.names.take(np.flatnonzero(~kept)))
            if unknown := unwanted.difference(removed):
                more = f" (nor {len(unknown) - 1} more of the names)" * (len(unknown) > 1)
                raise GraphalikeError(
                    f"No graph is named {quoted(min(unknown))}{more}, so nothing was removed."
                )
            return kept

        if unwanted:
            self._contents = self._contents.keeping(keep)
        return len(removed)

    def prepare(self, by: Any = "dress", *, workers: int | None = None) -> None:
        """Compute now, to be saved with the index, the vectors that `search(by=...)` needs."""
        contents, ranking = self._contents, as_ranking(by)
        if isinstance(ranking, Dress):
            embedding: Embedding | None = ranking.embedding(contents.data, contents.keys, workers)
        else:
            embedding = None if ranking is None else ranking.shortlist_embedding()
        if embedding is not None:
            contents.vectors(embedding, partitioned=True)
            self._contents = contents.adding(()) if contents.stored else contents

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        stored = self._contents.stored
        return f"<Index of {len(self)} graphs in {stored.snapshot.path if stored else 'memory'}>"

    @property
    def graphs(self) -> GraphSet:
        return GraphSet(self._data)

    @property
    def _data(self) -> GraphData:
        return self._contents.data

    def search(
        self,
        query: Any,
        k: int | None = None,
        *,
        within: float | None = None,
        by: Any = "ged",
        costs: Costs | None = None,
        timeout: float | Default | None = DEFAULT,
        workers: int | None = None,
        deduplicate: bool = True,
    ) -> Hits:
        """The `k` graphs nearest to the query (10 by default), or all `within` a distance.

        `timeout` is in seconds: by default 1 for the k nearest and none for `within` alone. None
        proves the answer, however long that takes.

        `by` may also be "dress", a `Dress` or a model. Such a search looks at only the likely
        graphs of a large index, unless `timeout` is None.
        """
        return self.search_many(
            Graph(self._as_queries(query, as_ranking(by))),
            k,
            within=within,
            by=by,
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
        by: Any = "ged",
        costs: Costs | None = None,
        timeout: float | Default | None = DEFAULT,
        workers: int | None = None,
        deduplicate: bool = True,
        executor: Any = None,
    ) -> list[Hits]:
        """`search` for each query; `timeout` applies to each. `executor` is as in `pairwise`."""
        if k is not None and (not isinstance(k, Integral) or k < 1):
            raise GraphalikeError(f"k must be a whole number of at least 1, not {k!r}.")
        count = DEFAULT_K if k is None and within is None else k
        if timeout is DEFAULT:
            timeout = None if count is None else TOP_K_SECONDS
        limits = count, as_limit("within", within), as_limit("timeout", timeout)
        contents, ranking, threads = self._contents, as_ranking(by), count_workers(workers)
        data = self._as_queries(queries, ranking)
        if ranking is not None:
            if count is None or within is not None or costs not in (None, UNIT_COSTS):
                raise GraphalikeError("A radius and costs apply only to edit distance.")
            check_comparable(data, contents.data)
        request = Request(contents, data, ranking, costs, *limits, deduplicate)
        with using(executor):
            found = enumerate(request.answer(threads))
        return [Hits(data, query, contents.data, costs or UNIT_COSTS, x) for query, x in found]

    def _as_queries(self, queries: Any, ranking: Dress | Ranker | None) -> GraphData:
        data = as_data(queries, query_labelling(self._data, ranking))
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


def _converted(batches: Iterable[Any], like: GraphData) -> Iterator[GraphData]:
    """The batches that hold graphs, each read like the graphs before it."""
    labelling = like.labelling
    for batch in [batches] if isinstance(batches, GraphSet | str) else batches:
        if len(chunk := as_data(batch, labelling)):
            if not len(like):
                like, labelling = chunk, chunk.labelling
            yield chunk
