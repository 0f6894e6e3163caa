"""GXL, and the collection files (.cxl) that list GXL files with their classes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any
from xml.etree.ElementTree import Element

from graphalike.errors import quoted
from graphalike.formats.assemble import assemble, named
from graphalike.formats.job import Job
from graphalike.formats.sources import Source
from graphalike.formats.xml import parse_xml, typed
from graphalike.graphs.records import Record, scalar_columns


def read(source: Source, job: Job) -> Iterator[Record]:
    root = parse_xml(source, "gxl")
    if root.find(".//rel") is not None:
        raise source.error("the file has hyperedges, which a graph cannot hold")
    return named(source, [_record(source, job, graph) for graph in root.findall("graph")])


def listed(source: Source) -> list[tuple[str, str]]:
    """Each file that a collection lists, relative to its folder, and that graph's class."""
    entries = parse_xml(source, "GraphCollection").iter()
    files = [(e.attrib["file"], e.get("class", "")) for e in entries if "file" in e.attrib]
    for file, _ in files:
        if PureWindowsPath(file).anchor or ".." in PureWindowsPath(file).parts:
            raise source.error(f"{quoted(file)} lies outside the collection's folder")
    return files


def _record(source: Source, job: Job, graph: Element) -> Record:
    default = not graph.get("edgemode", "directed").lower().endswith("undirected")
    nodes = ((node.get("id"), _attributes(node)) for node in graph.iter("node"))
    edges = [
        (
            e.get("from"),
            e.get("to"),
            _attributes(e),
            typed(e.get("isdirected", str(default)), "bool"),
        )
        for e in graph.iter("edge")
    ]
    record = assemble(source.where, job, nodes, edges, default, scalar_columns(_attributes(graph)))
    record.name = graph.get("id", "")
    return record


def _attributes(element: Element) -> dict[str, Any]:
    return {attr.get("name", ""): _value(attr[-1]) for attr in element.findall("attr") if len(attr)}


def _value(element: Element) -> Any:
    kind = element.tag.lower()
    if kind in ("seq", "tup"):
        return tuple(map(_value, element))
    if kind in ("set", "bag"):
        return tuple(sorted(map(_value, element), key=repr))
    # The IAM files pad element symbols with spaces.
    return typed((element.text or "").strip(), kind)
