"""Run every method of the GFM paper's tables on one core, each model with the same budget.

    python benchmarks/paper_runs.py WORK

The folder WORK keeps models and predictions, so the command carries on after a kill, and several
copies of it share the runs. Each result is a line of --results; paper_tables.py prints them.
IMDBMulti needs the labels that imdb_labels.py puts in WORK.
"""

import argparse
import json
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from filelock import FileLock, Timeout
from model_accuracy import function_set
from workloads import DATA, load, timed

import graphalike as ga
from graphalike import metrics
from graphalike.distance.pairs import solve_pairs
from graphalike.evaluation.neural import architecture_named
from graphalike.learn.lessons import group_pairs

RESULTS = Path(__file__).parent / "results" / "paper_runs.jsonl"
SETS = "AIDS700nef", "OpenSSL", "LINUX", "IMDBMulti"
CLASSIC = "beam", "hungarian", "vj", "hed"
MODELS = (
    "simgnn",
    "graphsim",
    "hgmn",
    "h2mn-rw",
    "h2mn-ne",
    "gmn",
    "gfm",
    "gfm:performer",
    "aligned",
)
ABLATIONS = "gfm:no-graph-level", "gfm:no-node-level", "gfm:no-fusion"
# OpenSSL: the smallest graph, each test graph's partners of each kind, the solver's seconds a pair.
FEWEST_NODES, PARTNERS, FUNCTION_SECONDS = 50, 5, 0.001
# On IMDBMulti, the solver's seconds a pair when it is a method and not the truth.
SEARCH_SECONDS = 0.01


@contextmanager
def processor_time() -> Iterator[None]:
    """Budgets and timings count this process's own time, so that a busy machine changes neither."""
    with mock.patch.multiple(time, monotonic=time.process_time, perf_counter=time.process_time):
        yield


def regression(name: str, method: str, minutes: float, seeds: int, work: Path) -> dict[str, Any]:
    approximate = name == "IMDBMulti"
    result = ga.evaluate(
        load(name),
        method,
        distances=work / "IMDBMulti.npz" if approximate else DATA / "data" / name / "ged.npz",
        order="similarity",
        timeout=SEARCH_SECONDS if approximate else None,
        minutes=minutes,
        seeds=seeds,
        workers=1,
        keep=work,
    )
    return {
        "scores": result.scores[method],
        "deviations": result.deviations.get(method),
        "unseen": result.unseen_scores[method],
        "pairs seen": [run.training["pairs seen"] for run in result.runs[method] if run.training],
    }


@cache
def function_pairs() -> tuple[ga.GraphSet, ga.GraphSet, ga.GraphSet, Any]:
    """The training graphs, both sides of the test pairs, and which pairs are one function."""
    train, test = (x[x.data.node_counts >= FEWEST_NODES] for x in function_set("OpenSSL"))
    function_of = np.unique(list(test.names), return_inverse=True)[1]
    pairs, same = group_pairs(function_of, np.arange(len(test)), np.random.default_rng(0), PARTNERS)
    return train, test[pairs[:, 0]], test[pairs[:, 1]], same


def without_training(method: str, first: ga.GraphSet, second: ga.GraphSet) -> Any:
    if method == "dress":
        ours, theirs = (ga.fingerprint(side, workers=1) for side in (first, second))
        return -abs(ours - theirs).sum(axis=1)
    if method == "size":
        a, b = first.data, second.data
        return -abs(a.node_counts - b.node_counts) - abs(a.edge_counts - b.edge_counts)
    each = np.arange(len(first))
    return solve_pairs(first.data, second.data, each, each, None, FUNCTION_SECONDS, 1).similarity


def classification(method: str, minutes: float, seeds: int, work: Path) -> dict[str, Any]:
    train, first, second, same = function_pairs()
    runs, seen = [], []
    if not (architecture := architecture_named(method)):
        without_training(method, first[:2], second[:2])
        runs.append(timed(without_training, method, first, second))
    for seed in range(seeds if architecture else 0):
        path = work / f"OpenSSL-{method.replace(':', '-')}-{minutes:g}-seed{seed}.safetensors"
        if not path.exists():
            options = {"architecture": architecture, "minutes": minutes, "seed": seed, "workers": 1}
            ga.train(train, groups="name", validation=1 / 9, **options).save(path)
        model = ga.load_model(path, "cpu")
        model.score_pairs(first[:2], second[:2])
        runs.append(timed(model.score_pairs, first, second, workers=1))
        seen.append(model.report["pairs seen"])
    aucs = [metrics.auc(scores, same) for scores, _ in runs]
    seconds = np.mean([took for _, took in runs]) / len(same)
    return {
        "scores": {"auc": np.mean(aucs), "seconds a pair": seconds},
        "deviations": {"auc": np.std(aucs, ddof=1)} if len(aucs) > 1 else None,
        "pairs": len(same),
        "pairs seen": seen,
    }


def jobs() -> Iterator[tuple[str, str]]:
    for name in SETS:
        untrained = "size", "dress", "ged", *(CLASSIC if name != "OpenSSL" else ())
        yield from ((name, method) for method in (*MODELS, *untrained))
    yield from ((name, method) for name in SETS if name != "OpenSSL" for method in ABLATIONS)


def read_results(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=5, help="processor time for each model")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--methods", nargs="+", help="default: all")
    parser.add_argument("--results", type=Path, default=RESULTS)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", ga.OutOfRangeWarning)
    for name, method in jobs():
        if name not in given.sets or method not in (given.methods or [method]):
            continue
        job: dict[str, Any] = {"set": name, "method": method}
        if method in MODELS + ABLATIONS:
            job |= {"minutes": given.minutes, "seeds": given.seeds}
        lock = given.work / f"{name}-{method.replace(':', '-')}.lock"
        claim = FileLock(lock, blocking=False)
        with suppress(Timeout), claim, processor_time():
            if any(job.items() <= line.items() for line in read_results(given.results)):
                continue
            settings = method, given.minutes, given.seeds, given.work
            job |= classification(*settings) if name == "OpenSSL" else regression(name, *settings)
            with given.results.open("a") as file:
                print(json.dumps(job), file=file)
            print(json.dumps(job), flush=True)


if __name__ == "__main__":
    main()
