"""Whatever a user passes as graphs becomes `GraphData` here, once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any

from graphalike.errors import GraphalikeError
from graphalike.graphs.columns import Coded
from graphalike.graphs.data import GraphData, join
from graphalike.graphs.labels import Labelling
from graphalike.graphs.records import Record, from_records


class Converted:
    """Base of the public classes, whose graphs are arrays already."""

    __slots__ = ("data",)
    data: GraphData


def as_data(graphs: Any, labelling: Labelling) -> GraphData:
    """Convert one graph, or an iterable of graphs, of any supported kind."""
    if isinstance(graphs, GraphData):
        return _relabelled(graphs, labelling)
    if isinstance(graphs, Converted):
        return _relabelled(graphs.data, labelling)
    items = graphs if isinstance(graphs, Iterable) and not _is_networkx(graphs) else [graphs]
    parts: list[GraphData] = []
    for ours, run in groupby(enumerate(items), lambda item: isinstance(item[1], Converted)):
        if ours:
            parts.extend(_relabelled(graph.data, labelling) for _, graph in run)
        else:
            parts.append(from_records([_record(graph, str(i)) for i, graph in run], labelling))
    return join(parts or [from_records([], labelling)])


def _is_networkx(graph: Any) -> bool:
    return hasattr(graph, "is_multigraph")


def _record(graph: Any, fallback_name: str) -> Record:
    if not _is_networkx(graph):
        raise GraphalikeError(f"Item {fallback_name} is a {type(graph).__name__}, not a graph.")
    position = {node: i for i, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    return Record(
        name=str(graph.name or fallback_name),
        directed=graph.is_directed(),
        nodes=list(position),
        node_attributes=[attributes for _, attributes in graph.nodes(data=True)],
        edges=[(position[source], position[target]) for source, target, _ in edges],
        edge_attributes=[attributes for _, _, attributes in edges],
    )


def _relabelled(data: GraphData, labelling: Labelling) -> GraphData:
    """Turn labels off where asked. Other attributes were not kept, so labels stay otherwise."""
    if labelling.node_label == () and data.labelling.node_label:
        blank = Coded.blank(len(data.node_labels.codes))
        data = replace(data, node_labels=blank, labelling=replace(data.labelling, node_label=()))
    if labelling.edge_label == () and data.labelling.edge_label:
        blank = Coded.blank(len(data.edge_labels.codes))
        data = replace(data, edge_labels=blank, labelling=replace(data.labelling, edge_label=()))
    return data
