"""SimGNN (Bai et al., WSDM 2019)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Batch, sides
from graphalike.learn.layers import Readout, mlp
from graphalike.learn.networks.baselines.parts import Baseline, ThreeGcns, glorot
from graphalike.learn.vocabulary import Vocabulary

SLICES = BINS = 16


class TensorNetwork(nn.Module):
    """(2P, d) -> (P, SLICES): ReLU(a' W b + V [a, b] + c), with a matrix W for each slice."""

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.slices = nn.Linear(dimension, SLICES * dimension, bias=False)
        self.linear = nn.Linear(2 * dimension, SLICES)

    def forward(self, graphs: Tensor) -> Tensor:
        first, second = sides(graphs)
        products = self.slices(first).view(len(first), SLICES, -1) * second.unsqueeze(1)
        return torch.relu(products.sum(2) + self.linear(torch.cat([first, second], 1)))


def histogram(x: Tensor, batch: Batch) -> Tensor:
    """(2P, n, d) -> (P, BINS): of sigmoid(u . v), with the smaller graph filled up with zeros."""
    first, second = sides(x.detach() * batch.mask)
    bins = ((first @ second.mT).sigmoid() * BINS).long().clamp(0, BINS - 1).flatten(1)
    real = sides(batch.mask)[0]
    counts = x.new_zeros(len(bins), BINS).scatter_add_(1, bins, (real * real.mT).flatten(1))
    return counts / counts.sum(1, keepdim=True).clamp(min=1)


class SimGnn(Baseline):
    """three GCNs -> tensor network on attention readouts, histogram of node likeness -> head"""

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, task: Task) -> None:
        super().__init__(architecture, vocabulary, task)
        self.encoder = ThreeGcns(vocabulary, self.dimension)
        self.readout = Readout(self.dimension)
        self.compare_graphs = TensorNetwork(self.dimension)
        self.head = glorot(mlp(SLICES + BINS, 32, 16, 8, 1))

    def encode(self, x: Tensor, batch: Batch) -> Tensor:
        nodes: Tensor = self.encoder(x, batch)[-1]
        return nodes

    def compare(self, x: Tensor, batch: Batch) -> Tensor:
        views = self.compare_graphs(self.readout(x, batch)), histogram(x, batch)
        logits: Tensor = self.head(torch.cat(views, 1))
        return logits.squeeze(1)
