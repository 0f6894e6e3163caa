"""The Graph Fusion Model, from "Neural Network Graph Similarity Computation Based on Graph Fusion".

Shapes: P pairs, so 2P graphs, of n nodes after padding, with d numbers a node.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn

from graphalike.errors import GraphalikeError
from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.attention import ATTENTIONS
from graphalike.learn.batches import Batch, sides
from graphalike.learn.layers import EXCLUDED, BatchNorm, Gin, Readout, Sage, mlp, tanh
from graphalike.learn.networks.base import Network
from graphalike.learn.vocabulary import Vocabulary


class Encoder(nn.Module):
    """(G, n, features) -> (G, n, d): three GraphSAGE layers, the last two residual."""

    def __init__(self, features: int, dimension: int, relations: int) -> None:
        super().__init__()
        self.first = Sage(features, dimension, relations)
        self.rest = nn.ModuleList(Sage(dimension, dimension, relations) for _ in range(2))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        nodes: Tensor = self.first(x, batch)
        for layer in self.rest:
            nodes = nodes + layer(nodes, batch)
        return nodes


class Fusion(nn.Module):
    """Algorithm 1: both graphs of a pair attend to each other as one sequence of nodes."""

    def __init__(self, architecture: Architecture, relations: int) -> None:
        super().__init__()
        dimension, self.heads = architecture.dimension, architecture.heads
        self.gin = Gin(dimension, dimension, relations)
        self.project = nn.Linear(dimension, 3 * dimension)
        self.attention = ATTENTIONS[architecture.attention](dimension // self.heads)
        self.merge_heads = nn.Linear(dimension, dimension)
        self.linear = nn.Linear(dimension, dimension)
        self.norms = nn.ModuleList(BatchNorm(dimension) for _ in range(3))

    def prepare(self, x: Tensor, batch: Batch) -> Tensor:
        """(G, n, d) -> (G, n, 4d): the steps that need one graph, up to query, key and value."""
        x = self.norms[0](self.gin(x, batch) + x, batch)
        return torch.cat([x, self.project(x)], 2)

    def forward(self, prepared: Tensor, batch: Batch) -> Tensor:
        """(2P, n, 4d) -> (2P, n, d)"""
        x, *projections = prepared.chunk(4, 2)
        merged = len(x) // 2, 2 * batch.width, self.heads, -1
        queries, keys, values = (part.view(merged).transpose(1, 2) for part in projections)
        excluded = ((1 - batch.mask) * EXCLUDED).view(len(queries), 1, -1, 1)
        attended = self.attention(queries, keys, values, excluded).transpose(1, 2).reshape(x.shape)
        x = self.norms[1](self.merge_heads(attended) + x, batch)
        fused: Tensor = self.norms[2](torch.relu(self.linear(x) + x), batch)
        return fused


class GraphLevel(nn.Module):
    """(2P, n, d) -> (P, 48): two similarities of the graph embeddings under 24 convolutions."""

    LENGTHS, STRIDES, CHANNELS = 8, 3, 4
    OUTPUTS = 2 * LENGTHS * STRIDES
    taps: Tensor
    fits: Tensor

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.readout = Readout(dimension)
        # Shorter kernels are padded with zeros, so that each stride is one matrix product.
        lengths = torch.arange(1, self.LENGTHS + 1).repeat_interleave(self.CHANNELS)
        places = torch.arange(dimension).unsqueeze(1)
        self.register_buffer("taps", (places[: self.LENGTHS] < lengths).float(), persistent=False)
        self.register_buffer("fits", (places + lengths <= dimension).float(), persistent=False)
        uniform = torch.rand(self.STRIDES, *self.taps.shape) * 2 - 1
        self.kernels = nn.Parameter(0.1 * uniform / lengths.sqrt())

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        embeddings = nn.functional.pad(self.readout(x, batch), (0, self.LENGTHS - 1))
        distances, agreements = [], []
        # The convolutions come out doubled, which saves a pass over each.
        for stride, kernels in enumerate(2 * self.kernels * self.taps, start=1):
            windows = embeddings.unfold(1, self.LENGTHS, stride)
            fits = self.fits[::stride]
            # Where a kernel overhangs, both graphs get 0, which adds nothing to either sum.
            placed = kernels * fits.unsqueeze(1)
            first, second = (side.transpose(0, 1) @ placed for side in sides(windows))
            distances.append((first - second).square_().sum(0) / 4)
            agreements.append(_sum_of_tanh_products(first, second) / fits.sum(0))
        similarities = torch.cat([torch.exp(torch.cat(distances, 1) / -4), *agreements], 1)
        return similarities.view(-1, self.OUTPUTS, self.CHANNELS).mean(2)


def _sum_of_tanh_products(first: Tensor, second: Tensor) -> Tensor:
    """Over axis 0, tanh(first / 2) tanh(second / 2), where tanh(x / 2) = 2 sigmoid(x) - 1.

    It overwrites both: these are the model's largest tensors, and each copy of one shows.
    """
    centred = first.sigmoid_() - 0.5
    return -2 * centred.sum(0) + 4 * centred.mul_(second.sigmoid_()).sum(0)


class NodeLevel(nn.Module):
    """(2P, n, d) -> (P, d): the grouped convolution, which is a product summed over positions."""

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.norm = BatchNorm(dimension)

    def forward(self, x: Tensor, batch: Batch, matching: Tensor | None = None) -> Tensor:
        """A `matching` (P, n, n) first moves the second graph's nodes to their partners' places."""
        first, second = sides(tanh(self.norm(x, batch)) * batch.mask)
        return (first * (second if matching is None else matching @ second)).sum(1)


class GraphFusion(Network):
    """encode -> fuse -> compare graphs, compare nodes -> head"""

    def __init__(
        self, architecture: Architecture, vocabulary: Vocabulary, task: Task, more_views: int = 0
    ) -> None:
        super().__init__(architecture, vocabulary, task)
        d, relations = architecture.dimension, vocabulary.relations
        self.encoder = Encoder(vocabulary.features, d, relations)
        self.fuse = Fusion(architecture, relations) if architecture.fusion else None
        self.compare_graphs = GraphLevel(d) if architecture.graph_level else None
        self.compare_nodes = NodeLevel(d) if architecture.node_level else None
        views = bool(self.compare_graphs) * GraphLevel.OUTPUTS + bool(self.compare_nodes) * d
        self.head = mlp(views + more_views, 4 * d, 2 * d, d, 1)

    @classmethod
    def complete(cls, architecture: Architecture) -> Architecture:
        if architecture.graph_level is False and architecture.node_level is False:
            raise GraphalikeError("Keep at least one of graph_level and node_level.")
        return architecture.filled(fusion=True, graph_level=True, node_level=True)

    def encode(self, x: Tensor, batch: Batch) -> Tensor:
        x = self.encoder(x, batch)
        return self.fuse.prepare(x, batch) if self.fuse else x

    def compare(self, x: Tensor, batch: Batch) -> Tensor:
        x = self.fuse(x, batch) if self.fuse else x
        views = [module(x, batch) for module in (self.compare_graphs, self.compare_nodes) if module]
        logits: Tensor = self.head(torch.cat(views, 1))
        return logits.squeeze(1)
