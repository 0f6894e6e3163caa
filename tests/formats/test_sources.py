"""Folders, archives, compression and limits."""

import bz2
import gzip
import io
import lzma
import random
import subprocess
import sys
import tarfile
import zipfile

import pyarrow as pa
import pytest

import graphalike as ga

GML = b"graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]"
MEMBERS = {
    "README.txt": b"1 2\n",
    "classes.txt": b"2 0\n10 1\n",
    "picture.png": b"\x89PNG",
    "test/2.gml": GML,
    "test/10.gml.gz": gzip.compress(GML),
    "train/._1.gml": b"\0\5\x16",
    "train/1.GML": GML,
}


def as_tar(members, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def as_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zstandard(content):
    return pa.compress(content, "zstd", asbytes=True)


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("gz", gzip.compress), ("BZ2", bz2.compress), ("xz", lzma.compress), ("zst", zstandard)],
)
def test_compression_changes_nothing_and_damage_is_named(write, refusal, suffix, compress):
    packed = compress(b"".join(b"C%sO\n" % (b"C" * n) for n in range(50)))
    assert ga.read(write(f"a.smi.{suffix}", packed)).names == [f"a:{n + 1}" for n in range(50)]
    assert "damaged or cut short" in refusal(write(f"a.smi.{suffix}", packed[:-9]))


def test_a_folder_and_its_archives_give_the_same_graphs(write, tmp_path):
    for name, content in MEMBERS.items():
        write(f"set/{name}", content)
    packed = [
        as_tar(MEMBERS),
        as_tar(MEMBERS, "w:xz"),
        as_zip(MEMBERS),
        gzip.compress(as_zip(MEMBERS)),
    ]
    for path in [tmp_path / "set", *(write(f"set{n}", data) for n, data in enumerate(packed))]:
        found = ga.read(path)
        assert found.names == ["2", "10", "1"]
        assert found.columns["file"] == ["test/2.gml", "test/10.gml.gz", "train/1.GML"]


def test_a_folder_of_bare_edge_lists_is_read(write):
    write("set/a.txt", "1 2\n")
    assert ga.read(write("set/b.txt", "1 2\n2 3\n").parent).data.edge_counts.tolist() == [1, 2]


def test_a_bad_member_is_named_or_skipped(write, refusal):
    path = write("s.zip", as_zip({"a.gml": GML, "b.gml": GML[:-3], "c.gml": GML}))
    assert "s.zip/b.gml: not valid GML" in refusal(path)
    with pytest.warns(ga.SkippedRecordsWarning, match="b.gml"):
        assert ga.read(path, skip_invalid=True).names == ["a", "c"]


def test_several_paths_must_hold_graphs_of_one_kind(write, refusal):
    plain, arcs = write("a.gml", GML), write("b.dot", "digraph { a -> b }")
    assert ga.read([plain, arcs], directed=False).columns["file"] == [str(plain), str(arcs)]
    assert '"b" is directed but "a" is undirected' in refusal([plain, arcs])
    assert "is a molecule" in refusal([plain, write("c.smi", "CC")])
    assert '"a" is undirected' in refusal(plain, directed=True)


def test_standard_input_may_be_compressed():
    script = "import graphalike as ga; print(list(ga.read('-').names))"
    piped = gzip.compress(b"smiles\nCCO\nCCN\n")
    done = subprocess.run([sys.executable, "-c", script], input=piped, capture_output=True)
    assert done.stdout.strip() == b"['stdin:1', 'stdin:2']"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.smi", b"", "no graphs were found"),
        ("a.csv", b"smiles,name\n", "no graphs were found"),
        ("a.csv", "smiles,name\nCC,é\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "smiles\nCC\n".encode("utf-16"), "UTF-16"),
        ("a.xlsx", as_zip({"a.xml": b"<a/>"}), "Save the sheet as CSV"),
        ("a.pkl", b"\x80\x04", "not supported"),
        ("a.gexf", b"<graphml/>", "not a <gexf>"),
        ("a.graphml", b"\n<graphml>\n<graph>\n</graphml>", "line 4: not valid XML"),
        ("a.gxl", b'<!DOCTYPE gxl [<!ENTITY a "b">]><gxl>&a;</gxl>', "entities"),
        ("a.gxl", b'<!DOCTYPE gxl [<!ENTITY a SYSTEM "other.txt">]><gxl>&a;</gxl>', "entities"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.gml", b"a [" * 1000, "nested over 100"),
        ("a.dot", b"graph" + b"{" * 1000, "nested over 100"),
        ("a.s6", b":~~~~~~~~", "over the limit"),
        ("a.smi", b"C" * 10_001, "over the limit of 10,000"),
        (
            "a.zip",
            as_zip({"b": as_zip({"c": as_zip({"d": as_zip({"e": as_zip({"f": b""})})})})}),
            "nested",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(write, refusal, name, content, cause):
    message = refusal(write(name, content))
    assert name in message
    assert cause in message


def test_a_decompression_bomb_is_refused(write, refusal):
    bomb = bz2.compress(b" " * (1 << 22)) * 1000
    harmless_start = bz2.compress(random.Random(0).randbytes(70_000))
    for content in (bomb, harmless_start + bomb, as_zip({"a.gexf": b" " * (1 << 27)})):
        assert "expands to over 500 times" in refusal(write("a.gexf.bz2", content))


def test_missing_paths_and_unknown_options_are_refused(write, refusal):
    assert refusal([write("a.smi", "C1"), "absent.smi"]) == "absent.smi: no such file or folder."
    assert "Choose from gexf" in refusal(write("a.smi", "C"), format="smile")
    assert "Give a path" in refusal(3)
