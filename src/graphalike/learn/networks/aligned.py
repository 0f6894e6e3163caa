"""The Graph Fusion Model with learned node matchings in place of comparison by position."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Batch, sides
from graphalike.learn.layers import BatchNorm, Gin
from graphalike.learn.networks.gfm import GraphFusion
from graphalike.learn.networks.matching import MEASURES, Contrast, Matcher, best_measures, measure
from graphalike.learn.vocabulary import Vocabulary


class Aligned(GraphFusion):
    """encode -> match -> compare matched nodes -> head

    For edit distance the head gives only the edits beyond a lower bound. For the other tasks it
    corrects the cosine of the two graphs' embeddings.
    """

    COUNTS = 8
    reads_shells = knows_distances = trains_embedding = True
    max_nodes = 1000

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, task: Task) -> None:
        d, relations = architecture.dimension, vocabulary.relations
        # Graphs of one group can be far apart in edits, and a finer matching does not pay there.
        matchings, rounds = (2, 2) if task == "groups" else (4, 6)
        measures = MEASURES * matchings
        more_views = d + 2 * measures + self.COUNTS + (task != "ged")
        super().__init__(architecture, vocabulary, task, more_views)
        if not self.fuse:
            self.gin, self.norm = Gin(d, d, relations), BatchNorm(d)
        self.edge_labels = vocabulary.edge_slots
        self.match = Matcher(d, relations, matchings, rounds)
        self.differences = nn.Linear(d + measures + 1, d)
        if task != "ged":
            self.cosine_gain = nn.Parameter(torch.tensor(1.0 if task == "groups" else 0.3))

    @classmethod
    def complete(cls, architecture: Architecture) -> Architecture:
        fusion = architecture.attention != Architecture.attention
        return architecture.filled(fusion=fusion, graph_level=False, node_level=True)

    def encode(self, x: Tensor, batch: Batch) -> Tensor:
        x = super().encode(x, batch)
        return x if self.fuse else self.norm(self.gin(x, batch) + x, batch)

    def compare(self, x: Tensor, batch: Batch) -> Tensor:
        contrast = Contrast(batch, self.edge_labels)
        views = self._views(self.fuse(x, batch) if self.fuse else x, contrast)
        if self.task == "ged":
            excess = nn.functional.softplus(self.head(torch.cat(views, 1)).squeeze(1) - 0.5, beta=2)
            return -(excess + (contrast.node_edits + contrast.edge_edits) / contrast.mean_nodes)
        first, second = sides(self.embed(x, batch))
        cosine = (first * second).sum(1, keepdim=True)
        correction: Tensor = self.head(torch.cat([*views, cosine], 1))
        return (correction + 10 * self.cosine_gain * (cosine - 0.5)).squeeze(1)

    def similarity(self, logits: Tensor) -> Tensor:
        return logits.exp() if self.task == "ged" else logits.sigmoid()

    def _views(self, x: Tensor, c: Contrast) -> list[Tensor]:
        """The head's inputs, each (P, any)."""
        matchings = self.match(x, c)
        matching, measures = matchings.mean(2), measure(matchings, c)
        first, second = sides(x * c.batch.mask)
        degrees = c.adjacency.sum((1, 3)).unsqueeze(2) / c.density.view(-1, 1, 1)
        at_nodes = torch.cat([(first - matching @ second).abs(), measures.flatten(2), degrees], 2)
        totals = measures.sum(1)
        gaps = c.node_edits, c.edge_edits / c.density, c.nodes - c.other_nodes
        sums = [
            (self.differences(at_nodes).relu() * c.real).sum(1),
            totals.flatten(1),
            torch.stack([*gaps, torch.full_like(c.nodes, 5)], 1),
        ]
        if self.compare_nodes:
            sums.append(self.compare_nodes(x, c.batch, matching))
        views = [
            torch.cat(sums, 1) / c.mean_nodes.unsqueeze(1),
            # Not divided by the size: whole edits show as steps here.
            ((totals - best_measures(c)).flatten(1) / 2).asinh(),
            torch.stack([c.nodes, c.other_nodes, c.edges, c.other_edges], 1).log1p() - 2,
        ]
        return [*views, self.compare_graphs(x, c.batch)] if self.compare_graphs else views
