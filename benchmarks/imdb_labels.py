"""Label every pair of IMDBMulti with the solver, and check the labels against published ones.

    python benchmarks/imdb_labels.py WORK

Writes WORK/IMDBMulti.npz, which `graphalike evaluate --distances` reads. Pairs that are not proven
are tried again under each longer time limit.
"""

import argparse
import csv
import gzip
import time
from pathlib import Path
from typing import Any

import numpy as np
from workloads import DATA, load, part, report

import graphalike as ga
from graphalike.distance.duplicates import originals_of
from graphalike.distance.pairs import solve_pairs

PUBLISHED = DATA / "data" / "IMDBMulti"


def label(graphs: ga.GraphSet, limits: list[float]) -> tuple[Any, Any]:
    """The distances and lower bounds of all pairs."""
    data = graphs.data
    originals = originals_of(data, deduplicate=True)
    distinct, shape_of = np.unique(originals, return_inverse=True)
    spread, pairs = np.ix_(shape_of, shape_of), np.triu_indices(len(data), 1)
    lower = np.zeros((len(distinct), len(distinct)))
    distance = np.where(np.eye(len(distinct)), 0, np.inf)
    report("Seconds a pair", "Distinct pairs tried", "Processor seconds", "All pairs proven")
    for limit in limits:
        i, j = np.nonzero(np.triu(distance > lower))
        start = time.process_time()
        table = solve_pairs(data, data, distinct[i], distinct[j], timeout=limit)
        took = time.process_time() - start
        distance[i, j] = distance[j, i] = np.minimum(distance[i, j], table.distance)
        lower[i, j] = lower[j, i] = np.maximum(lower[i, j], table.lower_bound)
        proven = (distance == lower)[spread][pairs].mean()
        report(f"{limit:g}", f"{len(i):,}", f"{took:.0f}", f"{proven:.3%}")
    return distance[spread], lower[spread]


def check_exact(position: dict[str, int], distance: Any, lower: Any) -> None:
    published, checked = np.load(PUBLISHED / "ged_exact_small.npz"), 0
    for key in "train_train", "test_train", "test_test":
        sides = ([position[str(i)] for i in published[f"{side}_ids"]] for side in key.split("_"))
        cells, known = np.ix_(*sides), published[key] >= 0
        assert ((distance[cells] == published[key]) & (lower[cells] == published[key]))[known].all()
        checked += known.sum()
    report("Published exact values", f"{checked:,} entries, all equal and proven")


def check_upper_bounds(position: dict[str, int], distance: Any, lower: Any) -> None:
    with gzip.open(PUBLISHED / "ged_upper_large.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    cells = tuple([position[row[side]] for row in rows] for side in ("g1.gid", "g2.gid"))
    theirs, ours = np.array([float(row["ged"]) for row in rows]), distance[cells]
    assert (lower[cells] <= theirs).all()
    report(
        "Published upper bounds",
        f"{len(rows):,} entries, none below our lower bound",
        f"ours is lower in {np.mean(ours < theirs):.1%}",
        f"by a mean of {(theirs - ours)[ours < theirs].mean():.1f} edits",
        f"higher in {np.sum(ours > theirs):,}",
        f"proven in {np.mean(ours == lower[cells]):.2%}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--limits", type=float, nargs="+", default=[0.002, 0.02, 0.5])
    given = parser.parse_args()
    graphs = load("IMDBMulti")
    distance, lower = label(graphs, given.limits)
    position = {name: i for i, name in enumerate(graphs.names)}
    test, train = (list(part(graphs, folder).names) for folder in ("test", "train"))
    cells = np.ix_(*([position[name] for name in names] for names in (test, train)))
    given.work.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        given.work / "IMDBMulti.npz",
        test_ids=test,
        train_ids=train,
        test_train=distance[cells],
        ids=list(graphs.names),
        distance=distance,
        lower_bound=lower,
    )
    gaps = (distance - lower)[distance > lower] / distance[distance > lower]
    report("Test x train", f"{(distance == lower)[cells].mean():.3%} proven")
    report("Not proven", f"bounds differ by a median {np.median(gaps):.1%} of the distance")
    check_exact(position, distance, lower)
    check_upper_bounds(position, distance, lower)


if __name__ == "__main__":
    main()
