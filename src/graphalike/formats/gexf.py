"""GEXF 1.1 to 1.3, the format of Gephi."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any
from xml.etree.ElementTree import Element

from graphalike.formats.assemble import assemble, named
from graphalike.formats.job import Job
from graphalike.formats.sources import Source
from graphalike.formats.xml import parse_xml, typed
from graphalike.graphs.records import Record


def read(source: Source, job: Job) -> Iterator[Record]:
    graphs = parse_xml(source, "gexf").findall("graph")
    return named(source, [_record(source, job, graph) for graph in graphs])


def _record(source: Source, job: Job, graph: Element) -> Record:
    of_node = _attribute_reader(graph, "node", {"label": "string"})
    of_edge = _attribute_reader(graph, "edge", {"label": "", "kind": "", "weight": "double"})
    default = graph.get("defaultedgetype", "undirected").lower()
    nodes = ((node.get("id"), of_node(node)) for node in graph.iter("node"))
    edges = [
        (e.get("source"), e.get("target"), of_edge(e), e.get("type", default).lower() == "directed")
        for e in graph.iter("edge")
    ]
    return assemble(source.where, job, nodes, edges, default == "directed")


def _attribute_reader(
    graph: Element, part: str, built_in: dict[str, str]
) -> Callable[[Element], dict[str, Any]]:
    declared: dict[str, tuple[str, str]] = {}
    defaults = {}
    for group in graph.findall("attributes"):
        if group.get("class", "node").lower() == part:
            for attribute in group.findall("attribute"):
                key, kind = attribute.get("id", ""), attribute.get("type", "").lower()
                declared[key] = (title := attribute.get("title", key)), kind
                if (default := attribute.findtext("default")) is not None:
                    defaults[title] = typed(default, kind)

    def attributes(element: Element) -> dict[str, Any]:
        row = defaults.copy()
        for title, kind in built_in.items():
            if (text := element.get(title)) is not None:
                row[title] = typed(text, kind)
        for group in element.findall("attvalues"):
            for value in group:
                key = value.get("for") or value.get("id", "")
                title, kind = declared.get(key, (key, ""))
                row[title] = typed(value.get("value", ""), kind)
        return row

    return attributes
