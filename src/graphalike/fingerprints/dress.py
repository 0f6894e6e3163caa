"""DRESS edge values and fingerprints."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import count_workers, map_blocks
from graphalike.errors import GraphalikeError
from graphalike.fingerprints import equation
from graphalike.fingerprints.distribution import STATISTICS, Floats, describe
from graphalike.graphs.convert import as_data
from graphalike.graphs.data import GraphData
from graphalike.graphs.graphset import Graph
from graphalike.graphs.labels import DEFAULT, LabelArgument, Labelling, as_label
from graphalike.progress import progress

LabelWeights = bool | Sequence[Hashable]
"""False ignores labels; True ranks them by frequency; a list gives the ranks, commonest first."""

PERCENTILES = 80
MAX_PERCENTILES = 10_000
MAX_WEIGHT = 1e30

# Small graphs go to the workers in blocks of about this many edges. A graph with more is shared
# among the workers, round by round, in pieces of at most about this many steps.
BLOCK_EDGES = 30_000
PIECE_STEPS = 50_000_000


def dress(
    graph: Any,
    *,
    weight: str | None = None,
    label_weights: LabelWeights = False,
    node_label: LabelArgument = DEFAULT,
    workers: int | None = None,
) -> Floats:
    """The DRESS value of each edge, in the graph's own edge order.

    >>> import networkx as nx
    >>> dress(nx.path_graph(3)).round(6).tolist()
    [1.658967, 1.658967]
    """
    data = Graph(as_weighted(graph, weight, node_label)).data
    return _solve(data, label_ranks(data, label_weights), count_workers(workers))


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
    data = as_weighted(graphs, weight, node_label)
    ranks, workers = label_ranks(data, label_weights), count_workers(workers)
    rows = np.zeros((len(data), len(column_names(percentiles))))

    def fill(block: slice, workers: int = 1) -> int:
        part = data.take(block)
        describe(part.edge_offsets, _frozen(part.edges), _solve(part, ranks, workers), rows[block])
        return len(part)

    large = set(np.flatnonzero(data.edge_counts > BLOCK_EDGES).tolist())
    blocks = [block for block in _blocks(data, large) if block.start not in large]
    with progress("Fingerprints", len(data)) as advance:
        for done in map_blocks(fill, blocks, workers if len(blocks) > 1 else 1):
            advance(done)
        for graph in large:
            advance(fill(slice(graph, graph + 1), workers))
    return rows


def as_weighted(graphs: Any, weight: str | None, node_label: LabelArgument) -> GraphData:
    """Convert graphs. Those that are converted already can offer only the weights they kept."""
    data = as_data(graphs, Labelling.of(node_label, weight=weight))
    if weight and len(data) and data.labelling.weight != weight:
        raise GraphalikeError(f'These graphs did not keep "{weight}". Read them with that weight.')
    return data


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


def _blocks(data: GraphData, large: set[int]) -> list[slice]:
    """Runs of small graphs, and each large graph alone."""
    steps = data.edge_offsets + np.arange(len(data) + 1)
    even = np.searchsorted(steps, np.arange(0, steps[-1], BLOCK_EDGES)).tolist()
    cuts = sorted({*even, *large, *(graph + 1 for graph in large), len(data)})
    return [slice(*ends) for ends in pairwise(cuts)]


def _solve(data: GraphData, ranks: tuple[Hashable, ...], workers: int) -> Floats:
    """The value of each edge of one block."""
    edges, weights = _frozen(data.edges), _edge_weights(data, ranks)
    if len(data) > 1 or len(edges) <= BLOCK_EDGES:
        return equation.solve_graphs(data.node_offsets, data.edge_offsets, edges, weights)

    count = int(data.node_offsets[1])
    pairs, nodes = equation.lay_out(count, edges, weights)
    node_pieces = list(_pieces(np.diff(nodes.starts) + 1, workers))
    pair_pieces = list(_pieces(np.diff(nodes.starts)[pairs.ends[:, 1]], workers))
    update_nodes = partial(equation.update_nodes, pairs, nodes)

    def update_pairs(piece: tuple[int, int]) -> float:
        return equation.update_pairs(pairs, nodes, np.full(count, -1), *piece)

    with progress("DRESS rounds", None) as advance:
        for _ in range(equation.MAX_ROUNDS):
            list(map_blocks(lambda piece: update_nodes(*piece), node_pieces, workers))
            if max(map_blocks(update_pairs, pair_pieces, workers), default=0) < equation.TOLERANCE:
                break
            advance(1)
    values = np.empty(len(edges))
    equation.read_values(pairs, values)
    return values


def _pieces(steps: NDArray[np.int64], workers: int) -> Iterator[tuple[int, int]]:
    """Ranges of about equal work."""
    done, total = np.cumsum(steps), int(steps.sum())
    marks = np.linspace(0, total, max(workers, total // PIECE_STEPS) + 1)
    return pairwise(np.unique(np.searchsorted(done, marks, side="right")).tolist())


def _edge_weights(data: GraphData, ranks: tuple[Hashable, ...]) -> Floats:
    """What each edge adds to W. An undirected edge counts once for each direction."""
    weights = np.full(len(data.edges), 1.0 if data.directed else 2.0)
    if data.edge_weights is not None:
        invalid = np.flatnonzero(~((data.edge_weights >= 0) & (data.edge_weights <= MAX_WEIGHT)))
        if len(invalid):
            name = data.names[int(np.searchsorted(data.edge_offsets, invalid[0], "right")) - 1]
            raise GraphalikeError(
                f'"{name}" has an edge of weight {data.edge_weights[invalid[0]]:g}, but DRESS '
                f"needs weights from 0 to {MAX_WEIGHT:g}. Rescale them, or leave them out."
            )
        weights *= data.edge_weights
    if ranks:
        # Labels that were never ranked share the rank after the last.
        rank = np.minimum(data.node_labels.recoded(ranks).codes, len(ranks)).astype(np.float64)
        u, v = rank[data.edges.T + np.repeat(data.node_offsets[:-1], data.edge_counts)]
        weights *= np.minimum(u, v) * len(ranks) + np.maximum(u, v) + 1
    return weights


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only view, so that mapped and in-memory graphs share one compiled kernel."""
    view = array.view()
    view.flags.writeable = False
    return view
