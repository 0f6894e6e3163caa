"""The speed and recall of searches by edit distance, on one core."""

from functools import partial
from pathlib import Path

import numpy as np
import peers
from workloads import duration, fastest, known_hits, load, race, report, run_sections, sample, timed

import graphalike as ga

Programs = dict[str, Path]


def _race_within(name: str, queries: ga.GraphSet, radii: range | tuple, programs: Programs) -> None:
    index, file = ga.Index(load(name)), peers.write(load(name), name) if programs else None
    index.search(queries[0], within=0)  # the first search lays the collection out
    for within in radii:
        # AStar-BMao takes seconds for each of the widest searches.
        chosen = queries[:: 5 if within >= 7 else 1]
        found, seconds = fastest(
            partial(timed, index.search_many, chosen, within=within, workers=1)
        )
        others = {}
        for peer, program in programs.items():
            if within % 2 or peer == "BBB":
                hits, took = fastest(partial(peers.search, program, file, chosen, within))
                assert hits == sum(map(len, found))
                others[peer] = took / len(chosen)
        race(f"{name} within {within}, {len(chosen)} queries, mean", seconds / len(chosen), others)


def _queries(name: str) -> ga.GraphSet:
    return load(name)[list(known_hits(name, 3))]


def aids_within(programs: Programs) -> None:
    _race_within("aids42k", _queries("aids42k"), range(1, 10), programs)


def pubchem_within(programs: Programs) -> None:
    _race_within("pubchem23k", _queries("pubchem23k"), (3, 5), programs)


def other_data(programs: Programs) -> None:
    for name, within in (("MUV", 5), ("NCI1", 5)):
        _race_within(name, sample(load(name), 30, 0), (within,), programs)


def top_ten(_: Programs) -> None:
    index, queries = ga.Index(load("aids42k")), _queries("aids42k")
    runs = {
        timeout: timed(index.search_many, queries, k=10, timeout=timeout, workers=1)
        for timeout in (30, 1, 0.05)
    }
    best = runs[30][0]
    published = known_hits("aids42k", 9)
    for hits, within_nine in zip(best, published.values(), strict=True):
        assert all((hit.position in within_nine) == (hit.distance <= 9) for hit in hits)
        assert sum(hit.distance <= 9 for hit in hits) == min(10, len(within_nine))
    for timeout, (found, seconds) in runs.items():
        # Graphs that tie with the tenth count as right.
        right = [
            sum(hit.distance <= truth[-1].distance for hit in hits)
            for hits, truth in zip(found, best, strict=True)
        ]
        report(
            f"aids42k top 10, timeout={timeout}",
            f"{sum(hits.complete for hits in found)} of {len(found)} complete",
            f"recall {np.mean(right) / 10:.3f}",
            f"mean {duration(seconds / len(found))}",
        )


if __name__ == "__main__":
    run_sections(__doc__, aids_within, pubchem_within, other_data, top_ten)
