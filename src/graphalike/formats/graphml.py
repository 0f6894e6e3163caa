"""GraphML, including the labels that yEd keeps among its graphics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any
from xml.etree.ElementTree import Element

from graphalike.formats.assemble import assemble, named
from graphalike.formats.job import Job
from graphalike.formats.sources import Source
from graphalike.formats.xml import parse_xml, typed
from graphalike.graphs.records import Record, scalar_columns


def read(source: Source, job: Job) -> Iterator[Record]:
    root = parse_xml(source, "graphml")
    if root.find(".//hyperedge") is not None:
        raise source.error("the file has hyperedges, which a graph cannot hold")
    of_graph, of_node, of_edge = (_data_reader(root, part) for part in ("graph", "node", "edge"))
    records = []
    for graph in root.findall("graph"):
        default = graph.get("edgedefault", "").lower() == "directed"
        # A nested graph, such as a group in yEd, adds its nodes and edges to the outer one.
        nodes = ((node.get("id"), of_node(node)) for node in graph.iter("node"))
        edges = [
            (
                e.get("source"),
                e.get("target"),
                of_edge(e),
                typed(e.get("directed", str(default)), "bool"),
            )
            for e in graph.iter("edge")
        ]
        about = of_graph(graph)
        record = assemble(source.where, job, nodes, edges, default, scalar_columns(about))
        record.name = str(about.get("name") or graph.get("id", ""))
        records.append(record)
    return named(source, records)


def _data_reader(root: Element, part: str) -> Callable[[Element], dict[str, Any]]:
    declared: dict[str, tuple[str, str]] = {}
    defaults = {}
    for key in root.findall("key"):
        if key.get("for", "all") in (part, "all"):
            title, kind = key.get("attr.name", key.get("id", "")), key.get("attr.type", "").lower()
            declared[key.get("id", "")] = title, kind
            if default := key.findtext("default"):
                defaults[title] = typed(default, kind)
    drawn_label = f"{part.title()}Label"

    def attributes(element: Element) -> dict[str, Any]:
        row = defaults.copy()
        for data in element.findall("data"):
            if len(data):
                texts = ((label.text or "").strip() for label in data.iter(drawn_label))
                if text := next(filter(None, texts), None):
                    row.setdefault("label", text)
            elif data.text is not None:
                key = data.get("key", "")
                title, kind = declared.get(key, (key, ""))
                row[title] = typed(data.text, kind)
        return row

    return attributes
