from pathlib import Path

import pytest

import graphalike as ga


@pytest.fixture
def built(cli):
    Path("a.csv").write_text("name,smiles,price\nethanol,CCO,3\nacetic acid,CC(=O)O,5\n")
    Path("b.smi").write_text("CC=S thial\nCCO ethanol\n")
    assert cli("index", "build", "a.csv", "-o", "x.gal", "--edge-label", "none").status == 0
    return "x.gal"


def test_build_add_remove_and_info(cli, built):
    assert "holds 4 graphs" in cli("index", "add", built, "b.smi", "--by", "dress:l2").err
    Path("gone.txt").write_text("\ufeffethanol\r\n\r\n")
    assert "Removed 2 graphs" in cli("index", "remove", built, "--names", "gone.txt").err
    assert ga.Index.open(built).graphs.names == ["acetic acid", "thial"]
    info = cli("index", "info", built, "--format", "json").json()
    assert (info["graphs"], info["nodes"], info["edges"]) == (2, 7, 5)
    assert (info["node_label"], info["edge_label"]) == (["element"], [])
    assert (info["columns"], info["vectors"]) == (["smiles", "price"], ["dress:l2"])
    assert "smiles, price" in cli("index", "info", built).out


def test_an_empty_index_takes_its_labels_from_the_first_add(cli, built):
    ga.Index().save("empty.gal")
    assert cli("index", "add", "empty.gal", "b.smi", "--node-label", "none").status == 0
    info = cli("index", "info", "empty.gal", "--format", "json").json()
    assert (info["graphs"], info["node_label"]) == (2, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("build b.smi -o a.csv", "is not an index"),
        ("build b.smi -o no/such/folder", "Cannot write"),
        ("build b.smi absent.smi -o x.gal", "no such file"),
        ("build b.smi -o x.gal --by dres", "is not ged, dress or"),
        ("add x.gal", "Give the files"),
        ("add x.gal b.smi --node-label none", "made with --node-label element"),
        ("add y.gal b.smi", "does not exist"),
        ("remove x.gal ethanol water", 'named "water"'),
        ("info a.csv", "is not an index"),
    ],
)
def test_mistakes_are_refused_and_change_nothing(cli, built, arguments, message):
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert message in cli("index", *arguments.split()).error()
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


@pytest.mark.parametrize("by", ["ged", "dress", "dress:cosine,20"])
def test_an_index_answers_like_its_file_and_remembers_its_labels(cli, built, by):
    arguments = "CC(O)O", "--by", by, "--format", "json"
    hits = cli("search", built, *arguments).json()
    assert hits == cli("search", "a.csv", *arguments, "--edge-label", "none").json()
    best = hits[0]
    assert (best["name"], best["price"], best["complete"]) == ("acetic acid", "5", True)
    assert best["distance"] == 0 if by == "ged" else best["score"] == 1 and "distance" not in best


def test_a_search_may_not_contradict_the_index(cli, built):
    assert "with no --edge-label" in cli("search", built, "CC", "--edge-label", "bond").error()
    assert "only to edit" in cli("search", built, "CC", "--by", "dress", "--within", 1).error()


def test_an_index_lends_its_labels_and_direction_to_the_second_input(cli):
    Path("a.dot").write_text("digraph { x [kind=start]; y [kind=end]; x -> y }")
    Path("b.dot").write_text("digraph { p [kind=stop]; q [kind=end]; p -> q }")
    Path("back.txt").write_text("1 2\n3 2\n")
    assert cli("index", "build", "a.dot", "-o", "kinds.gal", "--node-label", "kind").status == 0
    assert cli("matrix", "kinds.gal", "b.dot", "--format", "json").json()["distance"] == [[1]]
    assert cli("compare", "kinds.gal::a", "b.dot", "--format", "json").json()["distance"] == 1
    plain = cli("compare", "kinds.gal", "back.txt", "--node-label", "none", "--format", "json")
    assert plain.json()["distance"] == 2
    Path("c.tve").write_text("t # c\nv 0 start\nv 1 stop\ne 0 1 1\n")
    own = ["kinds.gal", "c.tve", "--directed", "--edge-label", "none", "--format", "json"]
    assert cli("compare", *own).json()["distance"] == 1


def test_an_index_serves_wherever_a_file_does(cli, built):
    assert cli("fingerprint", built).out == cli("fingerprint", "a.csv").out
    assert cli("search", built, f"{built}::ethanol", "--format", "json").json()[0]["distance"] == 0
    assert "holds 4 graphs" in cli("index", "add", built, built).err
