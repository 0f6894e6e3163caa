"""The choice of network, and of its size and parts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

from graphalike.errors import GraphalikeError

Task = Literal["ged", "groups", "scores"]
"""What a model predicts: GED similarity, the chance of one group, or the user's own scores."""


@dataclass(frozen=True)
class Architecture:
    """`name` is "aligned", or "gfm" for the Graph Fusion Model as its paper has it.

    `attention` is "transformer" or "performer". `fusion`, `graph_level` and `node_level` turn the
    paper's three modules on or off; None leaves that to the network.
    """

    name: str = "aligned"
    attention: str = "transformer"
    dimension: int = 48
    heads: int = 4
    fusion: bool | None = None
    graph_level: bool | None = None
    node_level: bool | None = None

    def __post_init__(self) -> None:
        sizes = self.dimension, self.heads
        if not all(type(size) is int for size in sizes) or not 8 <= self.dimension <= 1024:
            raise GraphalikeError("dimension and heads are whole numbers; dimension is 8 to 1024.")
        if self.heads < 1 or self.dimension % self.heads:
            raise GraphalikeError(f"heads must divide the dimension, {self.dimension}.")

    def filled(self, **defaults: Any) -> Architecture:
        """With these values for the fields that are None."""
        return replace(self, **{k: v for k, v in defaults.items() if getattr(self, k) is None})
