"""One version of an index, in memory or on disk, with what searches derive from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.graphs.data import GraphData, join
from graphalike.index import folder
from graphalike.index.nearest import Catalogue
from graphalike.index.rankers import Embedding
from graphalike.index.storage import Stored
from graphalike.index.summary import Summary, summarise
from graphalike.index.vectors import Vectors


class Contents:
    """Its graphs never change, so hits stay valid when their index moves on to another version."""

    def __init__(self, source: GraphData | Stored) -> None:
        self.stored = source if isinstance(source, Stored) else None
        self.data = source.data if isinstance(source, Stored) else source
        self.computed: dict[str, Vectors] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker maps a stored index for itself, and derives from one in memory."""
        if self.stored is None:
            return Contents, (self.data,)
        return _reopen, (self.stored.snapshot.path, self.stored.snapshot.extents)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.data) if self.stored is None else self.stored.load_summary()

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.data, self.summary)

    @property
    def keys(self) -> list[str]:
        """Of the embeddings that are computed or stored."""
        return [*self.computed, *(self.stored.keys if self.stored else ())]

    def vectors(self, embedding: Embedding, partitioned: bool) -> Vectors:
        """A vector for every graph. Only those that no earlier version had are computed."""
        key = embedding.key
        if key in self.computed:
            known = self.computed[key]
        elif self.stored is not None and key in self.stored.keys:
            known = self.stored.vectors(key)
        else:
            known = Vectors(embedding.metric)
        whole = known.covering(self.data, embedding)
        self.computed[key] = whole.partitioned() if partitioned else whole
        return self.computed[key]

    def all_vectors(self) -> dict[str, Vectors]:
        return (self.stored.all_vectors() if self.stored else {}) | self.computed

    def adding(self, chunks: Iterable[GraphData]) -> Contents:
        if self.stored is not None:
            return Contents(self.stored.changed(self.computed, added=chunks))
        grown = Contents(join([self.data, *chunks]))
        if len(self.data):
            grown.computed = dict(self.computed)
            if "summary" in vars(self):
                fresh = summarise(grown.data.take(slice(len(self.data), len(grown.data))))
                grown.summary = {x: np.concatenate([self.summary[x], fresh[x]]) for x in fresh}
        return grown

    def keeping(self, choose: Callable[[GraphData], NDArray[np.bool_]]) -> Contents:
        if self.stored is not None:
            return Contents(self.stored.changed(self.computed, keep=choose))
        kept = choose(self.data)
        shrunk = Contents(self.data.take(np.flatnonzero(kept)))
        shrunk.computed = {key: vectors.keeping(kept) for key, vectors in self.computed.items()}
        return shrunk


def _reopen(path: Path, extents: dict[str, folder.Extent]) -> Contents:
    if not folder.is_index(path):
        raise GraphalikeError(f"A worker cannot see {path}. Keep the index on shared storage.")
    snapshot = folder.read(path)
    if snapshot.extents != extents:
        raise GraphalikeError(f"{path} has changed since it was opened. Open it again.")
    return Contents(Stored(snapshot))
