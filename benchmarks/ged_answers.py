"""Checks every published distance and search result in the data folder. Any difference fails."""

import csv
import gzip

import numpy as np
from workloads import DATA, answers, duration, known_hits, load, named, report, run_sections, timed

import graphalike as ga
from graphalike.distance.pairs import solve_pairs


def matrices(_: object) -> None:
    for name, file in (("AIDS700nef", "ged"), ("LINUX", "ged"), ("IMDBMulti", "ged_exact_small")):
        published, checked = np.load(DATA / "data" / name / f"{file}.npz"), 0
        for key in {"train_train", "test_train", "test_test"} & set(published):
            truth = published[key]
            known = [(truth >= 0).sum(axis) > 1 for axis in (1, 0)]
            sides = zip(key.split("_"), known, strict=True)
            rows, columns = (named(load(name), published[f"{s}_ids"][kept]) for s, kept in sides)
            table, truth = ga.pairwise(rows, columns, deduplicate=False), truth[np.ix_(*known)]
            assert table.exact.all() and (table.distance == truth)[truth >= 0].all()
            checked += (truth >= 0).sum()
        report(name, f"{checked:,} distances equal")


def pairs(_: object) -> None:
    for name, file in (("aids42k", "aids42k_pairs"), ("IMDBMulti", "imdb_pairs")):
        rows = answers(file)
        first, second = (named(load(name), [row[side] for row in rows]) for side in ("id1", "id2"))
        results = [timed(ga.ged, *pair) for pair in zip(first, second, strict=True)]
        for row, (match, _) in zip(rows, results, strict=True):
            assert not row["ged"] or (match.exact and match.distance == float(row["ged"]))
        report(
            file,
            f"{sum(bool(row['ged']) for row in rows)} distances equal",
            f"{sum(match.exact for match, _ in results)} of {len(rows)} proven",
            f"slowest {duration(max(seconds for _, seconds in results))}",
        )


def searches(_: object) -> None:
    for name, radii in (("aids42k", (1, 3, 5, 7, 9)), ("pubchem23k", (3, 5))):
        index = ga.Index(load(name))
        for within in radii:
            known = known_hits(name, within)
            found = index.search_many(load(name)[list(known)], within=within)
            assert [sorted(hit.position for hit in hits) for hits in found] == list(known.values())
            report(f"{name} within {within}", f"{len(known)} searches equal")


def pubchem_pairs(_: object) -> None:
    graphs = load("pubchem23k")
    with gzip.open(DATA / "data/pubchem23k/ged_pairs_le8.csv.gz", "rt") as file:
        rows = np.array(list(csv.reader(file))[1:], dtype=np.int64)
    near, seconds = timed(ga.pairwise, graphs, within=8, timeout=None)
    ours = {(i, j): distance for i, j, distance in near}
    theirs = {(min(i, j), max(i, j)): (ged, exact) for i, j, ged, exact in rows.tolist()}
    for pair, (ged, exact) in theirs.items():
        assert ours.get(pair) == ged if exact else ours.get(pair, 9) >= ged
    extra = np.array(sorted(ours.keys() - theirs.keys()), dtype=np.int64).reshape(-1, 2)
    again = solve_pairs(graphs.data, graphs.data, extra[:, 1], extra[:, 0], timeout=None)
    assert (again.distance <= 8).all()
    report(
        f"pubchem23k within 8, {duration(seconds)}",
        f"{len(ours):,} pairs",
        f"{rows[:, 3].sum():,} published exact distances equal",
        f"{len(theirs.keys() - ours.keys())} published lower bounds are in fact above 8",
        f"{len(extra)} pairs are not published",
    )


if __name__ == "__main__":
    run_sections(__doc__, matrices, pairs, searches, pubchem_pairs)
