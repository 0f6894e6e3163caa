"""`evaluate`: each test graph ranks the train graphs, and the ranking is scored."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from graphalike import metrics
from graphalike.blocks import count_workers
from graphalike.errors import GraphalikeError
from graphalike.evaluation.journal import Journal, Run
from graphalike.evaluation.methods import Method, as_method
from graphalike.evaluation.neural import is_architecture
from graphalike.evaluation.plot import plot_against_time
from graphalike.evaluation.runner import Runner
from graphalike.evaluation.split import Split, split_by_file
from graphalike.evaluation.truth import true_distances
from graphalike.formats.reading import read
from graphalike.graphs.convert import as_data
from graphalike.graphs.data import check_comparable
from graphalike.graphs.labels import DEFAULT, LabelArgument, Labelling
from graphalike.index.by_dress import Dress
from graphalike.metrics import Matrix

Order = Literal["distance", "similarity"]
Scores = dict[str, float | None]


@dataclass(frozen=True)
class Evaluation:
    """`scores[method][metric]`, as the mean over the seeds, and what they were measured on."""

    scores: dict[str, Scores]
    unseen_scores: dict[str, Scores]
    """The same for the `unseen` queries alone; empty if there are none."""
    deviations: dict[str, Scores]
    unseen_deviations: dict[str, Scores]
    """Standard deviations, for the methods that ran with several seeds."""
    runs: dict[str, list[Run]] = field(repr=False)
    """What each method predicted, for each seed."""
    queries: int
    unseen: int
    """Queries with no isomorphic copy in the database."""
    database: int
    order: Order
    settled: float
    """The share of true distances that are proven or given; the others are upper bounds."""

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw accuracy against time, as an .svg or .png file."""
        plot_against_time(self.scores, self.deviations, path)


def evaluate(
    graphs: Any,
    methods: Any = "dress",
    *,
    queries: Any = None,
    distances: Any = None,
    order: Order | None = None,
    count_ties: bool = True,
    node_label: LabelArgument = DEFAULT,
    edge_label: LabelArgument = DEFAULT,
    timeout: float | None = 1.0,
    minutes: float = 5,
    seeds: int = 1,
    workers: int | None = None,
    cache: bool = True,
    keep: str | os.PathLike[str] | None = None,
) -> Evaluation:
    """Measure how well each method ranks a database by unit-cost edit distance.

    Args:
        graphs: A folder or an archive with train and test graphs, or what `read` made of one.
            With `queries`, it is the database alone.
        methods: "dress", "size", "ged", "beam", "hungarian", "vj", "hed", a `Dress`, an
            architecture to train or its name, a model, a function, a matrix or a `Method`; or a
            list of them; or a mapping from names to them.
        distances: The true distances (queries, database), as an array or a file. The solver
            finds those not given, in at most `timeout` seconds a pair, and keeps them in a cache.
        order: What the true ranking goes by. Left out, it is the similarity if a method predicts
            that, and otherwise the distance.
        count_ties: Whether p@k accepts every graph that ties with the true k-th.
        minutes: The budget of each training. Each architecture is trained `seeds` times.
        cache: Whether to keep solved distances, and unfinished work so that the same call carries
            on after a kill.
        keep: A folder in which trained models and predictions stay, for later calls to reuse.
    """
    if not isinstance(seeds, Integral) or seeds < 1:
        raise GraphalikeError(f"seeds must be a whole number above 0, not {seeds!r}.")
    if not isinstance(minutes, Real) or not 0 < minutes < math.inf:
        raise GraphalikeError(f"minutes must be a number above 0, not {minutes!r}.")
    if order not in (None, "distance", "similarity"):
        raise GraphalikeError(f'order is "distance" or "similarity", not {order!r}.')
    chosen = {name: as_method(x, timeout, workers) for name, x in _by_name(methods).items()}
    if order is None:
        learned = any(method.meaning == "similarity" for method in chosen.values())
        order = "similarity" if learned else "distance"
    split = _split(graphs, queries, node_label, edge_label)
    journal = Journal(split, keep, cache)
    runner = Runner(split, journal, minutes, count_workers(workers))
    # What the user gave comes first, so that a mistake in it does not wait for the long work.
    given = {name: runner.runs(name, x, seeds) for name, x in chosen.items() if type(x) is Method}
    truth = true_distances(split, distances, timeout, workers, cache)
    runs = {name: given.get(name) or runner.runs(name, x, seeds) for name, x in chosen.items()}
    sizes, unseen = split.mean_sizes(), truth.distance.min(axis=1) > 0

    def table(rows: Any) -> tuple[dict[str, Scores], dict[str, Scores]]:
        true = _Estimate.of(truth.distance[rows], "distance", sizes[rows])

        def measured(run: Run, meaning: str) -> Scores:
            ours = _Estimate.of(run.values[rows], meaning, sizes[rows])
            return _measure(ours, true, order, count_ties) | {"seconds a pair": run.seconds}

        each = {name: [measured(run, chosen[name].meaning) for run in runs[name]] for name in runs}
        return (
            {name: _over_seeds(np.mean, scores) for name, scores in each.items()},
            {name: _over_seeds(_deviation, x) for name, x in each.items() if len(x) > 1},
        )

    scores, deviations = table(slice(None))
    unseen_scores, unseen_deviations = table(unseen) if unseen.any() else ({}, {})
    journal.finish()
    return Evaluation(
        scores=scores,
        unseen_scores=unseen_scores,
        deviations=deviations,
        unseen_deviations=unseen_deviations,
        runs=runs,
        queries=len(split.queries),
        unseen=int(unseen.sum()),
        database=len(split.database),
        order=order,
        settled=float(truth.settled.mean()),
    )


@dataclass(frozen=True)
class _Estimate:
    """One matrix for each order; larger is more alike in both."""

    by: Mapping[Order, Matrix]
    calibrated: bool

    @staticmethod
    def of(values: Matrix, meaning: str, sizes: Matrix) -> _Estimate:
        if meaning == "distance":
            return _Estimate({"distance": -values, "similarity": np.exp(-values / sizes)}, True)
        if meaning == "similarity":
            # Rounded, so that the logarithm's noise does not tell equal distances apart.
            closeness = (np.log(values.clip(min=1e-300)) * sizes).round(9)
            return _Estimate({"distance": closeness, "similarity": values}, True)
        return _Estimate({"distance": values, "similarity": values}, False)


def _measure(ours: _Estimate, true: _Estimate, order: Order, count_ties: bool) -> Scores:
    alike = ours.by["similarity"], true.by["similarity"]
    return {
        "mse": metrics.mse(*alike) if ours.calibrated else None,
        **metrics.ranking_metrics(ours.by[order], alike[1], true.by[order], count_ties),
        # Its gain is the similarity, so it goes by that in either order.
        f"ndcg@{metrics.NDCG_CUTOFF}": metrics.ndcg_at(metrics.NDCG_CUTOFF, *alike),
    }


def _over_seeds(summarise: Callable[[Any], Any], runs: list[Scores]) -> Scores:
    return {
        metric: None if first is None else float(summarise([run[metric] for run in runs]))
        for metric, first in runs[0].items()
    }


def _deviation(values: list[float]) -> Any:
    return np.std(values, ddof=1)


def _by_name(methods: Any) -> Mapping[str, Any]:
    if isinstance(methods, Mapping):
        return methods
    named: dict[str, Any] = {}
    for method in methods if isinstance(methods, list | tuple) else [methods]:
        is_text = isinstance(method, str | os.PathLike | Dress)
        name = str(method) if is_text else getattr(method, "__name__", type(method).__name__)
        name = method.name if is_architecture(method) else name
        named[f"{name} {len(named) + 1}" if name in named else name] = method
    return named


def _split(
    graphs: Any, queries: Any, node_label: LabelArgument, edge_label: LabelArgument
) -> Split:
    if isinstance(graphs, str | os.PathLike):
        graphs = read(graphs, node_label, edge_label)
    database = as_data(graphs, Labelling.of(node_label, edge_label))
    if queries is None:
        return split_by_file(database)
    split = Split(as_data(queries, database.labelling), database)
    if not all(split.shape):
        raise GraphalikeError("Evaluation needs at least one query and one graph to rank.")
    check_comparable(*split)
    return split
