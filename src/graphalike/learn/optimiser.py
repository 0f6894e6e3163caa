"""Muon for the weight matrices, and AdamW for everything else.

Muon steps along the momentum's nearest orthogonal matrix. PyTorch's own takes the matrices one at
a time, in bfloat16; these are so small that stacking them is several times faster.
"""

from __future__ import annotations

from collections import defaultdict

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
WEIGHT_DECAY = 0.05
MAX_GRADIENT = 1.0
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


class Optimiser:
    def __init__(self, network: nn.Module, device: torch.device) -> None:
        self.rate = torch.zeros((), device=device)
        """The learning rate; a tensor, so that a captured step follows its changes."""
        self._parameters = list(network.parameters())
        by_size: dict[int, list[Tensor]] = defaultdict(list)
        for layer in network.modules():
            if isinstance(layer, nn.Linear) and min(layer.weight.shape) > 1:
                by_size[(min(layer.weight.shape) - 1).bit_length()].append(layer.weight)
        self._stacks = [_Stack(matrices) for matrices in by_size.values()]
        stacked = {matrix for stack in self._stacks for matrix in stack.matrices}
        self._adam = torch.optim.AdamW(
            [parameter for parameter in self._parameters if parameter not in stacked],
            lr=self.rate,
            betas=(0.9, 0.99),
            weight_decay=0,
            fused=True,
            capturable=device.type == "cuda",
        )

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients, and clear them."""
        nn.utils.clip_grad_norm_(self._parameters, MAX_GRADIENT, foreach=True)
        self._adam.step()
        for stack in self._stacks:
            stack.step(self.rate)
        for parameter in self._parameters:
            parameter.grad = None

    def state(self) -> dict[str, Tensor]:
        adam = self._adam.state_dict()["state"]
        return {
            **{f"adam.{i}.{name}": value for i in adam for name, value in adam[i].items()},
            **{f"muon.{i}": stack.momentum for i, stack in enumerate(self._stacks)},
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        whole = self._adam.state_dict()
        for key, value in state.items():
            kind, number, *name = key.split(".")
            if kind == "muon":
                self._stacks[int(number)].momentum.copy_(value)
            else:
                whole["state"].setdefault(int(number), {})[name[0]] = value
        self._adam.load_state_dict(whole)
        self._adam.param_groups[0]["lr"] = self.rate


class _Stack:
    """Matrices of like size, each turned to lie wide and padded with zeros to one shape."""

    def __init__(self, matrices: list[Tensor]) -> None:
        self.matrices = matrices
        rows, columns = (max(side(m.shape) for m in matrices) for side in (min, max))
        self.momentum = matrices[0].new_zeros(len(matrices), rows, columns)
        self.work = torch.zeros_like(self.momentum)
        self.views = [
            (slot if m.shape[0] <= m.shape[1] else slot.T)[: m.shape[0], : m.shape[1]]
            for slot, m in zip(self.work, matrices, strict=True)
        ]
        # Gives each update about the size of Adam's, so that one rate serves both.
        scales = [0.2 * max(matrix.shape) ** 0.5 for matrix in matrices]
        self.scales = self.momentum.new_tensor(scales).view(-1, 1, 1)

    def step(self, rate: Tensor) -> None:
        self.work.zero_()
        for view, matrix in zip(self.views, self.matrices, strict=True):
            if matrix.grad is not None:
                view.copy_(matrix.grad)
        self.momentum.lerp_(self.work, 1 - MOMENTUM)
        direction = orthogonalise(self.work.lerp(self.momentum, MOMENTUM))
        torch.mul(direction, self.scales * rate, out=self.work)
        torch._foreach_mul_(self.matrices, 1 - WEIGHT_DECAY * rate)
        torch._foreach_sub_(self.matrices, self.views)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of each wide matrix towards 1, by Newton-Schulz iteration."""
    a, b, c = NEWTON_SCHULZ
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
