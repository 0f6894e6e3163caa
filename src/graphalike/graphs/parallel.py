"""Convert many molecules on all cores. RDKit holds the GIL, so that takes processes."""

from __future__ import annotations

import multiprocessing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from graphalike import cluster
from graphalike.blocks import count_workers, cut, map_blocks
from graphalike.graphs.columns import Texts
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import Labelling

BATCH_SIZE = 2000
# Starting a process takes as long as converting this many SMILES.
WORTH_A_PROCESS = 5000
# One process reads the input, and cannot feed more than this many.
MAX_PROCESSES = 32

Problems = list[tuple[str, str]]
"""The place of each invalid molecule, and what is wrong with it."""


@dataclass(slots=True)
class Batch:
    """Molecules that are not parsed yet: SMILES, molfiles or RDKit objects."""

    molecules: Sequence[Any]
    names: Sequence[str]
    places: Sequence[int]
    """The number that follows `where` in a message about each molecule."""
    where: str = "Item"
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    molfiles: bool = False

    @staticmethod
    def cut(molecules: Sequence[Any], names: Sequence[str], places: Sequence[int]) -> list[Batch]:
        parts = cut(len(molecules), BATCH_SIZE)
        return [Batch(molecules[part], names[part], places[part]) for part in parts]


def convert_batches(
    batches: Iterable[Batch], labelling: Labelling, workers: int | None = None
) -> Iterator[tuple[GraphData, Problems]]:
    """Convert each batch, in order. A small job stays in this process."""
    batches, ahead, work = iter(batches), [], 0
    most = min(count_workers(workers), MAX_PROCESSES)
    for batch in batches:
        ahead.append(batch)
        work += len(batch.molecules) * (4 if batch.molfiles else 1)
        if work >= (most + 1) * WORTH_A_PROCESS:
            break
    processes = max(1, min(most, work // WORTH_A_PROCESS - 1))
    # A worker of `multiprocessing.Pool` may not have children, and RDKit objects travel slowly.
    if multiprocessing.current_process().daemon or not _all_text(ahead):
        processes = 1
    convert = partial(_convert, labelling=labelling)
    if (remote := cluster.current()) and work >= WORTH_A_PROCESS and _all_text(ahead):
        return remote.map(convert, chain(ahead, batches))
    return map_blocks(convert, chain(ahead, batches), processes, _process_pool)


def _process_pool(processes: int) -> Executor:
    from graphalike.processes import ProcessPool

    return ProcessPool(processes)


def _all_text(batches: Sequence[Batch]) -> bool:
    return all(isinstance(batch.molecules[0], str) for batch in batches)


def _convert(batch: Batch, labelling: Labelling) -> tuple[GraphData, Problems]:
    from graphalike.graphs.molecules import from_molecules

    data, problems = from_molecules(batch.molecules, batch.names, labelling, batch.molfiles)
    columns = {title: Texts.of(column) for title, column in batch.columns.items()}
    if problems:
        valid = np.delete(np.arange(len(batch.names)), list(problems))
        columns = {title: column.take(valid) for title, column in columns.items()}
    if "smiles" in columns:
        columns["given smiles"] = columns.pop("smiles")
    data = replace(data, columns={**data.columns, **columns})
    return data, [(place_of(batch, position), problem) for position, problem in problems.items()]


def place_of(batch: Batch, position: int) -> str:
    return f"{batch.where} {batch.places[position]}"
