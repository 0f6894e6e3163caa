"""GraphSim (Bai et al., AAAI 2020). It depends on node order, as its paper's model does."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Batch, sides
from graphalike.learn.layers import mlp
from graphalike.learn.networks.baselines.parts import Baseline, ThreeGcns, glorot
from graphalike.learn.networks.baselines.traversals import breadth_first_ranks
from graphalike.learn.vocabulary import Vocabulary

SCALES, SIDE = 3, 10
# Channels, window and pooling of each convolution. The images are 10, 5, 3, 2 and 1 wide, so the
# last two windows already see the whole of theirs.
CONVOLUTIONS = (16, 5, 2), (32, 5, 2), (64, 5, 2), (128, 3, 2), (128, 1, 1)


def images(x: Tensor, batch: Batch) -> Tensor:
    """(2P, n, SCALES * d) -> (P, SCALES, SIDE, SIDE): the nodes' inner products, resized.

    Nodes come in breadth-first order, and the smaller graph is filled up with zeros. Resizing is
    linear, so it is done to the nodes, and the n x n matrices are never formed.
    """
    ranks = batch.gather(batch.store.derived(breadth_first_ranks)).unsqueeze(1)
    larger = sides(batch.sizes)[0].repeat_interleave(2).view(-1, 1, 1)
    step = (larger - 1).clamp(min=0) / (SIDE - 1)
    centres, reach = torch.arange(SIDE, device=x.device).unsqueeze(1) * step, step.clamp(min=1)
    weights = (1 - (centres - ranks).abs() / reach).relu() / reach * batch.mask.mT
    first, second = sides((weights @ x).view(len(x), SIDE, SCALES, -1).transpose(1, 2))
    return first @ second.mT


class GraphSim(Baseline):
    """three GCNs -> an image of node likeness for each -> a CNN for each image -> head"""

    learning_rate = 2e-3

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, task: Task) -> None:
        super().__init__(architecture, vocabulary, task)
        self.encoder = ThreeGcns(vocabulary, self.dimension)
        self.cnns, before = nn.Sequential(), SCALES
        for channels, window, pooling in CONVOLUTIONS:
            after = SCALES * channels
            convolution = nn.Conv2d(before, after, window, padding=window // 2, groups=SCALES)
            nn.init.kaiming_uniform_(convolution.weight, nonlinearity="relu")
            self.cnns.extend([convolution, nn.MaxPool2d(pooling, ceil_mode=True), nn.ReLU()])
            before = after
        self.head = glorot(mlp(before, 128, 64, 32, 16, 1))

    def encode(self, x: Tensor, batch: Batch) -> Tensor:
        return torch.cat(self.encoder(x, batch)[::-1], 2)

    def compare(self, x: Tensor, batch: Batch) -> Tensor:
        pictures = images(x, batch).contiguous(memory_format=torch.channels_last)
        logits: Tensor = self.head(self.cnns(pictures).flatten(1))
        return logits.squeeze(1)
