"""Global attention over the nodes of both graphs of a pair.

Queries, keys and values are (P, heads, nodes, d); `excluded` is (P, 1, nodes, 1), and is zero at
real nodes and very negative at padding.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn

# From here on, PyTorch's fused attention is faster, and never holds the whole score matrix.
FUSED_NODES = 48


class Transformer(nn.Module):
    """softmax(Q K' / sqrt(d)) V"""

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.scale = dimension**-0.5

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, excluded: Tensor) -> Tensor:
        if queries.shape[2] >= FUSED_NODES:
            return nn.functional.scaled_dot_product_attention(queries, keys, values, excluded.mT)
        # One head's columns are multiplied where they lie; all heads at once would be copied first.
        heads = zip(keys.unbind(1), queries.mT.unbind(1), strict=True)
        scores = [torch.baddbmm(excluded[:, 0], *head, alpha=self.scale) for head in heads]
        # With the heads side by side, a softmax over so few keys still vectorises.
        weights = torch.cat(scores, 2).softmax(1).mT.chunk(len(scores), 1)
        attended = [w @ v for w, v in zip(weights, values.unbind(1), strict=True)]
        return torch.stack(attended, 2).transpose(1, 2)


class Performer(nn.Module):
    """D^-1 (Q' (K'' V)) with positive orthogonal random features (FAVOR+): linear in the nodes."""

    BLOCKS = 3
    directions: Tensor

    def __init__(self, dimension: int) -> None:
        super().__init__()
        bases = [nn.init.orthogonal_(torch.empty(dimension, dimension)) for _ in range(self.BLOCKS)]
        lengths = torch.randn(self.BLOCKS * dimension, dimension).norm(dim=1, keepdim=True)
        self.register_buffer("directions", torch.cat(bases) * lengths)
        self.scale = dimension**-0.25

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, excluded: Tensor) -> Tensor:
        # The features are exponentials. Taken as two softmaxes, over the nodes and then over the
        # features, the same quotient can neither overflow nor divide by zero.
        directions = self.directions.T * self.scale
        offsets = excluded - keys.square().sum(3, keepdim=True) * (self.scale**2 / 2)
        logits = keys @ directions + offsets
        peaks = logits.detach().amax(2, keepdim=True)
        features = (logits - peaks).exp()
        totals = features.sum(2, keepdim=True)
        summaries: Tensor = features.mT @ values / totals.mT
        return torch.softmax(queries @ directions + (peaks + totals.log()), 3) @ summaries


ATTENTIONS: dict[str, type[Transformer | Performer]] = {
    "transformer": Transformer,
    "performer": Performer,
}
