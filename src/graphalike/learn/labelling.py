"""Training pairs for edit distance: drawn at random, and labelled by the solver in bounded time."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.pairs import solve_pairs
from graphalike.graphs.data import GraphData, join
from graphalike.graphs.perturb import perturb
from graphalike.learn.batches import Positions

MAX_COPIES, MAX_COPIED_NODES = 50_000, 500_000
MAX_EDITS = 4
# The share of pairs that are two versions of one graph. Few random pairs are close, and yet a
# search is about close pairs.
NEAR_SHARE = 0.1
ORIGINAL_SHARE = 0.4
MIN_DATABASE, MAX_DATABASE = 20, 500
VALIDATION_SHARE = 0.2
# Hard pairs get their share of the time for at least this many; the solver's best path is then
# nearly always the shortest, long before that can be proven.
WANTED_PAIRS = 50_000
MIN_TIMEOUT, MAX_TIMEOUT = 0.001, 0.02
ROUND_SECONDS = 0.25


class Pool(NamedTuple):
    """The user's graphs, followed by edited copies of those that are for training."""

    data: GraphData
    training: Positions
    sources: Positions
    """The graph that each copy was made from."""

    @staticmethod
    def of(data: GraphData, training: Positions, copies: int, seed: int) -> Pool:
        rng = np.random.default_rng(seed)
        originals = data.take(training)
        room = MAX_COPIED_NODES / max(originals.node_counts.mean(), 1)
        sources = rng.integers(len(training), size=int(min(copies, MAX_COPIES, room)))
        edited = perturb(originals, sources, rng.integers(1, MAX_EDITS + 1, len(sources)), seed)
        # A larger copy would widen every batch that it is in.
        kept = np.flatnonzero(edited.node_counts <= originals.node_counts.max())
        return Pool(join([data, edited.take(kept)]), training, training[sources[kept]])

    def draw(self, count: int, rng: np.random.Generator) -> Positions:
        pairs = rng.choice(self.training, (count, 2))
        if len(self.sources):
            copies = rng.integers(len(self.sources), size=(count, 2))
            near = rng.random(count) < NEAR_SHARE
            pairs[near, 1] = self.sources[copies[near, 0]]
            edited = np.where(near[:, None], [True, False], rng.random((count, 2)) > ORIGINAL_SHARE)
            pairs[edited] = copies[edited] + len(self.data) - len(self.sources)
        return pairs


class Labels(NamedTuple):
    graphs: Positions
    similarity: NDArray[np.float32]
    exact: NDArray[np.bool_]


class Labeller:
    """Spends at most about `seconds` on validation and training pairs together."""

    def __init__(
        self, pool: Pool, seconds: float, workers: int, advance: Callable[[float], None]
    ) -> None:
        self.pool, self.seconds, self.workers, self.advance = pool, seconds, workers, advance
        self.timeout = min(max(seconds * workers / WANTED_PAIRS, MIN_TIMEOUT), MAX_TIMEOUT)
        self._solve(np.full((1, 2), pool.training[:2]))  # Compiling is not on the clock.
        self.started = time.monotonic()

    def table(self, held_out: Positions, pairs: int) -> Labels:
        """Held-out graphs against training graphs, a row at a time."""
        seconds = VALIDATION_SHARE * self.seconds
        # Even if every pair uses its whole time limit, there is time for several rows.
        affordable = seconds * self.workers / self.timeout / 10
        queries = held_out[: pairs // MIN_DATABASE]
        columns = max(MIN_DATABASE, min(MAX_DATABASE, affordable, pairs / len(queries)))
        database = self.pool.training[: int(columns)]
        grid = np.stack(np.meshgrid(queries, database, indexing="ij"), axis=2)
        return self._rounds(lambda rows: grid[rows].reshape(-1, 2), len(queries), 1, seconds)

    def training(self, pairs: int, rng: np.random.Generator) -> Labels:
        # Drawn beforehand, so that the pace of the rounds does not change the pairs.
        drawn = self.pool.draw(pairs, rng)
        return self._rounds(drawn.__getitem__, pairs, 64, self.seconds)

    def _rounds(
        self, items: Callable[[slice], Positions], count: int, size: int, deadline: float
    ) -> Labels:
        """Label items from the first on, until none is left or the deadline passes."""
        parts, done = [], 0
        while done < count:
            before = time.monotonic()
            parts.append(self._solve(items(slice(done, done + size))))
            done, now = done + size, time.monotonic()
            self.advance(len(parts[-1].graphs))
            left = self.started + deadline - now
            if left <= 0:
                break
            size = int(size * min(4, min(left, ROUND_SECONDS) / (now - before + 1e-9))) + 1
        return Labels(*map(np.concatenate, zip(*parts, strict=True)))

    def _solve(self, pairs: Positions) -> Labels:
        data, (left, right) = self.pool.data, np.ascontiguousarray(pairs.T)
        table = solve_pairs(data, data, left, right, None, self.timeout, self.workers)
        return Labels(pairs, table.similarity.astype(np.float32), table.exact)
