"""The distances of many pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import cut


def similarity_of(distance: Any, first_nodes: Any, second_nodes: Any) -> Any:
    """exp(-distance / mean node count): 1 at distance 0, and towards 0 for unlike graphs."""
    return np.exp(-2 * distance / np.maximum(first_nodes + second_nodes, 1))


@dataclass(frozen=True, eq=False)
class Table:
    """Arrays with an entry for each pair. `np.asarray(table)` is its distances."""

    distance: NDArray[np.float64]
    lower_bound: NDArray[np.float64]
    first_nodes: NDArray[np.int64] = field(repr=False)
    second_nodes: NDArray[np.int64] = field(repr=False)
    row_names: Sequence[str] = field(default=(), repr=False)
    column_names: Sequence[str] = field(default=(), repr=False)

    @property
    def exact(self) -> NDArray[np.bool_]:
        return np.equal(self.distance, self.lower_bound)

    @property
    def similarity(self) -> NDArray[np.float64]:
        return np.asarray(similarity_of(self.distance, self.first_nodes, self.second_nodes))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.distance.shape

    def count_unproven(self) -> int:
        """It reads a few rows at a time, since the table may be on disk."""
        step = max(1, (1 << 22) * len(self) // max(1, self.distance.size))
        return sum(
            int((self.distance[x] != self.lower_bound[x]).sum()) for x in cut(len(self), step)
        )

    def __len__(self) -> int:
        return len(self.distance)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.distance, dtype=dtype, copy=copy)


@dataclass(frozen=True, eq=False, kw_only=True)
class NearPairs(Table):
    """The pairs within a distance, in order of position. It iterates as (i, j, distance)."""

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    complete: bool
    """Whether every other pair is proven to lie further apart."""

    def __iter__(self) -> Iterator[tuple[int, int, float]]:
        return zip(self.i.tolist(), self.j.tolist(), self.distance.tolist(), strict=True)
