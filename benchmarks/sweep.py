"""Each feature on inputs that nothing was tuned on, at two sizes, and whether time limits hold."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from workloads import duration, fastest, load, report, run_sections, sample, timed

import graphalike as ga

COMMAND = [sys.executable, "-c", "from graphalike.cli.main import main; main()"]
UNEVEN = ga.Costs(node_insert=0.7, node_delete=1.3, node_substitute=0.45, edge_substitute=0.3)


def _generated(make: Callable[[int], nx.Graph], count: int, **labels: str) -> ga.GraphSet:
    return ga.GraphSet(map(make, range(count)), **labels)


def _many_labels(seed: int) -> nx.Graph:
    graph = nx.gnm_random_graph(20, 25, seed)
    labels = np.random.default_rng(seed).integers(5000, size=20).tolist()
    nx.set_node_attributes(graph, dict(enumerate(labels)), "kind")
    return graph


INPUTS: dict[str, Callable[[int], ga.GraphSet]] = {
    "proteins": lambda count: sample(load("PROTEINS"), count, 0),
    "ego networks": lambda count: sample(load("IMDBMulti"), count, 0),
    "control flow": lambda count: sample(load("OpenSSL"), count, 0),
    "trees": partial(_generated, lambda seed: nx.random_labeled_tree(25, seed=seed)),
    "regular graphs": partial(_generated, lambda seed: nx.random_regular_graph(3, 16, seed)),
    "5,000 labels": partial(_generated, _many_labels, node_label="kind"),
    "fractional costs": lambda count: sample(load("ZINC"), count, 0),
}


def _build(graphs: ga.GraphSet) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        ga.Index(graphs).save(scratch)


def sizes(_: object) -> None:
    """Seconds at 500 graphs, then at 5,000."""
    for name, make in INPUTS.items():
        costs, large = UNEVEN if name == "fractional costs" else None, make(5000)
        search = partial(ga.Index.search_many, queries=large[:10], costs=costs, workers=1)
        features = {
            "fingerprint": partial(ga.fingerprint, workers=1),
            "save": _build,
            "by dress": lambda graphs, search=search: search(
                ga.Index(graphs), costs=None, by="dress"
            ),
            "within 1": lambda graphs, search=search: search(ga.Index(graphs), within=1),
        }
        figures = []
        for feature, call in features.items():
            call(large[:20])
            took = (duration(timed(call, graphs)[1]) for graphs in (large[:500], large))
            figures.append(f"{feature} {' / '.join(took)}")
        report(name, *figures)


def time_limits(_: object) -> None:
    """The furthest that a call runs past its limit."""
    for name, make in INPUTS.items():
        costs, graphs = UNEVEN if name == "fractional costs" else None, make(2000)
        index, largest = ga.Index(graphs), graphs[np.argsort(graphs.data.node_counts)[-40::4]]
        index.search(graphs[0], within=0)
        calls = {
            "ged": partial(ga.ged, largest[0]),
            "search": partial(index.search, workers=1),
        }
        figures = []
        for feature, call in calls.items():
            took = [timed(call, graph, costs=costs, timeout=0.05)[1] for graph in largest]
            figures.append(f"{feature} {duration(max(took))}")
        report(f"{name}, timeout=0.05", *figures)


def single_calls(_: object) -> None:
    pairs = [[nx.gnm_random_graph(8, 10, 2 * i + j) for j in range(2)] for i in range(500)]
    _, seconds = fastest(partial(timed, lambda: [ga.ged(*pair) for pair in pairs]))
    report("ga.ged on two NetworkX graphs of 8 nodes", duration(seconds / len(pairs)))


def commands(_: object) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for count in (1000, 10_000):
            folder = Path(scratch, str(count))
            folder.mkdir()
            for seed in range(count):
                nx.write_graphml(nx.gnm_random_graph(10, 12, seed), folder / f"{seed}.graphml")
        for title, arguments in {
            "--help": ["--help"],
            "compare, two small molecules": ["compare", "CCO", "CCCN"],
            "search, a folder of 1,000 files": ["search", f"{scratch}/1000", f"{folder}/0.graphml"],
            "search, a folder of 10,000 files": ["search", folder, folder / "0.graphml"],
        }.items():
            call = partial(
                timed, subprocess.run, [*COMMAND, *arguments], capture_output=True, check=True
            )
            report(f"graphalike {title}", duration(fastest(call)[1]))


if __name__ == "__main__":
    run_sections(__doc__, sizes, time_limits, single_calls, commands)
