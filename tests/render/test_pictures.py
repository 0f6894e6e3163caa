import io
import re
from collections import Counter
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from PIL import Image
from rdkit import Chem

import graphalike as ga
from graphalike.render import molecule
from graphalike.render.marks import Mark

HOSTILE = '</text><script>alert("x")</script>&\x00\x1b[31m\u202e'
ASPIRIN, PARACETAMOL = "CC(=O)Oc1ccccc1C(=O)O", "CC(=O)Nc1ccc(O)cc1"
WORDS = {"delete": "deleted", "insert": "inserted", "substitute": "changed"}


def parse(picture):
    return ElementTree.fromstring(picture.svg)


def classes(picture):
    return Counter(x.get("class") for x in parse(picture).iter() if x.get("class"))


def texts(picture):
    return [x.text or "" for x in parse(picture).findall(".//{*}text")]


def expected_marks(match):
    """A substitution shows in both graphs."""
    marks = Counter()
    for edit in match.edits:
        marks[f"{edit.part} {WORDS[edit.action]}"] += 1 + (edit.action == "substitute")
    return marks


def edit_marks(picture):
    return Counter({kind: n for kind, n in classes(picture).items() if "kept" not in kind})


@st.composite
def multigraphs(draw, kind, prefix):
    graph, count = kind(), draw(st.integers(0, 7))
    for node in range(count):
        graph.add_node(f"{prefix}{node}", x=draw(st.sampled_from(["a", "b", "a long label"])))
    ends = st.sampled_from(list(graph) or [None])
    for u, v, x in draw(st.lists(st.tuples(ends, ends, st.sampled_from("pq")), max_size=2 * count)):
        graph.add_edge(u, v, x=x)
    return graph


@settings(max_examples=60)
@given(st.data(), st.sampled_from([nx.Graph, nx.MultiGraph, nx.MultiDiGraph]))
def test_every_part_is_drawn_once_and_partners_share_a_place(data, kind):
    a, b = data.draw(multigraphs(kind, "a")), data.draw(multigraphs(kind, "b"))
    match = ga.ged(a, b, node_label="x", edge_label="x")
    picture = match.draw()
    assert edit_marks(picture) == expected_marks(match)
    assert classes(picture).total() == len(a) + len(b) + a.size() + b.size()

    nodes = [x for x in parse(picture).iter() if x.get("class", "").startswith("node")]
    place = {hint.text.split()[0]: (box.get("x"), box.get("y")) for hint, box, *_ in nodes}
    assert all(place[ours] == place[theirs] for ours, theirs in match.mapping.items())
    assert len({place[node] for node in a}) == len(a)


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_parallel_edges_and_loops_take_separate_routes(kind):
    picture = ga.Graph(kind([(0, 1), (0, 1), (1, 0), (1, 1), (1, 1), (1, 2)])).draw()
    assert len({path.get("d") for path in parse(picture).findall(".//{*}path")}) == 6
    assert len(parse(picture).findall(".//{*}polygon")) == 6 * kind().is_directed()


def test_an_arrow_points_at_its_target():
    root = parse(ga.Graph(nx.DiGraph([("from", "to")])).draw())
    tip = np.array(root.find(".//{*}polygon").get("points").split()[0].split(","), dtype=float)
    at = {x.text: [float(x.get("x")), float(x.get("y"))] for x in root.findall(".//{*}text")}
    assert np.linalg.norm(tip - at["to"]) < np.linalg.norm(tip - at["from"])


@pytest.mark.parametrize(
    "pair",
    [
        (ASPIRIN, PARACETAMOL),
        ("C", "CCCCCC#N"),
        ("CC(=O)[O-].[Na+]", "c1ccc2[nH]ccc2c1"),
        ("C[N](C)(C)(C)C", "c1cccc1"),
    ],
)
def test_molecules_mark_exactly_their_edits(pair):
    match = ga.ged(*pair)
    # Drawn as molecules, they have no shapes for what is kept.
    assert classes(match.draw()) == expected_marks(match)


def test_a_common_subgraph_is_marked_in_both():
    common = ga.mcs(ASPIRIN, PARACETAMOL)
    expected = {"edge common": 2 * common.size, "node common": 2 * len(common.mapping)}
    assert classes(common.draw()) == expected
    assert f"Common edges: {common.size} (proven)" in texts(common.draw())


def laid_out(first, second):
    match = ga.ged(first, second)
    partners = {ours: theirs for ours, theirs in enumerate(match.image) if theirs >= 0}
    mols = [molecule.as_molecule(graph) for graph in (match.first, match.second)]
    return partners, molecule.lay_out_molecules(mols, partners)


def test_a_shared_scaffold_lies_the_same_way_with_the_same_double_bonds():
    partners, (a, b) = laid_out("Cc1ccc2ccccc2c1CCO", "NCCc1c(C)ccc2ccccc12")
    ours, theirs = (mol.GetConformer().GetPositions() for mol in (a, b))
    np.testing.assert_allclose(ours[list(partners)], theirs[list(partners.values())], atol=0.01)
    for bond in a.GetBonds():
        ends = partners[bond.GetBeginAtomIdx()], partners[bond.GetEndAtomIdx()]
        assert b.GetBondBetweenAtoms(*ends).GetBondType() == bond.GetBondType()


def test_aligning_never_draws_cis_as_trans():
    cis = r"OC(=O)/C=C\C(=O)O"
    _, (_, drawn) = laid_out("OC(=O)/C=C/C(=O)O", cis)
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(Chem.MolToMolBlock(drawn))) == Chem.CanonSmiles(
        cis
    )


def test_names_and_labels_stay_text():
    graph = nx.Graph(name=HOSTILE)
    graph.add_edge(HOSTILE, "x" * 5000, label=HOSTILE)
    picture = ga.Graph(graph, edge_label="label").draw()
    tags = {re.sub("{.*}", "", x.tag) for x in parse(picture).iter()}
    assert tags == {"svg", "g", "rect", "path", "text", "title"}
    hints = [x.text for x in parse(picture).findall(".//{*}title")]
    assert r'</text><script>alert("x")</script>&\x00\x1b[31m\u202e' in hints
    assert float(parse(picture).get("width")) < 1000


def test_a_png_has_the_colours_of_the_edits(tmp_path):
    match = ga.ged("CCCCO", "CCCCN")
    match.draw(tmp_path / "match.PNG")
    image = Image.open(tmp_path / "match.PNG").convert("RGB")
    above_legend = image.crop((0, 0, image.width, image.height - 90))
    colours = {"#" + bytes(colour).hex() for _, colour in above_legend.getcolors(1 << 24)}
    assert {mark for mark in Mark if mark.stands_out and mark.fill in colours} == {Mark.CHANGED}


def test_a_large_graph_is_drawn_as_dots_and_in_silence(capfd):
    picture = ga.Graph(nx.grid_2d_graph(20, 20)).draw()
    assert classes(picture) == {"node kept": 400, "edge kept": 760}
    assert len(texts(picture)) == 2
    assert max(Image.open(io.BytesIO(picture.png())).size) < 2200
    assert capfd.readouterr().err == ""


def test_what_cannot_be_drawn_is_refused(tmp_path):
    with pytest.raises(ga.GraphalikeError, match="at most 5,000 nodes"):
        ga.Graph(nx.empty_graph(5001)).draw()
    with pytest.raises(ga.GraphalikeError, match="only a lower bound"):
        ga.ged("CCO", "CCN", method="hed").draw()
    with pytest.raises(ga.GraphalikeError, match=r"must end in \.svg or \.png"):
        ga.Graph("CCO").draw(tmp_path / "library.smi")
    assert not list(tmp_path.iterdir())


def test_jupyter_shows_pictures_and_falls_back_to_text():
    def kinds(value):
        return set(DisplayFormatter().format(value)[0]) - {"text/plain"}

    graphs = ga.GraphSet([ASPIRIN, PARACETAMOL])
    hits = ga.Index(graphs).search("CCO")
    pictured = [graphs, graphs[:0], graphs[0], ga.ged(*graphs), ga.mcs(*graphs), hits[0]]
    assert all(kinds(value) == {"image/svg+xml"} for value in [*pictured, graphs[0].draw()])
    assert kinds(hits) == {"text/html"}
    assert ga.Graph(nx.empty_graph(5001))._repr_svg_() is None
