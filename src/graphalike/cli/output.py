"""Results go to standard output as a table, CSV or JSON; everything else goes to standard error."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from graphalike.errors import visible
from graphalike.render.words import number

Cell = str | int | float | bool | None

# A longer table takes its widths from this many rows, so that it can be streamed.
MEASURED_ROWS = 2000

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


class Figure(str):
    """A number that is already formatted. It lines up like any other."""


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def note(message: str) -> None:
    """Tell the user something that is not a result."""
    print(visible(message), file=sys.stderr)


def write_rows(titles: Sequence[str], rows: Iterable[Sequence[Cell]], format: Format) -> None:
    """Print rows of Python values as they come. JSON is a list with one object for each row."""
    titles = _distinct(titles)
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if format is Format.TABLE else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    if format is Format.TABLE:
        _write_table(titles, rows)
    elif format is Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows(map(csv_cell, row) for row in chain([titles], rows))
    else:
        opening = "[\n"
        for row in rows:
            sys.stdout.write(opening + json.dumps(dict(zip(titles, map(_json, row), strict=True))))
            opening = ",\n"
        print("[]" if opening == "[\n" else "\n]")
    # Notes that follow the results should appear after them, where both go to one file.
    sys.stdout.flush()


def write_markdown(titles: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    """Print a table whose first column is names, and whose others are numbers."""

    def text(cell: Cell) -> str:
        return _MARKUP.sub(r"\\\g<0>", shown(cell))

    rule = ["---", *["---:"] * (len(titles) - 1)]
    for row in map(text, titles), rule, *(map(text, row) for row in rows):
        print(f"| {' | '.join(row)} |", flush=True)


def write_json(document: Mapping[str, Any]) -> None:
    """Print a result that is not a table, with a line for each entry."""
    lines = (
        f"  {json.dumps(key)}: {json.dumps(_json(x), default=str)}" for key, x in document.items()
    )
    print("{", ",\n".join(lines), "}", sep="\n")


def shown(cell: Cell) -> str:
    """A value as a person reads it."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return number(cell)
    return "" if cell is None else visible(str(cell))


def _distinct(titles: Sequence[str]) -> list[str]:
    """A user's column may share its title with one of ours."""
    seen: dict[str, None] = {}
    for title in titles:
        while title in seen:
            title += "_"
        seen[title] = None
    return list(seen)


def _write_table(titles: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    from rich.cells import cell_len

    rows = iter(rows)
    measured = list(islice(rows, MEASURED_ROWS))
    columns = list(zip(titles, *measured, strict=True))
    widths = [max(cell_len(shown(cell)) for cell in column) for column in columns]
    numeric = [not {*map(type, column)}.isdisjoint((int, float, Figure)) for column in columns]

    # Distances and names repeat, and laying one out costs far more than looking it up.
    @lru_cache(maxsize=1 << 16, typed=True)
    def padded(cell: Cell, width: int, right: bool) -> str:
        text = shown(cell)
        padding = " " * (width - cell_len(text))
        return padding + text if right else text + padding

    def line(row: Sequence[Cell]) -> str:
        return "  ".join(map(padded, row, widths, numeric)).rstrip()

    bold = sys.stdout.isatty() and sys.platform != "win32"
    print(f"\x1b[1m{line(titles)}\x1b[0m" if bold else line(titles))
    sys.stdout.writelines(f"{line(row)}\n" for row in chain(measured, rows))


@lru_cache(maxsize=1 << 16)
def _csv_text(text: str) -> str:
    # A spreadsheet would run such text as a formula.
    formula = _FORMULA.match(text) and not _NUMBER.fullmatch(text)
    return "'" * bool(formula) + visible(text, keep="\n\t\xa0")


def csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return _csv_text(cell)
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _json(value: Any) -> Any:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _json(item) for key, item in value.items()}
    return list(map(_json, value)) if isinstance(value, list | tuple) else value
