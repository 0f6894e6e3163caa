"""The public data that the edit distance benchmarks run on, and the table that they print."""

import argparse
import csv
import os
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import graphalike as ga

DATA = Path(os.environ["GRAPHALIKE_DATA"])
FILES = {
    "AIDS700nef": "AIDS700nef/AIDS700nef.tar.gz",
    "LINUX": "LINUX/LINUX.tar.gz",
    "IMDBMulti": "IMDBMulti/IMDBMulti.tar.gz",
    "aids42k": "aids42k/AIDS.txt.xz",
    "pubchem23k": "pubchem23k/PubChem.txt.xz",
    "OpenSSL": "cfg-openssl/OpenSSL_6ACFG_min3_max200.tar.xz",
    "NCI1": "tu/NCI1.tar.xz",
    "PROTEINS": "tu/PROTEINS.tar.xz",
    "MUV": "smiles/muv.csv.gz",
    "QM9": "smiles/qm9.csv.gz",
    "ZINC": "smiles/zinc250k_test.smi.gz",
}


@cache
def load(name: str) -> ga.GraphSet:
    options = {"node_label": "type"} if name == "AIDS700nef" else {}
    return ga.read(DATA / "data" / FILES[name], **options)


def named(graphs: ga.GraphSet, names: Any) -> ga.GraphSet:
    position = {name: i for i, name in enumerate(graphs.names)}
    return graphs[[position[str(name)] for name in names]]


def part(graphs: ga.GraphSet, folder: str) -> ga.GraphSet:
    return graphs[[file.startswith(folder) for file in graphs.columns["file"]]]


def sample(graphs: ga.GraphSet, count: int, seed: int, fewest: int = 0, most: int = 2048) -> Any:
    """Random graphs with so many nodes, drawn with replacement."""
    sizes = graphs.data.node_counts
    fitting = np.flatnonzero((sizes >= fewest) & (sizes <= most))
    return graphs[np.random.default_rng(seed).choice(fitting, count)]


def answers(name: str) -> list[dict[str, str]]:
    with (DATA / "answers" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def known_hits(name: str, within: int) -> dict[int, list[int]]:
    """For each published query, the positions within that distance."""
    rows = [row for row in answers(f"{name}_within") if int(row["within"]) == within]
    return {int(row["query"]): sorted(map(int, row["hits"].split())) for row in rows}


def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - start


def fastest(call: Callable[[], tuple[Any, float]]) -> tuple[Any, float]:
    """The best of up to five runs, for ours and the peers alike. Long runs are steady enough."""
    runs = [call()]
    while len(runs) < 5 and sum(seconds for _, seconds in runs) < 3:
        runs.append(call())
    return min(runs, key=lambda run: run[1])


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def report(work: str, *figures: str) -> None:
    print("|", " | ".join([work, *figures]), "|", flush=True)


def race(work: str, ours: float, peers: Mapping[str, float]) -> None:
    others = (f"{name} {duration(took)} ({took / ours:,.1f}x)" for name, took in peers.items())
    report(work, duration(ours), *others)


def run_sections(doc: str | None, *sections: Callable[[dict[str, Path]], None]) -> None:
    """Run the sections named on the command line, or all. Each gets the peers' programs."""
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("only", nargs="*", help=", ".join(s.__name__ for s in sections))
    parser.add_argument("--astar", type=Path, help="the `ged` program of AStar-BMao")
    parser.add_argument("--bbb", type=Path, help="a BBB program with the same command line")
    given = parser.parse_args()
    peers = {"AStar-BMao": given.astar, "BBB": given.bbb}
    ga.Index(["CC", "CO"]).search("CN", k=1)  # compiling is not what is measured
    for section in sections:
        if section.__name__ in given.only or not given.only:
            section({name: program for name, program in peers.items() if program})
