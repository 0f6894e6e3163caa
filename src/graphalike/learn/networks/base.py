"""What training, scoring and storage need from a network."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

import torch
from torch import Tensor, nn

from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Batch
from graphalike.learn.layers import mlp
from graphalike.learn.vocabulary import Vocabulary

EMBEDDING = 128


class Network(nn.Module, ABC):
    """A network is `encode`, for one graph, and `compare`, for two.

    Neither may read a tensor's value in Python, draw random numbers, or let padding reach a result.
    """

    reads_shells: ClassVar[bool] = False
    """Whether node inputs include the degree and the counts of nearby nodes and rings."""
    knows_distances: ClassVar[bool] = False
    """Whether GED scores use what distances are: 0 for copies, and whole numbers for the rest."""
    trains_embedding: ClassVar[bool] = False
    """Whether the shortlist's loss also trains `encode`, and not only the layers on top of it."""
    max_nodes: ClassVar[int | None] = None
    learning_rate: ClassVar[float] = 6e-3

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, task: Task) -> None:
        super().__init__()
        self.task, self.dimension = task, architecture.dimension
        if task != "ged":
            self.pooling = nn.Linear(self.dimension, EMBEDDING)
            self.projection = mlp(2 * EMBEDDING + 1, 2 * EMBEDDING, EMBEDDING)

    @classmethod
    def complete(cls, architecture: Architecture) -> Architecture:
        """Fill in what the user left open. A model stores the result."""
        return architecture

    @abstractmethod
    def encode(self, x: Tensor, batch: Batch) -> Tensor:
        """(G, n, features) -> (G, n, any). The first `dimension` columns describe the node.

        Scoring calls this once a graph, however many pairs the graph is in.
        """

    @abstractmethod
    def compare(self, x: Tensor, batch: Batch) -> Tensor:
        """(2P, n, any) from `encode` -> (P,) logits. The first graph of a pair is the larger."""

    def similarity(self, logits: Tensor) -> Tensor:
        return torch.sigmoid(logits)

    def embed(self, x: Tensor, batch: Batch) -> Tensor:
        """(G, n, any) from `encode` -> (G, EMBEDDING) unit vectors, which draw up shortlists."""
        x = x[..., : self.dimension]
        nodes = torch.relu(self.pooling(x if self.trains_embedding else x.detach()))
        peaks = (nodes * batch.mask).amax(1)
        pooled = torch.cat([batch.mean(nodes), peaks, batch.sizes.log1p().unsqueeze(1)], 1)
        return nn.functional.normalize(self.projection(pooled))
