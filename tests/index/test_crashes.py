"""Writers that die, run out of room or meet each other, as real processes."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import graphalike as ga
from graphalike.index import folder

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")

OLD = {"ethanol": "CCO", "benzene": "c1ccccc1", "urea": "NC(N)=O"}
NEW = {"thiol": "CCS", "bromide": "CCBr"}
CHANGES = {
    "add": (f"ga.Index.open(path).add({NEW})", [*OLD, *NEW]),
    "remove": ("ga.Index.open(path).remove('benzene')", ["ethanol", "urea"]),
    "replace": (f"ga.Index({NEW}).save(path)", list(NEW)),
}

# Repeats a change on fresh copies of an index, in a child that is killed at its first call on the
# file system, then at its second, and so on, until one gets through.
KILLER = """
import itertools, os, shutil, signal, sys
import graphalike as ga

original, change = sys.argv[1:]
exec(change, {"ga": ga, "path": shutil.copytree(original, original + "-warm")})
for fatal in itertools.count():
    path = shutil.copytree(original, f"{original}-killed{fatal}")
    if not os.fork():
        calls = itertools.count()
        def watch(event, arguments):
            if event in ("open", "os.rename", "os.remove", "os.truncate") and next(calls) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(watch)
        exec(change)
        os._exit(0)
    if not os.WIFSIGNALED(status := os.wait()[1]):
        sys.exit(os.WEXITSTATUS(status))
"""


@pytest.fixture
def path(tmp_path):
    ga.Index(OLD).save(tmp_path / "library.gal")
    return tmp_path / "library.gal"


@contextmanager
def python(code, *arguments):
    command = [sys.executable, "-c", f"import sys, graphalike as ga\n{code}", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def names(path):
    """The names in an index, each of which must still find its own graph."""
    index = ga.Index.open(path)
    for name in index.graphs.names:
        assert [hit.name for hit in index.search((OLD | NEW)[name], within=0)] == [name]
    return list(index.graphs.names)


def unlisted_bytes(path):
    listed = sum(extent.size for extent in folder.read(path).extents.values())
    return sum(file.stat().st_size for file in path.glob("*.array")) - listed


@pytest.mark.parametrize("change", CHANGES)
def test_a_writer_killed_at_any_step_leaves_the_old_index_or_the_new(path, change):
    code, new = CHANGES[change]
    with python(KILLER, path, code) as killer:
        assert killer.wait() == 0, killer.stderr.read()
    copies = list(path.parent.glob("*-killed*"))
    assert {tuple(names(copy)) for copy in copies} == {tuple(OLD), tuple(new)}
    for copy in copies[::5]:
        before = names(copy)
        ga.Index.open(copy).add({"water": "O"})
        assert ga.Index.open(copy).graphs.names == [*before, "water"]
        assert unlisted_bytes(copy) == 0


def test_a_full_disk_leaves_the_old_index_and_frees_what_was_written(path):
    code = """
import resource
many = ga.GraphSet(["C" * 30] * 2000)
ga.Index(many[:1]).save(sys.argv[1] + "-warm")
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
for change in ga.Index.open(sys.argv[1]).add, lambda x: ga.Index(x).save(sys.argv[1] + "-new"):
    try:
        change(many)
    except ga.GraphalikeError as error:
        print(error)
"""
    with python(code, path) as writer:
        assert writer.communicate()[0].count("Cannot write") == 2
    assert names(path) == list(OLD)
    assert unlisted_bytes(path) == 0
    assert not path.with_name("library.gal-new").exists()


PAUSED_WRITER = f"""
def batches():
    yield {NEW}
    print("paused", flush=True)
    input()
"""


def test_readers_work_during_a_write_and_a_second_writer_is_told(path, monkeypatch):
    monkeypatch.setattr(folder, "WAIT_SECONDS", 0)
    with python(
        f"{PAUSED_WRITER}\nga.Index.open(sys.argv[1]).add_batches(batches())", path
    ) as first:
        assert first.stdout.readline() == "paused\n"
        assert names(path) == list(OLD)
        second = ga.Index.open(path)
        with pytest.raises(ga.GraphalikeError, match="Another process is writing"):
            second.remove("urea")
        first.communicate("\n")
    second.remove("urea")
    assert names(path) == second.graphs.names == ["ethanol", "benzene", *NEW]


def test_a_killed_first_build_is_reported_and_can_be_redone(tmp_path):
    path = tmp_path / "new.gal"
    with python(f"{PAUSED_WRITER}\nga.Index.build(sys.argv[1], batches())", path) as builder:
        assert builder.stdout.readline() == "paused\n"
    with pytest.raises(ga.GraphalikeError, match="has not finished"):
        ga.Index.open(path)
    ga.Index(OLD).save(path)
    assert (names(path), unlisted_bytes(path)) == (list(OLD), 0)


def test_writers_at_once_lose_nothing_and_readers_see_whole_versions(path):
    code = """
index = ga.Index.open(sys.argv[1])
for i in range(12):
    index.add({f"{sys.argv[2]}{i}": "C" * (i + 1), sys.argv[2]: "N"})
    index.remove(sys.argv[2])
"""
    with python(code, path, "a") as first, python(code, path, "b") as second:
        while first.poll() is None or second.poll() is None:
            assert ga.Index.open(path).search("CCO", within=0)[0].name == "ethanol"
            time.sleep(0.002)
        assert (first.returncode, second.returncode) == (0, 0)
    added = [f"{writer}{i}" for writer in "ab" for i in range(12)]
    assert sorted(ga.Index.open(path).graphs.names) == sorted([*OLD, *added])


def test_an_open_index_outlives_its_files(path):
    index = ga.Index.open(path)
    ga.Index(NEW).save(path)
    assert index.search("CCO", k=1)[0].name == "ethanol"
