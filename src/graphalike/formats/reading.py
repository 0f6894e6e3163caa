"""`read` and `read_chunks`: from paths to graphs."""

from __future__ import annotations

import gc
import os
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count, groupby, islice
from pathlib import Path
from typing import Any

from graphalike.blocks import count_workers
from graphalike.cluster import using
from graphalike.errors import GraphalikeError, quoted
from graphalike.files import PathLike
from graphalike.formats.detect import Piece, check_format
from graphalike.formats.job import InvalidRecordError, Job, ReadOptions, Report
from graphalike.formats.pieces import read_pieces
from graphalike.formats.sources import printable
from graphalike.graphs.data import GraphData, check_comparable, join
from graphalike.graphs.graphset import GraphSet
from graphalike.graphs.labels import DEFAULT, Attributes, LabelArgument, Labelling
from graphalike.graphs.parallel import Batch, convert_batches
from graphalike.graphs.records import Record, from_records
from graphalike.progress import progress

Paths = PathLike | Iterable[PathLike]

# Graphs with attributes are Python objects until this many nodes and edges have gathered.
CHUNK_SIZE = 100_000
LOOK_AHEAD_AFTER = 10_000
# Batches screened for each batch converted.
LOOK_AHEAD_PACE = 50


class SkippedRecordsWarning(UserWarning):
    """`read(skip_invalid=True)` left records out. `problems` has one line for each."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return f"Invalid records skipped: {len(self.problems)}. The first: {self.problems[0]}"


def read(
    paths: Paths,
    node_label: LabelArgument = DEFAULT,
    edge_label: LabelArgument = DEFAULT,
    *,
    node_features: Attributes = None,
    weight: str | None = None,
    largest_fragment: bool = False,
    skip_invalid: bool = False,
    format: str | None = None,
    directed: bool | None = None,
    smiles_column: str | None = None,
    name_column: str | None = None,
    graph_column: str | None = None,
    nodes: PathLike | None = None,
    workers: int | None = None,
    executor: Any = None,
) -> GraphSet:
    """Read a file, a folder or an archive, compressed or not, or a list of them.

    "-" is standard input, and "example:nci" is the 4,999 NCI molecules that come with RDKit.

    Args:
        node_label, edge_label: The attributes that must match. Left out, they take the format's
            default; None turns labels off; a list combines attributes.
        node_features, weight: Attributes to keep as numbers, for fingerprints and models.
        largest_fragment: Keep only the largest part of each molecule, without counter-ions.
        skip_invalid: Leave invalid records out, with one warning that lists them.
        format: The format, where neither the extension nor the first lines tell it.
        directed: True for directed graphs in a format that does not say; False drops direction.
        smiles_column, name_column: The columns of a table of molecules, if not the usual ones.
        graph_column: The column of an edge list that says which graph each edge is in.
        nodes: A table of the nodes of an edge list, with their attributes.
        workers: Processes that parse molecules; all cores by default.
        executor: A Dask client, or its scheduler's address, to parse them instead.

    >>> len(read("example:nci"))
    4999
    """
    labelling = Labelling.of(node_label, edge_label, node_features, weight, largest_fragment)
    node_table = None if nodes is None else os.fspath(nodes)
    options = ReadOptions(
        skip_invalid,
        format,
        directed,
        smiles_column,
        name_column,
        graph_column,
        node_table,
        workers,
    )
    report = Report()
    try:
        with using(executor):
            data = join(list(read_chunks(paths, labelling, options, report)))
    except InvalidRecordError as error:
        advice = str(error).removesuffix("--skip-invalid.")
        raise GraphalikeError(f"{advice}skip_invalid=True.") from None
    if report.skipped:
        warnings.warn(SkippedRecordsWarning(report.skipped), stacklevel=2)
    return GraphSet(data)


def read_chunks(
    paths: Paths,
    labelling: Labelling,
    options: ReadOptions | None = None,
    report: Report | None = None,
) -> Iterator[GraphData]:
    """Yield the graphs in order, in comparable chunks of bounded size: at least one, none empty.

    Each chunk has its own label vocabulary, and its columns may differ from the others'.
    """
    job = Job(labelling, options or ReadOptions(), report or Report())
    check_format(job.options.format)
    count_workers(job.options.workers)
    located = _locate(paths)
    first = None
    with progress("Reading", _total_bytes(located)) as advance:
        pieces = _looking_ahead(read_pieces(located, job, advance), located, job)
        for kind, run in groupby(pieces, type):
            for chunk in _CONVERTERS[kind](run, job):
                if len(chunk):
                    chunk = _with_direction(chunk, job.options.directed)
                    first = first or chunk
                    check_comparable(first, chunk)
                    yield chunk
    if first is None:
        where = ", ".join(map(printable, located[:3]))
        cause = f" The first problem: {job.report.skipped[0]}" if job.report.skipped else ""
        raise GraphalikeError(f"{where}: no graphs were found.{cause}")


def _locate(paths: Paths) -> list[str]:
    given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not given or not all(isinstance(path, str | os.PathLike) for path in given):
        raise GraphalikeError("Give a path, or a list of paths, to read.")
    located = []
    for path in (os.fspath(path) for path in given):
        if path == "example:nci":
            from rdkit import RDConfig

            path = str(Path(RDConfig.RDDataDir, "NCI", "first_5K.smi"))
        path = os.path.expanduser(path)  # noqa: PTH111
        # Before anything is read, so that a typo in the last path costs nothing.
        if path != "-" and not os.path.exists(path):  # noqa: PTH110
            raise GraphalikeError(f"{printable(path) or quoted(path)}: no such file or folder.")
        located.append(path)
    return located


def _total_bytes(paths: Sequence[str]) -> int | None:
    files = [Path(path) for path in paths]
    return sum(file.stat().st_size for file in files) if all(map(Path.is_file, files)) else None


def _looking_ahead(pieces: Iterator[Piece], paths: Sequence[str], job: Job) -> Iterator[Piece]:
    """Once there prove to be many molecules, screen those to come for an invalid one."""
    molecules = 0
    for piece in pieces:
        yield piece
        molecules += len(piece.names) if isinstance(piece, Batch) else 0
        if molecules >= LOOK_AHEAD_AFTER:
            break
    ahead: Iterator[None] = iter(())
    rereadable = all(Path(path).is_file() or Path(path).is_dir() for path in paths)
    if molecules >= LOOK_AHEAD_AFTER and rereadable and not job.options.skip_invalid:
        from graphalike.formats.lookahead import screen

        quiet = replace(job, report=Report())
        ahead = screen(read_pieces(paths, quiet, lambda size: None), quiet)
    for piece in pieces:
        deque(islice(ahead, LOOK_AHEAD_PACE), maxlen=0)
        yield piece


def _from_records(records: Iterator[Record], job: Job) -> Iterator[GraphData]:
    for number in count():
        with _collector_paused():
            chunk = from_records(_gather(records, job), job.labelling, check=number == 0)
        if not len(chunk):
            return
        yield chunk


def _gather(records: Iterator[Record], job: Job) -> list[Record]:
    held, size = [], 0
    for record in records:
        record.directed &= job.options.directed is not False
        job.report.node_attributes.update(*filter(None, record.node_attributes))
        job.report.edge_attributes.update(*filter(None, record.edge_attributes))
        if "id" in job.labelling.node_attributes:
            rows = zip(record.nodes, record.node_attributes, strict=True)
            record.node_attributes = [{"id": node, **row} for node, row in rows]
        held.append(record)
        size += 1 + len(record.nodes) + len(record.edges)
        if size >= CHUNK_SIZE:
            break
    return held


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Records hold no cycles, yet searching them for some would double the time to read."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _from_batches(batches: Iterator[Batch], job: Job) -> Iterator[GraphData]:
    from graphalike.graphs.molecules import molecule_labelling

    first = next(batches)
    labelling = molecule_labelling(job.labelling, f"The molecule {quoted(first.names[0])}")
    for data, problems in convert_batches(chain([first], batches), labelling, job.options.workers):
        for place, problem in problems:
            job.reject(f"{place}: {problem}.")
        yield data


_CONVERTERS: dict[type[Piece], Any] = {
    Record: _from_records,
    Batch: _from_batches,
    GraphData: lambda chunks, job: chunks,
}


def _with_direction(chunk: GraphData, directed: bool | None) -> GraphData:
    if directed and not chunk.directed:
        name = quoted(chunk.names[0])
        raise GraphalikeError(f"{name} is undirected, so it cannot be used as a directed graph.")
    return replace(chunk, directed=False) if directed is False else chunk
