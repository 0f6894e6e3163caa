"""The text of graph mining and GED research: `t # name`, `v id label`, `e id id label`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import quoted
from graphalike.formats.assemble import node_name
from graphalike.formats.job import Job
from graphalike.formats.sources import MAX_DOCUMENT_BYTES, Source
from graphalike.graphs.columns import Coded, Texts
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import Labelling
from graphalike.graphs.records import combine_labels, listed_labels, require_labelling

Numbers = NDArray[np.int64]

_TITLE_LINE = re.compile(r"\n[ \t]*[tT]\s")
_GRAPH, _NODE, _EDGE, _COMMENT, _OTHER = range(5)
_KINDS = {"t": _GRAPH, "v": _NODE, "e": _EDGE, "#": _COMMENT, "%": _COMMENT}


class _Words(NamedTuple):
    """The lines that are not blank, as runs of codes into a vocabulary."""

    codes: NDArray[np.int32]
    vocabulary: list[str]
    starts: Numbers
    counts: Numbers
    line_numbers: Numbers

    def line(self, row: int) -> list[str]:
        start = self.starts[row]
        return [self.vocabulary[c] for c in self.codes[start : start + self.counts[row]].tolist()]

    def column(self, rows: Numbers, position: int) -> Numbers:
        """The code of one word of each row; -1 where the line is too short."""
        codes = self.codes.take(self.starts[rows] + position, mode="clip").astype(np.int64)
        codes[self.counts[rows] <= position] = -1
        return codes

    def labels(self, rows: Numbers, position: int) -> Coded:
        """Everything from this word to the end of each line."""
        codes, texts = self.column(rows, position), self.vocabulary.copy()
        for i in np.flatnonzero(self.counts[rows] > position + 1).tolist():
            codes[i] = len(texts)
            texts.append(" ".join(self.line(rows[i])[position:]))
        return listed_labels(codes + 1, [None, *texts])


def read(source: Source, job: Job) -> Iterator[GraphData]:
    labelling = job.labelling.resolved(("label",), ("label",))
    require_labelling(labelling, ["label"], ["label"])
    if labelling.node_features or labelling.weight:
        raise source.error("this format has labels, but no node features or weights")
    lines = graphs = 0
    for text in _whole_graphs(source):
        data, count = _parse(source, job, labelling, _split(text, lines + 1), graphs)
        lines, graphs = lines + text.count("\n"), graphs + count
        yield data


def _whole_graphs(source: Source) -> Iterator[str]:
    """Blocks of text that end where a graph does."""
    held: list[str] = []
    for block in source.blocks():
        if held and (title := _TITLE_LINE.search(block)):
            yield "".join([*held, block[: title.start() + 1]])
            held, block = [], block[title.start() + 1 :]
        held.append(block)
        if sum(map(len, held)) > MAX_DOCUMENT_BYTES:
            raise source.error("one graph takes more than the limit of 1 GB")
    if held:
        yield "".join(held)


def _split(text: str, first_line: int) -> _Words:
    import pyarrow as pa
    import pyarrow.compute as pc

    raw = np.frombuffer(text.encode(), dtype=np.uint8)
    line_ends = np.flatnonzero(raw == ord("\n"))
    offsets = np.concatenate([[0], line_ends + 1])
    lines = pa.LargeStringArray.from_buffers(
        len(line_ends), pa.py_buffer(offsets), pa.py_buffer(raw)
    )
    split = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    coded = split.values.dictionary_encode()
    codes = np.frombuffer(coded.indices.buffers()[1], np.int32, len(coded))
    bounds = np.frombuffer(split.buffers()[1], np.int32, len(split) + 1).astype(np.int64)
    vocabulary = coded.dictionary.to_pylist()
    blank = vocabulary.index("") if "" in vocabulary else -1
    filled = np.flatnonzero(codes[bounds[:-1]] != blank)
    return _Words(codes, vocabulary, bounds[filled], np.diff(bounds)[filled], filled + first_line)


def _parse(
    source: Source, job: Job, labelling: Labelling, words: _Words, graphs_before: int
) -> tuple[GraphData, int]:
    """The valid graphs of a block, and how many graphs it has in all."""
    kind_of = [
        _COMMENT if word[:1] in "#%" else _KINDS.get(word.lower(), _OTHER)
        for word in words.vocabulary
    ]
    kinds = np.array(kind_of, dtype=np.int8)[words.codes[words.starts]]
    titles, nodes, edges, others = (
        np.flatnonzero(kinds == kind) for kind in (_GRAPH, _NODE, _EDGE, _OTHER)
    )
    # Whatever precedes the first `t` line belongs to graph 0, which is kept only if it has nodes.
    owners = np.cumsum(kinds == _GRAPH)
    node_offsets, edge_offsets = (
        np.searchsorted(rows, np.concatenate([[0], titles, [len(kinds)]]))
        for rows in (nodes, edges)
    )
    ids = words.column(nodes, 1)
    ends = np.column_stack([words.column(edges, 1), words.column(edges, 2)])
    found, repeated = _find_nodes(owners[nodes], ids, owners[edges], ends, len(kind_of))
    faults = [
        (others[owners[others] > 0], "does not start with t, v or e"),
        (nodes[ids < 0], "lacks a node id"),
        (nodes[repeated], "repeats a node id"),
        (edges[(found < 0).any(axis=1)], "does not join two nodes of its graph"),
    ]
    names = [" ".join(words.line(row)[1:]).removeprefix("#").strip() for row in titles.tolist()]
    kept = np.ones(len(titles) + 1, dtype=np.bool_)
    for row, fault in sorted((row, fault) for rows, fault in faults for row in rows.tolist()):
        if kept[owners[row]]:
            line = quoted(" ".join(words.line(row)))
            job.reject(source.error(f"{line} {fault}", int(words.line_numbers[row])))
            kept[owners[row]] = False
    untitled = bool(node_offsets[1])
    kept[0] &= untitled
    # gSpan ends its files with an empty graph called -1.
    kept[1:] &= np.array([name != "-1" for name in names], bool) | (np.diff(node_offsets[1:]) > 0)
    numbered = enumerate(["", *names], graphs_before + untitled)
    data = GraphData(
        node_offsets=node_offsets,
        edge_offsets=edge_offsets,
        edges=(found - node_offsets[owners[edges], None]).astype(np.int32),
        node_labels=_labels(words, nodes, 2, labelling.node_label),
        edge_labels=_labels(words, edges, 3, labelling.edge_label),
        names=Texts.of([name or f"{source.name}:{number}" for number, name in numbered]),
        labelling=labelling,
        directed=bool(job.options.directed),
        node_names=_node_names(words, ids, np.arange(len(ids)) - node_offsets[owners[nodes]]),
    )
    whole = kept[1:].all() and not kept[0]
    return data.take(slice(1, len(kept)) if whole else np.flatnonzero(kept)), len(titles) + untitled


def _find_nodes(
    node_owners: Numbers, ids: Numbers, edge_owners: Numbers, ends: Numbers, words: int
) -> tuple[Numbers, Numbers]:
    """The node at each end of each edge, or -1; and the nodes whose id is not new."""
    keys = node_owners * (words + 1) + ids
    order = np.argsort(keys, kind="stable")
    ordered = np.append(keys[order], np.iinfo(np.int64).max)
    wanted = edge_owners[:, None] * (words + 1) + ends
    places = np.searchsorted(ordered, wanted)
    found = np.where(ordered[places] == wanted, np.append(order, -1)[places], -1)
    return found, order[1:][ordered[1:-1] == ordered[:-2]]


def _labels(words: _Words, rows: Numbers, position: int, names: tuple[str, ...] | None) -> Coded:
    return combine_labels([words.labels(rows, position) for _ in names or ()], len(rows))


def _node_names(words: _Words, ids: Numbers, positions: Numbers) -> Coded | None:
    names = listed_labels(ids + 1, [None, *words.vocabulary], node_name)
    numbers = np.array([name if isinstance(name, int) else -1 for name in names.vocabulary])
    return None if np.array_equal(numbers[names.codes], positions) else names
