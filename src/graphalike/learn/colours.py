"""What sets a node apart, whatever its number: its surroundings, and its refined colour."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.graphs.columns import Offsets
from graphalike.jit import kernel, step

Hashes = NDArray[np.uint64]

# Shells out to this distance show every ring of up to 9 nodes.
RADIUS = 4
# Refinement of a long chain needs a round a node; no network sees nearly this far.
MAX_ROUNDS = 64


class Arcs(NamedTuple):
    """Node v of a collection hears from sources[starts[v]:starts[v + 1]]."""

    starts: Offsets
    sources: NDArray[np.int64]
    kinds: Hashes
    """The label and direction of each arc."""


def count_shells(arcs: Arcs) -> NDArray[np.int32]:
    """(nodes, RADIUS, 3): at each distance, the nodes, and the arcs closing odd and even rings."""
    shells = np.zeros((len(arcs.starts) - 1, RADIUS, 3), np.int32)
    _count_shells(arcs, shells)
    return shells


@kernel
def _count_shells(arcs: Arcs, shells: NDArray[np.int32]) -> None:
    nodes = len(shells)
    distance, queue = np.full(nodes, -1), np.empty(nodes, np.int64)
    for centre in range(nodes):
        queue[0], distance[centre] = centre, 0
        visited, reached = 0, 1
        while visited < reached:
            node = queue[visited]
            visited += 1
            here = distance[node]
            for other in arcs.sources[arcs.starts[node] : arcs.starts[node + 1]]:
                if distance[other] < 0 and here < RADIUS:
                    queue[reached], distance[other] = other, here + 1
                    reached += 1
                    shells[centre, here, 0] += 1
                elif distance[other] == here + 1:
                    shells[centre, here, 2] += 1
                elif distance[other] == here and here > 0:
                    shells[centre, here - 1, 1] += 1
        for node in queue[:reached]:
            distance[node] = -1


def refine(
    node_offsets: Offsets, arcs: Arcs, labels: Hashes, inputs: NDArray[np.uint32]
) -> tuple[Hashes, Hashes]:
    """Refine colours until they are stable. Return each node's colour and each graph's key.

    Two nodes of a graph with one colour look alike to any message-passing network, and so do two
    graphs with one key.
    """
    colours, keys = labels.copy(), np.zeros(len(node_offsets) - 1, np.uint64)
    _refine(node_offsets, arcs, inputs, colours, keys)
    return colours, keys


@kernel
def _refine(
    node_offsets: Offsets, arcs: Arcs, inputs: NDArray[np.uint32], colours: Hashes, keys: Hashes
) -> None:
    refined = np.empty_like(colours)
    for node in range(len(colours)):
        for bits in inputs[node]:
            colours[node] = _mix(colours[node] + np.uint64(bits))
    for graph in range(len(keys)):
        first, last = node_offsets[graph], node_offsets[graph + 1]
        classes = 0
        for _ in range(MAX_ROUNDS):
            for node in range(first, last):
                heard = _mix(colours[node])
                for arc in range(arcs.starts[node], arcs.starts[node + 1]):
                    heard += _mix(colours[arcs.sources[arc]] + arcs.kinds[arc])
                refined[node] = _mix(heard)
            for node in range(first, last):
                colours[node] = refined[node]
            before, classes = classes, _count_distinct(refined[first:last])
            if classes == before:
                break
        keys[graph] = colours[first:last].sum()


@kernel
def _count_distinct(values: Hashes) -> int:
    """Sorts `values` in place."""
    values.sort()
    repeats = 0
    for i in range(1, len(values)):
        repeats += values[i] == values[i - 1]
    return len(values) - repeats


@step
def _mix(value: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))
