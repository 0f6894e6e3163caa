"""Build a large index of molecules, and search it. Linux only, as it reads /proc for memory.

    python benchmarks/million_molecules.py million.smi
    python benchmarks/index_scale.py million.smi million.gal [--count 100000] [--only build ...]

The build and RDKit's parsing use two cores; searches use one. Queries are a seeded sample of the
indexed molecules. Times a query are CPU times.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np
from rdkit import Chem, RDLogger

import graphalike as ga

COMMAND = [sys.executable, "-c", "from graphalike.cli.main import main; main()"]
ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
DRUG_SIZED = 15
QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def parse(lines: list[str]) -> int:
    RDLogger.DisableLog("rdApp.*")
    return sum(Chem.MolFromSmiles(line.split()[0]) is not None for line in lines)


def resident_bytes(pid: int | str) -> int:
    """Of a process and its descendants."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [child for listed in lists for child in listed.read_text().split()]
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident_bytes, children))
    return 0


def clock() -> Any:
    """Wall seconds, and the CPU seconds of the child processes that have ended."""
    times = os.times()
    return np.array([time.perf_counter(), times.children_user + times.children_system])


def shown(seconds: Any) -> str:
    return f"{seconds[0]:.2f} s ({seconds[1]:.2f} s of CPU)"


def run(*arguments: Any) -> tuple[Any, float]:
    """The seconds and peak gigabytes of a command."""
    start, peak = clock(), 0
    command = subprocess.Popen([*COMMAND, *map(str, arguments)], **QUIET)
    while command.poll() is None:
        peak = max(peak, resident_bytes(command.pid))
        time.sleep(0.02)
    if command.returncode:
        sys.exit(f"Failed: graphalike {' '.join(map(str, arguments))}")
    return clock() - start, peak / 1e9


def each_query(search: Callable[[Any], Any], queries: ga.GraphSet) -> tuple[list[Any], Any]:
    """The hits and the milliseconds of each query, after one to warm up."""
    search(queries[0])
    found, times = [], []
    for query in list(queries):
        start = time.process_time()
        found.append(search(query))
        times.append(1e3 * (time.process_time() - start))
    return found, np.array(times)


def sample(index: ga.Index, count: int) -> ga.GraphSet:
    return index.graphs[np.random.default_rng(0).choice(len(index), count, replace=False)]


def build(options: argparse.Namespace) -> None:
    with options.smiles.open() as source, tempfile.TemporaryDirectory() as scratch:
        lines, smiles = list(islice(source, options.count)), Path(scratch, "molecules.smi")
        smiles.write_text("".join(lines[:100]))
        run("index", "build", smiles, "-o", options.index)  # Compiles the kernels.
        smiles.write_text("".join(lines))
        start = clock()
        with Pool(2) as pool:
            pool.map(parse, [lines[i : i + 2000] for i in range(0, len(lines), 2000)], 1)
        alone = clock() - start
        seconds, peak = run("index", "build", smiles, "-o", options.index, "--workers", 2)
    size = sum(file.stat().st_size for file in options.index.iterdir())
    print(f"Build: {shown(seconds)}, {peak:.2f} GB; RDKit alone: {shown(alone)}")
    print(f"On disk: {size / len(lines):.0f} bytes a molecule")


def within(options: argparse.Namespace) -> None:
    index = ga.Index.open(options.index)
    queries = sample(index, 200)
    found, times = each_query(lambda x: index.search(x, within=3, workers=1), queries)
    large = np.array([query.num_nodes >= DRUG_SIZED for query in queries])
    counts = np.array([len(hits) for hits in found])
    for title, chosen in {"all": slice(None), f"{DRUG_SIZED} atoms or more": large}.items():
        print(
            f"within=3, {title}: mean {times[chosen].mean():.1f} ms, median "
            f"{np.median(times[chosen]):.1f} ms, {counts[chosen].mean():.0f} hits a query"
        )


def nearest(options: argparse.Namespace) -> None:
    index = ga.Index.open(options.index)
    queries = sample(index, 50)
    quick, times = each_query(lambda x: index.search(x, timeout=0.2, workers=1), queries)
    slow, _ = each_query(lambda x: index.search(x, timeout=5, workers=1), queries)
    right = []
    for ours, best in zip(quick, slow, strict=True):
        known: dict[int, float] = {}
        for hit in (*ours, *best):
            known[hit.position] = min(hit.distance, known.get(hit.position, np.inf))
        tenth = sorted(known.values())[9]
        right.append(sum(known[hit.position] <= tenth for hit in ours) / 10)
    print(
        f"Top 10 by GED, timeout=0.2: recall {np.mean(right):.3f}, mean {times.mean():.0f} ms; "
        f"{sum(hits.complete for hits in slow)} of {len(slow)} best answers are proven"
    )


def process(options: argparse.Namespace) -> None:
    arguments = "search", options.index, ASPIRIN, "--within", 2, "--workers", 1
    seconds, peaks = zip(*[run(*arguments) for _ in range(6)][1:], strict=True)
    print(f"search --within 2: {shown(np.median(seconds, axis=0))}, {max(peaks):.2f} GB")


def dress(options: argparse.Namespace) -> None:
    seconds, peak = run("index", "add", options.index, "--by", "dress", "--workers", 1)
    print(f"Adding the vector index: {shown(seconds)}, {peak:.2f} GB")
    index = ga.Index.open(options.index)
    queries = sample(index, 500)
    quick, times = each_query(lambda x: index.search(x, by="dress"), queries)
    exact, scans = each_query(lambda x: index.search(x, by="dress", timeout=None), queries)
    pairs = zip(quick, exact, strict=True)
    recall = np.mean([hit.score >= best[-1].score - 1e-6 for ours, best in pairs for hit in ours])
    print(
        f"Top 10 by DRESS: {times.mean():.2f} ms, recall {recall:.3f}; scan {scans.mean():.1f} ms"
    )


def change(options: argparse.Namespace) -> None:
    index, start = ga.Index.open(options.index), time.perf_counter()
    for _ in range(10):
        index.add({f"added{i}": ASPIRIN for i in range(100)})
    added = time.perf_counter()
    index.remove(f"added{i}" for i in range(100))
    print(
        f"Adding 100: {(added - start) / 10:.3f} s; removing: {time.perf_counter() - added:.1f} s"
    )


def main() -> None:
    parts = {part.__name__: part for part in (build, within, nearest, process, change, dress)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("smiles", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("--count", type=int, help="use only the first molecules")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    for name in options.only:
        os.sched_setaffinity(0, cores[-2:] if name == "build" else cores[-1:])
        parts[name](options)


if __name__ == "__main__":
    main()
