"""Public files and data sets, against counts that other programs made."""

import re

import numpy as np
import pytest

import graphalike as ga


def test_every_sample_file_has_its_published_counts(shared):
    rows = re.findall(r"^\| `(\S+)` \| (.*)", (shared / "formats/README.md").read_text(), re.M)
    assert len(rows) > 40
    for file, rest in rows:
        if file.split("/")[0] not in ("gexf", "sdf", "smiles", "node-link-json"):
            continue
        graphs, nodes, edges = map(int, rest.split(" | ")[:3])
        if heavy := re.search(r"without hydrogens (\d+) / (\d+)", rest):
            nodes, edges = map(int, heavy.groups())
        data = ga.read(shared / "formats" / file).data
        found = len(data), data.node_offsets[-1], data.edge_offsets[-1]
        assert found == (graphs, nodes, edges), file


@pytest.mark.parametrize(
    ("file", "graphs", "nodes", "edges"),
    [
        ("AIDS700nef/AIDS700nef.tar.gz", 700, 8.90, 8.80),
        ("IMDBMulti/IMDBMulti.tar.gz", 1500, 13.00, 65.94),
        ("aids42k/AIDS.txt.xz", 42689, 25.60, 27.53),
        ("cfg-ffmpeg/ffmpeg_6ACFG_min50_max200_O1-O3.tar.xz", 7262, 92.36, 142.72),
    ],
)
def test_data_sets_have_their_published_sizes(shared, file, graphs, nodes, edges):
    data = ga.read(shared / "data" / file).data
    assert len(data) == graphs
    assert data.node_counts.mean() == pytest.approx(nodes, abs=0.006)
    assert data.edge_counts.mean() == pytest.approx(edges, abs=0.006)


def test_members_of_an_archive_keep_their_names_and_folders(shared):
    graphs = ga.read(shared / "data/AIDS700nef/AIDS700nef.tar.gz", node_label="type")
    files = zip(graphs.names, graphs.columns["file"], strict=True)
    tests = sorted(int(name) for name, file in files if file.startswith("test/"))
    assert tests == np.load(shared / "data/AIDS700nef/ged.npz")["test_ids"].tolist()
    assert len(graphs.data.node_labels.vocabulary) == 29
