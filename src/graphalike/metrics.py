"""How well predictions rank a database. Training and evaluation both measure with these.

Matrices are (queries, database), and larger always means more alike: negate a distance first.
Where predictions tie, each metric is its mean over every order of the tied graphs, so no result
depends on the order of the database and a constant prediction scores what chance does.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Matrix = NDArray[np.float64]

CUTOFFS = (1, 5, 10, 20)
NDCG_CUTOFF = 10


def ranking_metrics(
    predicted: ArrayLike,
    similarity: ArrayLike,
    truth: ArrayLike | None = None,
    count_ties: bool = True,
) -> dict[str, float]:
    """Spearman, Kendall, p@k and NDCG by name. `truth` sets the true order, else `similarity`."""
    truth = similarity if truth is None else truth
    return {
        "spearman": spearman(predicted, truth),
        "kendall": kendall(predicted, truth),
        **{f"p@{k}": precision_at(k, predicted, truth, count_ties) for k in CUTOFFS},
        f"ndcg@{NDCG_CUTOFF}": ndcg_at(NDCG_CUTOFF, predicted, similarity),
    }


def mse(predicted: ArrayLike, similarity: ArrayLike) -> float:
    """The mean squared error, in full: some published code halves it."""
    return float(np.mean((_matrix(predicted) - _matrix(similarity)) ** 2))


def spearman(predicted: ArrayLike, truth: ArrayLike) -> float:
    """Spearman's rho with tied ranks, averaged over the queries."""
    return _mean_correlation(stats.spearmanr, _matrix(predicted), _matrix(truth))


def kendall(predicted: ArrayLike, truth: ArrayLike) -> float:
    """Kendall's tau-b, averaged over the queries."""
    return _mean_correlation(stats.kendalltau, _matrix(predicted), _matrix(truth))


def precision_at(k: int, predicted: ArrayLike, truth: ArrayLike, count_ties: bool = True) -> float:
    """The share of the k best predictions that are among the true k best.

    With `count_ties`, everything tied with the true k-th is right. Without, the true ties are
    broken at random too, and even exact distances score below 1.
    """
    predicted, truth = _matrix(predicted), _matrix(truth)
    k = min(k, truth.shape[1])
    right = _chance_in_top(k, truth)
    found = _chance_in_top(k, predicted) * (right > 0 if count_ties else right)
    return float(found.sum(axis=1).mean() / k)


def ndcg_at(k: int, predicted: ArrayLike, similarity: ArrayLike) -> float:
    """Normalised discounted cumulative gain, with the similarity as the gain."""
    predicted, gains = _matrix(predicted), _matrix(similarity)
    discounts = 1 / np.log2(np.arange(gains.shape[1]) + 2)
    discounts[k:] = 0
    ideal = np.sort(gains, axis=1)[:, ::-1] @ discounts
    reached = (gains * _mean_over_ties(discounts, predicted)).sum(axis=1)
    return float(np.divide(reached, ideal, out=np.ones_like(ideal), where=ideal > 0).mean())


def auc(scores: ArrayLike, positive: ArrayLike) -> float:
    """The chance that a positive pair outscores a negative one; a tie counts half."""
    positive = np.asarray(positive, dtype=bool).ravel()
    positives, negatives = int(positive.sum()), int((~positive).sum())
    if not positives or not negatives:
        return float("nan")
    rank_sum = stats.rankdata(np.ravel(scores))[positive].sum()
    return float((rank_sum - positives * (positives + 1) / 2) / (positives * negatives))


def retrieval_metrics(predicted: ArrayLike, wanted: ArrayLike) -> dict[str, float]:
    """Recall@1 and mean reciprocal rank, where query i has the one right answer `wanted[i]`."""
    predicted = _matrix(predicted)
    answers = np.arange(len(predicted)), np.asarray(wanted)
    reciprocals = 1 / np.arange(1, predicted.shape[1] + 1)
    return {
        "recall@1": float(_chance_in_top(1, predicted)[answers].mean()),
        "mrr": float(_mean_over_ties(reciprocals, predicted)[answers].mean()),
    }


def _matrix(values: ArrayLike) -> Matrix:
    return np.atleast_2d(np.asarray(values, dtype=np.float64))


def _mean_correlation(
    correlate: Callable[[Matrix, Matrix], tuple[float, float]], predicted: Matrix, truth: Matrix
) -> float:
    """A query whose truth is constant has no order to find, and is left out."""
    correlations = [
        correlate(ours, true)[0] if (ours != ours[0]).any() else 0.0
        for ours, true in zip(predicted, truth, strict=True)
        if (true != true[0]).any()
    ]
    return float(np.mean(correlations)) if correlations else float("nan")


def _chance_in_top(k: int, scores: Matrix) -> Matrix:
    """For each entry, the chance of being among the k largest of its row."""
    kth = np.partition(scores, -k, axis=1)[:, [-k]]
    above, tied = scores > kth, scores == kth
    places_left = k - above.sum(axis=1, keepdims=True)
    return np.asarray(above + tied * places_left / tied.sum(axis=1, keepdims=True))


def _mean_over_ties(worth: Matrix, scores: Matrix) -> Matrix:
    """For each entry, the mean of worth[place] over the places that it ties for, best first."""
    first = stats.rankdata(-scores, "min", axis=1).astype(np.int64) - 1
    last = stats.rankdata(-scores, "max", axis=1).astype(np.int64)
    total = np.concatenate([[0], np.cumsum(worth)])
    return np.asarray((total[last] - total[first]) / (last - first))
