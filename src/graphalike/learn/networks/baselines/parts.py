"""What several baselines share."""

from __future__ import annotations

from typing import TypeVar

import torch
from torch import Tensor, nn

from graphalike.errors import GraphalikeError
from graphalike.learn.architecture import Architecture
from graphalike.learn.batches import Batch, sides
from graphalike.learn.networks.base import Network
from graphalike.learn.vocabulary import Vocabulary

EPSILON = 1e-6

Layers = TypeVar("Layers", bound=nn.Module)


class Baseline(Network):
    """Each holds a matrix of all pairs of nodes, and has no parts to turn on or off."""

    max_nodes = 1000

    @classmethod
    def complete(cls, architecture: Architecture) -> Architecture:
        name, dimension, heads = architecture.name, architecture.dimension, architecture.heads
        if architecture != Architecture(name, dimension=dimension, heads=heads):
            raise GraphalikeError(f"The only setting of {name} is its dimension.")
        return architecture


def glorot(module: Layers) -> Layers:
    """Glorot's first weights, with zero biases. PyTorch's fade in a deep, narrow net."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
    return module


class Gcn(nn.Module):
    """(G, n, features) -> (G, n, d): D^-1/2 (A + I) D^-1/2 x W, with the relations side by side."""

    def __init__(self, features: int, dimension: int, relations: int) -> None:
        super().__init__()
        self.linear = glorot(nn.Linear(features * relations, dimension))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        scale = (1 + batch.degrees.sum(1)).rsqrt()
        x = x * scale
        sums = (batch.neighbour_sums(x) + x.unsqueeze(1)).transpose(1, 2).flatten(2)
        convolved: Tensor = self.linear(sums * scale)
        return convolved


class ThreeGcns(nn.Module):
    """(G, n, features) -> each layer's (G, n, d). The last has no ReLU."""

    def __init__(self, vocabulary: Vocabulary, dimension: int) -> None:
        super().__init__()
        widths = vocabulary.features, dimension, dimension
        self.layers = nn.ModuleList(Gcn(w, dimension, vocabulary.relations) for w in widths)

    def forward(self, x: Tensor, batch: Batch) -> list[Tensor]:
        first = self.layers[0](x, batch).relu()
        second = self.layers[1](first, batch).relu()
        return [first, second, self.layers[2](second, batch)]


class CrossMatch(nn.Module):
    """(2P, n, d) -> (2P, n, d): how like each node is to the other graph, in d perspectives.

    The other graph is the mean of its nodes, weighted by their cosine with this node where that is
    positive. A perspective is a cosine under learned weights for the dimensions.
    """

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.perspectives = nn.Linear(dimension, dimension, bias=False)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = x * mask
        squares = x * x
        first, second = sides(x * (squares.sum(2, keepdim=True) + EPSILON).rsqrt())
        cosines = (first @ second.mT).relu()
        attention = interleave(cosines, cosines.mT)
        other = attention @ partners(x) / (attention.sum(2, keepdim=True) + EPSILON)
        weights = self.perspectives.weight.square().T
        lengths = (squares @ weights + EPSILON) * (other * other @ weights + EPSILON)
        return (x * other) @ weights * lengths.rsqrt()


def interleave(first: Tensor, second: Tensor) -> Tensor:
    """The reverse of `sides`."""
    return torch.stack([first, second], 1).flatten(0, 1)


def partners(x: Tensor) -> Tensor:
    """(2P, ...) with the two graphs of each pair swapped."""
    return torch.unflatten(x, 0, (-1, 2)).flip(1).flatten(0, 1)
