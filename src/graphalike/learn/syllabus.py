"""From the user's graphs, and any answers with them, to a lesson with held-out graphs."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.graphs.data import GraphData
from graphalike.learn.batches import Positions
from graphalike.learn.checkpoint import Checkpoint
from graphalike.learn.files import Contents
from graphalike.learn.fitting import Budget
from graphalike.learn.labelling import Labeller, Pool
from graphalike.learn.lessons import Classification, Lesson, Pairs, Regression, group_pairs
from graphalike.learn.supervision import NO_GROUP
from graphalike.progress import progress

MIN_GRAPHS, MIN_GROUPS = 4, 4
MAX_QUERIES = 200
# A larger collection is sampled: no budget would get through its pairs.
MAX_NODES = 1_000_000
LABELLING_SHARE = 0.2
MAX_LABELS = 3_000_000
# About how many pairs a second are worth labelling, by device.
LABELS_PER_SECOND = {"cpu": 4_000, "cuda": 50_000}
PAIRS_PER_COPY = 20
VALIDATION_PER_LABEL, MIN_VALIDATION, MAX_VALIDATION = 0.02, 1_000, 60_000
CHEAP_NODES, FEWEST_ON_LARGE_GRAPHS = 40, 100


class Prepared(NamedTuple):
    lesson: Lesson
    training: Positions
    held_out: Positions
    """Positions in `lesson.data` of the user's own graphs."""
    facts: dict[str, Any]
    """For the report."""
    score_range: tuple[float, float] = (0.0, 1.0)


@dataclass(frozen=True)
class Syllabus:
    data: GraphData
    validation: float
    budget: Budget
    device: torch.device
    seed: int

    def for_ged(self, edited_copies: bool, workers: int, checkpoint: Checkpoint) -> Prepared:
        if len(self.data) < MIN_GRAPHS:
            raise GraphalikeError(
                f"Training needs {MIN_GRAPHS} graphs or more, not {len(self.data)}."
            )
        training, held_out = self._split(np.arange(len(self.data)), 1, most=MAX_QUERIES)
        training = training[: max(2, (self.data.node_counts[training].cumsum() <= MAX_NODES).sum())]
        data = self.data.take(np.concatenate([training, held_out]))
        training, held_out = np.split(np.arange(len(data)), [len(training)])
        copies = edited_copies * self._labels // PAIRS_PER_COPY
        pool = Pool.of(data, training, copies, self.seed)
        if "labels" not in checkpoint.parts:
            checkpoint.save("labels", *self._label(pool, held_out, workers))
        facts, tensors = checkpoint.parts["labels"]
        validation, pairs = (
            Pairs(tensors[f"{part} graphs"].long().numpy(), tensors[f"{part} targets"].numpy())
            for part in ("validation", "training")
        )
        queries = np.unique(validation.graphs[:, 0])
        lesson = Regression(pool.data, validation, pairs, len(queries))
        return Prepared(lesson, training, queries, facts)

    def for_groups(self, group_of: NDArray[np.int64]) -> Prepared:
        groups, sizes = np.unique(group_of[group_of != NO_GROUP], return_counts=True)
        if (sizes > 1).sum() < MIN_GROUPS:
            raise GraphalikeError(
                f"Training needs {MIN_GROUPS} groups of two graphs or more, so that some can be "
                f"held out; there are {(sizes > 1).sum()}."
            )
        held_groups = self._split(groups[sizes > 1], 2)[1]
        held = np.isin(group_of, held_groups)
        training, held_out = np.flatnonzero(~held & (group_of != NO_GROUP)), np.flatnonzero(held)
        rng = np.random.default_rng(self.seed)
        rounds = min(-(-self._validation_pairs // (2 * len(held_out))), 20)
        validation = self._sample(group_pairs(group_of, held_out, rng, rounds))
        lesson = Classification(self.data, validation, group_of, training, self.device)
        facts = {
            "training groups": len(groups) - len(held_groups),
            "held-out groups": len(held_groups),
        }
        return Prepared(lesson, training, held_out, facts)

    def for_scores(self, graphs: Positions, scores: NDArray[np.float64]) -> Prepared:
        low, high = float(scores.min()), float(scores.max())
        if low >= 0 and high <= 1 and high - low > 0.5:
            low, high = 0.0, 1.0
        pairs = Pairs(graphs, ((scores - low) / (high - low)).astype(np.float32))
        used, uses = np.unique(graphs, return_counts=True)
        # Holding out a graph that most pairs have, such as the one reference, would leave no pairs.
        held_out = self._split(used[uses <= len(graphs) / 2], 1)[1]
        held = np.isin(graphs[:, 0], held_out) | np.isin(graphs[:, 1], held_out)
        if held.all() or not held.any():
            raise GraphalikeError("There are too few scored pairs to hold some of the graphs out.")
        lesson = Regression(self.data, self._sample(pairs.take(held)), pairs.take(~held))
        facts = {"labelled pairs": int((~held).sum())}
        return Prepared(lesson, np.unique(graphs[~held]), held_out, facts, (low, high))

    @property
    def _labels(self) -> int:
        rate = LABELS_PER_SECOND[self.device.type]
        return int(max(100, min(self.budget.pairs, self.budget.seconds * rate, MAX_LABELS)))

    @property
    def _validation_pairs(self) -> int:
        pairs = np.clip(self._labels * VALIDATION_PER_LABEL, MIN_VALIDATION, MAX_VALIDATION)
        if self.budget.seconds < np.inf:
            # One check on large graphs could otherwise outlast the whole budget.
            pairs /= np.mean(np.maximum(1, self.data.node_counts / CHEAP_NODES) ** 2)
        return max(int(pairs), FEWEST_ON_LARGE_GRAPHS)

    def _split(self, items: Positions, fewest: int, most: int = 10**9) -> list[Positions]:
        """The items for training and those held out, each in random order."""
        held = min(max(round(len(items) * self.validation), fewest), most, len(items) - 2)
        return np.split(np.random.default_rng(self.seed).permutation(items), [len(items) - held])

    def _sample(self, pairs: Pairs) -> Pairs:
        order = np.random.default_rng(self.seed).permutation(len(pairs.targets))
        return pairs.take(order[: self._validation_pairs])

    def _label(self, pool: Pool, held_out: Positions, workers: int) -> Contents:
        with progress("Labelling pairs", None) as advance:
            labeller = Labeller(pool, LABELLING_SHARE * self.budget.seconds, workers, advance)
            table = labeller.table(held_out, self._validation_pairs)
            pairs = labeller.training(self._labels, np.random.default_rng([self.seed, 1]))
        facts = {
            "edited copies": len(pool.sources),
            "labelled pairs": len(pairs.graphs),
            "share of labels proven": float(pairs.exact.mean()),
            "share of held-out labels proven": float(table.exact.mean()),
            "labelling seconds": time.monotonic() - labeller.started,
        }
        tensors = {}
        for part, labels in ("validation", table), ("training", pairs):
            tensors[f"{part} graphs"] = torch.from_numpy(labels.graphs).int()
            tensors[f"{part} targets"] = torch.from_numpy(labels.similarity)
        return Contents(facts, tensors)
