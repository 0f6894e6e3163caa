"""Search by edit distance: find good hits early, then spend the rest of the time proving them."""

from __future__ import annotations

import math
import time
from threading import Event
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import share_out
from graphalike.distance.costs import Costs
from graphalike.distance.duplicates import Duplicates
from graphalike.distance.limits import TOLERANCE, check_size
from graphalike.distance.pairs import Distances, PairSolver, Positions
from graphalike.distance.screen import Queries, Screen
from graphalike.distance.solver.batch import GRACE_SECONDS
from graphalike.fingerprints.sketch import sketch_distances, sketches_of
from graphalike.graphs.data import GraphData
from graphalike.index.summary import Summary
from graphalike.progress import progress

# The first pass tries k graphs and so many more, and gives each at most so many seconds.
FIRST_WIDTH, FIRST_SECONDS = 10, 0.001
# Passes narrower than this leave ties aside when time is limited.
SHORTLIST = 2000
# What one edit in the lower bound weighs beside the distance between sketches.
BOUND_WEIGHT = 6
# Up to this many candidates go to the solver in one call.
FEW = 48


class Found(NamedTuple):
    """Hits, nearest first."""

    positions: Positions
    distance: Distances
    lower_bound: Distances
    complete: bool


class Catalogue:
    """A collection, laid out for searching. Threads may share one."""

    def __init__(self, data: GraphData, summary: Summary) -> None:
        check_size(data)
        self.data, self.sketches = data, summary["sketch"]
        self.screen = Screen(data, summary["profile"], summary["shape"])
        self.duplicates = Duplicates(data, summary["shape"])


class Searcher:
    """Answers a set of queries against a catalogue, one query at a time."""

    def __init__(self, catalogue: Catalogue, queries: GraphData, costs: Costs | None) -> None:
        check_size(queries)
        self.catalogue = catalogue
        self.solver = PairSolver(queries, catalogue.data, costs)
        self.queries = Queries(self.solver)
        self.sketches = sketches_of(self.solver.first)
        _load_kernels(self)

    def promise(self, query: int, positions: Positions, bounds: Distances) -> Distances:
        """A guess at the order of the distances, from the sketches and the lower bounds."""
        guess = sketch_distances(self.sketches[query], self.catalogue.sketches, positions)
        return guess + bounds * (BOUND_WEIGHT / self.queries.typical_cost)

    def shortlist(self, query: int, count: int) -> Positions:
        """The graphs that promise most, in no order, without solving any."""
        positions, bounds = self.catalogue.screen.scan(self.queries, query, math.inf)
        return positions[_smallest(self.promise(query, positions, bounds), count)]

    def search(
        self,
        query: int,
        k: int | None,
        within: float,
        timeout: float,
        workers: int = 1,
        deduplicate: bool = True,
        stop: Event | None = None,
    ) -> Found:
        """The k nearest graphs within a distance. `stop` gives up early, from another thread."""
        return _Search(self, query, k, within, timeout, workers, deduplicate, stop).run()


class _Search:
    """One query's candidates, with what is known so far about the distance of each."""

    def __init__(
        self,
        searcher: Searcher,
        query: int,
        k: int | None,
        within: float,
        timeout: float,
        workers: int,
        deduplicate: bool,
        stop: Event | None,
    ) -> None:
        self.deadline = time.monotonic() + timeout
        self.searcher, self.query, self.workers = searcher, query, workers
        self.deduplicate, self.stop = deduplicate, stop
        self.within = within * (1 + TOLERANCE)
        screen = searcher.catalogue.screen
        self.positions, self.lower = screen.scan(searcher.queries, query, self.within)
        self.upper = np.full(len(self.positions), math.inf)
        self.is_ranking = k is not None
        self.k = len(self.positions) + 1 if k is None else k
        # Places among the candidates, which are in order of position, nearest first.
        self.hits = np.zeros(0, dtype=np.int64)
        self.timeout = timeout

    def run(self) -> Found:
        waiting = np.arange(len(self.positions))
        if self.timeout == math.inf and self.k >= len(waiting):
            self._refine(waiting, math.inf)
            waiting = waiting if self._must_end() else waiting[:0]
        else:
            waiting = self._widen(waiting)
        hits = self.hits
        # Within a radius, a hit is a hit even before its distance is proven.
        doubtful = len(waiting) and (self.is_ranking or not np.isin(waiting, hits).all())
        return Found(self.positions[hits], self.upper[hits], self.lower[hits], not doubtful)

    def _widen(self, waiting: Positions) -> Positions:
        """Try ever more of the most promising candidates, for ever longer. Return those left open.

        The early hits narrow the limit for all the rest, and no hard pair holds up the others.
        """
        guess = self.searcher.promise(self.query, self.positions, self.lower)
        width = max(1, min(self.k, len(waiting))) + FIRST_WIDTH
        allowance = min(FIRST_SECONDS, self.timeout / (2 * width))
        while len(waiting):
            # Against the clock, nearer graphs come first: they are cheaper to find than ties.
            ties = self.timeout == math.inf or width >= min(SHORTLIST, len(waiting))
            pool = waiting if ties else waiting[self._is_open(waiting, ties)]
            tried = pool[_smallest(guess[pool], width)]
            self._refine(tried[np.argsort(guess[tried], kind="stable")], allowance, ties)
            allowance *= 1.4 if width < len(waiting) else 6
            waiting, width = waiting[self._is_open(waiting)], 3 * width
            if self._must_end():
                break
        return waiting

    def _must_end(self) -> bool:
        return time.monotonic() >= self.deadline or bool(self.stop and self.stop.is_set())

    def _limits(self, places: Positions, ties: bool) -> float | Distances:
        """The distance up to which each candidate would be a hit.

        Ties go to the earlier graph. Without `ties`, only those already found count.
        """
        if len(self.hits) < self.k:
            return self.within
        last = self.hits[-1]
        tied = self.upper[last] * (1 + TOLERANCE)
        nearer = np.nextafter(self.upper[last] * (1 - TOLERANCE), -1)
        may_tie = (places <= last) & (ties | (self.upper[places] <= tied))
        return np.asarray(np.where(may_tie, tied, nearer))

    def _is_open(self, places: Positions, ties: bool = True) -> NDArray[np.bool_]:
        lower = self.lower[places]
        return (lower < self.upper[places]) & (lower <= self._limits(places, ties))

    def _refine(self, places: Positions, allowance: float, ties: bool = True) -> None:
        """Give the solver so many seconds on each of these."""
        distance, lower_bound = self._solve(places, allowance, ties)
        self.lower[places] = np.maximum(self.lower[places], lower_bound)
        self.upper[places] = upper = np.minimum(self.upper[places], distance)
        rivals = places[(upper <= self.within) & (upper < math.inf)]
        rivals = np.union1d(self.hits, rivals) if len(self.hits) else rivals
        self.hits = rivals[np.lexsort((rivals, self.upper[rivals]))[: self.k]]

    def _solve(
        self, places: Positions, allowance: float, ties: bool
    ) -> tuple[Distances, Distances]:
        positions, limits = self.positions[places], np.empty(len(places))
        limits[:] = self._limits(places, ties)
        copies: Positions | slice = slice(None)
        if self.deduplicate and len(places) > 1:
            originals = self.searcher.catalogue.duplicates.originals(positions, self.deadline)
            if (originals != positions).any():
                positions, limits, copies = _merge_copies(originals, limits)
        # Even the shortest time limit should give k hits.
        deadline = self.deadline + (GRACE_SECONDS if self.is_ranking and not len(self.hits) else 0)
        left, solver = np.full(len(positions), self.query), self.searcher.solver
        distance, lower_bound = np.full(len(left), math.inf), np.zeros(len(left))

        def solve(block: slice, stop: Event | None) -> None:
            if not block.start or time.monotonic() < deadline:
                distance[block], lower_bound[block] = solver.solve(
                    left[block],
                    positions[block],
                    limits[block],
                    allowance,
                    deadline,
                    stop,
                )

        if self.stop is not None or (len(left) <= FEW and self.workers == 1):
            solve(slice(0, len(left)), self.stop)
        else:
            with progress("Searching", len(left)) as advance:
                share_out(solve, len(left), self.workers, advance)
        return distance[copies], lower_bound[copies]


def _merge_copies(
    originals: Positions, limits: Distances
) -> tuple[Positions, Distances, Positions]:
    """Each original once, in the same order and with its widest limit, and where each copy went."""
    _, firsts, groups = np.unique(originals, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    copies = np.searchsorted(kept, firsts)[groups]
    widest = limits[kept]
    np.maximum.at(widest, copies, limits)
    return originals[kept], widest, copies


def _smallest(values: Distances, count: int) -> Positions:
    if count >= len(values):
        return np.arange(len(values))
    return np.sort(np.argpartition(values, count)[:count])


def _load_kernels(searcher: Searcher) -> None:
    """Compile or load them now, before a time limit runs."""
    global _loaded
    if not _loaded and len(searcher.solver.first) and len(searcher.catalogue.data):
        positions, bounds = searcher.catalogue.screen.scan(searcher.queries, 0, -1.0)
        searcher.promise(0, positions, bounds)
        first = np.zeros(1, dtype=np.int64)
        searcher.solver.solve(first, first, limit=-1.0)
        _loaded = True


_loaded = False
