"""nauty's graph6, digraph6 and sparse6: one unlabelled graph on each line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from graphalike.errors import quoted
from graphalike.formats.job import Job
from graphalike.formats.sources import Source
from graphalike.graphs.columns import Coded, Texts
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import Labelling
from graphalike.graphs.objects import as_records
from graphalike.graphs.records import from_records, require_labelling

# Eight bytes of sparse6 can claim 68 billion nodes.
MAX_NODES = 1_000_000
_BLOCK_BYTES = 1 << 18

_LINE = re.compile(r"(?:>>\w+<<)?([:&]?)(~~[?-~]{6}|~[?-~]{3}|[?-}])([?-~]*)")


class _Line(NamedTuple):
    mark: str
    """A colon for sparse6, an ampersand for digraph6, and nothing for graph6."""
    nodes: int
    size: str
    bits: str
    name: str


def read(source: Source, job: Job) -> Iterator[GraphData]:
    labelling = require_labelling(job.labelling.resolved(), (), ())
    for (mark, nodes), run in groupby(_lines(source, job), lambda line: line[:2]):
        while lines := list(islice(run, 1 + _BLOCK_BYTES // (nodes * nodes // 6 + 16))):
            yield _sparse(lines, labelling) if mark == ":" else _dense(lines, labelling)


def parse_line(text: str, name: str = "") -> _Line | None:
    match = _LINE.fullmatch(text)
    if match is None:
        return None
    mark, size, bits = match.groups()
    nodes = 0
    for letter in size[len(size) // 4 :]:
        nodes = 64 * nodes + ord(letter) - 63
    if mark != ":" and len(bits) != (_pair_count(nodes, mark == "&") + 5) // 6:
        return None
    return _Line(mark, nodes, size, bits, name)


def _pair_count(nodes: int, directed: bool) -> int:
    return nodes * nodes if directed else nodes * (nodes - 1) // 2


def _lines(source: Source, job: Job) -> Iterator[_Line]:
    stripped = ((number, line.strip()) for number, line in enumerate(source.lines(), 1))
    stem = source.name
    for count, (number, text) in enumerate(((n, text) for n, text in stripped if text), 1):
        line = parse_line(text, f"{stem}:{count}")
        if line is None:
            job.reject(source.error(f"{quoted(text)} is not valid graph6 or sparse6", number))
        elif line.nodes > MAX_NODES:
            problem = f"the graph has {line.nodes:,} nodes, over the limit of {MAX_NODES:,}"
            job.reject(source.error(problem, number))
        else:
            yield line


def _dense(lines: Sequence[_Line], labelling: Labelling) -> GraphData:
    """Decode graphs of one size together. Each letter holds six bits of the adjacency matrix."""
    nodes, directed = lines[0].nodes, lines[0].mark == "&"
    letters = np.frombuffer("".join(line.bits for line in lines).encode(), dtype=np.uint8)
    bits = np.unpackbits((letters - 63)[:, None], axis=1)[:, 2:].reshape(
        len(lines), len(lines[0].bits) * 6
    )
    owners, pairs = np.nonzero(bits[:, : _pair_count(nodes, directed)])
    if directed:
        ends = np.divmod(pairs, max(nodes, 1))
    else:
        column_starts = np.cumsum(np.arange(nodes)) - np.arange(nodes)
        columns = np.searchsorted(column_starts, pairs, side="right") - 1
        ends = pairs - column_starts[columns], columns
    graphs = np.arange(len(lines) + 1, dtype=np.int64)
    return GraphData(
        node_offsets=graphs * nodes,
        edge_offsets=np.searchsorted(owners, graphs),
        edges=np.column_stack(ends).astype(np.int32),
        node_labels=Coded.blank(len(lines) * nodes),
        edge_labels=Coded.blank(len(pairs)),
        names=Texts.of([line.name for line in lines]),
        labelling=labelling,
        directed=directed,
    )


def _sparse(lines: Sequence[_Line], labelling: Labelling) -> GraphData:
    from networkx import from_sparse6_bytes

    graphs = ((x.name, from_sparse6_bytes(f":{x.size}{x.bits}".encode())) for x in lines)
    return from_records(as_records(graphs), labelling)
