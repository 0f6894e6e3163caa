"""Distances between all pairs of graphs, or just the near ones."""

from __future__ import annotations

import os
from threading import Event
from typing import Any, overload

import numpy as np

from graphalike.blocks import count_workers
from graphalike.cluster import gather, using
from graphalike.distance.costs import Costs
from graphalike.distance.duplicates import originals_of
from graphalike.distance.limits import TOLERANCE, as_limit, check_size
from graphalike.distance.matrix import all_pairs
from graphalike.distance.pairs import Distances, PairSolver
from graphalike.distance.screen import Queries, Screen, profiles_of
from graphalike.distance.shapes import shape_hashes
from graphalike.distance.table import NearPairs, Table
from graphalike.errors import GraphalikeError
from graphalike.files import located
from graphalike.graphs.convert import as_comparable, as_data
from graphalike.graphs.labels import DEFAULT, LabelArgument, Labelling
from graphalike.progress import progress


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
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> Table:
    """The distance from each graph of `first` to each of `second`, or of `first` itself.

    With `within`, only the pairs up to that distance are listed, and no full table is built.
    `timeout` is in seconds for each pair. `method` is as in `ged`. `out` names a folder that
    holds the table in place of memory; the same call goes on with it after a kill. `executor` is
    a Dask client or its scheduler's address.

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
    if within is not None and (method != "exact" or out is not None):
        raise GraphalikeError("Pairs `within` a distance need the exact method, and take no `out`.")
    # The classic methods depend on the order of nodes and of graphs, so they run on every pair.
    is_square, deduplicate = second is None and method == "exact", deduplicate and method == "exact"
    with using(executor):
        if within is None:
            folder = None if out is None else located(out)
            return all_pairs(solver, is_square, seconds, threads, deduplicate, folder)
        limit = as_limit("within", within) * (1 + TOLERANCE)
        return _near_pairs(solver, is_square, limit, seconds, threads, deduplicate)


def _near_pairs(
    solver: PairSolver,
    is_square: bool,
    limit: float,
    timeout: float,
    workers: int,
    deduplicate: bool,
) -> NearPairs:
    first, second = solver.first, solver.second
    shapes = shape_hashes(second)
    screen, queries = Screen(second, profiles_of(second), shapes), Queries(solver)
    originals = originals_of(second, deduplicate, shapes)
    mirrored = is_square and solver.costs.is_symmetric

    def solve(block: slice, stop: Event) -> Distances:
        """Rows of i, j, distance and lower bound, for the pairs that are not proven to be far."""
        rows = []
        for i in range(block.start, block.stop):
            j, _ = screen.scan(queries, i, limit, start=i + 1 if mirrored else 0)
            j = j[j != i] if is_square else j
            distinct, place = np.unique(originals[j], return_inverse=True)
            left = np.full(len(distinct), i)
            distance, lower_bound = solver.solve(left, distinct, limit, timeout, stop=stop)
            found = np.array([left[place], j, distance[place], lower_bound[place]])
            rows.append(found[:, found[3] <= limit])
        return np.concatenate(rows, axis=1)

    with progress("Finding near pairs", len(first)) as advance:
        not_far = np.hstack([np.zeros((4, 0)), *gather(solve, len(first), workers, advance)])
    found = not_far[:, not_far[2] <= limit]
    i, j = found[:2].astype(np.int64)
    sizes = first.node_counts[i], second.node_counts[j]
    names = first.names, second.names
    return NearPairs(
        found[2],
        found[3],
        *sizes,
        *names,
        i=i,
        j=j,
        complete=found.shape == not_far.shape,
        is_square=is_square,
        mirrored=mirrored,
    )
