"""The training loop: a schedule that fits the budget, checks on validation, and early stopping."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from graphalike.learn.batches import Store
from graphalike.learn.checkpoint import Checkpoint, with_prefix, without_prefix
from graphalike.learn.lessons import Lesson
from graphalike.learn.networks.base import Network
from graphalike.learn.scoring import score_pairs
from graphalike.learn.steps import Step, Stepper, batch_shapes, plan_epoch

# These are shares of the budget.
WARM_UP, DECAY = 0.02, 0.8
# A batch holds graphs of like size, so its statistics are not the collection's. From here on, the
# network learns under the fixed statistics that it will score with.
FREEZE_NORMS = 0.2
CHECK_EVERY = 0.05
# With no gain for this long, training cools down and stops.
PATIENCE, COOL_DOWN = 0.35, 0.1
MAX_CHECKING = 0.08
# Steps queued on a GPU between two looks at the clock.
QUEUED_STEPS = 8


class Budget(NamedTuple):
    """Training ends when either is used up. One of them may be infinite."""

    seconds: float
    pairs: float


@dataclass
class Course:
    """How far a training has come."""

    seconds: float = 0
    pairs: int = 0
    end: float = 1
    """The share of the budget at which it stops."""
    best_error: float = math.inf
    best_at: float = 0
    next_check: float = CHECK_EVERY
    check_seconds: float = 0

    def share(self, budget: Budget) -> float:
        """How much of the budget is used. Time is kept in hand for the last check."""
        seconds = max(budget.seconds - self.check_seconds, budget.seconds / 2)
        return max(self.seconds / seconds, self.pairs / budget.pairs)

    def rate(self, share: float) -> float:
        """The learning rate over its peak."""
        rate = min(0.01 + share / WARM_UP, 1, (1 - share) / DECAY)
        return max(0, rate * min(1, (self.end - share) / COOL_DOWN) if self.end < 1 else rate)


class Fitting:
    """One run of the loop, from the start or from where the checkpoint left off."""

    def __init__(
        self, network: Network, store: Store, lesson: Lesson, budget: Budget, checkpoint: Checkpoint
    ) -> None:
        self.network, self.store, self.lesson = network, store, lesson
        self.budget, self.checkpoint = budget, checkpoint
        self.stepper = Stepper(network, store, lesson)
        self.course = Course()
        self.best: dict[str, torch.Tensor] = {}
        self.best_scores = np.zeros(0, np.float32)
        if "fitting" in checkpoint.parts:
            facts, tensors = checkpoint.parts["fitting"]
            self.course, self.best = Course(**facts), without_prefix("best", tensors)
            self.best_scores = tensors["scores"].numpy()
            network.load_state_dict(without_prefix("network", tensors))
            self.stepper.optimiser.restore(without_prefix("optimiser", tensors))

    def run(self, seed: int, advance: Callable[[float], None]) -> NDArray[np.float32]:
        """Leave the best weights in the network, and return their scores on validation."""
        course, started = self.course, time.monotonic() - self.course.seconds
        shown = 0.0
        for count, step in enumerate(self._steps(np.random.default_rng([seed, course.pairs]))):
            if not self.stepper.on_cuda or count % QUEUED_STEPS == 0:
                self.stepper.wait()
                course.seconds = time.monotonic() - started
                share = course.share(self.budget)
                advance(min(share, 1) - shown)
                shown = min(share, 1)
                if share >= course.end and course.pairs:
                    break
                self._between_steps(share)
            self.stepper(step)
            course.pairs += step.shape.pairs
        self._check(course.end)
        course.seconds = time.monotonic() - started
        self.network.load_state_dict(self.best)
        return self.best_scores

    def _steps(self, rng: np.random.Generator) -> Iterator[Step]:
        pairs = self.lesson.draw(rng)
        shapes = batch_shapes(self.store, len(pairs.targets))
        while True:
            yield from plan_epoch(self.store, shapes, pairs, rng)
            pairs = self.lesson.draw(rng)

    def _between_steps(self, share: float) -> None:
        if share >= self.course.next_check:
            self._check(share)
        if self.checkpoint.due:
            tensors = {
                **with_prefix("network", self.network.state_dict()),
                **with_prefix("optimiser", self.stepper.optimiser.state()),
                **with_prefix("best", self.best),
                "scores": torch.from_numpy(self.best_scores),
            }
            self.checkpoint.save("fitting", asdict(self.course), tensors)
        if self.network.training != (share < FREEZE_NORMS):
            self.network.train(share < FREEZE_NORMS)
        self.stepper.optimiser.rate.fill_(self.network.learning_rate * self.course.rate(share))

    def _check(self, share: float) -> None:
        course, started = self.course, time.monotonic()
        self.network.eval()
        scores = score_pairs(self.network, self.store, self.lesson.validation.graphs)
        error = self.lesson.error(scores)
        if error < course.best_error or not self.best:
            course.best_error, course.best_at, self.best_scores = error, share, scores
            self.best = {name: value.clone() for name, value in self.network.state_dict().items()}
        elif share - course.best_at >= PATIENCE:
            course.end = min(course.end, share + COOL_DOWN)
        course.check_seconds = time.monotonic() - started
        affordable = course.check_seconds / MAX_CHECKING / self.budget.seconds
        course.next_check = share + max(CHECK_EVERY, affordable)
