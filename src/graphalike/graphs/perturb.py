"""Randomly edited copies of graphs: near neighbours whose distance has a known upper bound."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphalike.graphs.columns import Offsets, Texts
from graphalike.graphs.data import GraphData
from graphalike.jit import kernel, step

# A graph may allow no edit of the kind drawn, or none at all (one unlabelled node, one edit left).
ATTEMPTS_PER_EDIT = 30


class Source(NamedTuple):
    node_offsets: Offsets
    edge_offsets: Offsets
    edges: NDArray[np.int32]
    node_labels: NDArray[np.int32]
    edge_labels: NDArray[np.int32]
    directed: bool


class Draft(NamedTuple):
    """Copies being edited. Each node and edge names the collection's row that it looks like."""

    node_rows: NDArray[np.int64]
    edge_rows: NDArray[np.int64]
    edges: NDArray[np.int32]


def perturb(
    data: GraphData, sources: ArrayLike, edits: ArrayLike, seed: int = 0, renumber: bool = False
) -> GraphData:
    """Copy graph sources[i] with edits[i] random edits (or `edits` each), for every i.

    The unit-cost distance to the source is at most that number; less where edits cancel. New
    labels, with their features and weights, are those of a random node or edge of `data`. No edit
    adds a loop or a parallel edge, or removes the last node. `renumber` also shuffles the order
    of nodes and edges. Copy i is named "<source's name>~<i>", and its columns are empty.
    """
    chosen = np.arange(len(data))[np.asarray(sources, dtype=np.int64)]
    budgets = np.broadcast_to(edits, chosen.shape).astype(np.int64).clip(min=0)
    node_room = int((data.node_counts[chosen] + budgets).sum())
    edge_room = int((data.edge_counts[chosen] + budgets).sum())
    draft = Draft(
        np.empty(node_room, np.int64),
        np.empty(edge_room, np.int64),
        np.empty((edge_room, 2), np.int32),
    )
    labels = data.node_labels.codes, data.edge_labels.codes
    source = Source(data.node_offsets, data.edge_offsets, data.edges, *labels, data.directed)
    node_offsets, edge_offsets = offsets = np.zeros((2, len(chosen) + 1), np.int64)
    _edit_all(source, chosen, budgets, seed % 2**32, renumber, draft, offsets)
    nodes, edges = draft.node_rows[: node_offsets[-1]], draft.edge_rows[: edge_offsets[-1]]
    return replace(
        data,
        node_offsets=node_offsets,
        edge_offsets=edge_offsets,
        edges=draft.edges[: len(edges)],
        node_labels=data.node_labels.take(nodes),
        edge_labels=data.edge_labels.take(edges),
        names=Texts.of(f"{name}~{i}" for i, name in enumerate(data.names.take(chosen))),
        columns={title: Texts.blank(len(chosen)) for title in data.columns},
        node_names=None,
        node_features=None if data.node_features is None else data.node_features[nodes],
        edge_weights=None if data.edge_weights is None else data.edge_weights[edges],
    )


@kernel
def _edit_all(
    source: Source,
    chosen: NDArray[np.int64],
    budgets: NDArray[np.int64],
    seed: int,
    renumber: bool,
    drafts: Draft,
    offsets: Offsets,
) -> None:
    np.random.seed(seed)
    node_offsets, edge_offsets = offsets[0], offsets[1]
    for copy, graph in enumerate(chosen):
        first_node, first_edge = node_offsets[copy], edge_offsets[copy]
        draft = Draft(
            drafts.node_rows[first_node:], drafts.edge_rows[first_edge:], drafts.edges[first_edge:]
        )
        nodes, edges = _copy(source, graph, draft)
        left = budgets[copy]
        for _ in range(ATTEMPTS_PER_EDIT * left):
            nodes, edges, cost = _try_edit(source, draft, nodes, edges, left)
            left -= cost
            if left == 0:
                break
        if renumber:
            _shuffle(draft, nodes, edges)
        node_offsets[copy + 1], edge_offsets[copy + 1] = first_node + nodes, first_edge + edges


@step
def _below(limit: int) -> int:
    return int(np.random.random() * limit)


@step
def _copy(source: Source, graph: int, draft: Draft) -> tuple[int, int]:
    first_node, first_edge = source.node_offsets[graph], source.edge_offsets[graph]
    nodes = source.node_offsets[graph + 1] - first_node
    edges = source.edge_offsets[graph + 1] - first_edge
    for node in range(nodes):
        draft.node_rows[node] = first_node + node
    for edge in range(edges):
        row = first_edge + edge
        _set_edge(draft, edge, source.edges[row, 0], source.edges[row, 1], row)
    return nodes, edges


@step
def _try_edit(
    source: Source, draft: Draft, nodes: int, edges: int, budget: int
) -> tuple[int, int, int]:
    """Make one random change that costs at most `budget`. Return the new sizes and the cost."""
    if nodes == 0:
        return 0, 0, 0
    kind, u, v = _below(6), _below(nodes), _below(nodes)
    # With no edge in the collection there is no label to give a new one.
    can_link = len(source.edge_labels) > 0
    if kind == 0:
        return nodes, edges, _relabel(draft.node_rows, u, source.node_labels)
    if kind == 1 and edges > 0:
        return nodes, edges, _relabel(draft.edge_rows, _below(edges), source.edge_labels)
    if kind == 2 and edges > 0:
        _swap_edges(draft, _below(edges), edges - 1)
        return nodes, edges - 1, 1
    if kind == 3 and can_link and u != v and not _linked(draft, edges, u, v, source.directed):
        _set_edge(draft, edges, u, v, _below(len(source.edge_labels)))
        return nodes, edges + 1, 1
    if kind == 4 and can_link and budget >= 2:
        draft.node_rows[nodes] = _below(len(source.node_labels))
        tail, head = (u, nodes) if _below(2) else (nodes, u)
        _set_edge(draft, edges, tail, head, _below(len(source.edge_labels)))
        return nodes + 1, edges + 1, 2
    if kind == 5 and nodes > 1:
        kept = _set_aside_edges(draft, edges, u)
        if 1 + edges - kept <= budget:
            _move_node(draft, kept, nodes - 1, u)
            return nodes - 1, kept, 1 + edges - kept
    return nodes, edges, 0


@step
def _relabel(rows: NDArray[np.int64], item: int, labels: NDArray[np.int32]) -> int:
    # A few draws, so that the commonest label is also changed now and then.
    for _ in range(4):
        donor = _below(len(labels))
        if labels[donor] != labels[rows[item]]:
            rows[item] = donor
            return 1
    return 0


@step
def _linked(draft: Draft, edges: int, u: int, v: int, directed: bool) -> bool:
    for edge in range(edges):
        tail, head = draft.edges[edge, 0], draft.edges[edge, 1]
        if (tail == u and head == v) or (not directed and tail == v and head == u):
            return True
    return False


@step
def _set_edge(draft: Draft, edge: int, tail: int, head: int, row: int) -> None:
    draft.edges[edge, 0], draft.edges[edge, 1], draft.edge_rows[edge] = tail, head, row


@step
def _swap_edges(draft: Draft, one: int, other: int) -> None:
    tail, head, row = draft.edges[one, 0], draft.edges[one, 1], draft.edge_rows[one]
    _set_edge(draft, one, draft.edges[other, 0], draft.edges[other, 1], draft.edge_rows[other])
    _set_edge(draft, other, tail, head, row)


@step
def _set_aside_edges(draft: Draft, edges: int, node: int) -> int:
    """Move the edges at `node` to the end, and count the others."""
    for edge in range(edges - 1, -1, -1):
        if draft.edges[edge, 0] == node or draft.edges[edge, 1] == node:
            edges -= 1
            _swap_edges(draft, edge, edges)
    return edges


@step
def _move_node(draft: Draft, edges: int, old: int, new: int) -> None:
    draft.node_rows[new] = draft.node_rows[old]
    for edge in range(edges):
        for end in range(2):
            if draft.edges[edge, end] == old:
                draft.edges[edge, end] = new


@kernel
def _shuffle(draft: Draft, nodes: int, edges: int) -> None:
    new_number = np.arange(nodes)
    for node in range(nodes):
        other = _below(node + 1)
        new_number[node], new_number[other] = new_number[other], new_number[node]
    for node, row in enumerate(draft.node_rows[:nodes].copy()):
        draft.node_rows[new_number[node]] = row
    for edge in range(edges):
        for end in range(2):
            draft.edges[edge, end] = new_number[draft.edges[edge, end]]
        _swap_edges(draft, edge, _below(edge + 1))
