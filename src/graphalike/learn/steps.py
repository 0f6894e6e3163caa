"""Gradient steps. Batches come in a few fixed shapes, so that CUDA replays each as one graph."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from graphalike.learn.batches import Batch, Store
from graphalike.learn.lessons import Lesson, Pairs
from graphalike.learn.networks.base import Network
from graphalike.learn.optimiser import Optimiser

# Each padded size is this much below the last, down to sizes where padding costs next to nothing.
SIZE_RATIO, SMALL_NODES = 1.45, 12
# The most pairs in a batch, and the most nodes on one side of it, by device.
BATCH_PAIRS = {"cpu": 128, "cuda": 512}
BATCH_NODES = {"cpu": 2_000, "cuda": 10_000}

# A process can capture one CUDA graph at a time, though many trainings may replay theirs at once.
_CAPTURE = threading.Lock()


class Shape(NamedTuple):
    pairs: int
    nodes: int
    arcs: int


class Step(NamedTuple):
    shape: Shape
    graphs: Tensor
    targets: Tensor


def batch_shapes(store: Store, epoch: int) -> list[Shape]:
    """Shapes that cover every graph, smallest first. `epoch` is the number of pairs in one."""
    widths = [int(store.sizes.max(initial=1))]
    while widths[0] > max(SMALL_NODES, store.sizes.min() * SIZE_RATIO):
        widths.insert(0, int(store.sizes[store.sizes <= widths[0] / SIZE_RATIO].max(initial=1)))
    most, room = min(BATCH_PAIRS[store.device.type], epoch), BATCH_NODES[store.device.type]
    return [
        Shape(
            max(2, min(most, room // width)),
            width,
            int(store.arc_counts[store.sizes <= width].max(initial=1)),
        )
        for width in widths
    ]


def plan_epoch(
    store: Store, shapes: list[Shape], pairs: Pairs, rng: np.random.Generator
) -> list[Step]:
    """Shuffle the pairs into batches of like size, held on the device."""
    graphs = store.ordered(pairs.graphs)
    shape_of = np.searchsorted([shape.nodes for shape in shapes], store.sizes[graphs[:, 0]])
    steps: list[Step] = []
    for number, shape in enumerate(shapes):
        rows = rng.permutation(np.flatnonzero(shape_of == number))
        # Rounding at random gives each pair one turn on average, however rare its size.
        batches = int(len(rows) / shape.pairs + rng.random())
        rows = np.resize(rows, (batches, shape.pairs))
        members = torch.from_numpy(graphs[rows]).flatten(1).to(store.device)
        targets = torch.from_numpy(pairs.targets[rows]).to(store.device)
        steps.extend(Step(shape, *batch) for batch in zip(members, targets, strict=True))
    return [steps[i] for i in rng.permutation(len(steps))]


@contextmanager
def own_stream(device: torch.device) -> Iterator[None]:
    """CUDA cannot capture its default stream. With one each, trainings also share a card well."""
    if device.type != "cuda":
        yield
        return
    stream = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
    with torch.cuda.device(device), torch.cuda.stream(stream):
        yield
    stream.synchronize()


class Stepper:
    """Updates a network, one batch at a time."""

    def __init__(self, network: Network, store: Store, lesson: Lesson) -> None:
        self.network, self.store, self.lesson = network, store, lesson
        self.on_cuda = store.device.type == "cuda"
        self.optimiser = Optimiser(network, store.device)
        self._captured: dict[tuple[Shape, bool], tuple[torch.cuda.CUDAGraph, Step]] = {}

    def __call__(self, step: Step) -> None:
        key = step.shape, self.network.training
        if key in self._captured:
            graph, inputs = self._captured[key]
            inputs.graphs.copy_(step.graphs)
            inputs.targets.copy_(step.targets)
            graph.replay()
        elif self.on_cuda:
            with _CAPTURE:
                self._captured[key] = self._step_and_capture(step)
        else:
            self._step(step)

    def wait(self) -> None:
        """Sleep until the device has taken the steps given to it."""
        if self.on_cuda:
            done = torch.cuda.Event(blocking=True)  # type: ignore[no-untyped-call]
            done.record()
            done.synchronize()

    def _step(self, step: Step) -> None:
        batch = Batch(self.store, step.graphs, step.shape.nodes, step.shape.arcs)
        self.lesson.loss(self.network, batch, step.targets).backward()  # type: ignore[no-untyped-call]
        self.optimiser.step()

    def _step_and_capture(self, step: Step) -> tuple[torch.cuda.CUDAGraph, Step]:
        """The real step also sets up the libraries and the optimiser, which capturing cannot."""
        self._step(step)
        inputs = Step(step.shape, step.graphs.clone(), step.targets.clone())
        graph = torch.cuda.CUDAGraph()
        # Steps run one after another and keep nothing, so all shapes can share their memory.
        pool = next((other.pool() for other, _ in self._captured.values()), None)
        graph.capture_begin(pool, capture_error_mode="thread_local")
        try:
            self._step(inputs)
        finally:
            graph.capture_end()
        return graph, inputs
