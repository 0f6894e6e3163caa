"""`GraphData` as the arrays of a folder, written a chunk at a time."""

from __future__ import annotations

import json
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.graphs.columns import Coded, Offsets, Texts
from graphalike.graphs.data import GraphData, join
from graphalike.graphs.labels import Labelling
from graphalike.index.folder import Snapshot, Transaction

CHOICES = ("node_label", "edge_label", "node_features", "weight", "largest_fragment")
NUMBERS = ("node_features", "edge_weights")


def load_graphs(snapshot: Snapshot) -> GraphData:
    facts, array, stored = snapshot.facts, snapshot.array, snapshot.extents

    def texts(name: str) -> Texts:
        return Texts(array(f"{name}.offsets"), array(f"{name}.utf8"))

    def coded(name: str) -> Coded:
        return Coded(array(f"{name}.codes"), _vocabulary(array(f"{name}.vocabulary")))

    return GraphData(
        node_offsets=array("node_offsets"),
        edge_offsets=array("edge_offsets"),
        edges=array("edges"),
        node_labels=coded("node_labels"),
        edge_labels=coded("edge_labels"),
        names=texts("names"),
        labelling=Labelling(**{key: from_json(x) for key, x in facts["labelling"].items()}),
        directed=facts["directed"],
        molecular=facts["molecular"],
        columns={title: texts(f"columns.{i}") for i, title in enumerate(facts["columns"])},
        node_names=coded("node_names") if "node_names.codes" in stored else None,
        **{name: array(name) for name in NUMBERS if name in stored},
    )


class GraphWriter:
    """Appends graphs to a transaction, to the same effect as `join`."""

    def __init__(self, transaction: Transaction, stored: GraphData | None = None) -> None:
        """`stored` is what the transaction holds already."""
        self.transaction = transaction
        self.count = 0
        self._example: GraphData | None = None
        self._codes: dict[str, dict[Hashable, int]] = {}
        if stored is not None and len(stored):
            self.count, self._example = len(stored), _first(stored)
            for name in ("node_labels", "edge_labels", "node_names"):
                if (column := getattr(stored, name)) is not None:
                    self._codes[name] = {x: code for code, x in enumerate(column.vocabulary)}

    def append(self, chunk: GraphData) -> GraphData:
        """Returns the chunk under the label codes that it was stored with."""
        transaction = self.transaction
        if self._example is None:
            self._begin(chunk)
        elif len(chunk):
            transaction.facts["molecular"] &= join([self._example, _first(chunk)]).molecular
        else:
            return chunk

        if chunk.node_names is not None and "node_names" not in self._codes and self.count:
            self._append_coded("node_names", load_graphs(transaction.snapshot()).named_nodes())
        if chunk.node_names is not None or "node_names" in self._codes:
            self._append_coded("node_names", chunk.named_nodes())
        self._append_offsets("node_offsets", chunk.node_offsets, "node_labels.codes")
        self._append_offsets("edge_offsets", chunk.edge_offsets, "edges")
        transaction.append("edges", chunk.edges)
        labels = {
            name: Coded(self._append_coded(name, getattr(chunk, name)), tuple(self._codes[name]))
            for name in ("node_labels", "edge_labels")
        }
        for name in NUMBERS:
            if (numbers := getattr(chunk, name)) is not None:
                if not transaction.length(name):
                    transaction.drop(name)  # Graphs without nodes gave no hint of the width.
                transaction.append(name, numbers)
        self._append_texts("names", chunk.names)
        self._append_columns(chunk)
        self.count += len(chunk)
        return replace(chunk, node_labels=labels["node_labels"], edge_labels=labels["edge_labels"])

    def _begin(self, chunk: GraphData) -> None:
        """The first graphs decide what kind the index holds."""
        self.transaction.drop("")
        self.transaction.facts = {
            "labelling": {choice: getattr(chunk.labelling, choice) for choice in CHOICES},
            "directed": chunk.directed,
            "molecular": chunk.molecular,
            "columns": [],
        }
        self._codes = {}
        self._example = _first(chunk) if len(chunk) else None

    def _append_columns(self, chunk: GraphData) -> None:
        titles = self.transaction.facts["columns"]
        for title in chunk.columns:
            if title not in titles:
                self._append_texts(f"columns.{len(titles)}", Texts.blank(self.count))
                titles.append(title)
        for i, title in enumerate(titles):
            self._append_texts(f"columns.{i}", chunk.columns.get(title) or Texts.blank(len(chunk)))

    def _append_offsets(self, name: str, offsets: Offsets, into: str) -> None:
        """Append the offsets of runs that are about to be appended to the array `into`."""
        fresh = offsets[1:] if self.transaction.length(name) else offsets
        self.transaction.append(name, fresh + self.transaction.length(into))

    def _append_texts(self, name: str, texts: Texts) -> None:
        self._append_offsets(f"{name}.offsets", texts.offsets, f"{name}.utf8")
        self.transaction.append(f"{name}.utf8", texts.utf8)

    def _append_coded(self, name: str, column: Coded) -> NDArray[np.int32]:
        """The vocabulary is one JSON value a line, and takes only values that are in use."""
        known, lines = self._codes.setdefault(name, {}), []
        translation = np.zeros(len(column.vocabulary), np.int32)
        for code in np.flatnonzero(np.bincount(column.codes)).tolist():
            value = _storable(column.vocabulary[code])
            if value not in known:
                known[value] = len(known)
                lines.append(json.dumps(value) + "\n")
            translation[code] = known[value]
        text = np.frombuffer("".join(lines).encode(), np.uint8)
        self.transaction.append(f"{name}.vocabulary", text)
        codes = translation[column.codes]
        self.transaction.append(f"{name}.codes", codes)
        return codes


def from_json(value: Any) -> Any:
    """Undo JSON's turning of tuples into lists."""
    return tuple(map(from_json, value)) if isinstance(value, list) else value


def _first(data: GraphData) -> GraphData:
    """A graph that shows the collection's kind: the first with a node."""
    position = int(np.searchsorted(data.node_offsets, 1)) - 1
    position = min(position, len(data) - 1)
    return data.take(slice(position, position + 1))


def _vocabulary(lines: NDArray[np.uint8]) -> tuple[Hashable, ...]:
    return tuple(from_json(json.loads(b"[%s]" % b",".join(lines.tobytes().splitlines()))))


def _storable(value: Hashable) -> Hashable:
    """A node may be named by any object. Those that JSON cannot hold are kept as their text."""
    if isinstance(value, tuple):
        return tuple(map(_storable, value))
    if isinstance(value, np.generic):
        value = value.item()
    return value if value is None or isinstance(value, str | int | float) else str(value)
