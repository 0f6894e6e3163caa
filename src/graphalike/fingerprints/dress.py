"""DRESS edge values and fingerprints."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from numbers import Integral
from threading import Event
from typing import Any

import numpy as np

from graphalike.blocks import count_workers, share_out
from graphalike.errors import GraphalikeError, quoted
from graphalike.fingerprints.distribution import STATISTICS, describe
from graphalike.fingerprints.equation import Graphs, Place, room_for_sums, solve
from graphalike.fingerprints.pairs import Floats, room_for_pairs
from graphalike.graphs.convert import as_data
from graphalike.graphs.data import GraphData
from graphalike.graphs.graphset import Graph
from graphalike.graphs.labels import DEFAULT, LabelArgument, Labelling, as_label
from graphalike.jit import frozen
from graphalike.progress import progress

LabelWeights = bool | Sequence[Hashable]
"""False ignores labels; True ranks them by frequency; a list gives the ranks, commonest first."""

PERCENTILES = 80
MAX_PERCENTILES = 10_000
MAX_WEIGHT = 1e15
"""Sums are exact on a grid set by the heaviest edge, which must leave room for weights near 1."""

RUN_EDGES = 100_000
STEPS_AT_A_TIME = 20_000_000


def dress(
    graph: Any,
    *,
    weight: str | None = None,
    label_weights: LabelWeights = False,
    node_label: LabelArgument = DEFAULT,
) -> Floats:
    """The DRESS value of each edge, in the graph's own edge order.

    >>> import networkx as nx
    >>> dress(nx.path_graph(3)).round(6).tolist()
    [1.658967, 1.658967]
    """
    data = Graph(as_data(graph, Labelling.of(node_label, weight=weight))).data
    with progress("DRESS", None) as advance:
        return _solve(data, label_ranks(data, label_weights), lambda: advance(1))


def fingerprint(
    graphs: Any,
    *,
    percentiles: int = PERCENTILES,
    weight: str | None = None,
    label_weights: LabelWeights = False,
    node_label: LabelArgument = DEFAULT,
    workers: int | None = None,
) -> Floats:
    """One row a graph: percentiles of its DRESS values, their entropy, the number of edges, the
    number of distinct values, and the share of values near zero.

    `weight` names a numeric edge attribute. `label_weights=True` weighs each edge by how common
    the labels of its ends are among `graphs`; to compare fingerprints from separate calls, pass
    the same list of labels, commonest first, to each.

    >>> import networkx as nx
    >>> fingerprint([nx.path_graph(3), nx.petersen_graph()]).shape
    (2, 84)
    """
    data = as_data(graphs, Labelling.of(node_label, weight=weight))
    ranks, workers = label_ranks(data, label_weights), count_workers(workers)
    rows = np.zeros((len(data), len(column_names(percentiles))))

    # Workers take whole runs of graphs, since each call has a fixed cost.
    sizes = data.edge_offsets + np.arange(len(data) + 1)
    cuts = sorted({*np.searchsorted(sizes, np.arange(0, sizes[-1], RUN_EDGES)).tolist(), len(data)})

    def fill(runs: slice, stop: Event) -> None:
        block = slice(cuts[runs.start], cuts[runs.stop])
        part = data.take(block)
        values = _solve(part, ranks, stop.is_set)
        describe(frozen(part.edge_offsets), frozen(part.edges), values, rows[block])

    with progress("Fingerprints", len(cuts) - 1) as advance:
        share_out(fill, len(cuts) - 1, workers, advance)
    return rows


def column_names(percentiles: int) -> list[str]:
    """What each number of a fingerprint is."""
    if not isinstance(percentiles, Integral) or not 1 <= percentiles <= MAX_PERCENTILES:
        raise GraphalikeError(
            f"percentiles must be a whole number from 1 to {MAX_PERCENTILES}, not {percentiles!r}."
        )
    return [f"q{i}" for i in range(percentiles)] + list(STATISTICS)


def label_ranks(data: GraphData, label_weights: LabelWeights) -> tuple[Hashable, ...]:
    """The labels in order of rank, commonest first; none where labels do not count."""
    if isinstance(label_weights, str) or not isinstance(label_weights, bool | Iterable):
        raise GraphalikeError(
            f"label_weights must be True, False or a list of labels, not {label_weights!r}."
        )
    if label_weights is False:
        return ()
    if len(data) and not data.labelling.node_label:
        raise GraphalikeError("Label weights need node labels. Name the attribute that holds them.")
    if label_weights is not True:
        return tuple(dict.fromkeys(map(as_label, label_weights)))
    labels = data.node_labels
    counts = dict(zip(labels.vocabulary, np.bincount(labels.codes).tolist(), strict=False))
    present = [label for label, count in counts.items() if count]
    return tuple(sorted(present, key=lambda label: (-counts[label], repr(label))))


def _solve(
    data: GraphData, ranks: tuple[Hashable, ...], stopped: Callable[[], bool | None]
) -> Floats:
    """The value of each edge of one block. `stopped` is asked several times a second."""
    edges, weights, order = data.edges, _edge_weights(data, ranks), None
    if data.edge_weights is not None:
        # Parallel edges must add up in an order that the file does not decide.
        order = np.lexsort((weights, np.repeat(np.arange(len(data)), data.edge_counts)))
        edges, weights = edges[order], weights[order]
    graphs = Graphs(frozen(data.node_offsets), frozen(data.edge_offsets), frozen(edges), weights)
    largest = int(data.node_counts.max()), int(data.edge_counts.max())
    pairs, sums = room_for_pairs(*largest), room_for_sums(*largest)
    place, values = Place(), np.zeros(len(edges))
    while place.graph < len(data) and not stopped():
        place = Place(*solve(graphs, pairs, sums, place, STEPS_AT_A_TIME, values))
    if order is not None:
        values[order] = values.copy()
    return values


def _edge_weights(data: GraphData, ranks: tuple[Hashable, ...]) -> Floats:
    """What each edge adds to W. An undirected edge counts once for each direction."""
    weights = np.full(len(data.edges), 1.0 if data.directed else 2.0)
    if data.edge_weights is not None:
        invalid = np.flatnonzero(~((data.edge_weights >= 0) & (data.edge_weights <= MAX_WEIGHT)))
        if len(invalid):
            name = data.names[int(np.searchsorted(data.edge_offsets, invalid[0], "right")) - 1]
            raise GraphalikeError(
                f"{quoted(name)} has an edge of weight {data.edge_weights[invalid[0]]:g}, but "
                f"DRESS needs weights from 0 to {MAX_WEIGHT:g}. Rescale them, or leave them out."
            )
        weights *= data.edge_weights
    if ranks:
        # Labels that were never ranked share the rank after the last.
        rank = np.minimum(data.node_labels.recoded(ranks).codes, len(ranks)).astype(np.float64)
        u, v = rank[data.edges.T + np.repeat(data.node_offsets[:-1], data.edge_counts)]
        weights *= np.minimum(u, v) * len(ranks) + np.maximum(u, v) + 1
    return weights
