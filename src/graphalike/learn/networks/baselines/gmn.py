"""The Graph Matching Network (Li et al., ICML 2019)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Batch, sides
from graphalike.learn.layers import EXCLUDED, tanh
from graphalike.learn.networks.baselines.parts import Baseline, partners
from graphalike.learn.vocabulary import Vocabulary

ROUNDS, GRAPH_VECTOR = 5, 128


class Messages(nn.Module):
    """(G, n, d) -> (G, n, d): the sum over a node's arcs of MLP(listener, heard, relation).

    Both linear layers act on nodes, which are fewer than arcs: the first before the ends are
    added, the second after the sum.
    """

    def __init__(self, dimension: int, relations: int) -> None:
        super().__init__()
        self.listener = nn.Linear(dimension, dimension, bias=False)
        self.heard = nn.Linear(dimension, dimension, bias=False)
        self.relations = nn.Parameter(0.1 * torch.randn(relations, 1, dimension))
        self.output = nn.Linear(dimension, dimension, bias=False)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        (relation, listener, heard), real = batch.arcs
        graph = torch.arange(len(x), device=x.device).unsqueeze(1)
        listeners = (graph * batch.width + listener).flatten()
        sources = ((graph * len(self.relations) + relation) * batch.width + heard).flatten()
        own = self.listener(x).flatten(0, 1)
        sent = (self.heard(x).unsqueeze(1) + self.relations).flatten(0, 2)
        hidden = (own.index_select(0, listeners) + sent.index_select(0, sources)).relu_()
        sums = torch.zeros_like(own).index_add_(0, listeners, hidden * real.view(-1, 1))
        messages: Tensor = self.output(sums.view_as(x))
        return messages


class Gru(nn.Module):
    """PyTorch's GRUCell, on `tanh` and on linear layers, which the optimiser trains faster."""

    def __init__(self, features: int, dimension: int) -> None:
        super().__init__()
        self.gates = nn.Linear(features + dimension, 2 * dimension)
        self.from_inputs = nn.Linear(features, dimension)
        self.from_state = nn.Linear(dimension, dimension)

    def forward(self, inputs: Tensor, state: Tensor) -> Tensor:
        reset, keep = self.gates(torch.cat([inputs, state], 2)).sigmoid().chunk(2, 2)
        proposal = tanh(torch.addcmul(self.from_inputs(inputs), reset, self.from_state(state)))
        return torch.lerp(proposal, state, keep)


def mismatch(x: Tensor, batch: Batch) -> Tensor:
    """(2P, n, d) -> (2P, n, d): each node less its soft nearest neighbour in the other graph."""
    other, real = partners(x * batch.mask), partners(batch.mask)
    return x - torch.baddbmm((1 - real.mT) * EXCLUDED, x, other.mT).softmax(2) @ other


class Gmn(Baseline):
    """encode -> five rounds of messages within and across the graphs -> gated sum -> distance"""

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, task: Task) -> None:
        super().__init__(architecture, vocabulary, task)
        d = self.dimension
        self.encoder = nn.Linear(vocabulary.features, d)
        self.messages = Messages(d, vocabulary.relations)
        self.update = Gru(2 * d, d)
        self.gated = nn.Linear(d, 2 * GRAPH_VECTOR)
        self.transform = nn.Linear(GRAPH_VECTOR, GRAPH_VECTOR, bias=False)
        if task != "ged":
            self.margin = nn.Parameter(torch.tensor(2.0))

    def encode(self, x: Tensor, batch: Batch) -> Tensor:
        nodes: Tensor = self.encoder(x)
        return nodes

    def compare(self, x: Tensor, batch: Batch) -> Tensor:
        for _ in range(ROUNDS):
            x = self.update(torch.cat([self.messages(x, batch), mismatch(x, batch)], 2), x)
        first, second = sides((nn.functional.glu(self.gated(x)) * batch.mask).sum(1))
        distance: Tensor = self.transform(first - second).square().mean(1)
        return -distance if self.task == "ged" else self.margin - distance

    def similarity(self, logits: Tensor) -> Tensor:
        return logits.exp() if self.task == "ged" else logits.sigmoid()
