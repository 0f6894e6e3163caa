import json
import random
import subprocess
import sys

import numpy as np
import pytest
from oracle import LABELS, random_graph

import graphalike as ga
from graphalike.distance.matrix_files import MatrixFiles

# Dies without warning after a few blocks, each of which has been checkpointed.
KILLED_RUN = """
import os, sys
import graphalike as ga
from graphalike.distance import matrix_files

matrix_files.CHECKPOINT_SECONDS = -1
mark_done = matrix_files.MatrixFiles.mark_done

def mark_and_die(files, block):
    mark_done(files, block)
    if files.done > 20:
        os._exit(9)

matrix_files.MatrixFiles.mark_done = mark_and_die
ga.pairwise(ga.read(sys.argv[1])[:120], out=sys.argv[2], workers=2)
"""


@pytest.fixture
def graphs():
    rng = random.Random(0)
    graphs = ga.GraphSet([random_graph(rng, rng.randint(2, 7), 6) for _ in range(30)], **LABELS)
    return graphs[[7, *range(30), 3, 7]]


@pytest.mark.parametrize("square", [True, False])
def test_a_table_on_disk_equals_one_in_memory(graphs, tmp_path, monkeypatch, square):
    second = None if square else graphs[:12]
    expected = ga.pairwise(graphs, second or graphs, deduplicate=False).distance
    monkeypatch.setattr("graphalike.distance.matrix.TILE", 7)
    for _ in range(2):
        table = ga.pairwise(graphs, second, out=tmp_path / "table")
        np.testing.assert_array_equal(table.distance, expected)
        assert table.count_unproven() == 0
    np.testing.assert_array_equal(np.load(tmp_path / "table/distance.npy"), expected)


def test_a_killed_run_goes_on_where_it_stopped(tmp_path):
    source, folder = tmp_path / "chains.smi", tmp_path / "table"
    source.write_text(
        "".join(f"{'C' * (1 + i % 8)}{'NOS'[i % 3]}{'C' * (i % 5)}\n" for i in range(120))
    )
    graphs = ga.read(source)
    expected = ga.pairwise(graphs).distance
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, source, folder]).returncode == 9
    assert not json.loads((folder / "graphalike-matrix.json").read_text())["finished"]
    # A mark in a finished cell shows that it is not solved again.
    np.load(folder / "distance.npy", mmap_mode="r+")[0, 1] = expected[0, 1] = expected[1, 0] = 99
    np.testing.assert_array_equal(
        ga.pairwise(graphs, out=folder).distance[:2, :2], expected[:2, :2]
    )
    np.testing.assert_array_equal(np.load(folder / "distance.npy")[2:, 2:], expected[2:, 2:])


def test_nothing_else_is_overwritten(graphs, tmp_path):
    kept = ga.pairwise(graphs, out=tmp_path / "table").distance.copy()
    for call, cause in [
        (lambda: ga.pairwise(graphs[1:], out=tmp_path / "table"), "other graphs"),
        (
            lambda: ga.pairwise(graphs, costs=ga.Costs(edge_insert=2), out=tmp_path / "table"),
            "costs",
        ),
        (lambda: ga.pairwise(graphs, out=tmp_path), "not empty"),
        (lambda: ga.pairwise(graphs, out=tmp_path / "table/distance.npy"), "Cannot keep"),
    ]:
        with pytest.raises(ga.GraphalikeError, match=cause):
            call()
    np.testing.assert_array_equal(np.load(tmp_path / "table/distance.npy"), kept)


def test_equal_costs_are_the_same_job(graphs, tmp_path):
    table = ga.pairwise(graphs, out=tmp_path)
    again = ga.pairwise(graphs, costs=ga.Costs(node_substitute=1.0), out=tmp_path)
    np.testing.assert_array_equal(again.distance, table.distance)


def test_a_second_run_does_not_wipe_what_the_first_has_written(graphs, tmp_path, monkeypatch):
    finish = MatrixFiles.finish

    def start_another_and_finish(files):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("graphalike.distance.matrix.spread", lambda *_: 1 / 0)
            ga.pairwise(graphs, out=tmp_path)
        return finish(files)

    monkeypatch.setattr("graphalike.distance.matrix_files.CHECKPOINT_SECONDS", 1e9)
    monkeypatch.setattr(MatrixFiles, "finish", start_another_and_finish)
    table = ga.pairwise(graphs, out=tmp_path)
    np.testing.assert_array_equal(table.distance, ga.pairwise(graphs).distance)


def test_a_cost_function_that_differs_on_one_rare_label_is_another_job(tmp_path):
    atoms = ga.GraphSet([f"[#{number}]" for number in range(5, 80)])

    def costs(gold):
        return ga.Costs(node_substitute=lambda old, new: gold if old == "Au" else 1)

    ga.pairwise(atoms, costs=costs(1), out=tmp_path / "table")
    with pytest.raises(ga.GraphalikeError, match="costs"):
        ga.pairwise(atoms, costs=costs(0.5), out=tmp_path / "table")
