"""Public files and data sets, against counts that other programs made."""

import re

import numpy as np
import pytest

import graphalike as ga


def test_every_sample_file_has_its_published_counts(shared):
    rows = re.findall(r"^\| `(\S+)` \| (.*)", (shared / "formats/README.md").read_text(), re.M)
    assert len(rows) > 40
    for file, rest in rows:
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
        ("tu/MUTAG.tar.xz", 188, 17.93, 19.79),
        ("tu/PROTEINS.tar.xz", 1113, 39.06, 72.82),
        ("tu/IMDB-BINARY.tar.xz", 1000, 19.77, 96.53),
        ("tu/NCI1.tar.xz", 4110, 29.87, 32.30),
        ("gxl/AIDS.tar.xz", 2000, 15.69, 16.20),
        ("gxl/GREC.tar.xz", 1100, 11.51, 11.93),
        ("gxl/MAO.tar.xz", 68, 18.38, 19.63),
        ("gxl/acyclic.tar.xz", 185, 8.15, 7.15),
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
