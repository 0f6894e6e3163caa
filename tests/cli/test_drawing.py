import re
import subprocess
import sys
from pathlib import Path

import pytest

import graphalike as ga


@pytest.fixture
def library(tmp_path):
    path = tmp_path / "library.csv"
    path.write_text("name,smiles,price\nethanol,CCO,cheap\nbenzene,c1ccccc1,dear\n")
    return path


def test_pictures_are_those_of_the_library_and_change_no_output(cli, library):
    for arguments, result in [
        (["compare", "CCO", "CCCN"], ga.ged("CCO", "CCCN")),
        (["compare", "CCO", "CCCN", "--mcs"], ga.mcs("CCO", "CCCN")),
        (["matrix", library], ga.pairwise(ga.read(library))),
    ]:
        assert cli(*arguments, "--draw", "out.svg") == cli(*arguments)
        assert Path("out.svg").read_text("utf-8") == result.draw().svg


def test_the_terminal_and_the_library_word_edits_alike(cli):
    lines = cli("compare", "CCO", "CCCN").out.splitlines()[3:]
    assert [line.split(maxsplit=1)[1] for line in lines] == ga.ged("CCO", "CCCN").in_words()


def test_a_page_shows_another_ranking_below_the_exact_one(cli, library):
    cli("search", library, "CCN", "--by", "dress", "--html", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert re.findall(r"<h3>\s*(.*)", page) == ["By edit distance", "By dress"]
    assert "cheap" in page
    cli("search", library, "CCN", "--columns", "smiles", "--html", "page.html")
    assert "cheap" not in Path("page.html").read_text("utf-8")


def test_a_bad_destination_is_refused_before_anything_is_read(cli, library):
    assert "must end in .html" in cli("search", "missing.smi", "C", "--html", library).error()
    assert "folder does not exist" in cli("compare", "?", "C", "--draw", "no/a.png").error()
    assert "--within" in cli("matrix", library, "--within", 1, "--draw", "a.png").error()
    assert library.read_text().startswith("name")


def test_comparing_without_a_picture_loads_nothing_that_draws():
    heavy = "jinja2", "matplotlib", "pygraphviz", "resvg_py", "PIL", "rdkit.Chem.Draw"
    script = (
        "import sys; from graphalike.cli.main import run; run(['compare', 'CCO', 'CCN']); "
        f"print([name for name in {heavy} if name in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("from O to N\n[]\n"), done.stderr
