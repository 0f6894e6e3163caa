"""Running and timing each method, once for each seed if it is trained."""

from __future__ import annotations

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from graphalike.errors import GraphalikeError
from graphalike.evaluation.journal import Journal, Run
from graphalike.evaluation.matrices import as_matrix
from graphalike.evaluation.methods import BuiltIn, Method
from graphalike.evaluation.neural import Trainee, score_with
from graphalike.evaluation.split import Split
from graphalike.graphs.graphset import GraphSet


@dataclass(frozen=True)
class Runner:
    split: Split
    journal: Journal
    minutes: float
    workers: int

    def runs(self, name: str, method: Method | Trainee, seeds: int) -> list[Run]:
        if isinstance(method, Trainee):
            return [self._trained(name, method, seed) for seed in range(seeds)]
        stem = None
        if isinstance(method, BuiltIn) and method.key:
            stem = self.journal.stem(method.key.split()[0], method.key, self.workers)
        return [self.journal.once(stem, partial(self._predict, name, method))]

    def _trained(self, name: str, trainee: Trainee, seed: int) -> Run:
        design = trainee.architecture
        settings = design, float(self.minutes), self.workers
        stem = self.journal.stem(f"{design.name}-seed{seed}", *settings)
        return self.journal.once(stem, partial(self._train_and_predict, name, trainee, seed, stem))

    def _train_and_predict(self, name: str, trainee: Trainee, seed: int, stem: Path | None) -> Run:
        model = trainee.model(self.split.database, self.minutes, seed, self.workers, stem)
        run = self._predict(name, BuiltIn(partial(score_with, model, self.workers)))
        return run._replace(training=model.report)

    def _predict(self, name: str, method: Method) -> Run:
        found, seconds = method.predict, None
        if callable(found):
            queries, database = map(GraphSet, self.split)
            if method.warm_up:
                found(queries[:1], database[:2])
            start = time.perf_counter()
            found = found(queries, database)
            seconds = (time.perf_counter() - start) / (len(queries) * len(database))
        values = as_matrix(found, self.split, f"The result of {name}")
        if not np.isfinite(values).all():
            raise GraphalikeError(f"The result of {name} has missing or infinite values.")
        return Run(values, seconds)
