"""SMILES files, molecule tables and edge lists, as people save them."""

import networkx as nx
import pyarrow as pa
import pytest
from contents import contents, expected
from pyarrow import parquet

import graphalike as ga
from graphalike.formats import lookahead

MOLECULES = {
    "a.smi": "CCO éthyl alcohol\nc1ccccc1 NO\n",
    "b.SMI": "\ufeff\r\n# a comment\r\nCCO\téthyl alcohol\r\n\r\nc1ccccc1   NO",
    "c.smi": "éthyl alcohol CCO\rNO c1ccccc1\r",
    "d.smi": "SMILES Name\nCCO éthyl alcohol\nc1ccccc1 NO\n",
    "e.smi": "CCO,éthyl alcohol\nc1ccccc1,NO\n",
    "f.txt": "éthyl alcohol\tCCO\nNO\tc1ccccc1\n",
    "g.csv": 'Name,SMILES\n"éthyl alcohol", CCO \n,\nNO,c1ccccc1\n',
    "h.CSV": "My SMILES, 2024;\n\n ID ;Canonical_SMILES\néthyl alcohol;CCO\nNO;c1ccccc1\n;\n",
    "i.tsv": "structure\tname\nCCO\téthyl alcohol\nc1ccccc1\tNO\n",
    "j.csv": "sep=;\nsmiles;name\nCCO;éthyl alcohol\nsmiles;name\nc1ccccc1;NO\n",
    "k": "CCO éthyl alcohol\nc1ccccc1 NO\n",
}


@pytest.mark.parametrize("name", MOLECULES)
def test_every_layout_gives_the_same_molecules(write, name):
    found = ga.read(write(name, MOLECULES[name]))
    assert found.names == ["éthyl alcohol", "NO"]
    assert found.columns == {"smiles": ["CCO", "c1ccccc1"]}
    assert found.data.edge_labels.tolist() == ["single"] * 2 + ["aromatic"] * 6


def test_other_columns_are_kept_and_unnamed_rows_are_numbered(write):
    found = ga.read(write("lib.csv", 'p,smiles,note\n\n007,CC,"two\nlines"\n1.10,CO\n'))
    assert found.names == ["lib:1", "lib:2"]
    assert found.columns == {
        "smiles": ["CC", "CO"],
        "p": ["007", "1.10"],
        "note": ["two\nlines", ""],
    }


def test_the_user_may_choose_the_columns(write, refusal):
    path = write("r.csv", "smiles,product,code\nCC,CCO,x\n")
    (found,) = ga.read(path, smiles_column="Product", name_column="code")
    assert (found.name, found.columns) == ("x", {"smiles": "CCO", "given smiles": "CC"})
    assert 'no column "p". Found: "smiles", "product", "code"' in refusal(path, smiles_column="p")


def test_a_cxsmiles_extension_is_not_the_name(write):
    assert ga.read(write("a.smi", "C[C@H](N)O |o1:1| the name\n")).names == ["the name"]


def test_parquet_equals_csv(tmp_path):
    table = pa.table({"ID": [7, 8, 9], "SMILES": ["CCO", None, "CN"], "p": [0.5, 1.0, None]})
    parquet.write_table(table, tmp_path / "m.parquet")
    with pytest.warns(ga.SkippedRecordsWarning, match="row 2: the SMILES is empty"):
        found = ga.read(tmp_path / "m.parquet", skip_invalid=True)
    assert (found.names, found.columns) == (["7", "9"], {"smiles": ["CCO", "CN"], "p": ["0.5", ""]})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("C1CC,x", '"C1CC" is not valid SMILES (unclosed ring)'),
        ("CC O,x", "is not valid SMILES"),
        ("CCé,x", "is not valid SMILES"),
        (",x", "the SMILES is empty"),
        ("CC,1,2-diol", "3 cells but the header has 2"),
    ],
)
def test_a_bad_row_is_named_by_its_line_or_skipped(write, refusal, row, cause):
    path = write("a.csv", f'smiles,name\nCC,"a\nb"\n\n{row}\nCO,c\n')
    assert "a.csv, line 5: " in refusal(path)
    assert cause in refusal(path)
    with pytest.warns(ga.SkippedRecordsWarning) as caught:
        assert ga.read(path, skip_invalid=True).names == ["a\nb", "c"]
    assert cause in caught[0].message.problems[0]


def test_an_open_quotation_mark_does_not_swallow_rows(write, refusal):
    assert "line 2: a quotation mark" in refusal(write("a.csv", 'smiles,name\nCC,"a\nCO,b\n'))


def test_a_bad_molecule_at_the_end_is_found_before_most_are_converted(write):
    from graphalike.formats.reading import read_chunks
    from graphalike.graphs.labels import Labelling

    converted = 0
    with pytest.raises(ga.GraphalikeError, match=r"line 200001: .*unclosed ring"):
        for chunk in read_chunks(write("a.smi", "CCO\n" * 200_000 + "C1CC\n"), Labelling()):
            converted += len(chunk)
    assert converted < 20_000


def test_the_screen_suspects_common_faults_and_few_real_molecules():
    faults = ["", "C1CC", "C(C", "CC)", "N/A", "[Xx]", "C[N", "CC=", "C..C", "nan", "C()C", "Cé"]
    real = list(ga.read("example:nci").columns["smiles"])
    assert lookahead.suspect_smiles(faults + real) == list(range(len(faults)))


EDGES = {
    "a.csv": "Source,Target,Weight\nAé,b c,1.5\nb c,7,2\n",
    "b.csv": "\ufeffMy network\r\n\r\nWEIGHT;TO;FROM\r\n1,5;b c;Aé\r\n;;\r\n2;7;b c\r\n",
    "c.tsv": "Aé\tb c\t1.5\rb c\t7\t2",
    "d.txt": '# a comment\n% another\nAé "b c" 1.5\n\n"b c"   7 2\n',
    "e.csv": "gene_a,gene_b,weight\nAé,b c,1.5\nb c,7,2\n",
    "f.edgelist": '# source target weight\nAé "b c" 1.5\n"b c" 7 2\n',
}


@pytest.mark.parametrize("name", EDGES)
def test_every_layout_gives_the_same_edges(write, name):
    graph = nx.Graph([("Aé", "b c", {"weight": 1.5}), ("b c", 7, {"weight": 2})])
    (found,) = ga.read(write(name, EDGES[name]), edge_label="weight", weight="weight")
    assert contents(found) == expected(graph, None, "weight")
    assert found.data.edge_weights.tolist() == [1.5, 2]


def test_networkx_edge_lists_keep_their_attributes(tmp_path):
    graph = nx.DiGraph([(0, 1, {"kind": "a, b", "n": 1}), (1, 0, {"kind": "c"})])
    nx.write_edgelist(graph, tmp_path / "g.txt")
    (found,) = ga.read(tmp_path / "g.txt", edge_label="kind", directed=True)
    assert contents(found) == expected(graph, None, "kind")


@pytest.mark.parametrize(
    "text",
    [
        "B C\nC N\n",
        "SOS1 FOS\nCBS FOS\n",
        "node1 node2\nnode2 node3\n",
        "t v\nv e\n",
        "# calls from a to b\n1 2\n2 3\n",
    ],
)
def test_nodes_may_be_named_like_atoms_or_titles(write, text):
    (found,) = ga.read(write("g.txt", text))
    assert (found.num_nodes, found.num_edges) == (3, 2)


@pytest.mark.parametrize("text", ["actor,film\nx,y\nz,y\n", "name,city,age\nx,y,3\nz,w,4\n"])
def test_a_table_with_an_unknown_header_is_not_guessed_at(write, refusal, text):
    assert '"source" and "target"' in refusal(write("t.csv", text))


def test_a_row_of_data_is_not_taken_for_a_header(write):
    assert ga.read(write("words.txt", "a b\nb c\nc d\nfrom to\nd e\n"))[0].num_edges == 5


def test_molecules_may_have_a_source_and_a_target(write):
    found = ga.read(write("a.csv", "smiles,source,target\nCCO,ChEMBL,EGFR\n"))
    assert found.columns["target"] == ["EGFR"]


def test_many_graphs_with_a_node_table(write):
    edges = write("net/Edges.csv", "graph_id,source,target\ng,1,2\nh,1,2\ng,2,3\n")
    nodes = write("net/Nodes.csv", "graph_id,Id,kind\ng,1,x\ng,2,y\nh,1,z\nh,9,z\nlone,1,x\n")
    for found in ga.read(edges, "kind", nodes=nodes), ga.read(edges.parent, "kind"):
        assert found.names == ["g", "h", "lone"]
        assert contents(found[0])[1] == {1: "x", 2: "y", 3: None}
        assert contents(found[1]) == (
            False,
            {1: "z", 9: "z", 2: None},
            {(frozenset([1, 2]), None): 1},
        )


def test_gephi_says_whether_edges_are_directed(write, refusal):
    assert ga.read(write("g.csv", "Source,Target,Type\na,b,Directed\n")).directed
    assert 'line 3: the row has no "Target"' in refusal(write("g.csv", "Source,Target\na,b\nc,\n"))
