"""Finished runs on disk, so that an evaluation carries on after a kill."""

from __future__ import annotations

import hashlib
import json
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from graphalike.errors import GraphalikeError
from graphalike.evaluation.split import Split
from graphalike.files import replacing
from graphalike.metrics import Matrix

UNFINISHED = user_cache_path("graphalike") / "evaluations"
UNREADABLE = OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile


class Run(NamedTuple):
    """One method's matrix (queries, database), under one seed."""

    values: Matrix
    seconds: float | None
    """For each pair. None for a matrix that was given."""
    training: dict[str, Any] | None = None
    """The report of the model, if one was trained for the run."""


class Journal:
    """In the user's folder runs stay. In the cache they last until the evaluation is finished."""

    def __init__(self, split: Split, keep: str | os.PathLike[str] | None, cache: bool) -> None:
        self._graphs, self._lasting = split.digest(), keep is not None
        self._stems: list[Path] = []
        self._folder = (
            Path(keep).expanduser() if keep is not None else UNFINISHED if cache else None
        )
        if self._folder is None:
            return
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        if not (self._folder.is_dir() and os.access(self._folder, os.W_OK)):
            if self._lasting:
                raise GraphalikeError(f"{keep} is not a folder that can be written to.")
            self._folder = None

    def stem(self, name: str, *settings: Any) -> Path | None:
        """Where a run's files go, named after all that the run depends on."""
        if self._folder is None:
            return None
        digest = hashlib.sha256(repr((self._graphs, settings)).encode()).hexdigest()[:16]
        self._stems.append(self._folder / f"{name}-{digest}")
        return self._stems[-1]

    def once(self, stem: Path | None, perform: Callable[[], Run]) -> Run:
        """The run that is kept at `stem`, or else a new one, which is then kept there."""
        if stem is None:
            return perform()
        with suppress(*UNREADABLE), np.load(stem.with_suffix(".npz")) as kept:
            return Run(kept["values"], *json.loads(str(kept["facts"])))
        run = perform()
        with replacing(stem.with_suffix(".npz")) as file:
            np.savez(file, values=run.values, facts=json.dumps(run[1:]))
        return run

    def finish(self) -> None:
        """A later evaluation measures anew, unless the user asked to keep this one."""
        for stem in [] if self._lasting else self._stems:
            for suffix in ".npz", ".safetensors":
                stem.with_suffix(suffix).unlink(missing_ok=True)
