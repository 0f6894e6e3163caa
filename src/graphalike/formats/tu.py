"""TUDataset folders: one collection, spread over text files that share a prefix."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import quoted
from graphalike.formats.job import Job
from graphalike.formats.sources import Source, explained
from graphalike.graphs.columns import Coded, Texts
from graphalike.graphs.data import GraphData
from graphalike.graphs.objects import paired_arcs
from graphalike.graphs.records import combine_labels, number_labels, require_labelling

PART = re.compile(
    r"(.+)_(a|graph_indicator|(?:graph|node|edge)_(?:labels|attributes))\.txt", re.IGNORECASE
)

Tables = Mapping[str, NDArray[np.float64]]
"""By attribute name: a row of numbers for each node, or for each edge."""


def read_set(name: str, parts: Mapping[str, Source], job: Job) -> Iterator[GraphData]:
    """`parts` holds the files by the end of their names, in lower case."""
    for part in ("A", "graph_indicator"):
        if part.lower() not in parts:
            raise next(iter(parts.values())).error(f"its TUDataset has no {name}_{part}.txt")
    indicator = _whole_numbers(parts["graph_indicator"], 1)[:, 0]
    arcs = _whole_numbers(parts["a"], 2) - 1
    numbers, owners = np.unique(indicator, return_inverse=True)
    if arcs.size and not (arcs.min() >= 0 and arcs.max() < len(owners)):
        raise parts["a"].error(f"an edge ends outside the nodes 1 to {len(owners)}")
    if (owners[arcs[:, 0]] != owners[arcs[:, 1]]).any():
        raise parts["a"].error("an edge joins two different graphs")
    of_nodes, of_edges = _tables(parts, "node", len(owners)), _tables(parts, "edge", len(arcs))
    defaults = (("label",) if "label" in tables else () for tables in (of_nodes, of_edges))
    labelling = require_labelling(job.labelling.resolved(*defaults), of_nodes, of_edges)

    kept, directed = _edges(arcs, len(owners), of_edges, job)
    edges = kept[np.argsort(owners[arcs[kept, 0]], kind="stable")]
    nodes = np.argsort(owners, kind="stable")
    graphs = np.arange(len(numbers) + 1)
    node_offsets = np.searchsorted(owners[nodes], graphs)
    places = np.argsort(nodes) - node_offsets[owners]
    features = [of_nodes[attribute][nodes] for attribute in labelling.node_features]
    weights = of_edges[labelling.weight][edges] if labelling.weight else None
    if weights is not None and weights.shape[1] != 1:
        raise parts["a"].error(f'the weight "{labelling.weight}" must be one number for each edge')
    yield GraphData(
        node_offsets=node_offsets,
        edge_offsets=np.searchsorted(owners[arcs[edges, 0]], graphs),
        edges=places[arcs[edges]].astype(np.int32),
        node_labels=_labels(of_nodes, labelling.node_label, nodes),
        edge_labels=_labels(of_edges, labelling.edge_label, edges),
        names=Texts.of([f"{name}:{number}" for number in numbers.tolist()]),
        labelling=labelling,
        directed=directed,
        columns={
            title: _column(parts[part], numbers)
            for title, part in [("class", "graph_labels"), ("attributes", "graph_attributes")]
            if part in parts
        },
        node_features=np.hstack(features).astype(np.float32) if features else None,
        edge_weights=None if weights is None else weights[:, 0].copy(),
    )


def _edges(
    arcs: NDArray[np.int64], node_count: int, of_edges: Tables, job: Job
) -> tuple[NDArray[np.int64], bool]:
    """The lines to keep, and whether they are directed.

    The file lists the entries of an adjacency matrix. So an undirected edge is there in both
    directions, and a line that is there twice, with the same values, is one edge.
    """
    keys = arcs[:, 0] * node_count + arcs[:, 1]
    for table in of_edges.values():
        values = _coded(table)
        keys = np.unique(keys, return_inverse=True)[1] * len(values.vocabulary) + values.codes
    distinct = np.sort(np.unique(keys, return_index=True)[1])
    pairs = paired_arcs(arcs[distinct], *(table[distinct] for table in of_edges.values()))
    if pairs is None or job.options.directed:
        return distinct, True
    return distinct[pairs], False


def _tables(parts: Mapping[str, Source], part: str, count: int) -> Tables:
    tables = {}
    for attribute, ending in [("label", "labels"), ("attributes", "attributes")]:
        if source := parts.get(f"{part}_{ending}"):
            tables[attribute] = table = _load(source, np.float64)
            if len(table) != count:
                raise source.error(f"there are {len(table)} lines for {count} {part}s")
    return tables


def _labels(tables: Tables, attributes: tuple[str, ...] | None, rows: NDArray[np.int64]) -> Coded:
    return combine_labels([_coded(tables[x][rows]) for x in attributes or ()], len(rows))


def _coded(table: NDArray[np.float64]) -> Coded:
    return combine_labels([number_labels(column) for column in table.T], len(table))


def _column(source: Source, numbers: NDArray[np.int64]) -> Texts:
    with explained(source.where):
        values = [line.strip() for line in source.lines() if not line.isspace()]
    if len(values) != len(numbers):
        raise source.error(f"there are {len(values)} lines for {len(numbers)} graphs")
    return Texts.of(values)


def _whole_numbers(source: Source, width: int) -> NDArray[np.int64]:
    table = _load(source, np.int64)
    if table.size and table.shape[1] != width:
        raise source.error(f"each line must hold {width} numbers, not {table.shape[1]}")
    return table.reshape(-1, width)


def _load(source: Source, kind: type[np.generic]) -> NDArray[Any]:
    with explained(source.where):
        text = io.StringIO(source.text().replace(",", " "))
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return np.loadtxt(text, dtype=kind, ndmin=2)
    except ValueError as error:
        cause = quoted(str(error).partition(";")[0].rstrip("."), 100)[1:-1]
        raise source.error(f"not a table of numbers ({cause})") from None
