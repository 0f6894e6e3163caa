"""`search`, `compare` and `matrix`."""

import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

COMMAND = [sys.executable, "-c", "from graphalike.cli.main import main; main()"]


@pytest.fixture(autouse=True)
def files(cli):
    Path("lib.csv").write_text(
        "name,smiles,price\namine,CCN,3\n=ethanol,OCC,4\nbenzene,c1ccccc1,5\n"
    )
    Path("bad.smi").write_text("CCO a\nC1CC b\nCCN c\n")
    Path("numbers.txt").write_text("t # 0\nv 0 1\nv 1 2\ne 0 1 1\n")
    Path("a.dot").write_text("digraph { x [kind=start]; y [kind=end]; x -> y }")
    Path("b.dot").write_text("digraph { p [kind=stop]; q [kind=end]; p -> q; q -> r }")
    Path("path.txt").write_text("1 2\n2 3\n")


def test_search_prints_names_smiles_distances_and_proof(cli):
    outcome = cli("search", "lib.csv", "CCO", "-k", 2)
    assert outcome.out.splitlines() == [
        "rank  name      distance  proven  smiles",
        "   1  =ethanol         0  yes     OCC",
        "   2  amine            1  yes     CCN",
    ]
    assert outcome.err.endswith("Complete: no nearer graph was missed.\n")


def test_search_gives_machines_every_column(cli):
    assert cli("search", "lib.csv", "CCO", "--within", 0, "--format", "json").json() == [
        {"query": "CCO", "rank": 1, "name": "=ethanol", "position": 1, "distance": 0}
        | {"lower_bound": 0, "exact": True, "complete": True, "smiles": "OCC", "price": "4"}
    ]
    rows = cli(
        "search", "lib.csv", "lib.csv", "-k", 1, "--format", "csv", "--columns", "none"
    ).csv()
    assert [(row["query"], row["name"]) for row in rows] == [
        (name, name) for name in ["amine", "'=ethanol", "benzene"]
    ]
    assert "price" not in rows[0]


def test_the_example_library_holds_its_own_members(cli):
    (hit,) = cli("search", "example:nci", "example:nci::3", "-k", 1, "--format", "json").json()
    assert (hit["name"], hit["distance"]) == ("3", 0)


def test_skipped_records_are_listed(cli):
    assert "bad.smi, line 2" in cli("search", "bad.smi", "CCO").error()
    outcome = cli("search", "bad.smi", "CCO", "--skip-invalid", "--format", "csv")
    assert [row["name"] for row in outcome.csv()] == ["a", "c"]
    assert 'Skipped bad.smi, line 2: "C1CC"' in outcome.err


def test_a_query_edge_list_takes_the_direction_of_the_library(cli):
    assert cli("search", "b.dot", "path.txt", "--format", "json").json()[0]["distance"] == 0


def test_compare_lists_the_edits_under_the_users_names(cli):
    assert cli("compare", "a.dot", "b.dot", "--node-label", "kind").out.splitlines() == [
        f"Distance 3 (proven), similarity {math.exp(-3 / 2.5):.3f}",
        "",
        "cost  edit",
        "   1  change node x from start to stop",
        "   1  insert the second's node r",
        "   1  insert the second's edge q -> r",
    ]


def test_compare_says_when_only_structure_counts(cli):
    outcome = cli("compare", "a.dot", "b.dot", "--format", "json")
    assert outcome.json()["distance"] == 2
    assert "a.dot: only structure counts. Attributes for --node-label: kind, label." in outcome.err


def test_costs_reach_the_solver(cli):
    def distance(*options):
        return cli("compare", "CCCl", "CCBr", *options, "--format", "json").json()["distance"]

    assert distance("--substitute", "Br,Cl=0.25") == 0.25
    assert distance("--node-substitute", "inf", "--edge-insert", 0.5) == 3.5
    assert distance("--node-label", "none") == 0


def test_compare_finds_the_common_subgraph(cli):
    common = cli("compare", "OCCN", "lib.csv::amine", "--mcs", "--format", "json").json()
    assert (common["size"], common["exact"], common["edges"]) == (2, True, [[1, 2], [2, 3]])
    assert cli("compare", "OCCN", "CCN", "--mcs").out.splitlines()[:4] == [
        "Common edges: 2 (proven)",
        "",
        "first  second",
        "1 - 2  0 - 1",
    ]


def test_matrix_equals_networkx(cli):
    graphs = [nx.gnp_random_graph(5, 0.5, seed) for seed in range(4)]
    Path("g.g6").write_bytes(b"".join(map(nx.to_graph6_bytes, graphs)))
    truth = [[nx.graph_edit_distance(a, b) for b in graphs] for a in graphs]
    assert cli("matrix", "g.g6", "--format", "json").json()["distance"] == truth
    rows = cli("matrix", "g.g6", "g.g6", "--format", "csv").csv()
    assert [[int(row[f"g:{j + 1}"]) for j in range(4)] for row in rows] == truth
    near = cli("matrix", "g.g6", "--within", 3, "--format", "json").json()
    assert [(row["i"], row["j"], row["distance"]) for row in near] == [
        (i, j, truth[i][j]) for i in range(4) for j in range(i + 1, 4) if truth[i][j] <= 3
    ]


def test_what_is_not_proven_is_said_so(cli):
    graphs = [nx.gnp_random_graph(60, 0.3, seed) for seed in range(3)]
    Path("g.g6").write_bytes(b"".join(map(nx.to_graph6_bytes, graphs)))
    hurry = ("--timeout", 0.01)
    assert "not proven; at least" in cli("compare", "g.g6::g:1", "g.g6::g:2", *hurry).out
    assert "6 of 9 distances are upper bounds" in cli("matrix", "g.g6", *hurry).err
    outcome = cli("search", "g.g6", "g.g6::g:1", "-k", 2, *hurry)
    assert "no, at least" in outcome.out
    assert "ran out of time" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search absent.smi CCO", "absent.smi: no such file"),
        ("search lib.csv absent.sdf", "absent.sdf: no such file"),
        ("search lib.csv C1CC", "neither a file nor valid SMILES (unclosed ring)"),
        ("search lib.csv CCO -k 0", "-k"),
        ("search lib.csv CCO --within nan", "within"),
        ("search lib.csv CCO --node-label kind", '"kind": molecules have only element'),
        ("search lib.csv CCO --columns cost", "Found: smiles, price"),
        ("search numbers.txt CCO", "molecules have only"),
        ("search path.txt a.dot", "is directed but"),
        ("compare a.dot b.dot --node-label knid", "Found: kind, label"),
        ("compare a.dot path.txt", "is directed but"),
        ("compare CC CO --node-insert -1", "at least 0"),
        ("compare CC CO --substitute C=1", "Cl,Br=0.25"),
        ("compare CC CO --mcs --edge-insert 2", "takes no costs"),
        ("compare lib.csv CC", "as in lib.csv::amine"),
        ("compare lib.csv::x CC", 'no graph is named "x"'),
        (f"compare {'C' * 3000} CC", "3,000 nodes"),
        ("matrix lib.csv --workers 0", "workers"),
        ("matrix lib.csv --format xml", "--format"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_is_one_line_that_names_the_cause(cli, arguments, cause):
    assert cause in cli(*arguments.split()).error()


@pytest.mark.parametrize("arguments", ["compare CC CO", "fingerprint example:nci"])
def test_a_closed_pipe_is_quiet(arguments):
    command = [*COMMAND, *arguments.split()]
    subprocess.run(command, capture_output=True, check=True)  # a first run says that it compiles
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a process group")
def test_ctrl_c_is_quiet_while_workers_parse():
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    arguments = ["matrix", "-", "--workers", "2"]
    with subprocess.Popen([*COMMAND, *arguments], **pipes, start_new_session=True) as process:
        # The write returns only once the command has read, and handed out, most of it.
        process.stdin.write(
            b"c1ccccc1CCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCO\n" * 40_000
        )
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=30)[1] == b""
    assert process.returncode == 130
