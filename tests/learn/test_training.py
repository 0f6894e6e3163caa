import time

import networkx as nx
import numpy as np
import pytest
from learning import ARCHITECTURES, builds, ged_model, group_model, molecules, train
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

import graphalike as ga
from graphalike.learn import checkpoint, fitting, labelling, steps
from graphalike.learn.lessons import group_pairs
from graphalike.learn.supervision import read_pairs

SMALL = ARCHITECTURES["aligned"]
GRAPHS = molecules(range(40))


@pytest.fixture
def lessons(monkeypatch):
    """The lessons of the trainings that follow."""
    seen, start = [], fitting.Fitting.__init__

    def spy(self, network, store, lesson, *rest):
        seen.append(lesson)
        start(self, network, store, lesson, *rest)

    monkeypatch.setattr(fitting.Fitting, "__init__", spy)
    return seen


def test_a_short_run_learns_edit_distance():
    queries, graphs = molecules(range(200, 220)), molecules(range(300, 340))
    truth = ga.pairwise(queries, graphs).similarity
    assert np.mean((ged_model().score(queries, graphs) - truth) ** 2) < 0.3 * truth.var()
    report = ged_model().report
    assert report["mse"] < 0.3 * report["mse of a constant"] and report["edited copies"] > 100


def test_the_papers_model_learns_too():
    report = train(GRAPHS, 8000, architecture=ARCHITECTURES["transformer"]).report
    assert report["mse"] < 0.6 * report["mse of a constant"]


def test_a_short_run_learns_groups():
    first, second = builds(range(100, 130), [0]), builds(range(100, 130), [1])
    scores = group_model().score(first, second)
    assert roc_auc_score(np.eye(30).ravel(), scores.ravel()) > 0.97
    closest = (group_model().embed(first) @ group_model().embed(second).T).argmax(axis=1)
    assert np.mean(closest == np.arange(30)) > 0.5


def test_a_short_run_learns_the_users_scores_on_their_scale(lessons):
    sizes = GRAPHS.data.node_counts
    truth = 100 - 10 * np.abs(sizes[:, None] - sizes)
    rows = [(f"m{a}", b, truth[a, b]) for a in range(40) for b in range(a)]
    model = train(GRAPHS, 5000, pairs=rows, architecture=SMALL)
    assert np.mean((model.score(GRAPHS) - truth) ** 2) < 0.3 * truth.var()
    held_out = np.setdiff1d(lessons[0].validation.graphs, lessons[0].pairs.graphs)
    assert np.isin(lessons[0].validation.graphs, held_out).any(axis=1).all()


def test_labels_are_distances_and_held_out_graphs_stay_out(lessons):
    train(GRAPHS, 400, architecture=SMALL)
    (lesson,) = lessons
    pool, held_out = ga.GraphSet(lesson.data), np.unique(lesson.validation.graphs[:, 0])
    trained_on = {pool.names[g].partition("~")[0] for g in lesson.pairs.graphs.ravel()}
    assert len(held_out) == 6 and trained_on.isdisjoint(pool[held_out].names)
    small = (lesson.data.node_counts[lesson.pairs.graphs] <= 5).all(axis=1)
    for pair, target in list(zip(*lesson.pairs.take(small), strict=True))[:8]:
        a, b = (graph.to_networkx() for graph in pool[pair])
        distance = nx.graph_edit_distance(a, b, dict.__eq__, dict.__eq__)
        assert target == pytest.approx(np.exp(-2 * distance / (len(a) + len(b))))


def test_groups_are_held_out_whole_and_blank_ones_are_left_out(lessons):
    groups = np.array([*np.repeat(list("abcdefghi"), 4), "", "", None, "alone"])
    train(builds(range(10)), 100, groups=groups, architecture=SMALL)
    trained_on = {*groups[lessons[0].draw(np.random.default_rng(0)).graphs.ravel()]}
    held_out = {*groups[lessons[0].validation.graphs.ravel()]}
    assert trained_on.isdisjoint(held_out) and trained_on | held_out == {*"abcdefghi", "alone"}


def test_a_positive_pair_is_two_graphs_of_one_group():
    group_of = np.array([5, 0, 0, 1, 5, 5, 2, 2])
    pairs, same = group_pairs(group_of, np.arange(7), np.random.default_rng(0), rounds=100)
    assert (pairs[:, 0] != pairs[:, 1]).all() and pairs.max() == 6
    assert (np.equal(*group_of[pairs].T) == same).all()
    assert len(np.unique(pairs, axis=0)) == 7 * 6


def test_the_seed_decides_the_model():
    first, again, other = (
        train(GRAPHS, 300, architecture=SMALL, seed=seed, device="cpu").score(GRAPHS[:5])
        for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()


def test_time_alone_ends_a_training_on_hard_pairs():
    graphs = [nx.gnm_random_graph(40, 90, seed) for seed in range(12)]
    ged_model()
    started = time.monotonic()
    report = ga.train(graphs, minutes=0.02, architecture=SMALL, workers=1).report
    assert time.monotonic() - started < 30
    assert report["pairs seen"] > 0 and report["share of labels proven"] < 1


def test_training_stops_early_and_keeps_its_best_weights(monkeypatch, lessons):
    errors = iter(range(100))
    monkeypatch.setattr("graphalike.learn.lessons.Regression.error", lambda *_: next(errors))
    scored = []
    score = fitting.score_pairs
    monkeypatch.setattr(fitting, "score_pairs", lambda *a: scored.append(score(*a)) or scored[-1])
    model = train(GRAPHS, 2600, architecture=SMALL, device="cpu")
    assert model.report["stopped early"] and model.report["pairs seen"] < 0.75 * 2600
    first, second = (lessons[0].data.take(side) for side in lessons[0].validation.graphs.T)
    assert_allclose(model.score_pairs(first, second), scored[0], atol=1e-5)


def test_an_interrupted_training_carries_on(tmp_path, monkeypatch):
    taken, step = [], steps.Stepper.__call__

    def interrupted(self, batch):
        taken.append(batch.shape.pairs)
        if len(taken) == 18:
            raise KeyboardInterrupt
        step(self, batch)

    monkeypatch.setattr(checkpoint, "SAVE_SECONDS", 0)
    monkeypatch.setattr(steps.Stepper, "__call__", interrupted)
    monkeypatch.setitem(steps.BATCH_PAIRS, "cuda", 128)
    options = {"architecture": SMALL, "checkpoint": tmp_path / "state"}
    with pytest.raises(KeyboardInterrupt):
        train(GRAPHS, 3072, **options)
    with pytest.raises(ga.GraphalikeError, match="other graphs or settings"):
        train(GRAPHS[1:], 3072, **options)
    monkeypatch.delattr(labelling.Labeller, "_solve")
    report = train(GRAPHS, 3072, **options).report
    assert report["pairs seen"] == 3072 and sum(taken) < 3072 + 400
    assert report["mse"] < 0.3 * report["mse of a constant"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 0}, "minutes must be"),
        ({"minutes": None}, "needs a limit"),
        ({"validation": 1}, "validation must be"),
        ({"architecture": "gpt"}, "Choose from aligned, gfm"),
        ({"device": "abacus"}, "no device"),
        ({"groups": "family"}, 'no column "family"'),
        ({"groups": [1, 2]}, "40 graphs but 2 groups"),
        ({"groups": "name"}, "4 groups of two graphs or more"),
        ({"groups": "name", "pairs": []}, "not both"),
        ({"pairs": [("m1", "x", 1)]}, 'Pair 0: no graph is named "x"'),
        ({"pairs": [(0, 40, 1)]}, "no graph at position 40"),
        ({"pairs": [(0, 1, 1), (0, 2, np.nan)]}, "Pair 1: the score"),
        ({"pairs": [(0, 1, 1), (0, 2, 1)]}, "two different scores"),
        ({"pairs": [(0, 1, 1), (0, 1, 0)]}, "too few"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(ga.GraphalikeError, match=message):
        ga.train(GRAPHS, **options)


@pytest.mark.parametrize(
    "text",
    [
        "first,second,score\nm1,m2,0.5\nm3,m1,1\n",
        "\ufeffMy pairs\r\nScore;Second;First;Note\r\n0.5;m2;m1;\r\n\r\n1; m1 ;m3;sure\r\n",
    ],
)
def test_scored_pairs_are_read_from_tables(tmp_path, text):
    (tmp_path / "pairs.csv").write_bytes(text.encode())
    graphs, scores = read_pairs(GRAPHS.data, tmp_path / "pairs.csv")
    assert graphs.tolist() == [[1, 2], [3, 1]] and scores.tolist() == [0.5, 1]


def test_a_decimal_comma_is_not_taken_for_another_cell(tmp_path):
    (tmp_path / "pairs.csv").write_text("first,second,score\nm1,m2,0,5\n")
    with pytest.raises(ga.GraphalikeError, match="line 2: expected 3 cells"):
        read_pairs(GRAPHS.data, tmp_path / "pairs.csv")
