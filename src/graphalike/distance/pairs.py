"""Runs the solver on listed pairs of graphs."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import count_workers, cut
from graphalike.cluster import spread
from graphalike.distance.costs import UNIT_COSTS, Costs
from graphalike.distance.limits import as_limit, check_size
from graphalike.distance.solver.batch import solve_batch
from graphalike.distance.solver.setup import Graphs, Job
from graphalike.distance.table import Table
from graphalike.distance.terms import make_terms
from graphalike.errors import GraphalikeError
from graphalike.graphs.data import GraphData, check_comparable
from graphalike.jit import frozen
from graphalike.progress import progress

Positions = NDArray[np.int64]
Distances = NDArray[np.float64]

# The kernel returns this often, so that Python can see Ctrl-C.
SLICE_SECONDS = 0.05
# A worker's memory. Only the pages that a pair touches become real.
ARENA_BYTES = 64 << 20
# Pricing labels runs in Python. Past so many labels, it is done for so many pairs at a time.
MANY_LABELS, PRICED_PAIRS = 256, 16

_NO_MAPPING = np.zeros(0, dtype=np.int32)
_idle_arenas: list[NDArray[np.uint8]] = []


def kernel_view(data: GraphData) -> Graphs:
    return Graphs(
        frozen(data.node_offsets),
        frozen(data.edge_offsets),
        frozen(data.edges),
        frozen(data.node_labels.codes),
        frozen(data.edge_labels.codes),
    )


class PairSolver:
    """Distances from graphs of `first` to graphs of `second`. Threads may share one.

    The graphs must be within the size limit: see `check_size`.
    """

    def __init__(
        self, first: GraphData, second: GraphData, costs: Costs | None, method: str = "exact"
    ) -> None:
        if not isinstance(costs, Costs | None):
            raise GraphalikeError(f"costs must be a `Costs`, not {costs!r}.")
        if first is not second:
            check_comparable(first, second)
            first = first.recoded(second)
        self.first, self.second, self.costs = first, second, costs or UNIT_COSTS
        self.method, self._kernel = method, _kernel_for(method)
        self._graphs = kernel_view(first), kernel_view(second)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker uses its own compiled kernel, and has no use for the user's columns."""
        first, second = (
            replace(data, columns={}, node_names=None) for data in (self.first, self.second)
        )
        return PairSolver, (
            first,
            first if self.first is self.second else second,
            self.costs,
            self.method,
        )

    def solve(
        self,
        left: Positions,
        right: Positions,
        limit: float | Distances = math.inf,
        timeout: float = math.inf,
        deadline: float = math.inf,
        stop: Event | None = None,
        mapping: NDArray[np.int32] = _NO_MAPPING,
    ) -> tuple[Distances, Distances]:
        """Return the distance and the lower bound of each pair (left[i], right[i]).

        Work on a pair ends once its lower bound passes `limit`, or after `timeout` seconds. Pairs
        not reached by `deadline` on the monotonic clock keep the bounds infinity and 0.
        `mapping` receives the image of each node of the last left graph, or -1.
        """
        count = len(left)
        limits, distance, lower_bound = np.empty(count), np.empty(count), np.zeros(count)
        limits[:], distance[:] = limit, math.inf
        labels = len(self.first.node_labels.vocabulary)
        if self.costs.depends_on_labels and labels > MANY_LABELS and count > PRICED_PAIRS:
            for part in cut(count, PRICED_PAIRS):
                distance[part], lower_bound[part] = self.solve(
                    left[part], right[part], limits[part], timeout, deadline, stop, mapping
                )
                if time.monotonic() >= deadline or (stop and stop.is_set()):
                    break
            return distance, lower_bound

        substitution: float | Distances
        if self.costs.depends_on_labels:
            graphs, left, right, substitution = self._with_cost_table(left, right)
        else:
            graphs, substitution = self._graphs, self.least_substitution()
        edge_labels = len(self.first.edge_labels.vocabulary)
        terms, table = make_terms(self.costs, substitution, self.first.directed, edge_labels)
        job = Job(left, right, limits, float(timeout), deadline, distance, lower_bound, mapping)

        arena = _take_arena()
        position, resume = 0, False
        while position < count and not (stop and stop.is_set()):
            position, resume, needed = self._kernel(
                arena, *graphs, terms, table, job, position, resume, SLICE_SECONDS
            )
            if needed:
                arena = np.empty(2 * needed + ARENA_BYTES, dtype=np.uint8)
            elif not resume and time.monotonic() >= deadline:
                break
        if len(arena) == ARENA_BYTES:
            _idle_arenas.append(arena)
        return distance, lower_bound

    def least_substitution(self) -> float:
        """No change of a node's label costs less."""
        if len(self.first.node_labels.vocabulary) <= 1:
            return 0.0
        return self.costs.least_node_substitute

    def _with_cost_table(
        self, left: Positions, right: Positions
    ) -> tuple[tuple[Graphs, Graphs], Positions, Positions, Distances]:
        """Cut out these pairs' graphs, and price only the labels that they use."""
        sides = []
        for data, chosen in ((self.first, left), (self.second, right)):
            distinct, places = np.unique(chosen, return_inverse=True)
            sides.append((data.take(distinct), places))
        (first, left), (second, right) = sides
        ours, theirs = first.node_labels.compacted(), second.node_labels.compacted()
        price = self.costs.substitute_node
        table = np.array([[price(a, b) for b in theirs.vocabulary] for a in ours.vocabulary])
        graphs = (
            kernel_view(first)._replace(node_labels=frozen(ours.codes)),
            kernel_view(second)._replace(node_labels=frozen(theirs.codes)),
        )
        return graphs, left, right, table.reshape(len(ours.vocabulary), len(theirs.vocabulary))


def _kernel_for(method: str) -> Callable[..., tuple[int, bool, int]]:
    if method == "exact":
        return solve_batch
    from graphalike.distance.classic.batch import METHODS, approximate_batch

    if method not in METHODS:
        raise GraphalikeError(f"method is exact, {', '.join(METHODS)}, not {method!r}.")
    return partial(approximate_batch, METHODS.index(method))


def _take_arena() -> NDArray[np.uint8]:
    try:
        return _idle_arenas.pop()
    except IndexError:
        return np.empty(ARENA_BYTES, dtype=np.uint8)


def solve_pairs(
    first: GraphData,
    second: GraphData,
    left: Positions,
    right: Positions,
    costs: Costs | None = None,
    timeout: float | None = 1.0,
    workers: int | None = None,
) -> Table:
    """The distance from first[left[i]] to second[right[i]], with `timeout` seconds for each."""
    check_size(first)
    check_size(second)
    solver, seconds = PairSolver(first, second, costs), as_limit("timeout", timeout)
    # Indexing checks the positions, which the kernel would not.
    left, right = np.arange(len(first))[left], np.arange(len(second))[right]
    bounds = np.empty((2, len(left)))

    def solve(block: slice, stop: Event) -> tuple[Distances, Distances]:
        return solver.solve(left[block], right[block], timeout=seconds, stop=stop)

    def record(block: slice, found: tuple[Distances, Distances]) -> None:
        bounds[:, block] = found

    with progress("Solving pairs", len(left)) as advance:
        spread(solve, len(left), record, count_workers(workers), advance)
    return Table(bounds[0], bounds[1], first.node_counts[left], second.node_counts[right])
