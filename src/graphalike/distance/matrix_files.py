"""A table of distances on disk, which a killed run can take up again."""

from __future__ import annotations

import hashlib
import json
import os
import time
from dataclasses import astuple, replace
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.lib.format import open_memmap

from graphalike.distance.pairs import PairSolver, Positions, kernel_view
from graphalike.errors import GraphalikeError
from graphalike.files import replacing
from graphalike.progress import progress

STATE = "graphalike-matrix.json"
TABLES = ("distance.npy", "lower_bound.npy")
CHECKPOINT_SECONDS = 2.0


class MatrixFiles:
    """The state file names the job, and how many of its pairs are safely in the tables."""

    def __init__(
        self,
        folder: Path,
        solver: PairSolver,
        mirrored: bool,
        timeout: float,
        ours: Positions,
        theirs: Positions,
    ) -> None:
        self._folder, self._lock, self._saved_at = folder, Lock(), time.monotonic()
        self._ahead: dict[int, int] = {}
        job = _digest(solver, mirrored, timeout)
        fresh = {
            "job": job,
            "done": 0,
            "finished": False,
            "originals": [ours.tolist(), theirs.tolist()],
        }
        try:
            self._state = self._claim(fresh)
            self.tables = [self._open(name, (len(ours), len(theirs))) for name in TABLES]
        except GraphalikeError:
            raise
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise GraphalikeError(f"Cannot keep the table in {folder}: {cause}.") from None

    @property
    def done(self) -> int:
        return int(self._state["done"])

    @property
    def finished(self) -> bool:
        return bool(self._state["finished"])

    @property
    def originals(self) -> list[Positions]:
        """As the first run found them, since they decide how pairs are numbered."""
        return [np.array(side, dtype=np.int64) for side in self._state["originals"]]

    def mark_done(self, block: slice) -> None:
        with self._lock:
            self._ahead[block.start] = block.stop
            while self.done in self._ahead:
                self._state["done"] = self._ahead.pop(self.done)
            if time.monotonic() > self._saved_at + CHECKPOINT_SECONDS:
                self._checkpoint()

    def finish(self) -> list[Any]:
        """Return the tables, read-only."""
        if not self.finished:
            self._state["finished"] = True
            self._checkpoint()
        return [np.load(self._folder / name, mmap_mode="r") for name in TABLES]

    def _claim(self, fresh: dict[str, Any]) -> dict[str, Any]:
        if (self._folder / STATE).exists():
            state = json.loads((self._folder / STATE).read_bytes())
            if (
                isinstance(state, dict)
                and state.keys() == fresh.keys()
                and state["job"] == fresh["job"]
            ):
                return state
            problem = "holds the table of other graphs, costs or limits"
        elif self._folder.exists() and any(not x.match(".*.tmp") for x in self._folder.iterdir()):
            problem = "is not empty"
        else:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._write_state(fresh)
            return fresh
        raise GraphalikeError(f"{self._folder} {problem}. Choose another folder, or delete it.")

    def _open(self, name: str, shape: tuple[int, int]) -> Any:
        path = self._folder / name
        table: Any
        if self.done or self.finished:
            table = open_memmap(path, "r" if self.finished else "r+")
            if table.shape != shape:
                raise ValueError(f"{name} has the wrong shape")
            return table
        try:
            # The same call may be running elsewhere, so what it has written must stay.
            table = open_memmap(path, "r+")
        except (FileNotFoundError, ValueError):
            table = None
        if table is None or table.shape != shape:
            table = open_memmap(path, "w+", np.float64, shape)
        # A full disk must be an error now. In a mapped file it would be a crash later.
        if hasattr(os, "posix_fallocate"):
            with path.open("r+b") as file:
                os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
        return table

    def _checkpoint(self) -> None:
        for table in self.tables:
            table.flush()
        self._write_state(self._state)
        self._saved_at = time.monotonic()

    def _write_state(self, state: dict[str, Any]) -> None:
        with replacing(self._folder / STATE) as file:
            file.write(json.dumps(state).encode())


def _digest(solver: PairSolver, mirrored: bool, timeout: float) -> str:
    first, costs = solver.first, solver.costs
    labels = first.node_labels.vocabulary
    substitution: Any = costs.node_substitute
    if callable(substitution):
        substitution = _digest_function(solver)
    elif not costs.depends_on_labels:
        substitution = float(substitution)
    prices = [float(cost) for cost in astuple(replace(costs, node_substitute=0))]
    settings = prices, substitution, solver.method, mirrored, timeout, first.directed, labels
    digest = hashlib.sha256(repr(settings).encode())
    for array in (*kernel_view(first), *kernel_view(solver.second)):
        digest.update(repr(array.shape).encode() + array.tobytes())
    return digest.hexdigest()


def _digest_function(solver: PairSolver) -> str:
    """A function is known only by its values, all of which the job will need in any case."""
    ours, theirs = (x.node_labels.compacted().vocabulary for x in (solver.first, solver.second))
    digest = hashlib.sha256()
    with progress("Pricing labels", len(ours)) as advance:
        for old in ours:
            row = np.array([solver.costs.substitute_node(old, new) for new in theirs])
            digest.update(row.tobytes())
            advance(1)
    return digest.hexdigest()
