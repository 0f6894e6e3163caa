"""Which reader a file needs: by the user's word, by its extension, or by its first lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module

from graphalike.errors import GraphalikeError, quoted
from graphalike.formats.job import Job
from graphalike.formats.sources import Source, UnknownFormatError
from graphalike.graphs.data import GraphData
from graphalike.graphs.parallel import Batch
from graphalike.graphs.records import Record

Piece = Record | Batch | GraphData
"""What a reader yields: one graph with attributes, molecules to parse, or finished arrays."""

# The name of each format, the module that has its `read`, and its extensions.
FORMATS = {
    "smiles": ("smiles", ".smi .smiles .ism .can .cxsmiles"),
    "sdf": ("sdf", ".sdf .sd .mol .mdl"),
    "tve": ("tve", ".tve .gspan .lg"),
    "gexf": ("gexf", ".gexf"),
    "json": ("json_graphs", ".json .jsonl .ndjson"),
    "csv": ("table", ".csv .tsv .tab"),
}
_BY_SUFFIX = {suffix: name for name, (_, all_) in FORMATS.items() for suffix in all_.split()}
# In a folder, only these are worth a look inside.
_VAGUE_SUFFIXES = ("", ".txt", ".text", ".dat", ".data", ".xml")
_NOTES = re.compile(r"read_?me|licen[cs]e|copying|notice", re.IGNORECASE)

_SIGNATURES = {
    "gexf": r"\A\s*<(?s:.*?)(?<=[<:])gexf[\s>]",
    "sdf": r"^[ \d]{6}.*[Vv][23]000 *$|^M  END",
    "tve": r"(?i:^[ \t]*(t([ \t].*)?|v[ \t].*)\n\s*v[ \t]+\S+|^t #)",
    "json": r'\A\s*(\[\s*)?\{\s*"',
}


def check_format(name: str | None) -> None:
    if name is not None and name not in FORMATS:
        raise GraphalikeError(f"{quoted(name)} is not a format. Choose from {', '.join(FORMATS)}.")


def read_source(source: Source, job: Job) -> Iterator[Piece]:
    known = _BY_SUFFIX.get(source.suffix)
    vague = source.suffix in _VAGUE_SUFFIXES or source.suffix[1:].isdigit()
    if (
        source.member
        and not known
        and (_NOTES.match(source.name) or not (vague or job.options.format))
    ):
        raise UnknownFormatError(f"{source.where}: not a graph file.")
    name = job.options.format or known or _by_content(source)
    yield from import_module(f"graphalike.formats.{FORMATS[name][0]}").read(source, job)


def _by_content(source: Source) -> str:
    head = source.head()
    for name, signature in _SIGNATURES.items():
        if re.search(signature, head, re.MULTILINE):
            return name
    return "csv"
