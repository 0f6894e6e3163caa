"""Classic and trained methods side by side, with seeds, and carrying on after a kill."""

import networkx as nx
import numpy as np
import pytest

import graphalike as ga
from graphalike import metrics
from graphalike.evaluation import journal, truth

pytestmark = pytest.mark.filterwarnings("ignore:.*take its scores as guesses")
GRAPHS = ga.GraphSet([nx.gnm_random_graph(4 + i % 4, 3 + i % 7, i) for i in range(30)])
TRAIN, TEST = GRAPHS[:24], GRAPHS[24:]


@pytest.fixture(autouse=True)
def caches(tmp_path, monkeypatch):
    monkeypatch.setattr(truth, "CACHE", tmp_path / "distances")
    monkeypatch.setattr(journal, "UNFINISHED", tmp_path / "unfinished")


@pytest.fixture
def trainings(monkeypatch):
    """The seed of each training that starts. One that is in `fatal` is interrupted, once."""
    pytest.importorskip("torch")
    from graphalike.learn import training

    real, started, fatal = training.train, [], set()

    def train(graphs, **options):
        assert list(graphs.names) == list(TRAIN.names)
        started.append(options["seed"])
        if options["seed"] in fatal:
            fatal.clear()
            raise KeyboardInterrupt
        return real(graphs, max_pairs=500, **options)

    monkeypatch.setattr(training, "train", train)
    return started, fatal


def evaluate(methods, **options):
    return ga.evaluate(TRAIN, methods, queries=TEST, workers=1, **options)


def test_classic_methods_are_scored_by_their_own_bounds():
    result, true = evaluate(["beam", "hungarian", "vj", "hed"]), ga.pairwise(TEST, TRAIN)
    sizes = np.add.outer(TEST.data.node_counts, TRAIN.data.node_counts) / 2
    for name, scores in result.scores.items():
        table = ga.pairwise(TEST, TRAIN, method=name)
        estimate = table.lower_bound if name == "hed" else table.distance
        assert scores["mse"] == pytest.approx(
            metrics.mse(np.exp(-estimate / sizes), true.similarity)
        )
        assert scores["seconds a pair"] > 0


def test_a_constant_scores_what_random_guesses_do():
    guesses = np.random.default_rng(0).random((300, len(TEST), len(TRAIN)))
    true = ga.pairwise(TEST, TRAIN).similarity
    chance = metrics.ranking_metrics(np.concatenate(guesses), np.tile(true, (len(guesses), 1)))
    constant = ga.Method(np.full(true.shape, true.mean()), "similarity")
    scores = evaluate({"constant": constant}).scores["constant"]
    assert {name: scores[name] for name in chance} == pytest.approx(chance, abs=0.025)
    assert scores["mse"] == pytest.approx(true.var())


def test_only_trained_methods_run_for_each_seed(trainings):
    result = evaluate(["size", "simgnn:8"], seeds=2)
    assert trainings[0] == [0, 1]
    true = ga.pairwise(TEST, TRAIN).similarity
    errors = [metrics.mse(run.values, true) for run in result.runs["simgnn:8"]]
    assert result.scores["simgnn:8"]["mse"] == pytest.approx(np.mean(errors))
    assert result.deviations["simgnn:8"]["mse"] == pytest.approx(abs(np.diff(errors)[0]) / 2**0.5)
    assert list(result.deviations) == ["simgnn:8"]


def test_the_same_call_carries_on_and_then_starts_afresh(trainings):
    started, fatal = trainings
    fatal.add(1)
    with pytest.raises(KeyboardInterrupt):
        evaluate("simgnn:8", seeds=2)
    assert [run.training["seed"] for run in evaluate("simgnn:8", seeds=2).runs["simgnn:8"]] == [
        0,
        1,
    ]
    assert started == [0, 1, 1]
    assert not list(journal.UNFINISHED.iterdir())


def test_kept_runs_serve_the_same_settings_only(trainings, tmp_path):
    options = {"keep": tmp_path / "kept"}
    first = evaluate(ga.Architecture("gfm", dimension=8), **options).scores["gfm"]
    assert evaluate("gfm:8", **options).scores["gfm:8"] == first
    (predictions,), (model,) = (options["keep"].glob(x) for x in ("*.npz", "*.safetensors"))
    predictions.write_bytes(b"PK\x03\x04 cut short")
    again = evaluate({"trained": "gfm:8", "opened": ga.load_model(model)}, **options).scores
    assert again["trained"]["mse"] == again["opened"]["mse"] == first["mse"]
    assert len(trainings[0]) == 1
    evaluate("gfm:8", minutes=4, **options)
    evaluate("gfm:8,no-fusion", **options)
    assert len(trainings[0]) == 3


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("size", {"seeds": 0}, "seeds must be"),
        ("size", {"keep": __file__}, "is not a folder"),
        ("size", {"minutes": -1}, "minutes must be"),
        ("gfm:fast", {}, '"fast" is no setting'),
        ("gmn:performer", {}, "only setting of gmn"),
        (lambda queries, database: [[1]], {}, "has the shape"),
        ("size", {"distances": [[1]]}, "has the shape"),
    ],
)
def test_mistakes_are_found_before_any_training(trainings, method, options, message):
    with pytest.raises(ga.GraphalikeError, match=message):
        evaluate(["simgnn", method], **options)
    assert not trainings[0]
