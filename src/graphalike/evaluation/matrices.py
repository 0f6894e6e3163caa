"""A user's own matrix: one row for each test graph, one column for each train graph."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from graphalike.errors import GraphalikeError, quoted
from graphalike.evaluation.split import Split
from graphalike.formats.layout import SEPARATORS, sample_rows, split_rows
from graphalike.formats.sources import explained
from graphalike.metrics import Matrix

SUFFIXES = (".npy", ".npz", ".csv", ".tsv", ".txt")


class Named(NamedTuple):
    values: Any
    rows: Sequence[Any] | None = None
    columns: Sequence[Any] | None = None


def as_matrix(given: Any, split: Split, what: str) -> Matrix:
    """Read an array or a file. Names, where a file has them, decide the order."""
    named = Named(given)
    try:
        if isinstance(given, str | os.PathLike):
            with explained(what := os.fspath(given)):
                named = _read(Path(given), split)
        values = np.array(named.values, dtype=np.float64)
    except GraphalikeError:
        raise
    except (TypeError, ValueError) as error:
        cause = quoted(error, 80)
        raise GraphalikeError(f"{what} is not a matrix of numbers: {cause}.") from None
    rows, columns = split.queries.names, split.database.names
    listed = tuple(
        len(x if y is None else y) for x, y in [(rows, named.rows), (columns, named.columns)]
    )
    if values.shape != listed:
        raise GraphalikeError(
            f"{what} has the shape {values.shape}, but {listed[0]} test graphs and {listed[1]} "
            "train graphs need a row and a column each."
        )
    return values[_positions(named.rows, rows, what)][:, _positions(named.columns, columns, what)]


def _read(path: Path, split: Split) -> Named:
    if path.suffix.lower() not in (".npy", ".npz"):
        return _read_text(path, split)
    loaded = np.load(path, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return Named(loaded)
    with loaded:
        if "test_train" not in loaded and len(loaded) != 1:
            raise GraphalikeError(f'{path} must hold one array, or one named "test_train".')
        values = loaded["test_train" if "test_train" in loaded else loaded.files[0]]
        return Named(values, loaded.get("test_ids"), loaded.get("train_ids"))


def _read_text(path: Path, split: Split) -> Named:
    """Bare numbers, or numbers under a row of names and beside a column of names."""
    lines = path.read_text("utf-8-sig").splitlines()
    separator = max(SEPARATORS, key=lambda x: sum(map(len, (r for _, r in sample_rows(lines, x)))))
    rows = [cells for _, cells in split_rows(lines, separator, strict=False)]

    if len(rows) <= len(split.queries):
        return Named([[cell or "nan" for cell in row] for row in rows])

    # Titles above the names, and other rows and columns, are left out.
    tests, trains = set(split.queries.names), set(split.database.names)
    top = max(range(len(rows)), key=lambda i: len(trains.intersection(rows[i])))
    columns = list(zip_longest(*rows[top:], fillvalue=""))
    names = max(columns, key=lambda column: len(tests.intersection(column[1:])))
    columns = [column for column in columns if column[0] in trains and column is not names]
    kept = [i for i in range(1, len(names)) if names[i] in tests]
    values = np.array([[column[i] or "nan" for column in columns] for i in kept], dtype=object)
    shaped = values.reshape(len(kept), len(columns))
    return Named(shaped, [names[i] for i in kept], [column[0] for column in columns])


def _positions(listed: Sequence[Any] | None, wanted: Sequence[str], what: str) -> list[int]:
    names = wanted if listed is None else [str(name) for name in listed]
    if list(names) == list(wanted):
        return list(range(len(wanted)))
    position = {name: i for i, name in enumerate(names)}
    if len(position) < len(names) or len(set(wanted)) < len(wanted):
        raise GraphalikeError(f"{what}: names repeat, so they must come in the graphs' order.")
    for name in wanted:
        if name not in position:
            raise GraphalikeError(f"{what} has nothing for the graph {quoted(name)}.")
    return [position[name] for name in wanted]
