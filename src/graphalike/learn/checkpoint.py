"""A training's state on disk, so that the same call carries on after a kill."""

from __future__ import annotations

import hashlib
import time
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from graphalike.errors import GraphalikeError
from graphalike.graphs.data import GraphData
from graphalike.learn import files

SAVE_SECONDS = 10


class Checkpoint:
    """Named parts, each a description with tensors. With no path, nothing is written."""

    def __init__(self, path: Path | None, data: GraphData, settings: list[Any]) -> None:
        self.path, self.parts = path, dict[str, files.Contents]()
        self._due = time.monotonic() + SAVE_SECONDS
        if path is None:
            return
        self._signature = _signature(data, settings)
        files.check_destination(path, "checkpoint")
        if path.exists() and path.stat().st_size:
            description, tensors = files.read(path, "checkpoint")
            if description["signature"] != self._signature:
                raise GraphalikeError(
                    f"{path}: this checkpoint is from a training with other graphs or settings. "
                    "Repeat that training to finish it, or delete the file."
                )
            for part, facts in description["parts"].items():
                self.parts[part] = files.Contents(facts, without_prefix(part, tensors))

    @property
    def due(self) -> bool:
        return self.path is not None and time.monotonic() >= self._due

    def save(self, part: str, facts: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        self.parts[part] = files.Contents(facts, tensors)
        if self.path is None:
            return
        whole = files.Contents({"signature": self._signature, "parts": {}}, {})
        for name, contents in self.parts.items():
            whole.description["parts"][name] = contents.description
            whole.tensors.update(with_prefix(name, contents.tensors))
        files.write(self.path, "checkpoint", whole)
        self._due = time.monotonic() + SAVE_SECONDS


def with_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}/{name}": value for name, value in tensors.items()}


def without_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    start = f"{prefix}/"
    return {k.removeprefix(start): value for k, value in tensors.items() if k.startswith(start)}


def _signature(data: GraphData, settings: list[Any]) -> str:
    digest = hashlib.sha256()
    labels = [
        part for c in (data.node_labels, data.edge_labels) for part in (c.codes, c.vocabulary)
    ]
    graphs = data.node_offsets, data.edge_offsets, data.edges, data.node_features, data.directed
    for part in (*graphs, *labels, *settings):
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()
