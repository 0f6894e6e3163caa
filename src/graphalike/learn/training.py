"""`train`: from graphs to a model."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import torch

from graphalike.blocks import count_workers
from graphalike.cluster import using
from graphalike.errors import GraphalikeError
from graphalike.graphs.convert import as_data
from graphalike.graphs.labels import Labelling
from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Store
from graphalike.learn.checkpoint import Checkpoint
from graphalike.learn.fitting import Budget, Fitting
from graphalike.learn.model import Model, Settings, check_sizes, choose_device, essentials
from graphalike.learn.networks import network_class
from graphalike.learn.rounding import Rounding
from graphalike.learn.scoring import one_thread
from graphalike.learn.steps import own_stream
from graphalike.learn.supervision import read_groups, read_pairs
from graphalike.learn.syllabus import Prepared, Syllabus
from graphalike.learn.vocabulary import Vocabulary
from graphalike.progress import progress

# Of the time budget, what is left to reading, starting up and saving.
OVERHEAD_SHARE = 0.04

_SEEDING = threading.Lock()


def train(
    graphs: Any,
    *,
    groups: str | Iterable[Any] | None = None,
    pairs: Any = None,
    minutes: float | None = 5,
    max_pairs: int | None = None,
    architecture: str | Architecture = "aligned",
    edited_copies: bool = True,
    validation: float = 0.15,
    seed: int = 0,
    checkpoint: str | os.PathLike[str] | None = None,
    device: str | None = None,
    workers: int | None = None,
    executor: Any = None,
) -> Model:
    """Train a model of how alike two graphs are; `model.report` says how well it does.

    Given only graphs, it learns their unit-cost GED similarity, on pairs that the solver labels.
    With `groups` (one for each graph, or a column's name) it learns "same group or not". With
    `pairs` (rows of first, second and score, or a CSV file of them) it learns those scores.

    Training, labelling included, ends after `minutes` or `max_pairs`, or once the share of graphs
    held out for `validation` shows no more gain. A `checkpoint` file lets the same call carry on
    after a kill; it is left in place, to delete once the model is saved. An `executor`, as in
    `pairwise`, labels the pairs.
    """
    if groups is not None and pairs is not None:
        raise GraphalikeError("Give either groups or scored pairs, not both.")
    task: Task = "groups" if groups is not None else "ged" if pairs is None else "scores"
    if not isinstance(architecture, Architecture):
        architecture = Architecture(architecture)
    architecture = network_class(architecture).complete(architecture)
    budget, chosen = _budget(minutes, max_pairs), choose_device(device)
    _require("validation", validation, "a share above 0 and at most 0.5", Real, 1e-9, 0.5)
    _require("seed", seed, "a whole number from 0 to 2**32", Integral, 0, 2**32)
    cores = count_workers(workers)
    data = as_data(graphs, Labelling())
    check_sizes(network_class(architecture), data)

    answers: tuple[Any, ...] = ()
    if groups is not None:
        answers = (read_groups(data, groups),)
    elif pairs is not None:
        answers = read_pairs(data, pairs)
    data = essentials(data, numbers=task != "ged")
    choices = [*answers, architecture, budget, edited_copies, validation, seed, chosen.type]
    saved = Checkpoint(None if checkpoint is None else Path(checkpoint), data, choices)
    syllabus = Syllabus(data, validation, budget, chosen, seed)
    with one_thread(), own_stream(chosen), torch.enable_grad():
        if task == "ged":
            with using(executor):
                prepared = syllabus.for_ged(edited_copies, cores, saved)
        else:
            prepared = (syllabus.for_groups if task == "groups" else syllabus.for_scores)(*answers)
        return _fit(_settings(task, architecture, prepared), prepared, syllabus, saved)


def _settings(task: Task, architecture: Architecture, prepared: Prepared) -> Settings:
    data = prepared.lesson.data.take(prepared.training)
    features = () if data.node_features is None else data.labelling.node_features
    return Settings(
        task,
        architecture,
        Vocabulary.of(data, network_class(architecture).reads_shells),
        replace(data.labelling, node_features=features, weight=None, typed=False),
        data.molecular,
        (int(data.node_counts.min()), int(data.node_counts.max())),
        prepared.score_range,
        Rounding(),
    )


def _fit(settings: Settings, prepared: Prepared, syllabus: Syllabus, saved: Checkpoint) -> Model:
    lesson, vocabulary, budget = prepared.lesson, settings.vocabulary, syllabus.budget
    with _SEEDING, torch.random.fork_rng([]):
        torch.default_generator.manual_seed(int(syllabus.seed))
        network = settings.build()
    started = time.monotonic()
    store = Store(vocabulary.read(lesson.data), vocabulary.relations, syllabus.device)
    spent = prepared.facts.get("labelling seconds", 0) + time.monotonic() - started
    budget = budget._replace(seconds=max(budget.seconds - spent, budget.seconds / 2))
    fitting = Fitting(network.to(syllabus.device), store, lesson, budget, saved)
    with progress("Training", 100) as advance:
        scores = fitting.run(syllabus.seed, lambda share: advance(100 * share))
    if settings.task == "ged" and network.knows_distances:
        graphs = lesson.validation.graphs
        rounded = {way: way.apply(scores, store, graphs) for way in Rounding.choices(vocabulary)}
        best = min(rounded, key=lambda way: lesson.error(rounded[way]))
        settings, scores = replace(settings, rounding=best), rounded[best]
    low, high = settings.score_range
    measures = {
        name: value * (high - low) ** 2 if name.startswith("mse") else value
        for name, value in lesson.report(scores).items()
    }
    on_cuda = syllabus.device.type == "cuda"
    report = {
        **measures,
        "held-out graphs": len(prepared.held_out),
        "held-out pairs": len(scores),
        "training graphs": len(prepared.training),
        **prepared.facts,
        "training seconds": fitting.course.seconds,
        "pairs seen": fitting.course.pairs,
        "stopped early": fitting.course.end < 1,
        "seed": int(syllabus.seed),
        "device": torch.cuda.get_device_name(syllabus.device) if on_cuda else "cpu",
    }
    return Model(settings, network, report)


def _budget(minutes: float | None, max_pairs: int | None) -> Budget:
    if minutes is None and max_pairs is None:
        raise GraphalikeError("Training needs a limit: give minutes, max_pairs or both.")
    if minutes is not None:
        _require("minutes", minutes, "a number above 0", Real, 1e-9, 1e9)
    if max_pairs is not None:
        _require("max_pairs", max_pairs, "a whole number above 0", Integral, 1, 1e18)
    seconds = math.inf if minutes is None else 60 * (1 - OVERHEAD_SHARE) * float(minutes)
    return Budget(seconds, float(max_pairs or math.inf))


def _require(name: str, value: Any, wanted: str, kind: type, low: float, high: float) -> None:
    if not (isinstance(value, kind) and low <= value <= high):  # type: ignore[operator]
        raise GraphalikeError(f"{name} must be {wanted}, not {value!r}.")
