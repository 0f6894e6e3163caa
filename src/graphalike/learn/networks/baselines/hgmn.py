"""HGMN, later named MGMN (Ling et al., TNNLS 2021)."""

from __future__ import annotations

from typing import Self

import torch
from torch import Tensor, nn

from graphalike.learn.architecture import Architecture, Task
from graphalike.learn.batches import Batch, sides
from graphalike.learn.layers import EXCLUDED, mlp
from graphalike.learn.networks.baselines.parts import Baseline, CrossMatch, ThreeGcns, glorot
from graphalike.learn.vocabulary import Vocabulary


class BiLstm(nn.Module):
    """(G, n, d) -> (G, 2d): the states after reading a graph's nodes forwards and backwards."""

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(dimension, dimension, batch_first=True)
        self.backwards = nn.LSTM(dimension, dimension, batch_first=True)

    def train(self, mode: bool = True) -> Self:
        """cuDNN gives an LSTM gradients only in training mode, which changes nothing else here."""
        return super().train(True)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        last = (batch.sizes.long() - 1).view(-1, 1, 1)
        mirrored = (last - torch.arange(batch.width, device=x.device).unsqueeze(1)).clamp(min=0)
        backwards = x.gather(1, mirrored.expand_as(x))
        states = torch.cat([self.forwards(x)[0], self.backwards(backwards)[0]], 2)
        return states.gather(1, last.clamp(min=0).expand(-1, 1, states.shape[2])).squeeze(1)


class Hgmn(Baseline):
    """three GCNs -> match each node with the other graph -> BiLSTM, beside a max pool -> head

    For groups the head is a cosine.
    """

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, task: Task) -> None:
        super().__init__(architecture, vocabulary, task)
        d = self.dimension
        self.encoder = ThreeGcns(vocabulary, d)
        self.match, self.read_matches = CrossMatch(d), BiLstm(d)
        self.before_pooling = nn.Linear(d, d)
        if task != "groups":
            self.head = glorot(mlp(6 * d, 3 * d, d, d // 2, 1))

    def encode(self, x: Tensor, batch: Batch) -> Tensor:
        return torch.relu(self.encoder(x, batch)[-1])

    def compare(self, x: Tensor, batch: Batch) -> Tensor:
        matches = self.read_matches(self.match(x, batch.mask), batch)
        peaks = (self.before_pooling(x) + (1 - batch.mask) * EXCLUDED).amax(1) * batch.mask[:, 0]
        first, second = sides(torch.cat([matches, peaks], 1))
        if self.task == "groups":
            return 10 * (torch.cosine_similarity(first, second) - 0.5)
        logits: Tensor = self.head(torch.cat([first, second], 1))
        return logits.squeeze(1)
