"""DRESS beside the dress-graph package, on many small graphs and on single large ones.

    python benchmarks/dress_speed.py [--edges 1000000]

Both run on one thread, and are timed in CPU seconds. dress-graph gets its input ready-made, and
the better of its two settings (with and without precomputed common neighbours).
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dress
import networkx as nx
import numpy as np

import graphalike as ga


def timed(function: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def compare(title: str, graphs: ga.GraphSet, ours: Callable[[], Any]) -> None:
    inputs = [(graph.num_nodes, *graph.data.edges.T.tolist()) for graph in graphs]

    def theirs(precompute: bool) -> list[Any]:
        solved = [dress.DRESS(*given, precompute_intercepts=precompute) for given in inputs]
        for graph in solved:
            graph.fit()
        return solved

    ours()
    our_seconds = min(timed(ours)[0] for _ in range(3))
    runs = [timed(lambda precompute=precompute: theirs(precompute)) for precompute in (False, True)]
    their_seconds, solved = min(runs, key=lambda run: run[0])
    error = max(
        np.abs(ga.dress(graphs[i]) - solved[i].dress_values).max(initial=0)
        for i in range(0, len(graphs), 10)
    )
    print(
        f"| {title} | {our_seconds:.3f} s | {their_seconds:.2f} s "
        f"| {their_seconds / our_seconds:.1f}x | {error:.0e} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=1_000_000)
    edges = parser.parse_args().edges
    data = Path(os.environ["GRAPHALIKE_DATA"], "data")
    print("| Work | graphalike | dress-graph | Ratio | Largest difference |\n|---|---|---|---|---|")
    for title, path in [
        ("AIDS 42k", "aids42k/AIDS.txt.xz"),
        ("IMDBMulti", "IMDBMulti/IMDBMulti.tar.gz"),
    ]:
        many = ga.read(data / path)
        compare(f"Fingerprints of {title}", many, lambda x=many: ga.fingerprint(x, workers=1))
    for title, make in [
        ("Random", lambda: nx.gnm_random_graph(edges // 5, edges, seed=0)),
        ("Power-law", lambda: nx.powerlaw_cluster_graph(edges // 5, 5, 0.5, seed=0)),
        ("Small-world", lambda: nx.watts_strogatz_graph(edges // 10, 20, 0.1, seed=0)),
    ]:
        one = ga.GraphSet(make())
        compare(f"{title} graph, {edges:,} edges", one, lambda x=one: ga.dress(x))


if __name__ == "__main__":
    main()
