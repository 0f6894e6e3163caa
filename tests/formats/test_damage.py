"""Whatever happens to a file, reading gives sound graphs or a one-line GraphalikeError."""

import gzip
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

import graphalike as ga

MOLFILE = Chem.MolToMolBlock(Chem.MolFromSmiles("C[C@H](N)c1ccco1"))
SAMPLES = {
    "a.smi": "CCO a\nc1ccccc1[O-] b c\n[H]N=O\tz\t1\n",
    "a.csv": 'title\nname;smiles;p\n"a";CCO;1\nb;C1CC1;2\n',
    "b.csv": "graph,source,target,type\ng,a,b,Directed\nh,b,c,Undirected\n",
    "b.txt": "# c\n1 2 {'w': 1}\n2 3 {}\n",
    "a.txt": "t # a\nv 0 1\nv 1 2\ne 0 1 1\nt # b\nv 5 x y\n",
    "a.sdf": f"{MOLFILE}> <p>\n1\n\n$$$$\n{MOLFILE}",
    "a.g6": "D?{\n:Fa@x^\nA_\n",
    "a.gml": 'graph [ directed 1 node [ id 0 label "a" g [ x 1 ] ] edge [ source 0 target 0 ] ]',
    "a.dot": 'digraph g { node [a=b]; x:p -> {y "z"} [c=<d>]; subgraph s { k } }',
    "a.json": '{"graph":{},"nodes":[{"id":0},{"id":[1]}],"links":[{"source":0,"target":[1]}]}',
    "b.json": '{"fname":"f","n_num":2,"succs":[[1],[]],"features":[[1],[2]]}\n' * 2,
    "a.gexf": '<gexf><graph><attributes class="node"><attribute id="0" type="float"/></attributes>'
    '<node id="a"><attvalues><v for="0" value="1"/></attvalues></node>'
    '<edge source="a" target="a"/></graph></gexf>',
    "a.graphml": '<?xml version="1.0" encoding="utf-8"?><graphml><key id="k" attr.type="int"/>'
    '<graph><node id="a"><data key="k">1</data></node></graph></graphml>',
    "a.gxl": '<gxl><graph><node id="a"><attr name="n"><seq><int>1</int></seq></attr></node>'
    '<edge from="a" to="a"/></graph></gxl>',
    "X_A.txt": "1, 2\n2, 1\n3, 3\n",
}
INSERTS = [
    *(letter.encode() for letter in ' \n\r\t,;"{}[]<>#-019eé\0'),
    *(b"", b"null", b"true", b"{}", b"[]", b"1e999", b"9" * 30, b"\xff"),
]
DAMAGE = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 3, 12, 1000]), st.sampled_from(INSERTS)),
    max_size=3,
)


def damaged(content, damage):
    for where, length, insert in damage:
        at = int(where * len(content))
        content = content[:at] + insert + content[at + length :]
    return content


def check(path, skip_invalid):
    try:
        with warnings.catch_warnings(action="ignore", category=ga.SkippedRecordsWarning):
            data = ga.read(path, skip_invalid=skip_invalid).data
    except ga.GraphalikeError as error:
        assert str(error).isprintable()
        return
    limits = np.repeat(data.node_counts, data.edge_counts)[:, None]
    assert ((data.edges >= 0) & (data.edges < limits)).all()
    assert len(data.node_labels.tolist()) == data.node_offsets[-1]
    assert {len(column) for column in [data.names, *data.columns.values()]} == {len(data)}


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=80)
@given(damage=DAMAGE, skip_invalid=st.booleans())
def test_damaged_text(write, name, damage, skip_invalid):
    write("X_graph_indicator.txt", "1\n1\n2\n")
    check(write(name, damaged(SAMPLES[name].encode(), damage)), skip_invalid)


@settings(max_examples=50)
@given(damage=DAMAGE)
def test_damaged_compression(write, damage):
    check(
        write("a.smi.gz", damaged(gzip.compress(SAMPLES["a.smi"].encode(), mtime=0), damage)), False
    )
