"""Which reader a file needs: by the user's word, by its extension, or by its first lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from graphalike.errors import GraphalikeError, quoted
from graphalike.formats.job import Job
from graphalike.formats.sources import Source, UnknownFormatError
from graphalike.graphs.data import GraphData
from graphalike.graphs.parallel import Batch
from graphalike.graphs.records import Record

Piece = Record | Batch | GraphData
"""What a reader yields: one graph with attributes, molecules to parse, or finished arrays."""


class Format(NamedTuple):
    module: str
    """Its `read(source, job)` yields pieces."""
    suffixes: str
    signature: str | None = None
    """A pattern that the first lines match."""


def _xml(root: str) -> str:
    return rf"\A\s*(?=<)(?s:.*?)<(\w+:)?{root}[\s>/]"


_DOT = r'(?i)^[ \t]*+(strict\s++)?(di)?graph\b\s*+("[^"]*+"|\w++)?\s*+\{'
_TVE = r"(?i)^[ \t]*+(t #|t([ \t].*)?\n\s*+v[ \t]+\d|v[ \t]+\d+[ \t]+\S+\s+v[ \t])"

FORMATS = {
    "gexf": Format("gexf", ".gexf", _xml("gexf")),
    "graphml": Format("graphml", ".graphml", _xml("graphml")),
    "gxl": Format("gxl", ".gxl", _xml("gxl")),
    "parquet": Format("parquet", ".parquet .pq", r"\APAR1[\x00-\x1f]"),
    "json": Format("json_graphs", ".json .jsonl .ndjson", r'\A\s*+(\[\s*+)?\{\s*+"'),
    "sdf": Format("sdf", ".sdf .sd .mol .mdl", r"^[ \d]{6}.*[Vv][23]000 *$|^M  END"),
    "dot": Format("dot", ".dot .gv", _DOT),
    "gml": Format("gml", ".gml", r"(?i)^[ \t]*+graph\s*+\["),
    "tve": Format("tve", ".tve .gspan .lg", _TVE),
    "graph6": Format("graph6", ".g6 .s6 .d6 .graph6 .sparse6", r"\A>>\w+6<<"),
    "smiles": Format("smiles", ".smi .smiles .ism .can .cxsmiles"),
    "edges": Format("edge_list", ".edges .edgelist .el .ncol"),
    "table": Format("table", ".csv .tsv .tab"),
}
_BY_SUFFIX = {suffix: name for name, kind in FORMATS.items() for suffix in kind.suffixes.split()}
# In a folder, only files with these other extensions are worth a look inside.
_VAGUE_SUFFIX = re.compile(r"|\.(txt|text|dat|data|xml|\d+)")
_UNREADABLE = {
    ".xlsx .xls .ods": "Save the sheet as CSV",
    ".pkl .pickle .gpickle .pt .npz": "Load it in Python, and pass the graphs to GraphSet",
    ".cxl": "A collection file is read from the folder or the archive that holds its graphs",
    ".mol2 .pdb .xyz .cif .inchi": "Convert it to SDF or SMILES",
    ".mtx .net .pajek": "Convert it to GraphML or an edge list",
}


def check_format(name: str | None) -> None:
    if name is not None and name not in FORMATS and f".{name}" not in _BY_SUFFIX:
        raise GraphalikeError(f"{quoted(name)} is not a format. Choose from {', '.join(FORMATS)}.")


def read_source(source: Source, job: Job) -> Iterator[Piece]:
    chosen = job.options.format
    name = _BY_SUFFIX.get(f".{chosen}", chosen) or _BY_SUFFIX.get(source.suffix)
    if name is None:
        name = _by_content(source)
    if name not in ("gexf", "graphml", "gxl") and source.stream.peek()[:2] in (
        b"\xff\xfe",
        b"\xfe\xff",
    ):
        raise source.error("the text is UTF-16. Save it as UTF-8")
    yield from import_module(f"graphalike.formats.{FORMATS[name].module}").read(source, job)


def _by_content(source: Source) -> str:
    for suffixes, advice in _UNREADABLE.items():
        if source.suffix in suffixes.split():
            raise UnknownFormatError(f"{source.where}: this format is not supported. {advice}.")
    if source.member and not _VAGUE_SUFFIX.fullmatch(source.suffix):
        raise UnknownFormatError(f"{source.where}: the format is unknown.")
    head = source.head()
    for name, kind in FORMATS.items():
        if kind.signature and re.search(kind.signature, head, re.MULTILINE):
            return name
    if head.lstrip().startswith(("<?xml", "<!DOCTYPE", "<html")):
        raise UnknownFormatError(f"{source.where}: the document is not GEXF, GraphML or GXL.")
    return "graph6" if _is_graph6(head) else "table"


def _is_graph6(head: str) -> bool:
    """Lines of graph6, which SMILES such as "CC" resemble, but not for long."""
    from graphalike.formats.graph6 import parse_line

    lines = head.split()[:20]
    all_valid = bool(lines) and all(parse_line(line) is not None for line in lines)
    return (
        all_valid
        and len(lines) <= head.count("\n") + 1
        and not re.fullmatch(r"[CNOFSPIBlr\s]*", head)
    )
