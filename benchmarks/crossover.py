"""From what graph size does a model rank better than the solver, at equal time a pair?

    python benchmarks/crossover.py WORK --minutes 2

Each band of sizes gets its own models, kept in WORK. New queries then rank a sample of its
training graphs. The solver's time limit is the model's time a pair. The truth is the shortest edit
path from any run, one of which has --truth seconds a pair. Run it on one quiet core.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from model_accuracy import function_set
from paper_runs import processor_time
from workloads import duration, load, report, timed

import graphalike as ga
from graphalike import metrics
from graphalike.distance.table import similarity_of

BANDS = {
    "molecules": [(8, 15), (16, 30), (31, 60), (61, 120)],
    "functions": [(11, 20), (21, 40), (41, 80), (81, 160)],
}
TRAINING, QUERIES, DATABASE = 2000, 20, 100


def parts(kind: str) -> tuple[ga.GraphSet, ga.GraphSet]:
    """Training and test graphs. No function is in both."""
    if kind == "functions":
        return function_set("OpenSSL")
    graphs = load("aids42k")
    tested = np.random.default_rng(0).random(len(graphs)) < 0.1
    return graphs[~tested], graphs[tested]


def within(graphs: ga.GraphSet, band: tuple[int, int], count: int) -> ga.GraphSet:
    sizes = graphs.data.node_counts
    fitting = np.flatnonzero((sizes >= band[0]) & (sizes <= band[1]))
    return graphs[np.random.default_rng(0).permutation(fitting)[:count]]


def solve(queries: ga.GraphSet, database: ga.GraphSet, seconds: float) -> tuple[ga.Table, float]:
    return timed(ga.pairwise, queries, database, timeout=seconds, workers=1, deduplicate=False)


def compare(
    models: dict[str, ga.Model], queries: ga.GraphSet, database: ga.GraphSet, truth_seconds: float
) -> Iterator[list[str]]:
    """A row for each model. Its cells are "model / solver", with the solver at the model's time."""
    tables, contests = [solve(queries, database, truth_seconds)[0]], {}
    for name, model in models.items():
        model.score(queries[:1], database)
        scores, took = timed(model.score, queries, database, workers=1)
        table, solver_took = solve(queries, database, took / scores.size)
        tables.append(table)
        contests[name] = (scores, took), (table.similarity, solver_took)
    best = np.min([table.distance for table in tables], axis=0)
    proven = np.mean(best == np.max([table.lower_bound for table in tables], axis=0))
    truth = similarity_of(best, tables[0].first_nodes, tables[0].second_nodes)
    for name, contest in contests.items():
        both = (figures(found, seconds, truth) for found, seconds in contest)
        yield [f"{proven:.0%}", f"`{name}`", *map(" / ".join, zip(*both, strict=True))]


def figures(found: Any, seconds: float, truth: Any) -> list[str]:
    return [
        duration(seconds / truth.size),
        f"{metrics.mse(found, truth) * 1e3:.2f}",
        f"{metrics.spearman(found, truth):.3f}",
        f"{metrics.precision_at(10, found, truth):.3f}",
    ]


def trained(graphs: ga.GraphSet, architecture: str, minutes: float, stem: Path) -> ga.Model:
    path = stem.with_name(f"{stem.name} {architecture} {minutes:g}.safetensors")
    if not path.exists():
        options = {"minutes": minutes, "workers": 1, "device": "cpu"}
        ga.train(graphs, architecture=architecture, **options).save(path)
    return ga.load_model(path, "cpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=5, help="processor time for each model")
    parser.add_argument("--truth", type=float, default=0.05, help="seconds a pair")
    parser.add_argument("--architectures", nargs="+", default=["aligned", "simgnn"])
    parser.add_argument("--kinds", nargs="+", default=BANDS, choices=BANDS)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", ga.OutOfRangeWarning)
    report("Graphs", "Truth proven", "Model", "Time a pair", "mse", "rho", "p@10")
    for kind in given.kinds:
        train, test = parts(kind)
        for band in BANDS[kind]:
            known, name = within(train, band, TRAINING), f"{kind} {band[0]}-{band[1]}"
            with processor_time():
                settings = given.minutes, given.work / name
                models = {x: trained(known, x, *settings) for x in given.architectures}
                sides = within(test, band, QUERIES), known[:DATABASE]
                for row in compare(models, *sides, given.truth):
                    report(name, *row)


if __name__ == "__main__":
    main()
