"""Each feature through Python and the command line, on seven kinds of graph and at two sizes."""

import io
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
from sweep_inputs import KINDS, Input, flags, many_labels, regular, tree
from workloads import duration, fastest, report, run_sections, timed

import graphalike as ga
from graphalike.cli.main import run
from graphalike.graphs.perturb import perturb

COMMAND = [sys.executable, "-c", "from graphalike.cli.main import main; main()"]
COUNTS, NODES = (300, 3000), (90, 990)
# Seconds for a pair of a table, and for a query.
PAIR_SECONDS, QUERY_SECONDS = 1e-4, 0.02

Features = dict[str, tuple[Callable[[], Any], list[Any]]]


def _features(given: Input, few: Input) -> Features:
    """For each feature, its call and its command. Each command also reads the stored index."""
    graphs, queries, costs = given.read(), few.read(), given.costs
    stored, model, page = (given.file.with_suffix(x) for x in (".gal", ".safetensors", ".html"))
    labels, prices, one = flags(given.labels), flags(given.prices), {"workers": 1}
    search = ["search", stored, few.file]

    def find(**options: Any) -> list[ga.Hits]:
        return ga.Index.open(stored).search_many(queries, **one, **options)

    return {
        "read and index": (
            lambda: ga.Index(given.read()).save(stored),
            ["index", "build", given.file, "-o", stored, *labels],
        ),
        "fingerprint": (lambda: ga.fingerprint(graphs, **one), ["fingerprint", stored]),
        "top 10": (
            partial(find, costs=costs, timeout=QUERY_SECONDS),
            [*search, *prices, "--timeout", QUERY_SECONDS],
        ),
        "within 1": (partial(find, costs=costs, within=1), [*search, *prices, "--within", 1]),
        "by dress": (partial(find, by="dress"), [*search, "--by", "dress"]),
        "table": (
            lambda: ga.pairwise(graphs, queries[:2], costs=costs, timeout=PAIR_SECONDS, **one),
            ["matrix", stored, few.file.with_stem("two"), *prices, "--timeout", PAIR_SECONDS],
        ),
        "near pairs": (
            lambda: ga.pairwise(graphs, within=0.5, costs=costs, **one),
            ["matrix", stored, *prices, "--within", 0.5],
        ),
        "train": (
            lambda: ga.train(graphs, minutes=0.02, **one).save(model),
            ["train", stored, "-o", model, "--minutes", 0.02],
        ),
        "by a model": (
            lambda: ga.Index.open(stored).search(queries[0], by=ga.load_model(model), **one),
            ["search", stored, few.file.with_stem("one"), "--by", model],
        ),
        "page": (
            lambda: ga.report(ga.Index.open(stored).search(queries[0], 3, timeout=0.02), page),
            ["search", stored, few.file.with_stem("one"), "-k3", "--timeout=0.02", "--html", page],
        ),
    }


def _in_this_process(arguments: list[Any]) -> None:
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())), redirect_stderr(io.StringIO()) as notes:
        status = run([*map(str, arguments), "--workers=1"])
    assert status == 0, notes.getvalue()


def _as_a_process(arguments: list[Any]) -> tuple[Any, float]:
    return timed(subprocess.run, [*COMMAND, *map(str, arguments)], capture_output=True, check=True)


def _prepared(name: str, scratch: str, count: int) -> Features:
    files = {"one": 1, "two": 2, "few": 5, "all": count}
    *_, few, given = (KINDS[name].write(Path(scratch, stem), n) for stem, n in files.items())
    return _features(given, few)


def collections(_: object) -> None:
    """Python / the command, without its start, at each count. Searches have five queries."""
    for number, name in enumerate(KINDS):
        for count in (5, *COUNTS) if number == 0 else COUNTS:
            with tempfile.TemporaryDirectory() as scratch:
                features = _prepared(name, scratch, count)
                took = [
                    f"{duration(timed(call)[1])} / {duration(timed(_in_this_process, command)[1])}"
                    for call, command in features.values()
                ]
            # The first, tiny round loads every library and kernel.
            report(*(f"{name}, {count:,}", *took) if count in COUNTS else ("Graphs", *features))


def graph_sizes(_: object) -> None:
    """One graph and a renumbered copy with three edits, at each number of nodes."""
    model = ga.train([tree(10, seed) for seed in range(20)], minutes=None, max_pairs=100)
    features = {
        "ged": lambda a, b: ga.ged(a, b).edits,
        "mcs": ga.mcs,
        "dress": lambda a, b: ga.fingerprint([a, b]),
        "score": lambda a, b: model.score(*(ga.Graph(x, None) for x in (a, b)), workers=1),
        "draw": lambda a, b: a.draw(),
    }
    report("Graphs", *features)
    for make in tree, regular, many_labels:
        for nodes in NODES:
            graph = ga.Graph(make(nodes, 0), "label" if make is many_labels else None)
            copy = ga.Graph(perturb(graph.data, [0], 3, renumber=True))
            took = (fastest(partial(timed, call, graph, copy))[1] for call in features.values())
            report(f"{make.__name__}, {nodes:,}", *map(duration, took))


def single_calls(_: object) -> None:
    pairs = [[nx.gnm_random_graph(8, 10, 2 * i + j) for j in range(2)] for i in range(500)]
    _, seconds = fastest(partial(timed, lambda: [ga.ged(*pair) for pair in pairs]))
    report("ga.ged on two NetworkX graphs of 8 nodes", duration(seconds / len(pairs)))


def commands(_: object) -> None:
    """Whole processes: on five molecules, and on folders of small files."""
    with tempfile.TemporaryDirectory() as scratch:
        listed = {"--help": ["--help"], "compare": ["compare", "CCO", "CCCN"]}
        listed |= {name: x for name, (_, x) in _prepared("fractional costs", scratch, 5).items()}
        for count in (1000, 10_000):
            folder = Path(scratch, str(count))
            folder.mkdir()
            for seed in range(count):
                nx.write_graphml(nx.gnm_random_graph(10, 12, seed), folder / f"{seed}.graphml")
            listed[f"a folder of {count:,} files"] = ["search", folder, folder / "0.graphml"]
        for title, arguments in listed.items():
            report(title, duration(fastest(partial(_as_a_process, arguments))[1]))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ga.OutOfRangeWarning)
    run_sections(__doc__, collections, graph_sizes, single_calls, commands)
