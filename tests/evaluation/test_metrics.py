from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score, roc_auc_score

from graphalike import metrics

tied_rows = st.lists(st.integers(0, 3), min_size=4, max_size=4)


def every_order(scores):
    """Each ranking, best first, that some way of breaking the ties gives."""
    return [sorted(start, key=lambda i: -scores[i]) for start in permutations(range(len(scores)))]


@given(tied_rows, tied_rows, st.integers(1, 4))
def test_precision_is_the_mean_over_every_way_to_break_ties(predicted, truth, k):
    tops = [set(order[:k]) for order in every_order(predicted)]
    right = {i for i, value in enumerate(truth) if value >= sorted(truth)[-k]}
    counting = np.mean([len(top & right) / k for top in tops])
    strict = np.mean([len(top & set(true[:k])) / k for top in tops for true in every_order(truth)])
    assert metrics.precision_at(k, predicted, truth) == pytest.approx(counting)
    assert metrics.precision_at(k, predicted, truth, count_ties=False) == pytest.approx(strict)


@given(tied_rows, st.integers(0, 3))
def test_retrieval_is_the_mean_over_every_way_to_break_ties(predicted, wanted):
    ranks = np.array([order.index(wanted) + 1 for order in every_order(predicted)])
    expected = {"recall@1": np.mean(ranks == 1), "mrr": np.mean(1 / ranks)}
    assert metrics.retrieval_metrics(predicted, [wanted]) == pytest.approx(expected)


def test_ndcg_and_auc_equal_scikit_learn():
    random = np.random.default_rng(0)
    predicted, similarity = random.integers(0, 8, (20, 50)), random.random((20, 50))
    expected = ndcg_score(similarity, predicted, k=10)
    assert metrics.ndcg_at(10, predicted, similarity) == pytest.approx(expected)
    expected = roc_auc_score(similarity.ravel() > 0.7, predicted.ravel())
    assert metrics.auc(predicted, similarity > 0.7) == pytest.approx(expected)


def test_one_swap_among_four():
    assert metrics.spearman([1, 2, 4, 3], [1, 2, 3, 4]) == pytest.approx(1 - 6 * 2 / (4 * 15))
    assert metrics.kendall([1, 2, 4, 3], [1, 2, 3, 4]) == pytest.approx((5 - 1) / 6)
    assert metrics.mse([1, 2, 4, 3], [1, 2, 3, 4]) == 0.5


def test_the_truth_scores_perfectly_despite_ties_and_a_small_database():
    similarity = np.random.default_rng(1).integers(1, 5, (6, 15)) / 4
    for name, value in metrics.ranking_metrics(similarity, similarity).items():
        assert value == pytest.approx(1), name


def test_a_constant_scores_chance_even_when_the_best_come_first():
    similarity = np.linspace(1, 0, 100)
    scores = metrics.ranking_metrics(np.ones(100), similarity)
    assert scores["spearman"] == scores["kendall"] == 0
    assert [scores[f"p@{k}"] for k in metrics.CUTOFFS] == pytest.approx([0.01, 0.05, 0.1, 0.2])
    assert metrics.auc(np.ones(100), similarity > 0.9) == 0.5
