"""Flat columns: runs of rows, coded values and text."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

Offsets = NDArray[np.int64]
"""Run i of a flat array is rows offsets[i]:offsets[i + 1]; offsets[0] is 0."""

Rows = slice | NDArray[np.int64]
"""Positions in range: an array, or a slice with a start, a stop and no step."""


def offsets_of(lengths: Iterable[int]) -> Offsets:
    return np.array([0, *accumulate(lengths)], dtype=np.int64)


def take_runs(offsets: Offsets, runs: Rows) -> tuple[Offsets, Rows]:
    """Return the offsets of the chosen runs, and the rows that they cover."""
    if isinstance(runs, slice):
        kept = offsets[runs.start : runs.stop + 1]
        return kept - kept[0], slice(int(kept[0]), int(kept[-1]))
    lengths = offsets[runs + 1] - offsets[runs]
    taken = np.concatenate([[0], np.cumsum(lengths)])
    return taken, np.arange(taken[-1]) + np.repeat(offsets[runs] - taken[:-1], lengths)


def join_offsets(parts: Sequence[Offsets]) -> Offsets:
    starts = offsets_of(int(part[-1]) for part in parts)
    shifted = (part[1:] + start for part, start in zip(parts, starts, strict=False))
    return np.concatenate([starts[:1], *shifted])


@dataclass(frozen=True, slots=True, eq=False)
class Coded:
    """A column of repeated values: row i holds vocabulary[codes[i]]."""

    codes: NDArray[np.int32]
    vocabulary: tuple[Hashable, ...]

    @staticmethod
    def of(values: Iterable[Hashable]) -> Coded:
        seen: dict[Hashable, int] = {}
        codes = [seen.setdefault(value, len(seen)) for value in values]
        return Coded(np.array(codes, dtype=np.int32), tuple(seen))

    @staticmethod
    def blank(length: int) -> Coded:
        return Coded(np.zeros(length, dtype=np.int32), (None,))

    @staticmethod
    def join(parts: Sequence[Coded]) -> Coded:
        """Concatenate. The first part keeps its codes."""
        first = parts[0].vocabulary
        seen = {value: code for code, value in enumerate(first)}
        codes = [x.codes if x._has(first) else x._under(seen) for x in parts]
        return Coded(np.concatenate(codes), tuple(seen))

    def recoded(self, vocabulary: tuple[Hashable, ...]) -> Coded:
        """The same values under `vocabulary`, extended at its end by those that it lacks."""
        if self._has(vocabulary):
            return Coded(self.codes, vocabulary)
        seen = {value: code for code, value in enumerate(vocabulary)}
        return Coded(self._under(seen), tuple(seen))

    def compacted(self) -> Coded:
        """Without the values that no row holds."""
        used, codes = np.unique(self.codes, return_inverse=True)
        return Coded(codes.astype(np.int32), tuple(self.vocabulary[code] for code in used.tolist()))

    def take(self, rows: Rows) -> Coded:
        return Coded(self.codes[rows], self.vocabulary)

    def tolist(self) -> list[Hashable]:
        return [self.vocabulary[code] for code in self.codes.tolist()]

    def _has(self, vocabulary: tuple[Hashable, ...]) -> bool:
        return vocabulary is self.vocabulary or vocabulary == self.vocabulary

    def _under(self, seen: dict[Hashable, int]) -> NDArray[np.int32]:
        """The rows under these codes, to which new values are added."""
        translation = [seen.setdefault(value, len(seen)) for value in self.vocabulary]
        return np.array(translation, dtype=np.int32)[self.codes]


@dataclass(frozen=True, slots=True, eq=False)
class Texts(Sequence[str]):
    """Strings held as one UTF-8 buffer, so that a million of them can be memory-mapped."""

    offsets: Offsets
    utf8: NDArray[np.uint8]

    @staticmethod
    def of(strings: Iterable[str]) -> Texts:
        encoded = [string.encode(errors="replace") for string in strings]
        return Texts(offsets_of(map(len, encoded)), np.frombuffer(b"".join(encoded), np.uint8))

    @staticmethod
    def blank(length: int) -> Texts:
        return Texts(np.zeros(length + 1, dtype=np.int64), np.zeros(0, dtype=np.uint8))

    @staticmethod
    def join(parts: Sequence[Texts]) -> Texts:
        offsets = join_offsets([part.offsets for part in parts])
        return Texts(offsets, np.concatenate([part.utf8 for part in parts]))

    def take(self, rows: Rows) -> Texts:
        offsets, covered = take_runs(self.offsets, rows)
        return Texts(offsets, self.utf8[covered])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        chosen = range(len(self))[row]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        return self.utf8[self.offsets[chosen] : self.offsets[chosen + 1]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        utf8 = self.utf8.tobytes()
        return (utf8[start:stop].decode() for start, stop in pairwise(self.offsets.tolist()))

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Texts | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) <= 20 else f"{self[:10]!r} and {len(self) - 10} more"
