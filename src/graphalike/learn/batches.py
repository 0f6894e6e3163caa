"""Graphs held on a device, and the padded batches that networks work on.

Nothing here reads a value back from the device, so that a training step can be a CUDA graph.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphalike.learn.vocabulary import Inputs

Positions = NDArray[np.int64]

# Up to this many nodes, a product with the adjacency matrix beats following the arcs.
DENSE_NODES = 256


class Store:
    """A collection's inputs on a device. Each table ends with a blank row, for padding."""

    def __init__(self, inputs: Inputs, relations: int, device: torch.device) -> None:
        self.device, self.relations, self.keys = device, relations, inputs.keys
        self._derived: dict[Callable[[Store], NDArray[Any]], Tensor] = {}
        self.sizes, self.arc_counts = np.diff(inputs.node_offsets), np.diff(inputs.arc_offsets)
        self.edge_counts = inputs.edge_counts
        self.nodes, self.labels = self._table(inputs.nodes), self._table(inputs.labels)
        self.arcs = self._table(inputs.arcs)
        starts = inputs.node_offsets[:-1], inputs.arc_offsets[:-1]
        counts = self.sizes, self.arc_counts, inputs.edge_counts
        self.layout = self._table(np.column_stack([*starts, *counts]))

    def ordered(self, pairs: Positions) -> Positions:
        """Put the larger graph of each pair first, or the higher key: either order gives one."""
        (size, other_size), (key, other_key) = self.sizes[pairs].T, self.keys[pairs].T
        swap = (size < other_size) | ((size == other_size) & (key < other_key))
        return np.where(swap[:, None], pairs[:, ::-1], pairs)

    def batch(self, graphs: Positions) -> Batch:
        """These graphs, padded to the largest of them."""
        nodes, arcs = self.sizes[graphs].max(initial=1), self.arc_counts[graphs].max(initial=1)
        return Batch(self, torch.from_numpy(graphs).to(self.device), int(nodes), int(arcs))

    def derived(self, compute: Callable[[Store], NDArray[Any]]) -> Tensor:
        """A table with a row for each node, computed when it is first asked for."""
        if compute not in self._derived:
            self._derived[compute] = self._table(compute(self))
        return self._derived[compute]

    def _table(self, array: NDArray[Any]) -> Tensor:
        blank = np.zeros((1, *array.shape[1:]), array.dtype)
        return torch.from_numpy(np.concatenate([array, blank])).to(self.device)


class Batch:
    """G graphs, each padded to n nodes. In a batch of P pairs, pair i is graphs 2i and 2i + 1."""

    def __init__(self, store: Store, graphs: Tensor, width: int, arc_width: int) -> None:
        self.store, self.graphs, self.width, self._arc_width = store, graphs, width, arc_width
        layout = store.layout.index_select(0, graphs)
        node_starts, self._arc_starts, sizes, self._arc_counts, edge_counts = layout.unbind(1)
        self.rows, self.real = _padded_rows(node_starts, sizes, width, store.nodes)
        """(G, n): where each node is in the store, and whether it is a node and not padding."""
        self.mask = self.real.unsqueeze(2).float()
        """(G, n, 1)"""
        self.sizes, self.edge_counts = sizes.float(), edge_counts.float()
        """(G,)"""

    def take(self, rows: Tensor) -> Batch:
        return Batch(self.store, self.graphs[rows], self.width, self._arc_width)

    def gather(self, table: Tensor) -> Tensor:
        """(G, n, ...) from a table with a row for each node of the store."""
        return _select(table, self.rows)

    def mean(self, x: Tensor) -> Tensor:
        """(G, n, d) -> (G, d), over the real nodes."""
        return (x * self.mask).sum(1) / self.sizes.clamp(min=1).unsqueeze(1)

    @cached_property
    def adjacency(self) -> Tensor:
        """(G, relations, n, n): how many arcs bring the column's node to the row's."""
        (relation, listener, heard), weights = self.arcs
        cells = (relation * self.width + listener) * self.width + heard
        shape = len(weights), self.store.relations, self.width, self.width
        return weights.new_zeros(shape).flatten(1).scatter_add_(1, cells, weights).view(shape)

    @cached_property
    def degrees(self) -> Tensor:
        """(G, relations, n, 1)"""
        return self.neighbour_sums(self.mask)

    def neighbour_sums(self, x: Tensor) -> Tensor:
        """(G, n, d) -> (G, relations, n, d). On large graphs the cost is linear in the arcs."""
        shape = len(x), self.store.relations, self.width, x.shape[2]
        if self.width <= DENSE_NODES:
            return (self.adjacency.flatten(1, 2) @ x).view(shape)
        (relation, listener, heard), weights = self.arcs
        graph = torch.arange(len(x), device=x.device).unsqueeze(1)
        messages = _select(x.flatten(0, 1), graph * self.width + heard) * weights.unsqueeze(2)
        rows = (graph * self.store.relations + relation) * self.width + listener
        sums = x.new_zeros(shape).flatten(0, 2)
        return sums.index_add(0, rows.flatten(), messages.flatten(0, 1)).view(shape)

    @cached_property
    def arcs(self) -> tuple[tuple[Tensor, ...], Tensor]:
        """Relation, listener and heard node, and 1 where that is no padding: each (G, arcs)."""
        arcs = self.store.arcs
        rows, real = _padded_rows(self._arc_starts, self._arc_counts, self._arc_width, arcs)
        return _select(arcs, rows).long().unbind(2), real.float()


def sides(x: Tensor) -> tuple[Tensor, Tensor]:
    """(2P, ...) -> (P, ...) for the first graph of each pair, and for the second."""
    first, second = torch.unflatten(x, 0, (-1, 2)).unbind(1)
    return first, second


def _padded_rows(
    starts: Tensor, counts: Tensor, width: int, table: Tensor
) -> tuple[Tensor, Tensor]:
    places = torch.arange(width, device=starts.device)
    real = places < counts.unsqueeze(1)
    return torch.where(real, starts.unsqueeze(1) + places, len(table) - 1), real


def _select(table: Tensor, rows: Tensor) -> Tensor:
    return torch.unflatten(table.index_select(0, rows.flatten()), 0, rows.shape)
