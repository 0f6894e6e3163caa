"""From nodes and edges that a file names, to a `Record`."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from graphalike.errors import GraphalikeError, quoted
from graphalike.formats.job import Job
from graphalike.formats.sources import Source
from graphalike.graphs.records import Record

Node = tuple[Hashable, Mapping[str, Any]]
Edge = tuple[Hashable, Hashable, Mapping[str, Any], bool]
"""Source, target, attributes, and whether the edge is directed."""

# Of brackets in GML and braces in DOT.
MAX_DEPTH = 100

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def node_name(identifier: Hashable) -> Hashable:
    """Formats that have only text spell node 7 as "7"."""
    if isinstance(identifier, str) and _WHOLE_NUMBER.fullmatch(identifier):
        return int(identifier)
    return identifier


def assemble(
    place: str,
    job: Job,
    nodes: Iterable[Node],
    edges: Sequence[Edge],
    directed: bool,
    columns: Mapping[str, str] | None = None,
    as_arcs: bool = False,
) -> Record:
    """Build a record that has no name yet. `directed` decides only where there is no edge.

    If some edges are directed, or with `as_arcs`, each undirected one becomes two arcs.
    """
    position: dict[Hashable, int] = {}
    node_attributes = []
    for node, attributes in nodes:
        if node is None or node in position:
            problem = (
                "a node has no id" if node is None else f"two nodes have the id {quoted(node)}"
            )
            raise GraphalikeError(f"{place}: {problem}.")
        position[node] = len(position)
        node_attributes.append(attributes)
    directed = as_arcs or (any(edge[3] for edge in edges) if edges else directed)
    directed = directed and job.options.directed is not False
    ends, edge_attributes = [], []
    for source, target, attributes, is_arc in edges:
        u, v = position.get(source), position.get(target)
        if u is None or v is None:
            end = source if u is None else target
            problem = "lacks an end" if end is None else f"ends at the unknown node {quoted(end)}"
            raise GraphalikeError(f"{place}: an edge {problem}.")
        ends.append((u, v))
        edge_attributes.append(attributes)
        if directed and not is_arc and u != v:
            ends.append((v, u))
            edge_attributes.append(attributes)
    names = list(map(node_name, position))
    if len({*names}) < len(names):
        names = list(position)
    return Record("", directed, names, node_attributes, ends, edge_attributes, columns or {})


def named(source: Source, records: Sequence[Record]) -> Iterator[Record]:
    """A file's only graph takes the file's name; one of several keeps its own, or is numbered."""
    for number, record in enumerate(records, 1):
        several = len(records) > 1
        record.name = (record.name or f"{source.name}:{number}") if several else source.name
        yield record
