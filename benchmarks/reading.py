"""How fast files and objects become graphs, beside RDKit and NetworkX on the same input.

python benchmarks/reading.py [--molecules 1000000]
"""

import argparse
import contextlib
import gzip
import io
import os
import tarfile
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import networkx as nx
from rdkit import Chem, rdBase

import graphalike as ga
from graphalike.blocks import count_workers

DATA = Path(os.environ["GRAPHALIKE_DATA"], "data")


def seconds(work: Callable[[], object], repeats: int = 1, workers: int = 1) -> float:
    """CPU time where this process does all the work; else time on the clock."""
    clock = time.process_time if workers == 1 else time.perf_counter
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def report(work: str, ours: float, peer: str = "", theirs: float = 0) -> None:
    beside = f"   {peer} {theirs:.2f} s, ours takes {ours / theirs:.2f}x" if peer else ""
    print(f"{work:48} {ours:7.2f} s{beside}", flush=True)


def molecules(count: int, folder: Path) -> None:
    with (
        gzip.open(DATA / "smiles/muv.csv.gz", "rt") as muv,
        gzip.open(DATA / "smiles/HIV.csv.gz", "rt") as hiv,
    ):
        real = [line.split(",")[-1].strip() for line in muv][1:]
        real += [line.split(",")[0] for line in hiv][1:]
    step = max(1, len(real) // count)
    smiles = list(islice(cycle(real[::step]), count))
    path = folder / "molecules.smi"
    path.write_text("".join(f"{text} m{number}\n" for number, text in enumerate(smiles)))
    with rdBase.BlockLogs():
        rdkit = seconds(lambda: sum(Chem.MolFromSmiles(text) is None for text in smiles))
    for workers in sorted({1, count_workers(None)}):
        ours = seconds(lambda workers=workers: ga.read(path, workers=workers), 1, workers)
        report(f"{count:,} SMILES, workers={workers}", ours, "MolFromSmiles on one core", rdkit)

    def refuse() -> None:
        with contextlib.suppress(ga.GraphalikeError):
            ga.read(path, workers=1)

    with path.open("a") as file:
        file.write("C1CC bad\n")
    report("refused for a bad last line, workers=1", seconds(refuse))

    records = min(count, 20_000)
    with rdBase.BlockLogs(), Chem.SDWriter(folder / "molecules.sdf") as writer:
        for text in smiles[:records]:
            writer.write(Chem.MolFromSmiles(text) or Chem.Mol())
    with rdBase.BlockLogs():
        supplier = Chem.SDMolSupplier(folder / "molecules.sdf")
        rdkit = seconds(lambda: sum(mol is None for mol in supplier))
    ours = seconds(lambda: ga.read(folder / "molecules.sdf", workers=1))
    report(f"{records:,} SD records, workers=1", ours, "SDMolSupplier", rdkit)


def collections() -> None:
    def networkx_gexf() -> None:
        with tarfile.open(DATA / "IMDBMulti/IMDBMulti.tar.gz") as archive:
            for member in archive:
                if member.name.endswith(".gexf"):
                    nx.read_gexf(io.BytesIO(archive.extractfile(member).read()))

    ours = seconds(lambda: ga.read(DATA / "IMDBMulti/IMDBMulti.tar.gz"), 3)
    report("1,500 GEXF files in a .tar.gz", ours, "NetworkX", seconds(networkx_gexf, 3))
    report("42,689 t/v/e graphs in .xz", seconds(lambda: ga.read(DATA / "aids42k/AIDS.txt.xz"), 3))
    report("4,110 TU graphs in a .tar.xz", seconds(lambda: ga.read(DATA / "tu/NCI1.tar.xz"), 3))
    cfgs = DATA / "cfg-openssl/OpenSSL_6ACFG_min3_max200.tar.xz"
    ours = seconds(lambda: ga.read(cfgs, node_features="features"))
    report("73,953 control-flow graphs with features", ours)


def edge_list(folder: Path) -> None:
    nx.write_edgelist(
        nx.gnm_random_graph(100_000, 1_000_000, seed=0), path := folder / "edges.txt", data=False
    )
    networkx = seconds(lambda: nx.read_edgelist(path, create_using=nx.MultiGraph))
    report("an edge list of 1,000,000 edges", seconds(lambda: ga.read(path)), "NetworkX", networkx)


def objects() -> None:
    pair = [nx.gnm_random_graph(8, 9, seed) for seed in (1, 2)]
    for graph in pair:
        nx.set_node_attributes(graph, dict(enumerate("CCCCNNOS")), "kind")
    calls = seconds(lambda: [ga.Graph(g, "kind") for _ in range(1000) for g in pair], 5)
    print(f"two labelled NetworkX graphs of 8 nodes: {calls * 1000:.0f} µs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--molecules", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as scratch:
        molecules(parser.parse_args().molecules, Path(scratch))
        edge_list(Path(scratch))
    collections()
    objects()
