"""Soft matchings between the nodes of two graphs, and what each says about their edits.

The first graph of a pair is the larger. The second is filled up to its size with absent nodes, and
to match one of those is to delete a node. Shapes: P pairs, n nodes, K matchings, R relations.
"""

from __future__ import annotations

from functools import cached_property

import torch
from torch import Tensor, nn

from graphalike.learn.batches import Batch, sides
from graphalike.learn.layers import EXCLUDED

# Weights below this are as good as zero, and much smaller ones are slow to compute with.
MIN_LOG_WEIGHT = -25.0


class Contrast:
    """What can be counted about each pair before any node is matched."""

    def __init__(self, batch: Batch, edge_labels: int = 0) -> None:
        """The last `edge_labels` relations each hold the edges with one label."""
        self.batch, self._edge_labels = batch, edge_labels
        self.nodes, self.other_nodes = sides(batch.sizes)
        self.edges, self.other_edges = sides(batch.edge_counts)
        self.mean_nodes = ((self.nodes + self.other_nodes) / 2).clamp(min=0.5)
        self.density = ((self.edges + self.other_edges) / (2 * self.mean_nodes)).clamp(min=1)
        """(P,): edges a node. Counts of edges are divided by it, so dense graphs stay in range."""
        self.real, self.other_real = sides(batch.mask)
        """(P, n, 1)"""
        self.adjacency, self.other_adjacency = sides(batch.adjacency)
        """(P, R, n, n)"""
        self._labels, self._other_labels = sides(batch.gather(batch.store.labels).unsqueeze(2))
        self.same_label = (self._labels == self._other_labels.mT) * self.real * self.other_real.mT
        """(P, n, n)"""

    @cached_property
    def node_edits(self) -> Tensor:
        """(P,): the fewest node edits that the counts of labels allow."""
        alike = ((self._labels == self._labels.mT) * self.real.mT).sum(2).clamp(min=1)
        return self.nodes - (self.same_label.sum(2) / alike).clamp(max=1).sum(1)

    @cached_property
    def edge_edits(self) -> Tensor:
        """(P,): the fewest edge edits that the counts of edges and their labels allow."""
        counts = self.batch.edge_counts.unsqueeze(1)
        if self._edge_labels:
            labelled = self.batch.adjacency[:, -self._edge_labels :].sum((2, 3)) / 2
            counts = torch.cat([labelled, counts - labelled.sum(1, keepdim=True)], 1)
        return torch.maximum(self.edges, self.other_edges) - torch.minimum(*sides(counts)).sum(1)


class Matcher(nn.Module):
    """(2P, n, d) -> (P, n, K, n): K doubly stochastic matrices for each pair.

    Each starts from the likeness of the nodes. Every round then favours matching u with v where
    their neighbours are matched (A M B'), and restores the row and column sums (Sinkhorn). The
    matchings hear of each other, and so can settle on different answers.
    """

    KEY = 12

    def __init__(self, dimension: int, relations: int, matchings: int, rounds: int) -> None:
        super().__init__()
        self.matchings = matchings
        self.keys = nn.Linear(dimension, matchings * self.KEY)
        self.label_gains = nn.Parameter(torch.ones(matchings, 1, 1, 1))
        self.relation_gains = nn.Parameter(torch.ones(relations, 1, 1))
        own_support = 2 * torch.eye(matchings, 3 * matchings)
        self.updates = nn.Parameter(own_support + 0.05 * torch.randn(rounds, *own_support.shape))

    def forward(self, x: Tensor, contrast: Contrast) -> Tensor:
        # Sinkhorn works on (K, n, n, P): with the pairs innermost, short rows still vectorise.
        likeness = self._likeness(x, contrast).permute(0, 2, 3, 1).contiguous()
        real = contrast.real.squeeze(2).T.contiguous()
        # Padding can only match padding, so the batch has no say in a pair's matching.
        logits = _sinkhorn(_sinkhorn(likeness + (real.unsqueeze(1) != real) * EXCLUDED))
        gains = self.relation_gains * contrast.density.rsqrt().view(-1, 1, 1, 1)
        first, second = contrast.adjacency * gains, contrast.other_adjacency.mT.contiguous()
        for update in self.updates:
            weights = _weights(logits)
            support = _from_left(first, _by_pair(weights)).flatten(2, 3) @ second
            support = support.sum(1) if support.shape[1] > 1 else support.squeeze(1)
            support = torch.unflatten(support, 1, (-1, self.matchings)).permute(2, 1, 3, 0)
            evidence = torch.cat([support.contiguous(), weights, likeness]).flatten(1)
            logits = _sinkhorn(torch.addmm(logits.flatten(1), update, evidence).view_as(logits))
        return _by_pair(_weights(_sinkhorn(logits)))

    def _likeness(self, x: Tensor, contrast: Contrast) -> Tensor:
        """(K, P, n, n): a gain for equal labels, less half the squared distance of the keys."""
        keys = self.keys(x * contrast.batch.mask) * self.KEY**-0.25
        keys = keys.view(-1, 2, x.shape[1], self.matchings, self.KEY).permute(1, 3, 0, 2, 4)
        keys = keys.contiguous()
        (first, second), (length, other_length) = keys, (keys * keys).sum(4, keepdim=True) / 2
        closeness = first @ second.mT - length - other_length.mT
        return torch.addcmul(closeness, self.label_gains, contrast.same_label)


MEASURES = 5


def measure(matchings: Tensor, contrast: Contrast) -> Tensor:
    """(P, n, MEASURES, K): how well each matching does at each node of the first graph.

    In order: its edges that are kept; those that differ; how sure its match is; the weight on
    nodes with its label; and the weight on real nodes.
    """
    moved = _from_left(contrast.adjacency, matchings)
    reached = (matchings.flatten(1, 2).unsqueeze(1) @ contrast.other_adjacency).view_as(moved)
    density = contrast.density.view(-1, 1, 1)
    measures = [
        (moved * reached).sum(4).sum(1) / density,
        (moved - reached).abs().sum(4).sum(1) / density,
        (matchings * matchings).sum(3),
        (matchings * contrast.same_label.unsqueeze(2)).sum(3),
        (matchings * contrast.other_real.mT.unsqueeze(2)).sum(3),
    ]
    return torch.stack(measures, 2) * contrast.real.unsqueeze(3)


def best_measures(contrast: Contrast) -> Tensor:
    """(P, MEASURES, 1): the totals of `measure` for a matching that meets the lower bounds."""
    c = contrast
    kept = 2 * torch.minimum(c.edges, c.other_edges) / c.density
    totals = kept, torch.zeros_like(kept), c.nodes, c.nodes - c.node_edits, c.other_nodes
    return torch.stack(totals, 1).unsqueeze(2)


def _sinkhorn(logits: Tensor) -> Tensor:
    return logits.log_softmax(1).log_softmax(2)


def _weights(logits: Tensor) -> Tensor:
    return logits.clamp(min=MIN_LOG_WEIGHT).exp()


def _by_pair(weights: Tensor) -> Tensor:
    """(K, n, n, P) -> (P, n, K, n)"""
    return weights.permute(3, 1, 0, 2).contiguous()


def _from_left(adjacency: Tensor, matchings: Tensor) -> Tensor:
    """(P, R, n, n) times (P, n, K, n) -> (P, R, n, K, n)"""
    product = adjacency.flatten(1, 2) @ matchings.flatten(2)
    return product.view(*adjacency.shape[:3], *matchings.shape[2:])
