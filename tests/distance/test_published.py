"""A quick sample of the answers of other solvers. benchmarks/ged_answers.py checks them all."""

import csv

import numpy as np
import pytest

import graphalike as ga


def named(graphs, names):
    position = {name: i for i, name in enumerate(graphs.names)}
    return graphs[[position[str(name)] for name in names]]


def answers(shared, name):
    return list(csv.DictReader((shared / "answers" / name).read_text().splitlines()))


@pytest.fixture(scope="module")
def aids(shared):
    return ga.read(shared / "data/aids42k/AIDS.txt.xz")


@pytest.mark.parametrize(
    ("name", "matrix", "label"),
    [("AIDS700nef", "ged", "type"), ("LINUX", "ged", None), ("IMDBMulti", "ged_exact_small", None)],
)
def test_benchmark_matrices(shared, name, matrix, label):
    graphs = ga.read(shared / "data" / name / f"{name}.tar.gz", node_label=label)
    published = np.load(shared / "data" / name / f"{matrix}.npz")
    truth = published["test_train"][:40]
    rows, columns = (truth >= 0).any(axis=1), (truth >= 0).any(axis=0)
    test = named(graphs, published["test_ids"][:40][rows])
    table = ga.pairwise(test, named(graphs, published["train_ids"][columns]))
    assert table.distance.size > 5000 and table.exact.all()
    np.testing.assert_array_equal(table.distance, truth[np.ix_(rows, columns)])


def test_molecule_pairs(shared, aids):
    for row in answers(shared, "aids42k_pairs.csv"):
        match = ga.ged(aids[int(row["id1"])], aids[int(row["id2"])], timeout=None)
        assert not row["ged"] or match.distance == int(row["ged"])


def test_molecule_searches(shared, aids):
    index = ga.Index(aids)
    for row in answers(shared, "aids42k_within.csv")[::9]:
        hits = index.search(aids[int(row["query"])], within=int(row["within"]))
        assert sorted(hit.position for hit in hits) == sorted(map(int, row["hits"].split()))
