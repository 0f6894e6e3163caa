"""Each format, against files that other libraries write or read."""

import json
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from contents import contents, expected
from hypothesis import given, settings
from hypothesis import strategies as st

import graphalike as ga

LABELS = st.sampled_from(["C", "two words", "é<&>", 'a"b', "007"])


@st.composite
def graphs(draw, labels=LABELS):
    graph = draw(st.sampled_from([nx.MultiGraph, nx.MultiDiGraph]))()
    for node in draw(st.permutations(range(draw(st.integers(1, 6))))):
        graph.add_node(node, kind=draw(labels))
    nodes = st.sampled_from(list(graph))
    for u, v in draw(st.lists(st.tuples(nodes, nodes), min_size=1, max_size=8)):
        graph.add_edge(u, v, order=draw(st.integers(1, 3)))
    return graph


def write_json(graph, path):
    path.write_text(json.dumps(nx.node_link_data(graph, edges="links"), indent=1))


def write_dot(graph, path):
    pytest.importorskip("pygraphviz")
    nx.nx_agraph.write_dot(graph, path)


WRITERS = {
    "gexf": nx.write_gexf,
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "json": write_json,
    "dot": write_dot,
}


@pytest.mark.parametrize("format", WRITERS)
@settings(max_examples=25)
@given(graph=graphs())
def test_a_written_graph_reads_back_with_or_without_its_extension(tmp_path, format, graph):
    for path in (tmp_path / f"g.{format.upper()}", tmp_path / "g"):
        WRITERS[format](graph, path)
        (found,) = ga.read(path, node_label="kind", edge_label="order")
        assert contents(found) == expected(graph, "kind", "order")
        assert found.name == "g"


@settings(max_examples=25)
@given(st.lists(graphs(st.sampled_from(["C", 12, "a b"])), min_size=1, max_size=4), st.booleans())
def test_tve_reads_back(tmp_path, collection, directed):
    collection = [(nx.MultiDiGraph if directed else nx.MultiGraph)(g) for g in collection]
    lines = []
    for number, graph in enumerate(collection):
        lines += [f"t # g{number}", "", "# a comment"]
        lines += (f"v {node}\t{kind} " for node, kind in graph.nodes(data="kind"))
        lines += (f" e {u} {v} {order}" for u, v, order in graph.edges(data="order"))
    (tmp_path / "g.txt").write_text("\r\n".join([*lines, "t # -1"]))
    found = ga.read(tmp_path / "g.txt", directed=directed)
    assert list(map(contents, found)) == [expected(g, "kind", "order") for g in collection]
    assert found.names == [f"g{number}" for number in range(len(collection))]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("e 0 9 1", "does not join"), ("v 0 C", "repeats"), ("x 1", "does not start"), ("v", "lacks")],
)
def test_tve_names_a_bad_line_far_into_the_file_and_can_skip_its_graph(write, refusal, line, cause):
    good = "t # good\nv 0 C\nv 1 N\ne 0 1 1\n"
    path = write("g.txt", good * 40_000 + f"t # bad\nv 0 C\n{line}\n" + good)
    assert f'line 160003: "{line}" {cause}' in refusal(path)
    with pytest.warns(ga.SkippedRecordsWarning, match="line 160003"):
        found = ga.read(path, skip_invalid=True)
    assert Counter(found.names) == {"good": 40_001}
    assert {*found.data.node_counts} == {2}


@pytest.mark.parametrize("encode", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
@pytest.mark.parametrize("header", [False, True])
def test_graph6_equals_networkx(write, encode, header):
    sizes = [0, 1, 2, 5, 5, 5, 62, 63, 70]
    collection = [nx.gnp_random_graph(n, 0.4, seed) for seed, n in enumerate(sizes)]
    found = ga.read(write("g", b"".join(encode(g, header=header) for g in collection)))
    assert list(map(contents, found)) == list(map(expected, collection))


def test_digraph6_reads_the_example_of_its_specification(write):
    (found,) = ga.read(write("g.d6", "&DI?AO?\n"))
    assert contents(found)[2] == {(arc, None): 1 for arc in [(0, 2), (0, 4), (3, 1), (3, 4)]}


DOT_TEXTS = [
    'digraph { node [k=a]; x; subgraph cluster_1 { node [k=b]; y -> z; x } w; x -> {y w} [e=1] }',
    'strict graph { a -- b [e=1]; b -- a [e=2]; a -- a; edge [e=3]; b -- c -- d }',
    'Digraph "t" { a:p:n -> b:s; "a" + "b" -> "q\\"x" [e="1"][f=2]; /* c */ -1.5 -> é // d\n }',
    'digraph { subgraph s { a } subgraph s { b } c -> subgraph s { d }; e, f -> g; r=LR }',
    'graph { a [k=<x<b>y</b>>]; node [k=late]; a -- b [key=1]; a -- b [key=1, e=2]; a -- b }',
    '# 1 "cpp"\ndigraph { {a -> b} -> {c; d} "long\\\nname" -> a }',
]  # fmt: skip


def check_dot(path, node_label, edge_label):
    theirs = pytest.importorskip("pygraphviz").AGraph(str(path))
    ends = tuple if theirs.is_directed() else frozenset
    (found,) = ga.read(path, node_label, edge_label)
    directed, nodes, edges = contents(found)
    assert directed == theirs.is_directed()
    assert {str(node): str(label or "") for node, label in nodes.items()} == {
        node: node.attr.get(node_label or "absent") or "" for node in theirs.nodes()
    }
    assert Counter(
        (ends(map(str, e)), str(label or "")) for e, label in edges.elements()
    ) == Counter(
        (ends(edge), edge.attr.get(edge_label or "absent") or "") for edge in theirs.edges()
    )


@pytest.mark.parametrize("text", DOT_TEXTS)
def test_dot_equals_graphviz(write, text):
    check_dot(write("g.dot", text), "k" if "[k=" in text else None, "e" if "e=" in text else None)


def test_public_dot_files_equal_graphviz(shared):
    for path in (shared / "formats/dot").iterdir():
        check_dot(path, "shape" if path.stem in ("ER", "fsm", "clust4") else None, None)


def test_every_graph_of_a_dot_file_is_read(write):
    assert ga.read(write("g.dot", "digraph f {a->b} digraph {c}")).names == ["f", "g:2"]


def test_yed_labels_are_read(shared):
    (graph,) = ga.read(shared / "formats/graphml/login_yed.graphml", "label", "label")
    assert contents(graph)[1]["n0"] == "Start"


def test_an_undirected_edge_among_arcs_becomes_two(write):
    path = write(
        "g.gexf",
        '<gexf><graph defaultedgetype="directed"><nodes><node id="a"/><node id="b"/></nodes><edges>'
        '<edge source="a" target="a"/><edge source="a" target="b" type="undirected"/>'
        "</edges></graph></gexf>",
    )
    assert ga.read(path).data.edges.tolist() == [[0, 0], [0, 1], [1, 0]]
    assert ga.read(path, directed=False).data.edges.tolist() == [[0, 0], [0, 1]]
    assert contents(ga.read(path, node_label="id")[0])[1] == {"a": "a", "b": "b"}


@pytest.mark.parametrize(
    ("nodes", "ends"),
    [
        ([{"name": "x"}, {"name": "y"}], (1, 0)),
        ([{"name": "x"}, {"name": "y"}], ("y", "x")),
        ([{"id": "x"}, {"id": "y"}], (1, 0)),
        ([{"id": 1}, {"id": 0}], (0, 1)),
        ([{"id": [0, 0]}, {"id": [0, 1]}], ([0, 1], [0, 0])),
    ],
)
def test_json_links_may_use_ids_positions_or_names(write, nodes, ends):
    document = {"nodes": nodes, "links": [{"source": ends[0], "target": ends[1]}]}
    assert ga.read(write("g.json", json.dumps(document))).data.edges.tolist() == [[1, 0]]


def test_control_flow_graphs_keep_direction_features_and_columns(write, refusal):
    line = '{"src": "a.o", "fname": "f", "n_num": 2, "succs": [[1, 0], []], "features": [[1, 2], [3, 4]]}\n'  # noqa: E501
    found = ga.read(write("c.json", line * 2), node_features="features")
    assert found.directed
    assert found.data.edges.tolist() == [[0, 1], [0, 0]] * 2
    assert found.data.node_features.tolist() == [[1, 2], [3, 4]] * 2
    assert (found[1].name, found[1].columns) == ("f", {"src": "a.o", "fname": "f"})
    assert "line 3: not valid JSON" in refusal(write("c.json", line * 2 + line[:50]))


def test_a_tu_folder_pairs_its_arcs_and_keeps_its_attributes(write, refusal):
    files = {
        "A": "1, 2\n2, 1\n3, 4\n4, 3\n3, 4\n5, 5\n",
        "graph_indicator": "1\n1\n2\n2\n2\n",
        "graph_labels": "-1\n1\n",
        "node_labels": "7\n8\n7\n7\n9\n",
        "edge_labels": "0\n0\n1\n1\n1\n2\n",
        "node_attributes": "0.5, 1\n1, 2\n2, 3\n3, 4\n4, 5\n",
    }
    paths = [write(f"X/X_{part}.txt", text) for part, text in files.items()]
    for path in (paths[0].parent, paths[0]):
        found = ga.read(path, node_features="attributes")
        edges = {(frozenset([0, 1]), 1): 1, (frozenset([2]), 2): 1}
        assert contents(found[1]) == (False, {0: 7, 1: 7, 2: 9}, edges)
        assert (found.names, found.columns["class"]) == (["X:1", "X:2"], ["-1", "1"])
        np.testing.assert_array_equal(found.data.node_features[0], [0.5, 1])
    assert "2 lines for 5 nodes" in refusal(write("X/X_node_labels.txt", "1\n2\n").parent)


def test_a_collection_file_chooses_gxl_files_and_gives_their_classes(write, refusal):
    gxl = '<gxl><graph edgemode="undirected"><node id="_1"><attr name="s"><string>C  </string></attr></node></graph></gxl>'  # noqa: E501
    folder = write("a.gxl", gxl).parent
    write("b.gxl", gxl)
    listing = '<GraphCollection><x><print file="{}" class="k"/></x></GraphCollection>'
    (only,) = ga.read(write("test.cxl", listing.format("b.gxl")), node_label="s")
    assert (only.name, only.columns["class"], contents(only)[1]) == ("b", "k", {"_1": "C"})
    assert ga.read(folder).columns["collections"] == ["", "test"]
    assert "outside" in refusal(write("test.cxl", listing.format("../b.gxl")))
    assert "c.gxl: No such file" in refusal(write("test.cxl", listing.format("c.gxl")))


def test_a_number_is_the_same_label_in_every_format(write):
    paths = [
        write("a.gml", "graph [ node [ id 0 label 1.0 ] ]"),
        write("b.dot", "graph { 0 [label=1] }"),
        write("c.json", '{"nodes": [{"id": 0, "label": "1"}], "edges": []}'),
        write("d.txt", "t # d\nv 0 1"),
    ]
    assert ga.read(paths, "label", None).data.node_labels.vocabulary == (1,)


def test_an_unknown_attribute_is_refused_with_those_found(write, refusal):
    path = write("g.gml", "graph [ node [ id 0 kind 1 size 2 ] ]")
    assert refusal(path, "knid") == 'No node has the attribute "knid". Found: kind, size.'
    assert "Found: label" in refusal(write("g.txt", "t # d\nv 0 1"), "kind")
