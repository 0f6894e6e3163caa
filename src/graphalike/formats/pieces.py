"""Run the right reader on each file of the user's paths.

Most files are read as they go by. Those that need others from their folder or archive are held in
memory until its end, since a compressed archive can only be read in order.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from graphalike.errors import GraphalikeError
from graphalike.formats import edge_layout, edge_list, gxl, tu
from graphalike.formats.detect import Piece, read_source
from graphalike.formats.job import InvalidRecordError, Job
from graphalike.formats.sources import Source, UnknownFormatError, explained, printable
from graphalike.formats.table import HeaderlessError
from graphalike.formats.walking import walk
from graphalike.graphs.columns import Texts
from graphalike.graphs.parallel import Batch
from graphalike.graphs.records import Record

_NODE_OR_EDGE_TABLE = re.compile(r"(.*)(node|edge)([^/]*\.(?:csv|tsv|txt))", re.IGNORECASE)
_NOTES = re.compile(r"read_?me|licen[cs]e|copying|notice", re.IGNORECASE)


def read_pieces(paths: Sequence[str], job: Job, on_bytes: Callable[[int], None]) -> Iterator[Piece]:
    for path in paths:
        container = _Container(job, printable(path) if len(paths) > 1 else None)
        for source in _sources(path, job, on_bytes):
            yield from container.take(source)
        yield from container.finish()


def _sources(path: str, job: Job, on_bytes: Callable[[int], None]) -> Iterator[Source]:
    """The files at `path`. A collection file, or one part of a TUDataset, brings its fellows."""
    file, fellows = Path(path), []
    if file.is_file() and file.suffix.lower() == ".cxl":
        for source in walk(path):
            fellows = [file.name, *(name for name, _ in gxl.listed(source))]
    elif file.is_file() and (part := tu.PART.fullmatch(file.name)):
        parts = [tu.PART.fullmatch(sibling.name) for sibling in sorted(file.parent.iterdir())]
        fellows = [match[0] for match in parts if match and match[1] == part[1]]
    if len(fellows) < 2:
        yield from walk(path, on_bytes)
        return
    for name in fellows:
        for source in walk(str(file.parent / name)):
            yield replace(source, file=printable(name), member=True)


class _Container:
    """The files of one path."""

    def __init__(self, job: Job, shown_path: str | None) -> None:
        self.job, self.shown_path = job, shown_path
        self.held: dict[str, Source] = {}
        self.headerless: list[Source] = []
        self.found = False

    def take(self, source: Source) -> Iterator[Piece]:
        if source.member and _NOTES.match(source.name) and source.suffix in ("", ".txt", ".md"):
            return
        path = str(source.path)
        needs_others = (
            source.suffix in (".gxl", ".cxl")
            or tu.PART.fullmatch(path)
            or _NODE_OR_EDGE_TABLE.fullmatch(path)
        )
        if source.member and needs_others and path not in self.held:
            self.held[path] = source.held()
        else:
            yield from self.read(source, read_source(source, self.job))

    def finish(self) -> Iterator[Piece]:
        yield from self.read_tu_sets()
        yield from self.read_table_pairs()
        columns = self.read_collection_files()
        for path, source in self.held.items():
            yield from self.read(source, read_source(source, self.job), columns.get(path, {}))
        if self.found:
            self.job.report.passed_over += (source.where for source in self.headerless)
        else:
            for source in self.headerless:
                yield from self.read(source, edge_list.read(source, self.job))

    def read_tu_sets(self) -> Iterator[Piece]:
        sets: dict[str, dict[str, str]] = defaultdict(dict)
        for match in filter(None, map(tu.PART.fullmatch, self.held)):
            sets[match[1]][match[2].lower()] = match[0]
        for prefix, paths in sets.items():
            if paths.keys() != {"a"}:
                parts = {part: self.held.pop(path) for part, path in paths.items()}
                main = parts.get("a") or next(iter(parts.values()))
                yield from self.read(main, tu.read_set(prefix.rpartition("/")[2], parts, self.job))

    def read_table_pairs(self) -> Iterator[Piece]:
        """got-edges.csv goes with got-nodes.csv."""
        pairs: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for match in filter(None, map(_NODE_OR_EDGE_TABLE.fullmatch, self.held)):
            pairs[match[1].lower(), match[3].lower()][match[2].lower()] = match[0]
        for pair in pairs.values():
            if len(pair) == 2:
                edges, nodes = self.held.pop(pair["edge"]), self.held.pop(pair["node"])
                plan = edge_layout.plan_edges(edges, sure=True)
                yield from self.read(edges, edge_list.read_planned(edges, self.job, plan, nodes))

    def read_collection_files(self) -> dict[str, dict[str, str]]:
        """The columns "class" and "collections" of each GXL file that is listed."""
        columns: dict[str, dict[str, str]] = {}
        for path in sorted(path for path, held in self.held.items() if held.suffix == ".cxl"):
            source = self.held.pop(path)
            for file, kind in gxl.listed(source):
                row = columns.setdefault(str(source.path.parent / file), {"class": kind})
                row["collections"] = f"{row.get('collections', '')} {source.name}".lstrip()
        return columns

    def read(
        self, source: Source, pieces: Iterable[Piece], columns: dict[str, str] | None = None
    ) -> Iterator[Piece]:
        """Run a reader. A file among several gets a column that names it, and may be skipped."""
        file = source.file if source.member else self.shown_path
        try:
            with explained(source.where):
                for piece in pieces:
                    self.found = True
                    yield _with_columns(piece, {"file": file, **(columns or {})}) if file else piece
        except HeaderlessError:
            self.headerless.append(source.held())
        except GraphalikeError as problem:
            if source.member and isinstance(problem, UnknownFormatError):
                self.job.report.passed_over.append(source.where)
            elif file is None or isinstance(problem, InvalidRecordError):
                raise
            else:
                self.job.reject(problem)


def _with_columns(piece: Piece, columns: dict[str, str]) -> Piece:
    """Give every graph of the piece these values, unless it has its own."""
    if isinstance(piece, Record):
        return replace(piece, columns={**columns, **piece.columns})
    repeated = {title: [value] * len(piece.names) for title, value in columns.items()}
    if isinstance(piece, Batch):
        return replace(piece, columns={**repeated, **piece.columns})
    texts = {title: Texts.of(values) for title, values in repeated.items()}
    return replace(piece, columns={**texts, **piece.columns})
