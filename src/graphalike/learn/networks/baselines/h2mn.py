"""H2MN (Zhang et al., KDD 2021). Each node has one hyperedge, so both are padded alike."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Batch
from graphalike.learn.layers import EXCLUDED, Readout, mlp
from graphalike.learn.networks.baselines.parts import Baseline, CrossMatch, Gcn, glorot
from graphalike.learn.networks.baselines.traversals import random_walks
from graphalike.learn.vocabulary import Vocabulary

LEVELS, SLOPE = 3, 0.2
PAGERANK_STEPS, RESTART = 10, 0.1
# The share of hyperedges that the last level keeps; the others keep all.
KEPT = 0.8
# Scores this close are tied, and are kept or dropped together.
TIE = 1e-5


class Hypergraph:
    """From `members` (G, hyperedges, nodes), which is 1 where a hyperedge holds a node."""

    def __init__(self, members: Tensor) -> None:
        self.excluded = (1 - members) * EXCLUDED
        self.to_hyperedges = members / members.sum(2, keepdim=True).clamp(min=1)
        self.to_nodes = members.mT / members.mT.sum(2, keepdim=True).clamp(min=1)
        """Each takes means, by multiplying from the left."""
        self.diffusion = self.to_nodes @ self.to_hyperedges


class Pooling(nn.Module):
    """(G, n, d) nodes -> (G, n, d) hyperedges times their scores, and the scores (G, n, 1).

    A hyperedge attends to its nodes. Its score is the mean of their personalised PageRank.
    """

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.start = nn.Linear(dimension, 1)

    def forward(self, x: Tensor, hypergraph: Hypergraph) -> tuple[Tensor, Tensor]:
        rank = start = torch.sigmoid(hypergraph.diffusion @ self.start(x))
        for _ in range(PAGERANK_STEPS):
            rank = torch.baddbmm(start, hypergraph.diffusion, rank, beta=RESTART, alpha=1 - RESTART)
        scores = hypergraph.to_hyperedges @ rank
        attention = torch.baddbmm(hypergraph.excluded, hypergraph.to_hyperedges @ x, x.mT)
        return attention.softmax(2) @ x * scores, scores


class H2mn(Baseline):
    """GCN -> three times (hypergraph convolution -> pool -> match across) -> readouts -> head

    A node's hyperedge is the node and its neighbours.
    """

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, task: Task) -> None:
        super().__init__(architecture, vocabulary, task)
        d = self.dimension
        self.gcn = Gcn(vocabulary.features, d, vocabulary.relations)
        self.convolutions = nn.ModuleList(glorot(nn.Linear(d, d)) for _ in range(LEVELS))
        self.pools = nn.ModuleList(Pooling(d) for _ in range(LEVELS))
        self.matches = nn.ModuleList(CrossMatch(d) for _ in range(LEVELS))
        self.readouts = nn.ModuleList(Readout(d) for _ in range(1 + LEVELS))
        self.head = glorot(mlp(2 * (1 + LEVELS) * d, 2 * d, d, d // 2, 1))

    def members(self, batch: Batch) -> Tensor:
        own = torch.eye(batch.width, device=batch.mask.device)
        return (batch.adjacency.sum(1) + own).clamp(max=1) * batch.mask

    def encode(self, x: Tensor, batch: Batch) -> Tensor:
        return nn.functional.leaky_relu(self.gcn(x, batch), SLOPE)

    def compare(self, x: Tensor, batch: Batch) -> Tensor:
        hypergraph, kept = Hypergraph(self.members(batch)), batch.mask
        views = [self.readouts[0](x, batch)]
        hyperedges = hypergraph.to_hyperedges @ x
        for level in range(LEVELS):
            nodes = self.convolutions[level](hypergraph.to_nodes @ hyperedges)
            pooled, scores = self.pools[level](nn.functional.leaky_relu(nodes, SLOPE), hypergraph)
            if level == LEVELS - 1:
                better = ((scores.mT > scores + TIE) * kept.mT).sum(2, keepdim=True)
                kept = kept * (better < KEPT * batch.sizes.view(-1, 1, 1) - TIE)
            hyperedges = self.matches[level](pooled, kept)
            views.append(self.readouts[1 + level](hyperedges, batch))
        logits: Tensor = self.head(torch.cat(views, 1).view(len(x) // 2, -1))
        return logits.squeeze(1)


class H2mnOnWalks(H2mn):
    """A node's hyperedge is a random walk from it, and so depends on node order."""

    def members(self, batch: Batch) -> Tensor:
        walks = batch.gather(batch.store.derived(random_walks))
        nobody = batch.mask.new_zeros(len(walks), batch.width, batch.width)
        return nobody.scatter_(2, walks, 1.0) * batch.mask
