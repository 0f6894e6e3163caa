"""Fills a full table of distances, in memory or on disk."""

from __future__ import annotations

from pathlib import Path
from threading import Event

import numpy as np
from numpy.typing import NDArray

from graphalike.blocks import cut
from graphalike.cluster import spread
from graphalike.distance.duplicates import originals_of
from graphalike.distance.matrix_files import MatrixFiles
from graphalike.distance.pairs import Distances, PairSolver, Positions
from graphalike.distance.table import Table
from graphalike.errors import GraphalikeError
from graphalike.progress import progress

# A table takes 16 bytes a pair.
MAX_PAIRS_IN_MEMORY = 1_000_000_000
TILE = 2048


class _Numbering:
    """The pairs to solve, numbered row by row. A mirrored table needs those past the diagonal."""

    def __init__(self, ours: Positions, theirs: Positions, mirrored: bool) -> None:
        self.rows, self.columns = np.unique(ours), np.unique(theirs)
        self.ends = np.cumsum(len(self.columns) - np.arange(1, len(self.rows) + 1) * mirrored)
        self.count = int(self.ends[-1]) if len(self.rows) else 0

    def pairs(self, block: slice) -> tuple[Positions, Positions]:
        numbers = np.arange(block.start, block.stop)
        i = np.searchsorted(self.ends, numbers, side="right")
        return self.rows[i], self.columns[numbers - self.ends[i] + len(self.columns)]


def all_pairs(
    solver: PairSolver,
    is_square: bool,
    timeout: float,
    workers: int,
    deduplicate: bool,
    folder: Path | None,
) -> Table:
    first, second = solver.first, solver.second
    if folder is None and len(first) * len(second) > MAX_PAIRS_IN_MEMORY:
        raise GraphalikeError(
            f"A table of {len(first):,} x {len(second):,} distances is too large for memory. Ask "
            "only for the pairs `within` a distance, or write it `out` to a folder."
        )
    mirrored = is_square and solver.costs.is_symmetric
    ours = originals_of(first, deduplicate)
    theirs = ours if is_square else originals_of(second, deduplicate)
    files = None if folder is None else MatrixFiles(folder, solver, mirrored, timeout, ours, theirs)
    if files is None:
        start, tables = 0, [np.zeros((len(first), len(second))) for _ in range(2)]
    else:
        start, tables, (ours, theirs) = files.done, files.tables, files.originals
    numbering = _Numbering(ours, theirs, mirrored)

    def numbered(block: slice) -> slice:
        return slice(start + block.start, start + block.stop)

    def solve(block: slice, stop: Event) -> tuple[Distances, Distances]:
        return solver.solve(*numbering.pairs(numbered(block)), timeout=timeout, stop=stop)

    def record(block: slice, found: tuple[Distances, Distances]) -> None:
        cells = numbering.pairs(numbered(block))
        tables[0][cells], tables[1][cells] = found
        if files is not None:
            files.mark_done(numbered(block))

    if files is None or not files.finished:
        with progress("Solving pairs", numbering.count) as advance:
            advance(start)
            spread(solve, numbering.count - start, record, workers, advance)
        for table in tables:
            _fill_the_rest(table, ours, theirs, mirrored)
    if files is not None:
        tables = files.finish()
    sizes = first.node_counts[:, None], second.node_counts
    return Table(tables[0], tables[1], *sizes, first.names, second.names)


def _fill_the_rest(
    table: NDArray[np.float64], ours: Positions, theirs: Positions, mirrored: bool
) -> None:
    """Mirror the solved cells, then copy them to duplicates. Doing it twice does no harm."""
    tiles = cut(len(table), TILE)
    with progress("Completing the table", len(table) * (1 + mirrored)) as advance:
        for number, rows in enumerate(tiles if mirrored else ()):
            for columns in tiles[:number]:
                table[rows, columns] = table[columns, rows].T
            upper = np.triu(table[rows, rows], 1)
            table[rows, rows] = upper + upper.T
            advance(rows.stop - rows.start)
        has_copies = (theirs != np.arange(len(theirs))).any()
        for row, original in enumerate(ours.tolist()):
            if original != row or has_copies:
                table[row] = table[original, theirs] if original == row else table[original]
            advance(1)
