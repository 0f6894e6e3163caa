import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import networkx as nx
import pytest
from learning import build, molecule

import graphalike as ga

QUICK = "--max-pairs", 300, "--minutes", "inf", "--dimension", 8, "--workers", 1, "-o", "model"


@pytest.fixture
def graphs(cli):
    lines = (json.dumps(nx.node_link_data(molecule(seed), edges="edges")) for seed in range(30))
    Path("graphs.jsonl").write_text("\n".join(lines))
    return "graphs.jsonl", "--node-label", "kind"


@pytest.fixture
def functions(cli):
    with Path("functions.json").open("w") as file:
        for graph in (build(function, seed) for function in range(12) for seed in range(3)):
            successors = [list(graph[node]) for node in graph]
            features = [counts.tolist() for _, counts in graph.nodes(data="counts")]
            record = {"fname": graph.name, "succs": successors, "features": features}
            print(json.dumps(record), file=file)
    return "functions.json", "--node-features", "features"


def test_train_saves_a_model_and_reports_on_held_out_graphs(cli, graphs):
    report = cli("train", *graphs, *QUICK, "--format", "json").json()
    assert report["held-out graphs"] == 4 and report["share of labels proven"] > 0.9
    model = ga.load_model("model")
    assert model.report == report and model.labelling.node_label == ("kind",)
    assert not Path("model.checkpoint").exists()


def test_train_takes_groups_and_the_papers_switches(cli, functions):
    switches = "--architecture", "gfm", "--attention", "performer", "--no-node-level"
    assert "auc" in cli("train", *functions, *QUICK, "--groups", "fname", *switches).out
    expected = ga.Architecture("gfm", "performer", 8, 4, True, True, False)
    assert ga.load_model("model").settings.architecture == expected


def test_train_takes_scored_pairs(cli, graphs):
    rows = (f"m{a},m{b},{a + b}\n" for a in range(30) for b in range(a))
    Path("pairs.csv").write_text("first,second,score\n" + "".join(rows))
    assert cli("train", *graphs, *QUICK, "--pairs", "pairs.csv").status == 0
    assert ga.load_model("model").settings.score_range == (1, 57)


def test_a_bad_destination_is_refused_before_training(cli, graphs):
    assert "will not be overwritten" in cli("train", *graphs, "-o", "graphs.jsonl").error()
    assert "folder does not exist" in cli("train", *graphs, "-o", "nowhere/model").error()


def test_a_killed_training_carries_on(cli, functions):
    arguments = ["train", *functions, *map(str, QUICK), "--groups", "name", "--max-pairs", "2000"]
    eager = "from graphalike.learn import checkpoint; checkpoint.SAVE_SECONDS = 0"
    script = f"{eager}; from graphalike.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", script, *arguments]) as process:
        while not Path("model.checkpoint").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    outcome = cli(*arguments, "--format", "json")
    assert "interrupted training" in outcome.err and outcome.json()["pairs seen"] > 500


def test_search_and_evaluate_take_the_model(cli, graphs):
    assert cli("train", *graphs, *QUICK).status == 0
    model, library = ga.load_model("model"), ga.read("graphs.jsonl", "kind")
    hits = cli("search", "graphs.jsonl", "graphs.jsonl::m7", "--by", "model", "--format", "csv")
    expected = sorted(model.score(library[7], library)[0], reverse=True)[:10]
    assert [float(hit["score"]) for hit in hits.csv()] == pytest.approx(expected, abs=1e-5)
    Path("big.json").write_text(json.dumps(nx.node_link_data(molecule(0, 30), edges="edges")))
    assert (
        'warning: "big" has 30 nodes'
        in cli("search", "graphs.jsonl", "big.json", "--by", "model").err
    )
    for part in ("train", "test"):
        Path("set", part).mkdir(parents=True)
        shutil.copy("graphs.jsonl", Path("set", part))
    (row,) = cli("evaluate", "set", "--method", "model", "--format", "csv").csv()[:1]
    assert float(row["spearman"]) > 0.7
