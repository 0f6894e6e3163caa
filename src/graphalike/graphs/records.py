"""From graphs with named attributes, as files and libraries hold them, to flat arrays."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.graphs.columns import Coded, Texts, offsets_of
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import Labelling, as_label

AttributeRows = Sequence[Mapping[str, Any]]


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


def from_records(records: Sequence[Record], labelling: Labelling) -> GraphData:
    """Keep what `labelling` chooses. Labels that it leaves open are off."""
    labelling = labelling.resolved()
    node_rows = [row for record in records for row in record.node_attributes]
    edge_rows = [row for record in records for row in record.edge_attributes]
    ends = list(chain.from_iterable(edge for record in records for edge in record.edges))
    numbered = all(list(record.nodes) == list(range(len(record.nodes))) for record in records)
    titles = dict.fromkeys(title for record in records for title in record.columns)
    features, weight = labelling.node_features, labelling.weight
    return GraphData(
        node_offsets=offsets_of(len(record.nodes) for record in records),
        edge_offsets=offsets_of(len(record.edges) for record in records),
        edges=np.array(ends, dtype=np.int32).reshape(-1, 2),
        node_labels=_labels("node", node_rows, labelling.node_label or ()),
        edge_labels=_labels("edge", edge_rows, labelling.edge_label or ()),
        names=Texts.of(record.name for record in records),
        labelling=labelling,
        directed=_common_direction(records),
        columns={t: Texts.of(record.columns.get(t, "") for record in records) for t in titles},
        node_names=None if numbered else Coded.of(n for record in records for n in record.nodes),
        node_features=_features(node_rows, features) if features else None,
        edge_weights=_weights(edge_rows, weight) if weight else None,
    )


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
        if rows and not any(attribute in row for row in rows):
            seen = ", ".join(sorted({str(name) for row in rows for name in row})) or "none"
            raise GraphalikeError(f'No {part} has the attribute "{attribute}". Found: {seen}.')


def _labels(part: str, rows: AttributeRows, attributes: Sequence[str]) -> Coded:
    if not attributes:
        return Coded.blank(len(rows))
    _require(part, rows, attributes)
    columns = [[as_label(row.get(attribute)) for row in rows] for attribute in attributes]
    return Coded.of(columns[0] if len(columns) == 1 else zip(*columns, strict=True))


def _features(rows: AttributeRows, attributes: Sequence[str]) -> NDArray[np.float32]:
    _require("node", rows, attributes)
    columns = [_numbers("node", name, [row.get(name) for row in rows]) for name in attributes]
    return np.column_stack(columns).astype(np.float32)


def _weights(rows: AttributeRows, attribute: str) -> NDArray[np.float64]:
    _require("edge", rows, [attribute])
    weights = _numbers("edge", attribute, [row.get(attribute, 1) for row in rows])
    if weights.ndim != 1:
        raise GraphalikeError(f'The weight "{attribute}" must be one number for each edge.')
    return weights


def _numbers(part: str, attribute: str, values: list[Any]) -> NDArray[np.float64]:
    problem = f'The attribute "{attribute}" must hold the same count of numbers on every {part}'
    try:
        numbers = np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise GraphalikeError(f"{problem} ({error}).") from None
    if numbers.ndim > 2 or not np.isfinite(numbers).all():
        raise GraphalikeError(f"{problem}, but some are missing, nested or not finite.")
    return numbers
