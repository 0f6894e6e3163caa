from dataclasses import fields

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphalike as ga
from graphalike.graphs.columns import Coded
from graphalike.index import folder, summary

MOLECULES = {"ethanol": "CCO", "benzene": "c1ccccc1", "urea": "NC(N)=O", "thiol": "CCS"}
CHOICE = {
    "node_label": ["kind", "size"],
    "edge_label": "bond",
    "node_features": "xy",
    "weight": "w",
}


def rich_graph(name, nodes, kind="a"):
    graph = nx.MultiDiGraph(name=name)
    for i, node in enumerate(nodes):
        graph.add_node(node, kind=kind, size=i % 2 + 0.5, xy=[i, -i])
    for i, (u, v) in enumerate(zip(nodes, nodes[1:] + nodes[:1], strict=True)):
        graph.add_edge(u, v, bond=[None, "é\n", (1, "x")][i % 3], w=i + 0.25)
    return graph


def plain(graphs):
    """Everything that a collection holds, whatever its label codes."""

    def unpacked(value):
        if isinstance(value, dict):
            return {title: list(column) for title, column in value.items()}
        return value.tolist() if isinstance(value, Coded | np.ndarray) else value

    found = {
        field.name: unpacked(getattr(graphs.data, field.name)) for field in fields(graphs.data)
    }
    return found | {"node_names": graphs.data.named_nodes().tolist()}


def answers(index, query, **options):
    return [
        (hit.name, hit.position, hit.distance, hit.score) for hit in index.search(query, **options)
    ]


@pytest.fixture
def path(tmp_path):
    index = ga.Index(MOLECULES)
    index.prepare("dress")
    index.save(tmp_path / "library.gal")
    return tmp_path / "library.gal"


def test_everything_survives_saving_and_adding(tmp_path):
    graphs = [
        rich_graph("empty", []),
        rich_graph("numbered", [0, 1, 2]),
        rich_graph("näme", ["x", ("y", 1), 2.5], kind="new"),
        rich_graph("loop", [0]),
    ]
    ga.Index(ga.GraphSet(graphs[:2], **CHOICE)).save(tmp_path / "grown")
    for graph in graphs[2:]:
        ga.Index.open(tmp_path / "grown").add(graph)
    assert plain(ga.Index.open(tmp_path / "grown").graphs) == plain(ga.GraphSet(graphs, **CHOICE))


def test_columns_that_only_some_files_have_are_kept_and_shown_with_hits(tmp_path):
    (tmp_path / "a.csv").write_text("smiles,name,price\nCCO,ethanol,3\n")
    (tmp_path / "b.csv").write_text("smiles,name,../vendor\nCCS,thiol,Acme\n")
    parts = [ga.read(tmp_path / name) for name in ("a.csv", "b.csv", "a.csv")]
    index = ga.Index.build(tmp_path / "index", parts)
    assert plain(index.graphs) == plain(ga.GraphSet(parts))
    assert index.search("CCS", k=1)[0].columns["../vendor"] == "Acme"


@settings(max_examples=12)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(list(MOLECULES))), max_size=7))
def test_any_history_answers_like_an_index_built_at_once(tmp_path_factory, history):
    path, held = tmp_path_factory.mktemp("history"), []
    ga.Index([]).save(path)
    indexes = [ga.Index([]), ga.Index.open(path)]
    for adding, name in history:
        adding |= name not in held
        for index in indexes:
            index.search("CC", by="dress")
            if adding:
                index.add({name: MOLECULES[name]})
            else:
                assert index.remove(name) == held.count(name)
        held = [*held, name] if adding else [other for other in held if other != name]
    at_once = ga.Index([ga.GraphSet({name: MOLECULES[name]}) for name in held])
    for index in (*indexes, ga.Index.open(path)):
        assert index.graphs.names == held
        for options in ({"k": 9}, {"within": 2}, {"k": 9, "by": "dress"}):
            assert answers(index, "CCBr", **options) == answers(at_once, "CCBr", **options)


def test_an_empty_index_remembers_the_choice_of_labels(tmp_path):
    ga.Index([], edge_label=None).save(tmp_path)
    ga.Index.open(tmp_path).add(["CC=O", "CCS"])
    assert [hit.distance for hit in ga.Index.open(tmp_path).search("CCO")] == [0, 1]


def test_a_refused_change_changes_nothing(path):
    before = {file: file.read_bytes() for file in path.iterdir()}
    index = ga.Index.open(path)
    with pytest.raises(ga.GraphalikeError, match='"uraea"'):
        index.remove(["urea", "uraea"])
    with pytest.raises(ga.GraphalikeError, match="not valid SMILES"):
        index.add_batches([["CCF"], ["C1CC"]])
    with pytest.raises(ga.GraphalikeError):
        index.add(nx.path_graph(3, nx.DiGraph))
    assert index.graphs.names == list(MOLECULES)
    assert {file: file.read_bytes() for file in path.iterdir()} == before


def test_saving_an_open_index_keeps_what_others_added_since(path):
    index = ga.Index.open(path)
    index.search("CCO", by="dress:l2")
    ga.Index.open(path).add({"amine": "CCN"})
    index.save(path)
    assert ga.Index.open(path).graphs.names == [*MOLECULES, "amine"]


def test_a_read_only_index_is_searched_in_every_way_and_left_untouched(path):
    def state():
        return {file: file.stat().st_mtime_ns for file in (path, *path.iterdir())}

    before = state()
    for file in before:
        file.chmod(0o555)
    index = ga.Index.open(path)
    for by in "ged", "dress", "dress:l2":
        assert answers(index, "CCN", by=by) == answers(ga.Index(MOLECULES), "CCN", by=by)
    assert state() == before
    path.chmod(0o755)


def test_saving_overwrites_only_an_index(path, tmp_path):
    for precious in (tmp_path / "file", tmp_path / "folder" / "file", path / "notes.txt"):
        precious.parent.mkdir(exist_ok=True)
        precious.write_text("precious")
    for taken in ("file", "folder"):
        with pytest.raises(ga.GraphalikeError, match="is not an index"):
            ga.Index(MOLECULES).save(tmp_path / taken)
    ga.Index(["CC"]).save(path)
    assert len(ga.Index.open(path)) == 1
    assert [file.name for file in (tmp_path / "folder").iterdir()] == ["file"]
    assert (tmp_path / "file").read_text() == (path / "notes.txt").read_text() == "precious"


DAMAGES = {
    "flipped": lambda file, data: file.write_bytes(data[:-2] + bytes([data[-2] ^ 1]) + data[-1:]),
    "truncated": lambda file, data: file.write_bytes(data[:-2]),
    "emptied": lambda file, data: file.write_bytes(b""),
    "deleted": lambda file, data: file.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_to_any_file_is_reported(path, damage):
    files = {file: data for file in path.iterdir() if len(data := file.read_bytes()) > 1}
    assert len(files) > 10
    for file, data in files.items():
        DAMAGES[damage](file, data)
        with pytest.raises(ga.GraphalikeError, match="is damaged"):
            [ga.Index.open(path).search("CCO", by=by) for by in ("ged", "dress")]
        file.write_bytes(data)


def test_a_damaged_index_can_be_rebuilt_but_a_newer_one_is_left_alone(path):
    manifest = path / folder.MANIFEST
    manifest.write_bytes(b"\xff")
    ga.Index(["CC"]).save(path)
    manifest.write_bytes(manifest.read_bytes().replace(b"index 1 ", b"index 2 "))
    for use in (ga.Index.open, ga.Index(["CC"]).save):
        with pytest.raises(ga.GraphalikeError, match=r"format 2.*Upgrade"):
            use(path)


def test_a_summary_from_another_release_is_derived_anew(path, monkeypatch):
    expected = answers(ga.Index(MOLECULES), "CCN", within=2)
    with monkeypatch.context() as other_release:
        other_release.setattr(summary, "VERSION", -1)
        other_release.setattr(summary, "summarise", lambda data: {"other": data.node_counts})
        ga.Index.build(path, [MOLECULES])
    assert answers(ga.Index.open(path), "CCN", within=2) == expected
    ga.Index.open(path).add("C" * 9)
    assert folder.read(path).facts["summary"] == summary.VERSION
    assert answers(ga.Index.open(path), "CCN", within=2) == expected


def test_an_index_grown_by_many_adds_holds_the_same_bytes_as_one_built_at_once(path, tmp_path):
    grown = ga.Index.build(tmp_path / "grown", [])
    grown.prepare("dress")
    for name, smiles in MOLECULES.items():
        grown.add({name: smiles})
    first, second = (
        {name: extent[1:] for name, extent in folder.read(where).extents.items()}
        for where in (path, tmp_path / "grown")
    )
    assert first == second


def test_graphs_too_large_for_edit_distance_are_stored_and_found_by_fingerprint(tmp_path):
    index = ga.Index.build(tmp_path, [[nx.path_graph(5000), nx.star_graph(5000)]])
    assert index.search(nx.star_graph(4000), by="dress")[0].position == 1
    with pytest.raises(ga.GraphalikeError, match='by "dress"'):
        index.search(nx.path_graph(3))
