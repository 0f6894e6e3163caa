"""Run the right reader on each file of the user's paths."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from graphalike.errors import GraphalikeError
from graphalike.formats.detect import Piece, read_source
from graphalike.formats.job import InvalidRecordError, Job
from graphalike.formats.sources import UnknownFormatError, explained, printable, walk
from graphalike.graphs.columns import Texts
from graphalike.graphs.parallel import Batch
from graphalike.graphs.records import Record


def read_pieces(paths: Sequence[str], job: Job, on_bytes: Callable[[int], None]) -> Iterator[Piece]:
    for path in paths:
        for source in walk(path, on_bytes):
            file = source.file if source.member else printable(path) if len(paths) > 1 else None
            try:
                with explained(source.where):
                    for piece in read_source(source, job):
                        yield piece if file is None else _from_file(piece, file)
            except GraphalikeError as problem:
                if source.member and isinstance(problem, UnknownFormatError):
                    job.report.passed_over.append(source.where)
                elif file is None or isinstance(problem, InvalidRecordError):
                    raise
                else:
                    job.reject(problem)


def _from_file(piece: Piece, file: str) -> Piece:
    """Add the column that says which file the graphs came from, unless the user has one."""
    if isinstance(piece, Record):
        return replace(piece, columns={"file": file, **piece.columns})
    files = [file] * len(piece.names)
    if isinstance(piece, Batch):
        return replace(piece, columns={"file": files, **piece.columns})
    return replace(piece, columns={"file": Texts.of(files), **piece.columns})
