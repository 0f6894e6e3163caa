"""How the work scales: over Dask's workers, to ten million graphs, and past the memory."""

import re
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


def _memory() -> str:
    """What the process holds of its own now, and the most that it has held with mapped files."""
    status = Path("/proc/self/status").read_text()
    own, peak = (int(re.findall(rf"{x}:\s*(\d+)", status)[0]) / 1e6 for x in ("RssAnon", "VmHWM"))
    return f"own memory {own:.2f} GB, peak with mapped files {peak:.2f} GB"


def large_index(_: object) -> None:
    queries = sample(load("MUV"), 20, 1)
    for count in (1_000_000, 10_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            seconds = timed(ga.Index.build, scratch, _edited(count))[1]
            size = sum(file.stat().st_size for file in Path(scratch).iterdir())
            report(f"{count:,}: build", duration(seconds), f"{size / 1e9:.2f} GB", _memory())
            index, opening = timed(ga.Index.open, scratch)
            _, first = timed(index.search, queries[0], within=0)
            report("", f"open {duration(opening)}", f"first search {duration(first)}")
            for asked in ({"within": 3}, {"k": 10}):
                runs = [timed(index.search, query, workers=1, **asked) for query in queries]
                seconds = [took for _, took in runs]
                report(
                    f"{asked}",
                    f"mean {duration(np.mean(seconds))}, longest {duration(max(seconds))}",
                    f"{sum(hits.complete for hits, _ in runs)} of {len(runs)} complete",
                    _memory(),
                )


def large_table(_: object) -> None:
    """Drawn from 700 graphs, so that the time is that of the 40 GB, and not of the solver."""
    known = load("AIDS700nef")
    chance = np.random.default_rng(0)
    drawn = chance.integers(len(known), size=50_000)
    with tempfile.TemporaryDirectory() as scratch:
        table, seconds = timed(ga.pairwise, known[drawn], out=scratch, workers=1)
        report(f"{table.shape} on disk", duration(seconds), _memory())
        rows = chance.integers(len(drawn), size=20)
        expected = ga.pairwise(known[drawn[rows]], known).distance[:, drawn]
        assert np.array_equal(table.distance[rows], expected)
        assert np.array_equal(table.lower_bound[rows], expected)


if __name__ == "__main__":
    run_sections(__doc__, workers, large_index, large_table)
