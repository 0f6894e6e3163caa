"""An index on disk: its graphs, and the summary and vectors that derive from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import cut
from graphalike.graphs.data import GraphData
from graphalike.index import folder, summary
from graphalike.index.by_dress import Dress
from graphalike.index.folder import Snapshot, Transaction
from graphalike.index.stored_graphs import GraphWriter, load_graphs
from graphalike.index.vectors import Cells, Vectors
from graphalike.progress import progress

BLOCK_GRAPHS = 16_384


class Stored:
    """One version of a stored index."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.data = load_graphs(snapshot)
        self.keys: list[str] = [entry["key"] for entry in snapshot.facts["vectors"]]

    def load_summary(self) -> summary.Summary:
        """Another release's summary is of no use, so it is then derived anew."""
        if self.snapshot.facts["summary"] != summary.VERSION:
            return summary.summarise(self.data)
        names = (name for name in self.snapshot.extents if name.startswith("summary."))
        return {name.removeprefix("summary."): self.snapshot.array(name) for name in names}

    def vectors(self, key: str) -> Vectors:
        number, array = self.keys.index(key), self.snapshot.array
        name, cells = f"vectors.{number}", None
        if f"{name}.cells.centres" in self.snapshot.extents:
            cells = Cells(array(f"{name}.cells.centres"), array(f"{name}.cells.of_row"))
        metric = self.snapshot.facts["vectors"][number]["metric"]
        return Vectors(metric, array(f"{name}.rows"), cells)

    def all_vectors(self) -> dict[str, Vectors]:
        return {key: self.vectors(key) for key in self.keys}

    def changed(
        self,
        computed: Mapping[str, Vectors],
        added: Iterable[GraphData] = (),
        keep: Callable[[GraphData], NDArray[np.bool_]] | None = None,
    ) -> Stored:
        """Change the latest version, which another writer may have made since this one.

        `computed` vectors are stored too, if they still fit. `added` graphs are appended;
        with `keep` instead, the graphs that it chooses are written anew.
        """
        with folder.write(self.snapshot.path) as transaction:
            latest, snapshot = self, folder.read(self.snapshot.path).trust(self.snapshot)
            if snapshot.extents != self.snapshot.extents:
                latest, computed = Stored(snapshot), {}
            vectors = latest.all_vectors() | dict(computed)
            if keep is None:
                transaction.resume(snapshot)
                if transaction.facts["summary"] != summary.VERSION:
                    transaction.drop("summary.")
                    _write_summary(transaction, latest.data)
                _write_graphs(GraphWriter(transaction, latest.data), added)
            else:
                kept = keep(latest.data)
                vectors = {key: some.keeping(kept) for key, some in vectors.items()}
                _write_graphs(GraphWriter(transaction), in_blocks(latest.data, kept))
            return _finish(transaction, vectors, latest.snapshot)


def create(path: Path, chunks: Iterable[GraphData], vectors: Mapping[str, Vectors]) -> Stored:
    """Write a new index, in place of any that is there."""
    with folder.write(path) as transaction:
        _write_graphs(GraphWriter(transaction), chunks)
        return _finish(transaction, vectors, None)


def in_blocks(data: GraphData, kept: NDArray[np.bool_] | None = None) -> Iterator[GraphData]:
    """The graphs in pieces that are cheap to copy. The first is empty, and tells their kind."""
    yield data.take(slice(0, 0))
    with progress("Writing", len(data)) as advance:
        for block in cut(len(data), BLOCK_GRAPHS):
            part = data.take(block)
            yield part if kept is None else part.take(np.flatnonzero(kept[block]))
            advance(len(part))


def _write_graphs(writer: GraphWriter, chunks: Iterable[GraphData]) -> None:
    for chunk in chunks:
        if len(chunk) or not writer.count:
            _write_summary(writer.transaction, writer.append(chunk))


def _write_summary(transaction: Transaction, data: GraphData) -> None:
    transaction.facts["summary"] = summary.VERSION
    for name, rows in summary.summarise(data).items():
        transaction.append(f"summary.{name}", rows)


def _finish(
    transaction: Transaction, vectors: Mapping[str, Vectors], earlier: Snapshot | None
) -> Stored:
    """Store the vectors. Fingerprints grow with the graphs; a model's need the model for that."""
    listed: list[dict[str, str]] = []
    transaction.facts["vectors"] = listed
    graphs = Stored(transaction.snapshot().trust(earlier))
    for number, (key, some) in enumerate(vectors.items()):
        if (dress := Dress.of_key(key)) is not None:
            # An empty index had no labels to rank, so its key may gain them now.
            embedding = dress.embedding(graphs.data, [key])
            key, some = embedding.key, some.covering(graphs.data, embedding)
        listed.append({"key": key, "metric": some.metric})
        some, name = some.partitioned(), f"vectors.{number}"
        if not transaction.length(f"{name}.rows"):
            transaction.drop(f"{name}.rows")  # No rows, so no width yet.
        transaction.append(f"{name}.rows", some.rows[transaction.length(f"{name}.rows") :])
        transaction.drop(f"{name}.cells.")
        if some.cells is not None:
            transaction.append(f"{name}.cells.centres", some.cells.centres)
            transaction.append(f"{name}.cells.of_row", some.cells.of_row)
    return Stored(transaction.snapshot().trust(graphs.snapshot)) if vectors else graphs


def describe(path: Path) -> dict[str, Any]:
    """What the index holds. Every array is checked on the way."""
    stored = Stored(folder.read(path))
    data, snapshot = stored.data, stored.snapshot
    for name in snapshot.extents:
        snapshot.array(name)
    return {
        "graphs": len(data),
        "nodes": int(data.node_offsets[-1]),
        "edges": int(data.edge_offsets[-1]),
        "directed": data.directed,
        "molecules": data.molecular,
        "node_label": list(data.labelling.node_label or ()),
        "edge_label": list(data.labelling.edge_label or ()),
        "node_features": list(data.labelling.node_features),
        "weight": data.labelling.weight,
        "largest_fragment": data.labelling.largest_fragment,
        "columns": list(data.columns),
        "vectors": [str(Dress.of_key(key) or key) for key in stored.keys],
        "bytes": sum(extent.size for extent in snapshot.extents.values()),
        "format": folder.FORMAT,
    }
