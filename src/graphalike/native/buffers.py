"""Small tools for kernels."""

from typing import Any

from graphalike.jit import step
from graphalike.native.lanes import (
    DOUBLES,
    SINGLES,
    all_doubles,
    doubles,
    store,
    transpose_tile,
)
from graphalike.native.structs import Singles


@step
def padded(count: int, lanes: int) -> int:
    """Round up to a multiple of `lanes`, which is a power of two."""
    return (count + lanes - 1) & -lanes


@step
def fill(buffer: Any, count: int, value: float) -> None:
    """Set `count` numbers, rounded up to whole lanes."""
    for i in range(0, count, DOUBLES):
        store(buffer, i, all_doubles(value))


@step
def copy(source: Any, target: Any, count: int) -> None:
    """Copy `count` numbers, rounded up to whole lanes."""
    for i in range(0, count, DOUBLES):
        store(target, i, doubles(source, i))


@step
def transpose(
    source: Singles, source_width: int, target: Singles, target_width: int, rows: int, columns: int
) -> None:
    """Transpose the leading rows x columns of `source`, rounded up to whole tiles."""
    for i in range(0, rows, SINGLES):
        for j in range(0, columns, SINGLES):
            tile = source + i * source_width + j
            transpose_tile(tile, source_width, target + j * target_width + i, target_width)


@step
def scramble(value: int) -> int:
    """Spread the bits of a 64-bit integer (the finaliser of SplitMix64)."""
    value = (value ^ value >> 30 & (1 << 34) - 1) * -4658895280553007687
    value = (value ^ value >> 27 & (1 << 37) - 1) * -7723592293110705685
    return value ^ value >> 31 & (1 << 33) - 1
