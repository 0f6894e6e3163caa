"""The limits on what the solver is asked, and their checks."""

import math
from numbers import Real
from typing import Any

from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.data import GraphData

MAX_NODES = 2_048
MAX_EDGES = 5_000_000
# The classic methods cannot pause, so a pair must take well under a second.
MAX_CLASSIC_NODES, MAX_CLASSIC_EDGES = 500, 10_000
# Distances this close, relatively, count as equal: 0.1 + 0.2 is within 0.3.
TOLERANCE = 1e-9


def check_size(data: GraphData, method: str = "exact") -> None:
    is_exact = method == "exact"
    for part, offsets, most in (
        ("nodes", data.node_offsets, MAX_NODES if is_exact else MAX_CLASSIC_NODES),
        ("edges", data.edge_offsets, MAX_EDGES if is_exact else MAX_CLASSIC_EDGES),
    ):
        if offsets[-1] > most and (counts := offsets[1:] - offsets[:-1]).max() > most:
            raise GraphalikeError(
                f"{quoted(data.names[int(counts.argmax())])} has {counts.max():,} {part}, but the "
                f'{method} edit distance takes at most {most:,}. Compare such graphs by "dress".'
            )


def as_limit(name: str, value: Any) -> float:
    """Check a time or distance limit of the user's. None, for no limit, becomes infinity."""
    if value is None:
        return math.inf
    if not isinstance(value, float | int | Real) or not float(value) >= 0:
        raise GraphalikeError(f"{name} must be a number of at least 0, not {value!r}.")
    return float(value)
