"""A trained model: scoring graphs with it, and its file."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from graphalike.blocks import count_workers, cut
from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.convert import as_data
from graphalike.graphs.data import GraphData, check_comparable, join
from graphalike.graphs.labels import Labelling
from graphalike.graphs.records import Record, from_records
from graphalike.index.rankers import Embedding
from graphalike.learn import files
from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Positions, Store
from graphalike.learn.networks import network_class
from graphalike.learn.networks.base import EMBEDDING, Network
from graphalike.learn.rounding import Rounding
from graphalike.learn.scoring import embed_graphs, score_pairs
from graphalike.learn.vocabulary import Vocabulary
from graphalike.progress import progress

# How many times larger or smaller than any training graph a graph may be without a warning.
SIZE_MARGIN = 1.5
# Graphs are scored a tile at a time, so that memory does not grow with the collection.
TILE_NODES, TILE_PAIRS = 100_000, 1_000_000


class OutOfRangeWarning(UserWarning):
    """A model met graphs unlike those that it was trained on. Its scores for them are guesses."""


@dataclass(frozen=True)
class Settings:
    """Everything about a model but its weights and its report."""

    task: Task
    architecture: Architecture
    vocabulary: Vocabulary
    labelling: Labelling
    molecular: bool
    node_range: tuple[int, int]
    score_range: tuple[float, float]
    """What the network's 0 and 1 stand for."""
    rounding: Rounding

    def build(self) -> Network:
        return network_class(self.architecture)(self.architecture, self.vocabulary, self.task)

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["labelling"]["typed"]
        return fields

    @staticmethod
    def from_json(fields: dict[str, Any]) -> Settings:
        def frozen(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: frozen(item) for key, item in value.items()}
            return tuple(map(frozen, value)) if isinstance(value, list) else value

        fields = frozen(fields)
        kinds = Architecture, Vocabulary, Labelling, Rounding
        parts = {kind.__name__.lower(): kind for kind in kinds}
        return Settings(**fields | {name: kind(**fields[name]) for name, kind in parts.items()})


class Model:
    """Made by `train` or `load_model`. Higher scores mean more alike."""

    def __init__(self, settings: Settings, network: Network, report: dict[str, Any]) -> None:
        self.settings, self.network = settings, network.eval()
        self.report = report
        """How it was trained, and how it did on the held-out graphs."""

    @property
    def labelling(self) -> Labelling:
        return self.settings.labelling

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def score(
        self, queries: Any, graphs: Any = None, workers: int | None = None
    ) -> NDArray[np.float32]:
        """An array (queries, graphs) of similarities. With one collection, of all its pairs."""
        first = self._admit(queries)
        second = first if graphs is None else self._admit(graphs)
        scores = np.empty((len(first), len(second)), np.float32)
        with progress("Scoring", scores.size) as advance:
            for rows in _tiles(first.node_counts, int(TILE_PAIRS**0.5)):
                height = rows.stop - rows.start
                for columns in _tiles(second.node_counts, TILE_PAIRS // height):
                    store = self._store(join([first.take(rows), second.take(columns)]))
                    pairs = np.mgrid[:height, height : len(store.sizes)].reshape(2, -1).T
                    tile = self._score(store, pairs, advance, workers)
                    scores[rows, columns] = tile.reshape(height, -1)
        return scores

    def score_pairs(
        self, first: Any, second: Any, workers: int | None = None
    ) -> NDArray[np.float32]:
        """The similarity of first[i] and second[i], for each i."""
        left, right = self._admit(first), self._admit(second)
        if len(left) != len(right):
            raise GraphalikeError(f"{len(left)} graphs cannot be paired with {len(right)}.")
        scores = np.empty(len(left), np.float32)
        with progress("Scoring", len(scores)) as advance:
            for rows in _tiles(left.node_counts + right.node_counts, TILE_PAIRS):
                store = self._store(join([left.take(rows), right.take(rows)]))
                pairs = np.arange(len(store.sizes)).reshape(2, -1).T
                scores[rows] = self._score(store, pairs, advance, workers)
        return scores

    def embed(self, graphs: Any) -> NDArray[np.float32]:
        """A unit vector for each graph, close together where graphs are alike."""
        if self.settings.task == "ged":
            raise GraphalikeError("Only models trained on groups or on scored pairs embed graphs.")
        data = self._admit(graphs, to_compare=False)
        vectors = np.empty((len(data), EMBEDDING), np.float32)
        with progress("Embedding", len(data)) as advance:
            for rows in _tiles(data.node_counts, TILE_PAIRS):
                vectors[rows] = embed_graphs(self.network, self._store(data.take(rows)))
                advance(rows.stop - rows.start)
        return vectors

    def shortlist_embedding(self) -> Embedding | None:
        """For `Index.search`. The index's own filters suit a model of edit distance better."""
        return None if self.settings.task == "ged" else Embedding(self._key, "cosine", self.embed)

    def score_shortlist(self, query: GraphData, shortlist: GraphData) -> NDArray[np.float32]:
        """For `Index.search`."""
        return self.score(query, shortlist).ravel()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one safetensors file. It replaces an earlier model, and nothing else."""
        files.check_destination(Path(path), "model")
        description = {"settings": self.settings.to_json(), "report": self.report}
        files.write(Path(path), "model", files.Contents(description, self.network.state_dict()))

    def __repr__(self) -> str:
        return (
            f"<Model {self.settings.architecture.name!r} of {self.settings.task} on {self.device}>"
        )

    @cached_property
    def _key(self) -> str:
        contents = files.Contents(self.settings.to_json(), self.network.state_dict())
        return f"model-{files.digest(contents)[:16]}"

    @cached_property
    def _specimen(self) -> GraphData:
        """A graph of the kind that the model was trained on."""
        record = Record("the model's graph", self.settings.vocabulary.directed, [], [], [], [])
        blank = from_records([record], Labelling())
        return replace(blank, labelling=self.labelling, molecular=self.settings.molecular)

    def _admit(self, graphs: Any, to_compare: bool = True) -> GraphData:
        """Read graphs as the training graphs were read, and keep only what the network sees."""
        data, vocabulary = as_data(graphs, self.labelling), self.settings.vocabulary
        if not len(data):
            return data
        check_comparable(self._specimen, data)
        if to_compare:
            check_sizes(self.network, data)
        wanted = len(vocabulary.feature_means)
        found = 0 if data.node_features is None else data.node_features.shape[1]
        if wanted and found != wanted:
            raise GraphalikeError(
                f"The model needs {wanted} numbers on each node, but {quoted(data.names[0])} has "
                f"{found}. Read it with node_features={list(self.labelling.node_features)}."
            )
        for problem in self._out_of_range(data):
            warnings.warn(f"{problem}; take its scores as guesses.", OutOfRangeWarning, 3)
        return essentials(data, numbers=bool(wanted))

    def _out_of_range(self, data: GraphData) -> list[str]:
        (fewest, most), sizes = self.settings.node_range, data.node_counts
        outliers = np.flatnonzero((sizes > most * SIZE_MARGIN) | (sizes < fewest / SIZE_MARGIN))
        problems = [
            f"{quoted(data.names[g])} has {sizes[g]} node{'s' * int(sizes[g] != 1)}, but the model "
            f"was trained on {fewest} to {most}"
            for g in outliers[:1]
        ]
        vocabulary = self.settings.vocabulary
        for part, labels, offsets, seen in [
            ("node", data.node_labels, data.node_offsets, vocabulary.node_labels),
            ("edge", data.edge_labels, data.edge_offsets, vocabulary.edge_labels),
        ]:
            for row in np.flatnonzero(labels.recoded(seen).codes >= len(seen))[:1].tolist():
                name = data.names[int(np.searchsorted(offsets, row, side="right")) - 1]
                label = quoted(labels.vocabulary[labels.codes[row]])
                problems.append(f"{quoted(name)} has the {part} label {label}, new to the model")
        return problems

    def _store(self, data: GraphData) -> Store:
        vocabulary = self.settings.vocabulary
        return Store(vocabulary.read(data), vocabulary.relations, self.device)

    def _score(
        self, store: Store, pairs: Positions, advance: Callable[[float], None], workers: int | None
    ) -> NDArray[np.float32]:
        low, high = self.settings.score_range
        scores = score_pairs(self.network, store, pairs, advance, count_workers(workers))
        return self.settings.rounding.apply(scores, store, pairs) * (high - low) + low


def load_model(path: str | os.PathLike[str], device: str | None = None) -> Model:
    """Open a file from `Model.save`. `device` defaults to the GPU, if there is one."""
    chosen = choose_device(device)
    description, tensors = files.read(Path(path), "model")
    try:
        settings = Settings.from_json(description["settings"])
        with torch.random.fork_rng([]):
            network = settings.build()
        network.load_state_dict(tensors)
        report = dict(description["report"])
    except GraphalikeError as error:
        raise GraphalikeError(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise GraphalikeError(f"{path}: the model is damaged.") from None
    return Model(settings, network.to(chosen), report)


def choose_device(name: str | None) -> torch.device:
    known = ["cpu"]
    if torch.cuda.is_available():
        known += ["cuda", *(f"cuda:{i}" for i in range(torch.cuda.device_count()))]
    if name is not None and str(name) not in known:
        raise GraphalikeError(f"There is no device {quoted(name)}. Found: {', '.join(known)}.")
    return torch.device(name or known[:2][-1])


def check_sizes(network: Network | type[Network], data: GraphData) -> None:
    if network.max_nodes is not None and data.node_counts.max(initial=0) > network.max_nodes:
        largest = int(data.node_counts.argmax())
        raise GraphalikeError(
            f"{quoted(data.names[largest])} has {data.node_counts[largest]:,} nodes, and this "
            f'network takes {network.max_nodes:,}. The architecture "gfm" has no such limit.'
        )


def essentials(data: GraphData, numbers: bool) -> GraphData:
    """Without what no network reads, so that it is not copied along."""
    features = data.node_features if numbers else None
    return replace(data, columns={}, node_names=None, edge_weights=None, node_features=features)


def _tiles(sizes: NDArray[np.int64], most: int) -> list[slice]:
    """Runs of at most `most` graphs, with not much more than TILE_NODES nodes."""
    ends = np.flatnonzero(np.diff(sizes.cumsum() // TILE_NODES)) + 1
    bounds = [0, *ends.tolist(), len(sizes)]
    return [
        slice(start + run.start, start + run.stop)
        for start, stop in pairwise(bounds)
        for run in cut(stop - start, most)
    ]
