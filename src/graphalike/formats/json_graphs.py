"""Graphs in JSON: node-link (NetworkX, D3) and successor lists (control-flow graphs).

A file holds one graph, a list of them, or one on each line.
"""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import Any

from graphalike.errors import GraphalikeError
from graphalike.formats.assemble import assemble, named
from graphalike.formats.job import Job
from graphalike.formats.sources import MAX_DOCUMENT_BYTES, Source, UnknownFormatError
from graphalike.graphs.records import Record, scalar_columns


def read(source: Source, job: Job) -> Iterator[Record]:
    lines = enumerate(source.lines(), 1)
    filled = ((number, line) for number, line in lines if not line.isspace())
    first = next(filled, None)
    if first is None:
        return
    by_line = source.suffix in (".jsonl", ".ndjson") or _is_whole(first[1])
    if by_line and (second := next(filled, None)):
        texts = chain([first, second], filled)
        yield from _several(source, job, ((source.place(n), text, n) for n, text in texts))
        return
    parts, size = [first[1]], 0
    for _, line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_DOCUMENT_BYTES:
            raise source.error("the file is over 1 GB. Write one graph on each line")
    document = _load(source, "".join(parts), first[0])
    if isinstance(document, list) and any(map(_is_graph, document)):
        items = ((f"{source.where}, graph {n}", item, 0) for n, item in enumerate(document, 1))
        yield from _several(source, job, items)
    else:
        record = _record(source.where, document, job)
        yield from [record] if "fname" in record.columns else named(source, [record])


def _several(source: Source, job: Job, items: Iterator[tuple[str, Any, int]]) -> Iterator[Record]:
    """Each item is a place, and either a graph and 0, or its text and line."""
    for number, (place, item, line) in enumerate(items, 1):
        try:
            record = _record(place, _load(source, item, line) if line else item, job)
        except GraphalikeError as problem:
            if number == 1 and source.member and isinstance(problem, UnknownFormatError):
                raise
            job.reject(problem)
            continue
        record.name = record.name or f"{source.name}:{number}"
        yield record


def _is_whole(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def _load(source: Source, text: str, line: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        raise source.error(f"not valid JSON ({error.msg})", line + error.lineno - 1) from None
    except ValueError:
        raise source.error("a number has too many digits", line) from None


def _is_graph(item: Any) -> bool:
    return isinstance(item, dict) and not item.keys().isdisjoint(["succs", "links", "edges"])


def _record(place: str, graph: Any, job: Job) -> Record:
    if not _is_graph(graph):
        raise UnknownFormatError(
            f'{place}: a graph in JSON needs "nodes" with "links" or "edges", or else "succs".'
        )
    if "succs" in graph:
        return _from_successors(place, graph, job)
    return _from_node_link(place, graph, job)


def _from_successors(place: str, graph: dict[str, Any], job: Job) -> Record:
    successors = graph.pop("succs")
    if not isinstance(successors, list) or not {*map(type, successors)} <= {list}:
        raise GraphalikeError(f'{place}: "succs" must hold a list of successors for each node.')
    count = len(successors)
    if graph.pop("n_num", count) != count:
        raise GraphalikeError(f'{place}: "n_num" disagrees with the {count} lists in "succs".')
    targets = list(chain.from_iterable(successors))
    numbers = {*map(type, targets)} <= {int}
    if not numbers or min(targets, default=0) < 0 or max(targets, default=-1) >= count:
        raise GraphalikeError(f"{place}: a successor is not a node number from 0 to {count - 1}.")
    edges = [(node, target) for node, heads in enumerate(successors) for target in heads]
    rows: list[dict[str, Any]] = [{}] * count
    for attribute, values in graph.items():
        if isinstance(values, list) and len(values) == count:
            job.report.node_attributes.add(attribute)
            if job.labelling.node_attributes:
                rows = [{**row, attribute: x} for row, x in zip(rows, values, strict=True)]
        elif attribute == "features":
            raise GraphalikeError(f'{place}: "features" must have an entry for each node.')
    name = str(graph.get("fname") or graph.get("name") or "")
    return Record(name, True, range(count), rows, edges, [{}] * len(edges), scalar_columns(graph))


def _from_node_link(place: str, graph: dict[str, Any], job: Job) -> Record:
    nodes, links = graph.get("nodes"), graph.get("links", graph.get("edges"))
    if not isinstance(nodes, list) or not isinstance(links, list):
        raise GraphalikeError(f'{place}: "nodes", and "links" or "edges", must both be lists.')
    if not all(isinstance(link, dict) for link in links):
        raise GraphalikeError(f'{place}: each link must be an object with "source" and "target".')
    rows = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    ends = [(_key(link.pop("source", None)), _key(link.pop("target", None))) for link in links]
    identifiers = _identifiers(rows, {*chain.from_iterable(ends)})
    directed = graph.pop("directed", job.options.directed) in (True, "true")
    graph.pop("multigraph", None)
    about = graph | graph["graph"] if isinstance(graph.get("graph"), dict) else graph
    edges = [(u, v, link, directed) for (u, v), link in zip(ends, links, strict=True)]
    named_rows = zip(identifiers, rows, strict=True)
    record = assemble(place, job, named_rows, edges, directed, scalar_columns(about))
    record.name = str(about.get("name") or "")
    if identifiers == list(range(len(rows))) and all("id" in row for row in rows):
        given = [_key(row["id"]) for row in rows]
        record.nodes = given if len({*given}) == len(given) else record.nodes
    return record


def _identifiers(nodes: list[dict[str, Any]], ends: set[Hashable]) -> list[Hashable]:
    """What links call the nodes: their ids; or, in D3 and old NetworkX, positions or names."""
    ids, names = ([_key(node.get(key)) for node in nodes] for key in ("id", "name"))
    if not ends.isdisjoint({*ids} - {None}):
        return ids
    if all(type(end) is int for end in ends):
        return list(range(len(nodes)))
    return ids if None in names else names


def _key(value: Any) -> Hashable:
    if isinstance(value, dict):
        # A D3 simulation replaces each end by the node itself.
        return _key(value.get("id", value.get("index")))
    return tuple(map(_key, value)) if isinstance(value, list) else value
