"""GML. NetworkX's reader is no use here: it refuses parallel edges and repeated labels."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import Any

from graphalike.errors import quoted
from graphalike.formats.assemble import MAX_DEPTH, assemble, named, node_name
from graphalike.formats.job import Job
from graphalike.formats.sources import Source
from graphalike.graphs.records import Record, scalar_columns

Entries = list[tuple[str, Any]]
"""The keys and values between two brackets. Keys may repeat."""

_ENTRY = re.compile(
    r"""(?:\s|\#.*)*+ (?:
        (?P<key>[^\W\d][\w.-]*+) \s*+
            (?: (?P<open>\[) | "(?P<text>[^"]*+)" | (?P<word>[^\s\[\]"]+) )
        | (?P<close>\]) | (?P<end>\Z) | (?P<other>\S+) )""",
    re.VERBOSE,
)
_CHARACTER_REFERENCE = re.compile(r"&#?\w{1,10};")


def read(source: Source, job: Job) -> Iterator[Record]:
    return named(source, [_record(source, job, graph) for graph in _lists(_parse(source), "graph")])


def _parse(source: Source) -> Entries:
    text = source.text()
    stack: list[Entries] = [[]]
    for entry in _ENTRY.finditer(text):
        kind, key = entry.lastgroup, entry["key"]
        if kind == "word":
            stack[-1].append((key, _number(entry[kind])))
        elif kind == "text":
            value = _CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), entry[kind])
            stack[-1].append((key, value))
        elif kind == "open":
            stack[-1].append((key, inner := []))  # type: ignore[var-annotated]
            stack.append(inner)
            if len(stack) > MAX_DEPTH:
                raise source.error(f"brackets are nested over {MAX_DEPTH} deep")
        elif kind == "close" and len(stack) > 1:
            stack.pop()
        elif kind != "end":
            line = text.count("\n", 0, entry.end()) + 1
            raise source.error(f"not valid GML (unexpected {quoted(entry[kind or 0])})", line)
    if len(stack) > 1:
        raise source.error("not valid GML (a bracket is never closed)")
    return stack[0]


def _number(word: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(word)
        except ValueError:
            continue
    return word


def _lists(entries: Entries, wanted: str) -> list[Entries]:
    return [value for key, value in entries if key.lower() == wanted and isinstance(value, list)]


def _attributes(entries: Entries) -> dict[str, Any]:
    """A repeated key, which is how NetworkX writes a list, gives a tuple."""
    gathered: dict[str, list[Any]] = {}
    for key, value in entries:
        if value != "_networkx_list_start":
            gathered.setdefault(key, []).append(_frozen(value))
    return {
        key: values[0] if len(values) == 1 else tuple(values) for key, values in gathered.items()
    }


def _frozen(value: Any) -> Any:
    return tuple(_attributes(value).items()) if isinstance(value, list) else value


def _record(source: Source, job: Job, graph: Entries) -> Record:
    about = {key: value for key, value in graph if not isinstance(value, list)}
    directed = about.pop("directed", 0) in (1, "1", "true")
    about.pop("multigraph", None)
    nodes = [(row.pop("id", None), row) for row in map(_attributes, _lists(graph, "node"))]
    edges = [
        (row.pop("source", None), row.pop("target", None), row, directed)
        for row in map(_attributes, _lists(graph, "edge"))
    ]
    record = assemble(source.where, job, nodes, edges, directed, scalar_columns(about))
    record.name = str(about.get("name") or about.get("label") or "")
    # GML's ids are mere numbers: writers put a node's own name in its label.
    labels = [node_name(row.get("label")) for _, row in nodes]
    if len({*labels} - {None}) == len(labels):
        record.nodes = labels
    return record
