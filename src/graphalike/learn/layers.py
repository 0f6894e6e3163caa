"""Layers that networks share. x is (G, n, d); what it holds at padding never reaches a node."""

from __future__ import annotations

from itertools import pairwise

import torch
from torch import Tensor, nn

from graphalike.learn.batches import Batch

# Added to the logit of what must get no weight. Finite, so that a graph with no nodes gives no NaN.
EXCLUDED = -1e9


def mlp(*sizes: int) -> nn.Sequential:
    """Linear layers between these sizes, with ReLUs between the layers."""
    layers = [layer for shape in pairwise(sizes) for layer in (nn.Linear(*shape), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def tanh(x: Tensor) -> Tensor:
    """On some processors PyTorch's own tanh takes ten times as long as its sigmoid."""
    return x.tanh() if x.is_cuda else torch.rsub((x * -2).sigmoid_(), 1, alpha=2)


class Sage(nn.Module):
    """GraphSAGE: ReLU(W [x, mean of the neighbours in each relation])."""

    def __init__(self, features: int, dimension: int, relations: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features * (1 + relations), dimension)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        means = batch.neighbour_sums(x) / batch.degrees.clamp(min=1)
        return torch.relu(self.linear(torch.cat([x, *means.unbind(1)], 2)))


class Gin(nn.Module):
    """GIN: MLP((1 + epsilon) x + sum of the neighbours), with the relations side by side."""

    def __init__(self, features: int, dimension: int, relations: int) -> None:
        super().__init__()
        self.epsilon = nn.Parameter(torch.zeros(()))
        self.mlp = mlp(features * relations, dimension, dimension)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        sums = torch.addcmul(batch.neighbour_sums(x), x.unsqueeze(1), 1 + self.epsilon)
        updated: Tensor = self.mlp(sums.transpose(1, 2).flatten(2))
        return updated


class BatchNorm(nn.Module):
    """Batch normalisation over the real nodes. In evaluation it uses its running statistics."""

    MOMENTUM, EPSILON = 0.02, 1e-3
    mean: Tensor
    variance: Tensor
    batches: Tensor

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(dimension))
        self.bias = nn.Parameter(torch.zeros(dimension))
        self.register_buffer("mean", torch.zeros(dimension))
        self.register_buffer("variance", torch.ones(dimension))
        self.register_buffer("batches", torch.zeros(()))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        if not self.training:
            scale = self.weight * torch.rsqrt(self.variance + self.EPSILON)
            return torch.addcmul(self.bias - self.mean * scale, x, scale)
        shares = batch.mask / batch.sizes.sum().clamp(min=1)
        mean = (x * shares).sum((0, 1))
        x = x - mean
        variance = (x * x * shares).sum((0, 1))
        # The first batches count for more, so that a short training has true statistics too.
        weight = (2 / (self.batches.add_(1) + 1)).clamp(min=self.MOMENTUM)
        self.mean.lerp_(mean.detach(), weight)
        self.variance.lerp_(variance.detach(), weight)
        return torch.addcmul(self.bias, x, self.weight * torch.rsqrt(variance + self.EPSILON))


class Readout(nn.Module):
    """(G, n, d) -> (G, d): the sum of the nodes, each weighted by its likeness to their mean."""

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.context = nn.Linear(dimension, dimension, bias=False)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        x = x * batch.mask
        context = tanh(self.context(x.sum(1) / batch.sizes.clamp(min=1).unsqueeze(1)))
        weights = torch.sigmoid((x * context.unsqueeze(1)).sum(2, keepdim=True))
        return (weights * x).sum(1)
