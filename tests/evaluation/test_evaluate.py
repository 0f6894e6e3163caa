import networkx as nx
import numpy as np
import pytest

import graphalike as ga
from graphalike import metrics
from graphalike.evaluation import truth

# Paths of a and b nodes are 2 |a - b| edits apart.
TEST, TRAIN = np.array([3, 9, 14]), np.arange(1, 13)
DISTANCES = 2.0 * abs(TEST[:, None] - TRAIN)
SIMILARITY = np.exp(-DISTANCES / ((TEST[:, None] + TRAIN) / 2))
RANKING = ["spearman", "kendall", "p@1", "p@5", "p@10", "p@20", "ndcg@10"]


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(truth, "CACHE", tmp_path / "cache")
    for part, sizes in {"test": TEST, "train": TRAIN[:9], "val": TRAIN[9:]}.items():
        (tmp_path / "set" / part).mkdir(parents=True)
        for size in sizes:
            nx.write_gexf(nx.path_graph(size), tmp_path / "set" / part / f"{size}.gexf")
    return tmp_path / "set"


@pytest.mark.parametrize("order", ["distance", "similarity"])
def test_exact_answers_are_perfect_in_every_form(data, order):
    methods = {
        "ged": "ged",
        "matrix": ga.Method(DISTANCES, "distance"),
        "function": ga.Method(lambda a, b: ga.pairwise(a, b).similarity, "similarity"),
    }
    result = ga.evaluate(data, methods, order=order)
    assert (result.queries, result.unseen, result.database, result.settled) == (3, 1, 12, 1)
    for scores in (*result.scores.values(), *result.unseen_scores.values()):
        assert [scores[name] for name in ["mse", *RANKING]] == pytest.approx([0] + [1] * 7)


def test_a_score_is_measured_against_the_chosen_order(data):
    guess = np.random.default_rng(0).random(DISTANCES.shape)
    for order, true in {"distance": -DISTANCES, "similarity": SIMILARITY}.items():
        (scores,) = ga.evaluate(data, guess, order=order).scores.values()
        assert scores["mse"] is None
        expected = metrics.ranking_metrics(guess, SIMILARITY, true)
        assert {name: scores[name] for name in RANKING} == pytest.approx(expected)


def test_a_model_is_judged_by_similarity():
    class Halves:
        def score(self, queries, graphs):
            return np.full((len(queries), len(graphs)), 0.5)

    paths = [[nx.path_graph(size) for size in sizes] for sizes in (TEST, TRAIN)]
    result = ga.evaluate(paths[1], Halves(), queries=paths[0], distances=DISTANCES)
    assert result.order == "similarity"
    assert result.scores["Halves"]["mse"] == pytest.approx(np.mean((SIMILARITY - 0.5) ** 2))


def test_the_cache_serves_the_same_graphs_only(data, monkeypatch):
    solved = []
    monkeypatch.setattr(truth, "pairwise", lambda *a, **k: solved.append(1) or ga.pairwise(*a, **k))
    for _ in range(2):
        assert ga.evaluate(data, "size").scores["size"]["spearman"] == pytest.approx(1)
    assert len(solved) == 1
    next(truth.CACHE.iterdir()).write_bytes(b"PK\x03\x04 cut short")
    ga.evaluate(data, "size")
    nx.write_gexf(nx.star_graph(8), data / "test" / "9.gexf")
    assert ga.evaluate(data, "size").unseen == 2
    assert len(solved) == 3


def test_matrix_files_are_matched_by_name_and_their_gaps_are_solved(data, tmp_path):
    gapped = np.where(DISTANCES > 6, -1, DISTANCES)
    ids = {"test_ids": TEST[::-1], "train_ids": TRAIN[::-1]}
    np.savez(tmp_path / "d.npz", test_train=gapped[::-1, ::-1], **ids)
    np.save(tmp_path / "d.npy", DISTANCES)
    np.savetxt(tmp_path / "bare.csv", DISTANCES, delimiter=",")
    named = np.block([[0, TRAIN], [TEST[::-1, None], DISTANCES[::-1]]])
    np.savetxt(tmp_path / "named.csv", named, "%d", ";", "\r\n", "A title", encoding="utf-8-sig")
    for name in ("d.npz", "d.npy", "bare.csv", "named.csv"):
        result = ga.evaluate(data, ga.Method(DISTANCES, "distance"), distances=tmp_path / name)
        assert result.scores["Method"]["mse"] == 0, name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "sise"}, "is not a method"),
        ({"methods": DISTANCES.T}, r"shape \(12, 3\)"),
        ({"methods": DISTANCES * np.nan}, "missing or infinite"),
        ({"distances": "absent.npy"}, "absent.npy"),
        ({"distances": __file__}, "has nothing for the graph"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(ga.GraphalikeError, match=message):
        ga.evaluate(data, **options)


def test_a_pickle_is_never_loaded(data, tmp_path):
    np.save(tmp_path / "objects.npy", DISTANCES.astype(object), allow_pickle=True)
    with pytest.raises(ga.GraphalikeError, match="not a matrix of numbers"):
        ga.evaluate(data, distances=tmp_path / "objects.npy")


def test_graphs_outside_the_split_are_refused(data):
    nx.write_gexf(nx.path_graph(2), data / "stray.gexf")
    with pytest.raises(ga.GraphalikeError, match=r'"stray\.gexf" is neither'):
        ga.evaluate(data)


def test_dress_reaches_the_published_precision_on_aids700nef(shared):
    folder = shared / "data" / "AIDS700nef"
    result = ga.evaluate(
        folder / "AIDS700nef.tar.gz", distances=folder / "ged.npz", count_ties=False
    )
    assert result.unseen == 131
    assert result.scores["dress"]["p@10"] == pytest.approx(0.223, abs=0.01)
