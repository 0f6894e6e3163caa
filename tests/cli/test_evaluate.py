import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest


@pytest.fixture
def chains(cli):
    Path("set").mkdir()
    Path("set/train.smi").write_text("".join("C" * size + "\n" for size in range(2, 8)))
    Path("set/test.smi").write_text("CCC\nCCCCCCCCC\n")
    return "evaluate", "set", "--no-cache"


def test_one_table_holds_every_method_for_all_queries_and_the_unseen(cli, chains):
    np.save("backwards.npy", abs(np.array([[3], [9]]) - np.arange(2, 8)))
    methods = "--method", "ged", "--method", "size", "--method", "backwards.npy"
    rows = cli(*chains, *methods, "--format", "json").json()
    assert [(row["method"], row["queries"]) for row in rows] == [
        (method, queries) for queries in ("all", "unseen") for method in methods[1::2]
    ]
    assert [row["spearman"] for row in rows] == pytest.approx([1, 1, -1] * 2)
    assert [row["mse"] for row in rows[:3]] == [0, None, None]


def test_the_table_says_how_it_was_measured(cli, chains):
    outcome = cli(*chains, "--no-ties", "--order", "similarity")
    assert outcome.out.splitlines()[1].split()[0] == "dress"
    assert "unseen in training (1 of 2)" in outcome.out
    assert "by similarity, and ties are broken at random" in outcome.err


def test_the_test_graphs_may_come_apart_but_must_come(cli, chains):
    apart = cli("evaluate", "set/train.smi", "--queries", "set/test.smi", "--no-cache")
    assert (apart.status, apart.err) == (0, cli(*chains).err)
    assert "both train and test" in cli("evaluate", "set/train.smi").error()


def test_markdown_and_the_plot_keep_names_as_text(cli, chains):
    np.save("$a|b$.npy", np.ones((2, 6)))
    methods = "--method", "ged", "--method", "$a|b$.npy"
    lines = cli(*chains, *methods, "--format", "markdown", "--plot", "p.svg").out.splitlines()
    assert lines[1].startswith("| --- | ---: |")
    assert lines[2].startswith("| ged | 0.000 | 1.000 |")
    assert lines[3].startswith(r"| \$a\|b\$.npy |  | 0.000 |")
    words = set(ElementTree.parse("p.svg").getroot().itertext())
    assert {"ged", "$a|b$.npy", "Microseconds a pair"} <= words
    assert "must end in .svg or .png" in cli(*chains, "--plot", "p.csv").error()


@pytest.mark.filterwarnings("ignore:.*take its scores as guesses")
def test_seeds_add_standard_deviations(cli, chains):
    pytest.importorskip("torch")
    Path("simgnn").write_text("A file that has a method's name is not that method.")
    options = *chains, "--method", "vj", "--method", "simgnn", "--minutes", 0.001, "--seeds", 2
    classic, trained, *_ = cli(*options, "--keep", "kept", "--format", "csv").csv()
    assert classic["mse sd"] == ""
    figure = f"{float(trained['mse']) * 1e3:.3f} ± {float(trained['mse sd']) * 1e3:.3f}"
    assert figure in cli(*options, "--keep", "kept").out


def test_a_killed_evaluation_carries_on(cli, chains):
    pytest.importorskip("torch")
    options = [*chains, "--method=vj", "--method=simgnn", "--minutes=0.03", "--keep=kept"]
    eager = "from graphalike.learn import checkpoint; checkpoint.SAVE_SECONDS = 0"
    script = f"{eager}; from graphalike.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", script, *options]) as process:
        while not any(Path("kept").glob("*.checkpoint")) and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    (finished,) = Path("kept").glob("vj-*.npz")
    written = finished.stat().st_mtime_ns
    assert [row["method"] for row in cli(*options, "--format=csv").csv()[:2]] == ["vj", "simgnn"]
    assert finished.stat().st_mtime_ns == written
    assert not any(Path("kept").glob("*.checkpoint"))
