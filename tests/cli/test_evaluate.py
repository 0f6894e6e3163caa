from pathlib import Path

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
    assert outcome.out.splitlines()[1].split()[:2] == ["dress", "all"]
    assert "by similarity, and ties are broken at random" in outcome.err


def test_the_test_graphs_may_come_apart_but_must_come(cli, chains):
    apart = cli("evaluate", "set/train.smi", "--queries", "set/test.smi", "--no-cache")
    assert (apart.status, apart.err) == (0, cli(*chains).err)
    assert "both train and test" in cli("evaluate", "set/train.smi").error()
