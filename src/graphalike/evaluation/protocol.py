"""`evaluate`: each test graph ranks the train graphs, and the ranking is scored."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from graphalike import metrics
from graphalike.errors import GraphalikeError
from graphalike.evaluation.matrices import as_matrix
from graphalike.evaluation.methods import Method, as_method
from graphalike.evaluation.split import Split, split_by_file
from graphalike.evaluation.truth import true_distances
from graphalike.formats.reading import read
from graphalike.graphs.convert import as_data
from graphalike.graphs.data import check_comparable
from graphalike.graphs.graphset import GraphSet
from graphalike.graphs.labels import DEFAULT, LabelArgument, Labelling
from graphalike.index.by_dress import Dress
from graphalike.metrics import Matrix

Order = Literal["distance", "similarity"]
Scores = dict[str, float | None]


@dataclass(frozen=True)
class Evaluation:
    """`scores[method][metric]`, and what they were measured on."""

    scores: dict[str, Scores]
    unseen_scores: dict[str, Scores]
    """The same for the `unseen` queries alone; empty if there are none."""
    queries: int
    unseen: int
    """Queries with no isomorphic copy in the database."""
    database: int
    order: Order
    settled: float
    """The share of true distances that are proven or given; the others are upper bounds."""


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
    workers: int | None = None,
    cache: bool = True,
) -> Evaluation:
    """Measure how well each method ranks a database by unit-cost edit distance.

    Args:
        graphs: A folder or an archive with train and test graphs, or what `read` made of one.
            With `queries`, it is the database alone.
        methods: "dress", "size", "ged", a `Dress`, a model, a function, a matrix or a `Method`;
            or a list of them; or a mapping from names to them.
        distances: The true distances (queries, database), as an array or a file. The solver
            finds those not given, in at most `timeout` seconds a pair, and keeps them in a cache.
        order: What the true ranking goes by. Left out, it is the similarity if a method predicts
            that, and otherwise the distance.
        count_ties: Whether p@k accepts every graph that ties with the true k-th.
    """
    if order not in (None, "distance", "similarity"):
        raise GraphalikeError(f'order is "distance" or "similarity", not {order!r}.')
    chosen = {name: as_method(x, timeout, workers) for name, x in _by_name(methods).items()}
    if order is None:
        learned = any(method.meaning == "similarity" for method in chosen.values())
        order = "similarity" if learned else "distance"
    split = _split(graphs, queries, node_label, edge_label)
    # Predictions come first, so that a mistake in one does not wait for the solver.
    predictions = {name: _predict(name, method, split) for name, method in chosen.items()}
    truth = true_distances(split, distances, timeout, workers, cache)
    sizes, unseen = split.mean_sizes(), truth.distance.min(axis=1) > 0

    def table(rows: Any) -> dict[str, Scores]:
        true = _Estimate.of(truth.distance[rows], "distance", sizes[rows])
        return {
            name: _measure(
                _Estimate.of(values[rows], chosen[name].meaning, sizes[rows]),
                true,
                order,
                count_ties,
            )
            | {"seconds a pair": seconds}
            for name, (values, seconds) in predictions.items()
        }

    return Evaluation(
        scores=table(slice(None)),
        unseen_scores=table(unseen) if unseen.any() else {},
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
    ranked, alike = (ours.by[order], true.by[order]), (ours.by["similarity"], true.by["similarity"])
    return {
        "mse": metrics.mse(*alike) if ours.calibrated else None,
        "spearman": metrics.spearman(*ranked),
        "kendall": metrics.kendall(*ranked),
        **{f"p@{k}": metrics.precision_at(k, *ranked, count_ties) for k in metrics.CUTOFFS},
        f"ndcg@{metrics.NDCG_CUTOFF}": metrics.ndcg_at(metrics.NDCG_CUTOFF, *alike),
    }


def _by_name(methods: Any) -> Mapping[str, Any]:
    if isinstance(methods, Mapping):
        return methods
    named: dict[str, Any] = {}
    for method in methods if isinstance(methods, list | tuple) else [methods]:
        is_text = isinstance(method, str | os.PathLike | Dress)
        name = str(method) if is_text else getattr(method, "__name__", type(method).__name__)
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


def _predict(name: str, method: Method, split: Split) -> tuple[Matrix, float | None]:
    """The method's matrix, and its wall time for each pair."""
    found, seconds = method.predict, None
    if callable(found):
        if method.warm_up:
            found(*(GraphSet(part)[:1] for part in split))
        start = time.perf_counter()
        found = found(GraphSet(split.queries), GraphSet(split.database))
        seconds = (time.perf_counter() - start) / np.prod(split.shape).item()
    values = as_matrix(found, split, f"The result of {name}")
    if not np.isfinite(values).all():
        raise GraphalikeError(f"The result of {name} has missing or infinite values.")
    return values, seconds
