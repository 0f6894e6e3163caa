from pathlib import Path

import numpy as np
import pyarrow.csv
import pyarrow.parquet
import pytest

import graphalike as ga
from graphalike.graphs import parallel

MOLECULES = {"ethanol": "CCO", "=1+1": "c1ccccc1N", "water": "O", "urea": "NC(N)=O"}


@pytest.fixture
def library(cli):
    Path("in.smi").write_text("".join(f"{smiles} {name}\n" for name, smiles in MOLECULES.items()))
    return "in.smi"


def from_table(table):
    assert table["name"].to_pylist()[2:4] == ["water", "urea"]
    return np.column_stack(table.columns[1:])


@pytest.mark.parametrize(
    ("output", "load"),
    [
        ("out.npy", np.load),
        ("out.CSV", lambda path: from_table(pyarrow.csv.read_csv(path))),
        ("out.parquet", lambda path: from_table(pyarrow.parquet.read_table(path))),
    ],
)
def test_files_hold_the_library_s_numbers_across_chunks(cli, library, output, load):
    Path(library).write_text(Path(library).read_text() * (copies := parallel.BATCH_SIZE // 3))
    assert cli("fingerprint", library, "-o", output).status == 0
    assert np.array_equal(load(output), np.tile(ga.fingerprint(MOLECULES), (copies, 1)))


def test_standard_output_keeps_names_as_text(cli, library):
    rows = cli("fingerprint", library, "--percentiles", 2).csv()
    assert list(rows[0]) == ["name", "q0", "q1", "entropy", "edges", "distinct", "near_zero"]
    assert [row["name"] for row in rows] == ["ethanol", "'=1+1", "water", "urea"]
    (row,) = cli("fingerprint", "CCO", "--format", "json").json()
    assert row["q0"] == pytest.approx(1.658967)


def test_the_ranks_that_are_printed_give_the_same_fingerprints(cli, library):
    ranked = cli("fingerprint", library, "--label-weights")
    assert "commonest first: C,N,O" in ranked.err
    assert cli("fingerprint", library, "--label-ranks", "C,N,O").out == ranked.out
    assert cli("fingerprint", library).out != ranked.out


def test_a_failure_leaves_every_file_as_it_was(cli):
    Path("in.csv").write_text("smiles\nCCO\nC1CC\n")
    Path("old.csv").write_text("precious")
    assert "not valid SMILES" in cli("fingerprint", "in.csv", "-o", "old.csv").error()
    assert "also an input" in cli("fingerprint", "in.csv", "-o", "./in.csv").error()
    assert ".parquet" in cli("fingerprint", "in.csv", "-o", "out.xlsx").error()
    assert Path("old.csv").read_text() == "precious"
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "old.csv"]
