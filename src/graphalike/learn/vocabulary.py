"""How graphs become a network's inputs. Fixed at training, and stored with the model."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.graphs.columns import Coded, Offsets
from graphalike.graphs.data import GraphData
from graphalike.learn.colours import RADIUS, Arcs, Hashes, count_shells, refine

MAX_NODE_LABELS = 63
MAX_EDGE_LABELS = 4
# Where the one-hot degree stops; shells carry the exact degree as a number, so they need less.
MAX_DEGREE, MAX_DEGREE_BESIDE_SHELLS = 96, 12


class Inputs(NamedTuple):
    """A collection as networks read it. The nodes of each graph are sorted by colour."""

    node_offsets: Offsets
    nodes: NDArray[np.float32]
    """(nodes, Vocabulary.features)"""
    labels: NDArray[np.int64]
    """Equal exactly where labels are equal, seen in training or not."""
    arc_offsets: Offsets
    arcs: NDArray[np.int32]
    """(arcs, 3): relation, and the listening and the heard node, counted within their graph."""
    edge_counts: NDArray[np.int64]
    keys: Hashes
    """Equal for graphs that no network can tell apart."""


@dataclass(frozen=True)
class Vocabulary:
    """A node's inputs are its one-hot label, one-hot degree, shell counts and numeric features.

    An edge joins its ends in one relation, or two if directed, and in one more for its label.
    """

    directed: bool
    node_labels: tuple[Hashable, ...]
    edge_labels: tuple[Hashable, ...]
    """Those seen in training, commonest first."""
    node_slots: int
    """How many node labels have an input of their own. All others share one more."""
    edge_slots: int
    """How many edge labels have a relation of their own."""
    degrees: int
    shells: bool
    feature_means: tuple[float, ...]
    feature_spreads: tuple[float, ...]

    @staticmethod
    def of(data: GraphData, shells: bool) -> Vocabulary:
        """Fit to training graphs."""
        node_labels, edge_labels = _by_frequency(data.node_labels), _by_frequency(data.edge_labels)
        features = np.zeros((1, 0))
        if data.node_features is not None:
            features = _compress(data.node_features).astype(np.float64)
        degrees = 1 + int(np.bincount(_ends(data).ravel(), minlength=1).max())
        if shells:
            degrees = min(degrees, MAX_DEGREE_BESIDE_SHELLS)
        else:
            unlabelled = len(node_labels) <= 1 and not features.size
            degrees = min(degrees, MAX_DEGREE) if unlabelled else 0
        return Vocabulary(
            data.directed,
            node_labels,
            edge_labels,
            min(len(node_labels), MAX_NODE_LABELS),
            min(len(edge_labels), MAX_EDGE_LABELS) if len(edge_labels) > 1 else 0,
            degrees,
            shells,
            tuple(features.mean(axis=0).tolist()),
            tuple(spread or 1.0 for spread in features.std(axis=0).tolist()),
        )

    @property
    def features(self) -> int:
        one_hot = self.node_slots + 1 + self.degrees
        return one_hot + self.shells * 3 * RADIUS + len(self.feature_means)

    @property
    def relations(self) -> int:
        return 1 + self.directed + self.edge_slots

    def read(self, data: GraphData) -> Inputs:
        """The inputs of each graph depend on that graph alone, and not on its numbering."""
        ends, count = _ends(data), int(data.node_offsets[-1])
        listeners, heard = np.concatenate([ends, ends[:, ::-1]]).T
        edge_kinds = _hashes(data.edge_labels)
        kinds = np.concatenate([edge_kinds, edge_kinds + np.uint64(self.directed)])
        degrees = np.bincount(listeners, minlength=count)
        by_listener = np.argsort(listeners, kind="stable")
        arcs = Arcs(np.append(0, degrees.cumsum()), heard[by_listener], kinds[by_listener])

        slots = _slots(data.node_labels, self.node_labels[: self.node_slots])
        labels = _hashes(data.node_labels)
        exact: list[NDArray[Any]] = [np.zeros((count, 0), np.float32)]
        if self.shells:
            exact.append(count_shells(arcs).reshape(count, 3 * RADIUS))
        if self.feature_means and data.node_features is not None:
            exact.append(data.node_features)
        # Adding zero turns -0.0 into 0.0, whose bits differ.
        numbers = np.concatenate(exact, axis=1, dtype=np.float32) + np.float32(0)
        colours, keys = refine(data.node_offsets, arcs, labels, numbers.view(np.uint32))

        # Like nodes come at like positions in all graphs, for networks that compare by position.
        graphs = np.repeat(np.arange(len(data)), data.node_counts)
        nearby = np.bincount(listeners, degrees[heard], count)
        order = np.lexsort((colours, -nearby, -degrees, slots, graphs))
        places = np.empty(count, np.int32)
        places[order] = np.arange(count) - data.node_offsets[graphs]
        nodes = self._node_inputs(slots[order], degrees[order], numbers[order])
        arc_offsets, typed_arcs = self._typed_arcs(data, places[ends])
        identities = labels[order].view(np.int64)
        return Inputs(
            data.node_offsets, nodes, identities, arc_offsets, typed_arcs, data.edge_counts, keys
        )

    def _node_inputs(
        self, slots: NDArray[np.int64], degrees: NDArray[np.int64], numbers: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        nodes, rows = np.zeros((len(slots), self.features), np.float32), np.arange(len(slots))
        nodes[rows, slots] = 1
        if self.degrees:
            nodes[rows, self.node_slots + 1 + degrees.clip(max=self.degrees - 1)] = 1
        nodes[:, self.features - numbers.shape[1] :] = _compress(numbers)
        features = nodes[:, self.features - len(self.feature_means) :]
        features[:] = (features - self.feature_means) / self.feature_spreads
        return nodes

    def _typed_arcs(
        self, data: GraphData, ends: NDArray[np.int32]
    ) -> tuple[Offsets, NDArray[np.int32]]:
        arcs = np.zeros((len(ends), 4 if self.edge_slots else 2, 3), np.int32)
        arcs[:, 0::2, 1:], arcs[:, 1::2, 1:] = ends[:, None], ends[:, None, ::-1]
        arcs[:, 1, 0] = self.directed
        slots = _slots(data.edge_labels, self.edge_labels[: self.edge_slots])
        arcs[:, 2:, 0] = 1 + self.directed + slots[:, None]
        kept = arcs[:, :, 0] < self.relations
        return np.append(0, kept.sum(axis=1).cumsum())[data.edge_offsets], arcs[kept]


def _ends(data: GraphData) -> NDArray[np.int64]:
    """(edges, 2), with nodes counted across the whole collection."""
    return data.edges + np.repeat(data.node_offsets[:-1], data.edge_counts)[:, None]


def _compress(numbers: NDArray[np.float32]) -> NDArray[np.float32]:
    """Counts have long tails, which a logarithm tames."""
    return np.copysign(np.log1p(np.abs(numbers)), numbers)


def _by_frequency(labels: Coded) -> tuple[Hashable, ...]:
    counts = np.bincount(labels.codes)
    order = np.argsort(-counts, kind="stable")
    return tuple(labels.vocabulary[code] for code in order if counts[code])


def _slots(labels: Coded, known: tuple[Hashable, ...]) -> NDArray[np.int64]:
    """Each label's position in `known`, or one past its end."""
    return labels.recoded(known).codes.clip(max=len(known)).astype(np.int64)


def _hashes(labels: Coded) -> Hashes:
    digests = (hashlib.sha256(repr(label).encode()).digest()[:8] for label in labels.vocabulary)
    return np.frombuffer(b"".join(digests), "<u8")[labels.codes]
