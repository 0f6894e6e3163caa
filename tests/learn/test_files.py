import importlib
import json
import sys
from pathlib import Path

import pytest
from learning import ARCHITECTURES, builds, ged_model, group_model, molecules
from numpy.testing import assert_allclose

import graphalike as ga

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.mark.parametrize("name", [*ARCHITECTURES, "groups"])
def test_a_saved_model_scores_as_before(tmp_path, name):
    model = group_model() if name == "groups" else ged_model(name)
    graphs = builds(range(2)) if name == "groups" else molecules(range(6))
    model.save(tmp_path / "model.safetensors")
    loaded = ga.load_model(tmp_path / "model.safetensors")
    assert (loaded.settings, loaded.report) == (model.settings, model.report)
    assert_allclose(loaded.score(graphs), model.score(graphs), atol=1e-6)
    if name == "groups":
        assert loaded.shortlist_embedding().key == model.shortlist_embedding().key


@pytest.mark.parametrize("name", ["aligned", "gfm"])
def test_models_of_format_1_still_give_their_scores(name):
    expected = json.loads((FORMAT_1 / "scores.json").read_text())
    model = ga.load_model(FORMAT_1 / f"{name}.safetensors")
    assert_allclose(model.score(expected["smiles"]), expected[name], atol=1e-4)


def test_saving_replaces_a_model_and_nothing_else(tmp_path):
    ged_model().save(tmp_path / "model")
    group_model().save(tmp_path / "model")
    assert ga.load_model(tmp_path / "model").settings.task == "groups"
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(ga.GraphalikeError, match="will not be overwritten"):
        ged_model().save(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "notes"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: whole[:-9], "damaged"),
        (lambda whole: b"", "not a graphalike model"),
        (lambda whole: whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "damaged"),
        (lambda whole: whole.replace(b'dimension\\": 16', b'dimension\\": 32'), "damaged"),
        (lambda whole: whole.replace(b'format\\": 1', b'format\\": 2'), "newer graphalike"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, damage, message):
    path = tmp_path / "model"
    ged_model().save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ga.GraphalikeError, match=message):
        ga.load_model(path)


def test_a_failed_write_keeps_the_old_model(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    ged_model().save(tmp_path / "model")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(ga.GraphalikeError, match="No space left"):
        group_model().save(tmp_path / "model")
    assert [ga.load_model(path).settings.task for path in tmp_path.iterdir()] == ["ged"]


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "graphalike.learn")
    with pytest.raises(ga.GraphalikeError, match=r"pip install 'graphalike\[learn\]'"):
        importlib.import_module("graphalike.learn")
