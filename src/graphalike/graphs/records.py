"""From graphs with named attributes, as files and libraries hold them, to flat arrays."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.graphs.columns import Coded, Texts, offsets_of
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import Labelling, as_label

AttributeRows = Sequence[Mapping[str, Any]]

_NUMBER_IN_TEXT = re.compile(r"[^\s,;|\[\]()]+")
_text_as_label = lru_cache(maxsize=4096)(as_label)


class FixedAttributesError(GraphalikeError):
    """The format names its own attributes, and the one asked for is not among them."""


@dataclass(slots=True)
class Record:
    """One graph before its labels are chosen. Edges refer to positions in `nodes`."""

    name: str
    directed: bool
    nodes: Sequence[Hashable]
    node_attributes: AttributeRows
    edges: Sequence[tuple[int, int]]
    edge_attributes: AttributeRows
    columns: Mapping[str, str] = field(default_factory=dict)


def from_records(records: Sequence[Record], labelling: Labelling, check: bool = True) -> GraphData:
    """Keep what `labelling` chooses. Labels that it leaves open are off.

    With `check`, an attribute that none of these graphs has is an error.
    """
    labelling = labelling.resolved()
    node_rows: list[Mapping[str, Any]] = []
    edge_rows: list[Mapping[str, Any]] = []
    ends: list[int] = []
    node_offsets, edge_offsets, numbered = [0], [0], True
    for record in records:
        node_rows += record.node_attributes
        edge_rows += record.edge_attributes
        ends += chain.from_iterable(record.edges)
        node_offsets.append(len(node_rows))
        edge_offsets.append(len(edge_rows))
        numbered = numbered and list(record.nodes) == list(range(len(record.nodes)))
    features, weight = labelling.node_features, labelling.weight
    if check:
        _require("node", node_rows, labelling.node_attributes)
        _require("edge", edge_rows, labelling.edge_attributes)
    return GraphData(
        node_offsets=np.array(node_offsets, dtype=np.int64),
        edge_offsets=np.array(edge_offsets, dtype=np.int64),
        edges=np.array(ends, dtype=np.int32).reshape(-1, 2),
        node_labels=_labels(node_rows, labelling.node_label),
        edge_labels=_labels(edge_rows, labelling.edge_label),
        names=Texts.of([record.name for record in records]),
        labelling=labelling,
        directed=_common_direction(records),
        columns=as_columns([record.columns for record in records]),
        node_names=None if numbered else Coded.of(n for record in records for n in record.nodes),
        node_features=_features(records, features) if features else None,
        edge_weights=_weights(records, weight) if weight else None,
    )


def as_columns(rows: Sequence[Mapping[str, str]]) -> dict[str, Texts]:
    titles = dict.fromkeys(chain.from_iterable(rows))
    return {title: Texts.of([row.get(title, "") for row in rows]) for title in titles}


def scalar_columns(attributes: Mapping[Any, Any]) -> dict[str, str]:
    """The attributes of a whole graph that fit in a table, apart from its name."""
    return {
        str(title): str(value)
        for title, value in attributes.items()
        if title != "name" and isinstance(value, str | int | float | np.number)
    }


def require_labelling(
    labelling: Labelling, of_nodes: Collection[str], of_edges: Collection[str]
) -> Labelling:
    """Check the choice against a format's fixed attributes."""
    _require_among("node", labelling.node_attributes, of_nodes, FixedAttributesError)
    _require_among("edge", labelling.edge_attributes, of_edges, FixedAttributesError)
    return labelling


def _require_among(
    part: str,
    wanted: Iterable[str],
    found: Collection[Any],
    error: type[GraphalikeError] = GraphalikeError,
) -> None:
    for attribute in wanted:
        if attribute not in found:
            seen = ", ".join(sorted(map(str, found))) or "none"
            raise error(f'No {part} has the attribute "{attribute}". Found: {seen}.')


def combine_labels(columns: Sequence[Coded], length: int) -> Coded:
    """One label for each row: none, the single column's value, or a tuple of all columns'."""
    if len(columns) < 2:
        return columns[0] if columns else Coded.blank(length)
    codes = np.zeros(length, dtype=np.int64)
    for column in columns:
        paired = codes * len(column.vocabulary) + column.codes
        _, examples, codes = np.unique(paired, return_index=True, return_inverse=True)
    values = zip(*(column.take(examples).tolist() for column in columns), strict=True)
    return Coded(codes.astype(np.int32), tuple(values))


def number_labels(numbers: NDArray[Any]) -> Coded:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return Coded.of(map(as_label, distinct.tolist())).take(codes)


def listed_labels(
    positions: NDArray[Any], values: Sequence[Any], normalise: Callable[[Any], Hashable] = as_label
) -> Coded:
    """Code a column of positions in `values`. Only those in use enter the vocabulary."""
    used = np.flatnonzero(np.bincount(positions))
    coded = Coded.of(normalise(values[position]) for position in used.tolist())
    codes = np.zeros(len(values), dtype=np.int32)
    codes[used] = coded.codes
    return Coded(codes.take(positions), coded.vocabulary)


def _common_direction(records: Sequence[Record]) -> bool:
    examples = {record.directed: record.name for record in records}
    if len(examples) > 1:
        raise GraphalikeError(
            f'"{examples[True]}" is directed but "{examples[False]}" is undirected. '
            "Convert one of them, so that both are of one kind."
        )
    return True in examples


def _require(part: str, rows: AttributeRows, attributes: Sequence[str]) -> None:
    for attribute in attributes:
        if rows and attribute not in rows[0] and not any(attribute in row for row in rows):
            _require_among(part, [attribute], set(chain.from_iterable(rows)))


def _labels(rows: AttributeRows, attributes: Sequence[str] | None) -> Coded:
    if not attributes:
        return Coded.blank(len(rows))
    columns = [
        [
            _text_as_label(value) if type(value := row.get(attribute)) is str else as_label(value)
            for row in rows
        ]
        for attribute in attributes
    ]
    return Coded.of(columns[0] if len(columns) == 1 else zip(*columns, strict=True))


def _features(records: Sequence[Record], attributes: Sequence[str]) -> NDArray[np.float32]:
    rows = [row for record in records for row in record.node_attributes]
    columns = [_numbers(records, "node", x, [row.get(x) for row in rows]) for x in attributes]
    return np.column_stack(columns).astype(np.float32)


def _weights(records: Sequence[Record], attribute: str) -> NDArray[np.float64]:
    values = [row.get(attribute, 1) for record in records for row in record.edge_attributes]
    weights = _numbers(records, "edge", attribute, values)
    if weights.shape[1:] not in ((), (1,)):
        raise GraphalikeError(f'The weight "{attribute}" must be one number for each edge.')
    return weights.reshape(-1)


def _numbers(
    records: Sequence[Record], part: str, attribute: str, values: list[Any]
) -> NDArray[np.float64]:
    """An array of one number, or one row of numbers, for each value."""
    numbers = _finite(values)
    if numbers is not None and numbers.ndim <= 2:
        return numbers
    rows: list[NDArray[np.float64]] = []
    for value in values:
        row = _finite(_NUMBER_IN_TEXT.findall(value) if isinstance(value, str) else value)
        if row is None or row.ndim > 1 or (rows and row.size != rows[0].size):
            counts = (len(r.nodes if part == "node" else r.edges) for r in records)
            owner = records[bisect_right(offsets_of(counts), len(rows)) - 1]
            found = "nothing" if value is None else f"{value!r:.60}"
            raise GraphalikeError(
                f'The attribute "{attribute}" must hold the same count of finite numbers on every '
                f'{part}, but one in "{owner.name}" holds {found}.'
            )
        rows.append(row.reshape(-1))
    return np.array(rows)


def _finite(values: Any) -> NDArray[np.float64] | None:
    try:
        numbers = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return None
    return numbers if (np.abs(numbers) <= np.finfo(np.float32).max).all() else None
