"""The distances of many pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import cut
from graphalike.errors import GraphalikeError
from graphalike.files import PathLike
from graphalike.picture import Picture

VALUES = "distance", "lower_bound", "similarity"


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

    def array(self, which: str) -> NDArray[np.float64]:
        """The array of that name."""
        if which not in VALUES:
            raise GraphalikeError(f"values must be one of {', '.join(VALUES)}, not {which!r}.")
        return np.asarray(getattr(self, which))

    def take(self, rows: NDArray[np.int64], columns: NDArray[np.int64]) -> Table:
        """The part of a full table at these positions."""
        cells = np.ix_(rows, columns)
        return Table(
            self.distance[cells],
            self.lower_bound[cells],
            self.first_nodes[rows],
            self.second_nodes[columns],
            [self.row_names[row] for row in rows.tolist()],
            [self.column_names[column] for column in columns.tolist()],
        )

    def to_pandas(self, values: str = "distance") -> Any:
        """A data frame of one of the arrays, with the graphs' names on both axes."""
        import pandas as pd

        return pd.DataFrame(self.array(values), list(self.row_names), list(self.column_names))

    def draw(self, path: PathLike | None = None, values: str = "distance") -> Picture:
        """A clustered heat map. `path` saves it, as .svg or .png."""
        if self.distance.ndim != 2:
            raise GraphalikeError("A heat map needs the full table. Leave out `within`.")
        from graphalike.render.heatmap import draw_table

        return draw_table(self, values).saved(path)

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
    is_square: bool = field(repr=False)
    """Whether one set was compared with itself. No graph is then listed with itself."""
    mirrored: bool = field(repr=False)
    """Whether each pair is listed once, and stands for both orders."""

    def __iter__(self) -> Iterator[tuple[int, int, float]]:
        return zip(self.i.tolist(), self.j.tolist(), self.distance.tolist(), strict=True)

    def to_pandas(self) -> Any:  # type: ignore[override]
        """A data frame with a row for each pair."""
        import pandas as pd

        names = {
            "first": pd.Index(list(self.row_names))[self.i],
            "second": pd.Index(list(self.column_names))[self.j],
        }
        figures = {x: getattr(self, x) for x in ("distance", "lower_bound", "exact", "similarity")}
        return pd.DataFrame({"i": self.i, "j": self.j, **names, **figures})

    def to_sparse(self) -> Any:
        """A SciPy CSR array for scikit-learn's `metric="precomputed"`.

        It stores every near pair, those at distance 0 and a square table's diagonal included.
        """
        from scipy.sparse import csr_array

        shape = len(self.row_names), len(self.column_names)
        parts = [(self.i, self.j, self.distance)]
        if self.mirrored:
            parts.append((self.j, self.i, self.distance))
        if self.is_square:
            parts.insert(0, (np.arange(shape[0]), np.arange(shape[0]), np.zeros(shape[0])))
        rows, columns, distance = map(np.concatenate, zip(*parts, strict=True))
        # scikit-learn wants each row sorted by distance, and 32-bit positions.
        order = np.lexsort([distance, rows])
        starts = np.searchsorted(rows[order], np.arange(shape[0] + 1))
        positions = columns[order].astype(np.int32), starts.astype(np.int32)
        return csr_array((distance[order], *positions), shape=shape)
