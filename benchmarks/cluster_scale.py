"""How the work scales: over Dask's workers, and to ten million graphs."""

import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from workloads import duration, load, race, report, run_sections, sample, timed

import graphalike as ga
from graphalike.graphs.perturb import perturb

BATCH = 50_000


def workers(_: object) -> None:
    graphs, seconds, tables = sample(load("aids42k"), 560, 0, 12, 20), {}, []
    for count in (1, 2):
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with (
            LocalCluster(n_workers=count, threads_per_worker=1, **options) as cluster,
            Client(cluster) as client,
        ):
            client.run(lambda: ga.ged("C", "N").distance)  # each worker loads the solver
            table, seconds[count] = timed(ga.pairwise, graphs, timeout=None, executor=client)
        tables.append(table.distance)
    assert np.array_equal(*tables)
    race(f"All pairs of {len(graphs)} molecules on two workers", seconds[2], {"one": seconds[1]})


def _edited(count: int) -> Iterator[ga.GraphSet]:
    """Copies of the MUV molecules with 4 random edits each. They have no SMILES to parse."""
    data, chance = load("MUV").data, np.random.default_rng(0)
    for seed in range(count // BATCH):
        yield ga.GraphSet(perturb(data, chance.choice(len(data), BATCH), 4, seed=seed))


def _peak() -> str:
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB"


def large_index(_: object) -> None:
    queries = sample(load("MUV"), 20, 1)
    for count in (1_000_000, 10_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            _, seconds = timed(ga.Index.build, scratch, _edited(count))
            size = sum(file.stat().st_size for file in Path(scratch).iterdir())
            report(f"{count:,}: build", duration(seconds), f"{size / 1e9:.2f} GB on disk", _peak())
            index, opening = timed(ga.Index.open, scratch)
            _, first = timed(index.search, queries[0], within=0)
            report("", f"open {duration(opening)}", f"first search {duration(first)}")
            for asked in ({"within": 3}, {"k": 10}):
                found, seconds = timed(index.search_many, queries, workers=1, **asked)
                complete = f"{sum(hits.complete for hits in found)} of {len(found)} complete"
                report(
                    "", str(asked), f"{duration(seconds / len(found))} a query", complete, _peak()
                )


if __name__ == "__main__":
    run_sections(__doc__, workers, large_index)
