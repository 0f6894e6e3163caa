"""The commands and scripts of the how-to pages run, and print what the pages show.

In a console block, `cat FILE` makes that file. tests/test_docs.py runs the `>>>` examples.
"""

import json
import random
import re
import shlex
from doctest import ELLIPSIS, OutputChecker
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def follow(page, cli):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)
    assert blocks
    for language, block in blocks:
        if language == "python":
            exec(block, {})
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, shown = step.partition("\n")
            run(shlex.split(command), shown, cli)


def run(words, shown, cli):
    program, *arguments = words
    if program == "cat":
        Path(arguments[0]).write_text(shown)
        return
    if arguments[0] == "train":
        pytest.importorskip("torch")
        arguments += ["--max-pairs", 64]
    outcome = cli(*arguments)
    assert outcome.status == 0, outcome.err
    assert OutputChecker().check_output(shown, outcome.out, ELLIPSIS), outcome.out


def written():
    return {path.name for path in Path().iterdir()}


def test_pictures(cli):
    follow("pictures.md", cli)
    assert {"compare.svg", "report.html"} <= written()


def test_molecules(cli):
    follow("how-to/molecules.md", cli)
    assert {"hits.html", "why.png", "best.svg", "hits.csv"} <= written()


def test_binary_functions(cli):
    draw = random.Random(0).randrange

    def function(name, blocks):
        features = [[draw(9), draw(3)] for _ in range(blocks)]
        successors = [[draw(blocks)] for _ in range(blocks)]
        return json.dumps({"fname": name, "succs": successors, "features": features})

    Path("builds").mkdir()
    for compiler in ("gcc", "clang"):
        functions = (function(f"f{i}" if i else "main", 3 + i % 5) for i in range(30))
        Path("builds", f"{compiler}.json").write_text("\n".join(functions))
    follow("how-to/binary-functions.md", cli)
    assert "By functions.safetensors" in Path("main.html").read_text("utf-8")
