"""How fast models score and train on AIDS700nef, and how the Performer's cost grows with size.

    python benchmarks/model_speed.py [--device cuda]

On a processor it uses one core. Speed does not depend on the weights, so training is brief.
"""

import argparse
import time
import warnings
from collections.abc import Callable

import networkx as nx
import torch
from model_accuracy import MODELS, regression_set
from torch.profiler import profile

import graphalike as ga

TRAINING_PAIRS = {"cpu": 60_000, "cuda": 1_500_000}
GROWTH_PAIRS = 32


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def peak_bytes(work: Callable[[], object]) -> int:
    """The most that tensors on the processor held at once."""
    with profile(profile_memory=True) as run:
        work()
    events = (e for e in run.profiler.kineto_results.events() if e.name() == "[memory]")
    changes = [event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())]
    return int(torch.tensor(changes).cumsum(0).max())


def speed(name: str, device: str) -> ga.Model:
    data, workers = regression_set("AIDS700nef"), 1 if device == "cpu" else None
    options = {"architecture": MODELS[name], "device": device, "workers": workers}
    model = ga.train(data.train, minutes=None, max_pairs=TRAINING_PAIRS[device], **options)
    rate = model.report["pairs seen"] / model.report["training seconds"]
    each = best_seconds(lambda: model.score(data.test, data.train, 1)) / data.similarity.size
    print(f"{name}: scores a pair in {each * 1e6:.2f} µs, trains on {rate:,.0f} pairs a second")
    return model


def growth(name: str, model: ga.Model, nodes: int) -> None:
    rings = [nx.random_regular_graph(3, nodes, seed) for seed in range(2 * GROWTH_PAIRS)]
    for graph in rings:
        nx.set_node_attributes(graph, "C", "type")
    graphs = ga.GraphSet(rings, node_label="type")
    seconds = best_seconds(lambda: model.score_pairs(graphs[0::2], graphs[1::2], 1)) / GROWTH_PAIRS
    memory = peak_bytes(lambda: model.score(graphs[0], graphs[1], 1))
    print(f"{name}, {nodes} nodes: {seconds * 1e3:.2f} ms and {memory / 1e6:.1f} MB a pair")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=TRAINING_PAIRS, default="cpu")
    device = parser.parse_args().device
    warnings.simplefilter("ignore", ga.OutOfRangeWarning)
    models = {name: speed(name, device) for name in ("gfm", "performer", "aligned")}
    if device == "cpu":
        for name in ("performer", "gfm"):
            for nodes in (200, 2000):
                growth(name, models[name], nodes)


if __name__ == "__main__":
    main()
