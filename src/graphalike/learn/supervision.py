"""The user's own answers: a group for each graph, or scores for pairs of graphs."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError, quoted
from graphalike.formats import layout
from graphalike.formats.sources import explained
from graphalike.formats.walking import walk
from graphalike.graphs.columns import Coded
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import as_label

NO_GROUP = -1
TITLES = ("first", "second", "score")

Row = tuple[str, Any, Any, Any]
"""Where it is, for messages; two graphs, by name or position; their score."""


def read_groups(data: GraphData, groups: str | Iterable[Any]) -> NDArray[np.int64]:
    """A number for each graph's group; NO_GROUP where that is blank."""
    if isinstance(groups, str):
        columns = {"name": data.names, **data.columns}
        if groups not in columns:
            found = ", ".join(map(quoted, columns))
            raise GraphalikeError(f"The graphs have no column {quoted(groups)}. Found: {found}.")
        groups = columns[groups]
    coded = Coded.of(map(as_label, groups))
    if len(coded.codes) != len(data):
        raise GraphalikeError(
            f"There are {len(data)} graphs but {len(coded.codes)} groups. Give one for each graph."
        )
    blank = [code for code, group in enumerate(coded.vocabulary) if group in (None, "")]
    return np.where(np.isin(coded.codes, blank), NO_GROUP, coded.codes).astype(np.int64)


def read_pairs(data: GraphData, pairs: Any) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Positions (pairs, 2) and scores, from a CSV file or from (first, second, score) rows."""
    counts = Counter(data.names)
    positions = {name: position for position, name in enumerate(data.names)}

    def position(place: str, graph: Any) -> int:
        if isinstance(graph, Integral | float):
            if graph not in range(len(data)):
                raise GraphalikeError(f"{place}: there is no graph at position {graph}.")
            return int(graph)
        if counts[graph] != 1:
            how_many = f"{counts[graph]} graphs are" if counts[graph] else "no graph is"
            raise GraphalikeError(f"{place}: {how_many} named {quoted(graph)}.")
        return positions[graph]

    graphs, scores = [], []
    rows = _file_rows(pairs) if isinstance(pairs, str | os.PathLike) else _given_rows(pairs)
    for place, first, second, score in rows:
        graphs.append((position(place, first), position(place, second)))
        scores.append(_score(place, score))
    if len(set(scores)) < 2:
        raise GraphalikeError("The scored pairs need at least two different scores.")
    return np.array(graphs, np.int64), np.array(scores)


def _score(place: str, value: Any) -> float:
    try:
        if math.isfinite(score := float(value)):
            return score
    except (TypeError, ValueError):
        pass
    raise GraphalikeError(f"{place}: the score {quoted(value)} is not a number such as 0.25.")


def _given_rows(pairs: Any) -> Iterator[Row]:
    rows = pairs.itertuples(index=False) if hasattr(pairs, "itertuples") else pairs
    for number, row in enumerate(rows):
        if not hasattr(row, "__len__") or len(row) != len(TITLES):
            raise GraphalikeError(f"Pair {number}: expected (first, second, score).")
        yield f"Pair {number}", row[0], row[1], row[2]


def _file_rows(path: str | os.PathLike[str]) -> Iterator[Row]:
    def columns(titles: Iterable[str]) -> list[int]:
        found = (layout.find_title(list(titles), [title]) for title in TITLES)
        return [column for column in found if column is not None]

    for source in walk(os.fspath(path)):
        with explained(source.where):
            lines = layout.sample_lines(source)
            table = layout.find_header(lines, lambda titles: len(columns(titles)) == len(TITLES))
            if table is None:
                source.text()  # Another encoding is the likelier cause, if this fails.
                raise source.error(f"the header must name the columns {', '.join(TITLES)}")
            first, second, score = columns(table.titles)
            for line, cells in layout.body(source, table):
                if len(cells) <= max(first, second, score) or any(cells[len(table.titles) :]):
                    raise source.error(
                        f"expected {len(table.titles)} cells, not {len(cells)}", line
                    )
                yield source.place(line), cells[first], cells[second], cells[score]
