"""What a network is taught: its pairs, its loss, and how held-out pairs judge it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from graphalike import metrics
from graphalike.graphs.data import GraphData
from graphalike.learn.batches import Batch, Positions, sides
from graphalike.learn.layers import EXCLUDED
from graphalike.learn.networks.base import Network

TEMPERATURE = 0.1
# More than this blurs the scores of ordinary pairs: the closest rival is often a true copy.
RIVAL_WEIGHT = 0.05


class Pairs(NamedTuple):
    graphs: Positions
    """(pairs, 2)"""
    targets: NDArray[np.float32]
    """From 0 to 1."""

    def take(self, rows: NDArray[np.int64] | NDArray[np.bool_]) -> Pairs:
        return Pairs(self.graphs[rows], self.targets[rows])


@dataclass
class Lesson(ABC):
    data: GraphData
    validation: Pairs
    """Pairs with a graph that no training pair has."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Pairs:
        """The training pairs of one epoch."""

    @abstractmethod
    def loss(self, network: Network, batch: Batch, targets: Tensor) -> Tensor: ...

    @abstractmethod
    def error(self, scores: NDArray[np.float32]) -> float:
        """What early stopping watches, given the scores of the validation pairs."""

    @abstractmethod
    def report(self, scores: NDArray[np.float32]) -> dict[str, float]: ...


@dataclass
class Regression(Lesson):
    """A fixed list of scored pairs."""

    pairs: Pairs
    queries: int = 0
    """If set, the validation pairs are a table with this many rows, and so also have ranks."""

    def draw(self, rng: np.random.Generator) -> Pairs:
        return self.pairs

    def loss(self, network: Network, batch: Batch, targets: Tensor) -> Tensor:
        x = network.encode(batch.gather(batch.store.nodes), batch)
        loss = mse_loss(network.similarity(network.compare(x, batch)), targets)
        if network.task == "ged":
            return loss
        first, second = sides(network.embed(x, batch))
        return loss + 0.1 * mse_loss((first * second).sum(1), targets)

    def error(self, scores: NDArray[np.float32]) -> float:
        return metrics.mse(scores, self.validation.targets)

    def report(self, scores: NDArray[np.float32]) -> dict[str, float]:
        rows = max(self.queries, 1)
        predicted, truth = scores.reshape(rows, -1), self.validation.targets.reshape(rows, -1)
        report = {
            "mse": self.error(scores),
            "mse of a constant": metrics.mse(self.pairs.targets.mean(), truth),
            "spearman": metrics.spearman(predicted, truth),
        }
        if self.queries:
            report["p@10"] = metrics.precision_at(10, predicted, truth)
        return report


@dataclass
class Classification(Lesson):
    """Same group or not, with fresh partners in each epoch."""

    group_of: NDArray[np.int64]
    training: Positions
    device: torch.device

    def __post_init__(self) -> None:
        self._groups = torch.from_numpy(self.group_of).to(self.device)

    def draw(self, rng: np.random.Generator) -> Pairs:
        return group_pairs(self.group_of, self.training, rng)

    def loss(self, network: Network, batch: Batch, targets: Tensor) -> Tensor:
        x = network.encode(batch.gather(batch.store.nodes), batch)
        loss = binary_cross_entropy_with_logits(network.compare(x, batch), targets)
        embeddings, groups = network.embed(x, batch), self._groups[batch.graphs]
        first, second = sides(embeddings)
        # Every graph of another group in the batch is a rival to each graph's true partner.
        rivals = embeddings @ embeddings.T + (groups.unsqueeze(1) == groups) * EXCLUDED
        margins = (rivals / TEMPERATURE).logsumexp(1).view(-1, 2)
        margins = margins - (first * second).sum(1, keepdim=True) / TEMPERATURE
        contrast = torch.nn.functional.softplus(margins).mean(1) @ targets
        loss = loss + contrast / targets.sum().clamp(min=1)
        if network.trains_embedding:
            loss = loss + RIVAL_WEIGHT * _loss_on_closest_rivals(network, x, batch, rivals.detach())
        return loss

    def error(self, scores: NDArray[np.float32]) -> float:
        # The AUC alone would be content with scores that rank well but are not chances.
        return 1 - self.report(scores)["auc"] + 0.05 * metrics.mse(scores, self.validation.targets)

    def report(self, scores: NDArray[np.float32]) -> dict[str, float]:
        same = self.validation.targets > 0
        return {
            "auc": metrics.auc(scores, same),
            "accuracy": float(np.mean((scores > 0.5) == same)),
        }


def _loss_on_closest_rivals(network: Network, x: Tensor, batch: Batch, rivals: Tensor) -> Tensor:
    """Shortlists hold look-alikes, which random partners would hardly ever show the network."""
    likeness, closest = rivals[::4].max(1)
    pairs = torch.stack([torch.arange(0, len(x), 4, device=x.device), closest], 1)
    first, second = batch.sizes[pairs].unbind(1)
    pairs = torch.where((first < second).unsqueeze(1), pairs.flip(1), pairs).flatten()
    logits = network.compare(x.index_select(0, pairs), batch.take(pairs))
    return (torch.nn.functional.softplus(logits) * (likeness > EXCLUDED / 2)).mean()


def group_pairs(
    group_of: NDArray[np.int64], graphs: Positions, rng: np.random.Generator, rounds: int = 1
) -> Pairs:
    """In each round, give each graph a partner from its group, if any, and one from another.

    Partners come from `graphs`, which must hold two groups or more.
    """
    graphs = graphs[np.argsort(group_of[graphs], kind="stable")]
    _, starts, counts = np.unique(group_of[graphs], return_index=True, return_counts=True)
    places = np.tile(np.arange(len(graphs)), rounds)
    start, count = (np.repeat(values, counts)[places] for values in (starts, counts))
    strangers = (start + count + rng.integers(len(graphs) - count)) % len(graphs)
    mates = start + (places - start + 1 + rng.integers(np.maximum(count - 1, 1))) % count
    positive = np.column_stack([places, mates])[count > 1]
    pairs = np.concatenate([positive, np.column_stack([places, strangers])])
    return Pairs(graphs[pairs], (np.arange(len(pairs)) < len(positive)).astype(np.float32))
