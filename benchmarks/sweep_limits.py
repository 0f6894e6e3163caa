"""Whether time limits hold, and how soon Ctrl-C is obeyed, on the sweep's kinds of graph."""

import gc
import os
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sweep_inputs import KINDS
from workloads import duration, report, run_sections, timed

import graphalike as ga

LIMIT, TRAINING_LIMIT, INTERRUPT_AFTER = 0.05, 3.0, 0.3


def _inputs() -> Iterator[tuple[str, ga.GraphSet, ga.GraphSet, ga.Costs]]:
    """The name, the graphs, ten of the largest, and the costs."""
    for name, kind in KINDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            given = kind.write(Path(scratch, "graphs"), 2000)
            graphs = given.read()
        # With PyTorch loaded, one pass of Python's collector over all objects takes 0.1 s or more.
        gc.collect()
        gc.freeze()
        yield name, graphs, graphs[np.argsort(graphs.data.node_counts)[::-4][:10]], given.costs


def time_limits(_: object) -> None:
    """The longest of ten calls with a limit of 50 ms, and one training with a limit of 3 s."""
    ga.train(["C", "CC", "CCO", "CN"], minutes=None, max_pairs=10)
    report("Graphs", "ged", "mcs", "pairwise", "top 10", "within 20", "train")
    for name, graphs, largest, costs in _inputs():
        index, options = ga.Index(graphs), {"costs": costs, "timeout": LIMIT}
        index.search(graphs[0], within=0)
        calls = [
            partial(ga.ged, largest[0], **options),
            partial(ga.mcs, largest[0], timeout=LIMIT),
            partial(ga.pairwise, largest[0], **options),
            partial(index.search, **options),
            partial(index.search, within=20, **options),
        ]
        longest = [max(timed(call, graph)[1] for graph in largest) for call in calls]
        longest.append(timed(ga.train, graphs, minutes=TRAINING_LIMIT / 60)[1])
        report(name, *map(duration, longest))


def _delay(call: Callable[[], Any]) -> float:
    """From Ctrl-C to the exception. The call is repeated until then."""
    timer = threading.Timer(INTERRUPT_AFTER, os.kill, (os.getpid(), signal.SIGINT))
    due = time.perf_counter() + INTERRUPT_AFTER
    timer.start()
    try:
        while True:
            call()
    except KeyboardInterrupt:
        return time.perf_counter() - due


def interruptions(_: object) -> None:
    """Calls with no time limit, on every core."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    report("Graphs", "ged", "pairwise", "near pairs", "search", "dress", "train", "score", "draw")
    for name, graphs, largest, costs in _inputs():
        options, index = {"costs": costs, "timeout": None}, ga.Index(graphs)
        model = ga.train(graphs[:20], minutes=0.002)
        calls = [
            partial(ga.ged, *largest[:2], **options),
            partial(ga.pairwise, graphs, **options),
            partial(ga.pairwise, graphs, within=20, **options),
            partial(index.search_many, largest, 100, **options),
            partial(ga.fingerprint, graphs),
            partial(ga.train, graphs),
            partial(model.score, largest, graphs),
            ga.ged(*largest[:2], timeout=LIMIT).draw,
        ]
        report(name, *(duration(_delay(call)) for call in calls))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ga.OutOfRangeWarning)
    run_sections(__doc__, time_limits, interruptions)
