"""Distances between all pairs of graphs, or just the near ones."""

from __future__ import annotations

from threading import Event
from typing import Any, overload

import numpy as np

from graphalike.blocks import count_workers, share_out
from graphalike.distance.costs import Costs
from graphalike.distance.duplicates import Duplicates, shape_hashes
from graphalike.distance.limits import TOLERANCE, as_limit, check_size
from graphalike.distance.pairs import PairSolver, Positions
from graphalike.distance.screen import Queries, Screen, profiles_of
from graphalike.distance.table import NearPairs, Table
from graphalike.errors import GraphalikeError
from graphalike.graphs.convert import as_comparable, as_data
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import DEFAULT, LabelArgument, Labelling
from graphalike.progress import progress

# A full table takes 16 bytes a pair.
MAX_PAIRS = 1_000_000_000


@overload
def pairwise(first: Any, second: Any = ..., *, within: None = ..., **options: Any) -> Table: ...
@overload
def pairwise(first: Any, second: Any = ..., *, within: float, **options: Any) -> NearPairs: ...
def pairwise(  # type: ignore[misc]
    first: Any,
    second: Any = None,
    *,
    within: float | None = None,
    node_label: LabelArgument = DEFAULT,
    edge_label: LabelArgument = DEFAULT,
    costs: Costs | None = None,
    method: str = "exact",
    timeout: float | None = 1.0,
    workers: int | None = None,
    deduplicate: bool = True,
) -> Table:
    """The distance from each graph of `first` to each of `second`, or of `first` itself.

    With `within`, only the pairs up to that distance are listed, and no full table is built.
    `timeout` is in seconds for each pair. `method` is as in `ged`.

    >>> pairwise(["CCO", "CCN", "CC"]).distance[0].tolist()
    [0.0, 1.0, 2.0]
    >>> list(pairwise(["CCO", "CCN", "CC"], within=1))
    [(0, 1, 1.0)]
    """
    seconds, threads = as_limit("timeout", timeout), count_workers(workers)
    labelling = Labelling.of(node_label, edge_label)
    if second is None:
        ours = theirs = as_data(first, labelling)
    else:
        ours, theirs = as_comparable(first, second, labelling)
    solver = PairSolver(ours, theirs, costs, method)
    check_size(ours, method)
    check_size(theirs, method)
    if method != "exact":
        if within is not None:
            raise GraphalikeError(
                "Only the exact method can tell which pairs are within a distance."
            )
        # Their answers depend on the order of nodes and of graphs, so every pair is run.
        return _all_pairs(solver, False, seconds, threads, False)
    if within is None:
        return _all_pairs(solver, second is None, seconds, threads, deduplicate)
    limit = as_limit("within", within) * (1 + TOLERANCE)
    return _near_pairs(solver, second is None, limit, seconds, threads, deduplicate)


def _originals(data: GraphData, deduplicate: bool) -> Positions:
    positions = np.arange(len(data))
    return Duplicates(data, shape_hashes(data)).originals(positions) if deduplicate else positions


def _all_pairs(
    solver: PairSolver, is_square: bool, timeout: float, workers: int, deduplicate: bool
) -> Table:
    first, second = solver.first, solver.second
    if len(first) * len(second) > MAX_PAIRS:
        raise GraphalikeError(
            f"A table of {len(first):,} x {len(second):,} distances is past the limit of "
            f"{MAX_PAIRS:,}. Ask only for the pairs `within` a distance."
        )
    ours = _originals(first, deduplicate)
    theirs = ours if is_square else _originals(second, deduplicate)
    rows, row_of = np.unique(ours, return_inverse=True)
    columns, column_of = np.unique(theirs, return_inverse=True)
    distance, lower_bound = (np.zeros((len(rows), len(columns))) for _ in range(2))
    mirrored = is_square and solver.costs.is_symmetric
    # Pairs are numbered row by row. Where the table is mirrored, rows start past the diagonal.
    starts = np.arange(1, len(rows) + 1) * mirrored
    ends = np.cumsum(len(columns) - starts)
    count = int(ends[-1]) if len(rows) else 0

    def solve(block: slice, stop: Event) -> None:
        numbers = np.arange(block.start, block.stop)
        i = np.searchsorted(ends, numbers, side="right")
        j = numbers - ends[i] + len(columns)
        found = solver.solve(rows[i], columns[j], timeout=timeout, stop=stop)
        distance[i, j], lower_bound[i, j] = found
        if mirrored:
            distance[j, i], lower_bound[j, i] = found

    with progress("Solving pairs", count) as advance:
        share_out(solve, count, workers, advance)
    if distance.shape != (len(first), len(second)):
        spread = np.ix_(row_of, column_of)
        distance, lower_bound = distance[spread], lower_bound[spread]
    sizes = first.node_counts[:, None], second.node_counts
    return Table(distance, lower_bound, *sizes, first.names, second.names)


def _near_pairs(
    solver: PairSolver,
    is_square: bool,
    limit: float,
    timeout: float,
    workers: int,
    deduplicate: bool,
) -> NearPairs:
    first, second = solver.first, solver.second
    screen, queries = Screen(second, profiles_of(second)), Queries(solver)
    originals = _originals(second, deduplicate)
    mirrored = is_square and solver.costs.is_symmetric
    near = [np.zeros((4, 0))] * (len(first) + 1)
    undecided = Event()

    def solve(block: slice, stop: Event) -> None:
        for i in range(block.start, block.stop):
            j, _ = screen.scan(queries, i, limit, start=i + 1 if mirrored else 0)
            j = j[j != i] if is_square else j
            distinct, place = np.unique(originals[j], return_inverse=True)
            left = np.full(len(distinct), i)
            distance, lower_bound = solver.solve(left, distinct, limit, timeout, stop=stop)
            if ((distance > limit) & (lower_bound <= limit)).any():
                undecided.set()
            found = np.array([left[place], j, distance[place], lower_bound[place]])
            near[i] = found[:, found[2] <= limit]

    with progress("Finding near pairs", len(first)) as advance:
        share_out(solve, len(first), workers, advance)
    found = np.concatenate(near, axis=1)
    i, j = found[:2].astype(np.int64)
    sizes = first.node_counts[i], second.node_counts[j]
    names = first.names, second.names
    return NearPairs(found[2], found[3], *sizes, *names, i=i, j=j, complete=not undecided.is_set())
