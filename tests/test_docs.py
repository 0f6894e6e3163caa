"""The examples in the docstrings and the manual give what they show."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def with_examples(paths):
    return [
        str(path.relative_to(ROOT)) for path in sorted(paths) if ">>> " in path.read_text("utf-8")
    ]


@pytest.mark.parametrize("path", with_examples((ROOT / "src").rglob("*.py")))
def test_docstring_examples(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "learn" in path:
        pytest.importorskip("torch")
    module = importlib.import_module(".".join(Path(path).with_suffix("").parts[1:]))
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@pytest.mark.parametrize("path", with_examples([ROOT / "README.md", *ROOT.glob("docs/**/*.md")]))
def test_manual_examples(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / path), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def prose_of(page):
    """Without code, where a SMILES can look like a link."""
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def test_links_between_pages_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    links = [
        (page, target)
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose_of(page))
    ]
    assert links
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []
