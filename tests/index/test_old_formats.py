"""Indexes written by earlier releases. Never remake or edit their archives: add one per format.

format-1.zip holds `molecules.gal`, which is MOLECULES with a price column and prepared for
"dress" and "dress:labels", in cells; and `flows.gal`, which is FLOWS, saved and then added to.
"""

import shutil
import zlib
from pathlib import Path

import networkx as nx
import pytest

import graphalike as ga
from graphalike.index import summary, vectors

MOLECULES = {
    "ethanol": "CCO",
    "aspirin": "CC(=O)Oc1ccccc1C(=O)O",
    "urée": "NC(N)=O",
    "salt": "[Na+].[Cl-]",
    "thiophene": "c1ccsc1",
}
CHOICE = {"node_label": ["kind", "size"], "edge_label": "via", "node_features": "xy", "weight": "w"}


def flow(name, nodes):
    graph = nx.MultiDiGraph(name=name)
    for i, node in enumerate(nodes):
        graph.add_node(node, kind="ab"[i % 2], size=i / 2, xy=[i, -i])
        graph.add_edge(nodes[0], node, via=i % 2, w=i + 0.5)
    return graph


FLOWS = [flow("numbered", [0, 1, 2]), flow("named", ["in", ("step", 1), 2.5, "out"])]


@pytest.fixture
def saved(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    return tmp_path


def answers(index, query, by):
    hits = index.search(query, by=by)
    return [x for hit in hits for x in (hit.position, hit.distance if by == "ged" else hit.score)]


@pytest.mark.parametrize("scan_up_to", [2, vectors.SCAN_UP_TO])
def test_molecules_answer_like_a_new_index_before_and_after_an_add(saved, scan_up_to, monkeypatch):
    monkeypatch.setattr(vectors, "SCAN_UP_TO", scan_up_to)
    old, new = ga.Index.open(saved / "molecules.gal"), ga.Index(MOLECULES)
    assert old.graphs.names == list(MOLECULES)
    assert old.graphs[2].columns == {"smiles": "NC(N)=O", "price": "2"}
    for _ in range(2):
        for by in ("ged", "dress", "dress:labels"):
            assert answers(old, "CCCN", by) == pytest.approx(answers(new, "CCCN", by))
        for index in (old, new):
            index.add({"bromide": "CCBr"})


def test_labels_numbers_and_node_names_are_as_they_were_given(saved):
    index = ga.Index.open(saved / "flows.gal")
    for position, (stored, given) in enumerate(zip(index.graphs, FLOWS, strict=True)):
        assert nx.utils.graphs_equal(stored.to_networkx(), nx.DiGraph(given))
        assert [hit.position for hit in index.search(given, within=0)] == [position]
        assert index.search(given, k=1, by="dress")[0].score == 1


def test_the_summary_has_not_changed_without_a_new_version(saved):
    """Stored summaries of this version are trusted. If the checksum moves, so must the version."""
    sets = [ga.Index.open(saved / name).graphs for name in ("molecules.gal", "flows.gal")]
    sets.append(ga.GraphSet([nx.petersen_graph(), nx.cycle_graph(400), nx.cycle_graph(800)]))
    arrays = (rows for graphs in sets for rows in summary.summarise(graphs.data).values())
    assert (summary.VERSION, zlib.crc32(b"".join(map(bytes, arrays)))) == (2, 168094028)
