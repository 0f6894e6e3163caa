"""From the edge values of a graph to its fingerprint."""

import numpy as np

from graphalike.fingerprints.pairs import Edges, Floats
from graphalike.graphs.columns import Offsets
from graphalike.jit import kernel, step

STATISTICS = ("entropy", "edges", "distinct", "near_zero")
BINS = 50
RESOLUTION = 1e8
"""Values that agree to 8 decimals are one value."""
NEAR_ZERO = 1e-10
FEW = 128
LANES = 16


@kernel
def describe(offsets: Offsets, edges: Edges, values: Floats, rows: Floats) -> None:
    """Fill one zeroed row a graph with its percentiles, then `STATISTICS`. Loops are left out."""
    kept, ascending = np.empty(len(values) + FEW), np.empty(FEW)
    for graph in range(len(rows)):
        count = 0
        for edge in range(offsets[graph], offsets[graph + 1]):
            kept[count] = values[edge]
            count += edges[edge, 0] != edges[edge, 1]
        if count:
            if count <= FEW:
                _sort_few(kept, count, ascending)
                _describe(ascending[:count], rows[graph])
            else:
                _describe(np.sort(kept[:count]), rows[graph])


@step
def _sort_few(values: Floats, count: int, ascending: Floats) -> None:
    """Place each value by counting the smaller ones, which vectorises and never branches."""
    padded = -(-count // LANES) * LANES
    values[count:padded] = np.inf
    ascending[:count] = 0
    for value in values[:count]:
        smaller = 0
        for other in range(padded):
            smaller += values[other] < value
        ascending[np.uint64(smaller)] = value
    highest = 0.0
    for i in range(count):
        ascending[i] = highest = max(highest, ascending[i])  # Equal values left gaps.


@step
def _describe(ascending: Floats, row: Floats) -> None:
    _percentiles(ascending, row[: -len(STATISTICS)])
    _statistics(ascending, row[-len(STATISTICS) :])


@step
def _percentiles(ascending: Floats, out: Floats) -> None:
    """Evenly spaced from the least to the greatest, interpolated; a single one is the median."""
    last = len(ascending) - 1
    start, stride = (0.0, last / (len(out) - 1)) if len(out) > 1 else (last / 2, 0.0)
    for i in range(len(out)):
        place = start + i * stride
        below = int(place)
        low, high = ascending[np.uint64(below)], ascending[np.uint64(min(below + 1, last))]
        out[i] = low + (high - low) * (place - below)


@step
def _statistics(ascending: Floats, out: Floats) -> None:
    count = len(ascending)
    previous = least = np.rint(ascending[0] * RESOLUTION)
    spread = max(np.rint(ascending[-1] * RESOLUTION) - least, 1.0)
    entropy, distinct, near_zero, current_bin, in_bin = 0.0, 1, 0, 0, 0
    for value in ascending:
        rounded = np.rint(value * RESOLUTION)
        distinct += rounded != previous
        near_zero += value < NEAR_ZERO
        previous = rounded
        its_bin = min(int((rounded - least) * BINS / spread), BINS - 1)
        if its_bin != current_bin:
            entropy += _information(in_bin / count)
            current_bin, in_bin = its_bin, 0
        in_bin += 1
    out[0] = entropy + _information(in_bin / count)
    out[1], out[2], out[3] = count, distinct, near_zero / count


@step
def _information(share: float) -> float:
    return float(share * np.log2(1 / share))
