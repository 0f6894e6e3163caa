"""How well DRESS retrieves by edit distance on LINUX and AIDS700nef, beside the published figures.

    python benchmarks/dress_retrieval.py

Each cell is "published / ties broken at random / ties counted". The true order is by raw distance,
from the published matrices.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import wasserstein_distance

import graphalike as ga

COLUMNS = ["p@1", "p@5", "p@10", "p@20", "ndcg@10", "spearman"]
PUBLISHED = {
    "LINUX": {
        "size": [0.170, 0.293, 0.312, 0.375, 0.872, 0.867],
        "dress:l2": [0.505, 0.404, 0.434, 0.522, 0.987, 0.838],
        "dress": [0.230, 0.331, 0.365, 0.453, 0.988, 0.786],
        "dress:20": [0.290, 0.394, 0.460, 0.556, 0.987, 0.818],
        "dress:wasserstein": [0.360, 0.307, 0.375, 0.523, 0.983, 0.521],
    },
    "AIDS700nef": {
        "size": [0.086, 0.093, 0.129, 0.177, 0.758, 0.529],
        "dress": [0.207, 0.230, 0.223, 0.216, 0.846, 0.472],
        "dress:l2,20": [0.243, 0.224, 0.200, 0.188, 0.828, 0.474],
        "dress:wasserstein": [0.214, 0.224, 0.212, 0.193, 0.819, 0.307],
    },
}
PERCENTILES = [10, 20, 40, 80, 100, 120, 160]
PUBLISHED_SWEEP = {
    "LINUX": ("l2", [0.360, 0.404, 0.383, 0.434, 0.440, 0.443, 0.398]),
    "AIDS700nef": ("l1", [0.201, 0.210, 0.215, 0.223, 0.220, 0.216, 0.219]),
}


def by_l1(describe: Callable[[ga.GraphSet], Any]) -> Callable[..., Any]:
    return lambda queries, graphs: -cdist(describe(queries), describe(graphs), "cityblock")


def histograms(graphs: ga.GraphSet) -> list[Any]:
    return [np.histogram(ga.dress(graph), 80, (0, 2 + 1e-6))[0] for graph in graphs]


def with_size(graphs: ga.GraphSet) -> Any:
    return np.column_stack([ga.fingerprint(graphs), [(g.num_nodes, g.num_edges) for g in graphs]])


def wasserstein_of_all_values(queries: ga.GraphSet, graphs: ga.GraphSet) -> Any:
    ours, theirs = ([tuple(np.sort(ga.dress(g))) for g in part] for part in (queries, graphs))
    found = {(a, b): wasserstein_distance(a, b) for a in set(ours) for b in set(theirs)}
    return [[-found[a, b] for b in theirs] for a in ours]


VARIANTS = {
    "L1": "dress",
    "L2": "dress:l2",
    "Cosine": "dress:cosine",
    "80 fixed bins, L1": by_l1(histograms),
    "With node and edge counts, L1": by_l1(with_size),
    "Wasserstein of the percentiles": "dress:wasserstein",
    "Wasserstein of all edge values": wasserstein_of_all_values,
}


def measure(name: str, methods: Any) -> list[dict[str, Any]]:
    """The scores with ties broken at random, and with ties counted."""
    folder = Path(os.environ["GRAPHALIKE_DATA"], "data", name)
    graphs = ga.read(folder / f"{name}.tar.gz", node_label="type" if name != "LINUX" else None)
    given = folder / "ged.npz"
    return [
        ga.evaluate(graphs, methods, distances=given, count_ties=x).scores for x in (False, True)
    ]


def cell(runs: list[dict[str, Any]], method: str, column: str, published: float | None) -> str:
    ours = [run[method][column] for run in (runs if column.startswith("p@") else runs[:1])]
    return " / ".join(f"{value:.3f}" for value in [published, *ours] if value is not None)


def table(titles: list[str], rows: list[list[str]]) -> None:
    print("\n| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |")


def main() -> None:
    for name, published in PUBLISHED.items():
        methods = [*published, *["dress:labels"] * (name != "LINUX"), "ged"]
        runs, rows = measure(name, methods), []
        for method in methods:
            figures = zip(COLUMNS, published.get(method, [None] * len(COLUMNS)), strict=True)
            rows.append([f"`{method}`", *(cell(runs, method, *figure) for figure in figures)])
        table([name, *COLUMNS], rows)

    columns = [[str(count) for count in PERCENTILES]]
    for name, (metric, published) in PUBLISHED_SWEEP.items():
        methods = [f"dress:{metric},{count}" for count in PERCENTILES]
        runs = measure(name, methods)
        columns.append([cell(runs, x, "p@10", y) for x, y in zip(methods, published, strict=True)])
    table(
        ["Percentiles", "LINUX p@10, L2", "AIDS700nef p@10, L1"],
        list(map(list, zip(*columns, strict=True))),
    )

    both = {name: measure(name, VARIANTS) for name in PUBLISHED}
    shown = [(name, column) for name in both for column in ("p@10", "spearman")]
    rows = [[x, *(cell(both[name], x, column, None) for name, column in shown)] for x in VARIANTS]
    table(["Variant", *map(" ".join, shown)], rows)


if __name__ == "__main__":
    main()
