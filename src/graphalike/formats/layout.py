"""How a text table is laid out: its separator, its header, and what its columns are for."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from graphalike.errors import GraphalikeError, quoted
from graphalike.formats.sources import MAX_LINE_LENGTH, Source

SMILES_TITLES = ("smiles", "canonical smiles", "isomeric smiles", "smile", "smi", "cxsmiles")
NAME_TITLES = (
    *("name", "id", "title", "molecule name", "compound name", "mol name", "molecule id"),
    *("compound id", "mol id", "molecule chembl id", "chembl id", "zinc id", "cid", "identifier"),
)
WHITESPACE = " "
SEPARATORS = ("\t", ",", ";", WHITESPACE, "|")
COMMENT_MARKS = ("#", "%")
SAMPLE_LINES = 1000
SAMPLE_ROWS = 50

Row = tuple[int, list[str]]
"""A line number and the cells there."""


class MissingColumnError(GraphalikeError):
    """The user named a column that the file lacks."""


@dataclass(frozen=True, slots=True)
class Layout:
    separator: str
    titles: Sequence[str] = ()
    """Empty where there is no header."""
    header_line: int = 0


@lru_cache(maxsize=1024)
def plain_title(title: str) -> str:
    """A title without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", title.casefold())


def find_title(titles: Sequence[str], wanted: Iterable[str]) -> int | None:
    """The position of the first of `wanted` that is among `titles`."""
    plain = [plain_title(title) for title in titles]
    for title in wanted:
        if title in titles:
            return titles.index(title)
        if plain_title(title) in plain:
            return plain.index(plain_title(title))
    return None


def require_title(source: Source, titles: Sequence[str], wanted: str) -> int:
    position = find_title(titles, [wanted])
    if position is None:
        found = ", ".join(quoted(title, 30) for title in titles[:30]) or "no header"
        raise MissingColumnError(
            f"{source.where}: there is no column {quoted(wanted)}. Found: {found}."
        )
    return position


def distinct_titles(titles: Sequence[str]) -> list[str]:
    """Number the titles that are blank or repeated."""
    first = {title: i for i, title in reversed(list(enumerate(titles)))}
    return [
        title if title and first[title] == i else f"{title or 'column'} {i + 1}"
        for i, title in enumerate(titles)
    ]


def sample_lines(source: Source) -> list[str]:
    """The first lines of the file, which stays unread."""
    lines = source.head(whole_lines=True).split("\n", SAMPLE_LINES)
    return [f"{line}\n" for line in lines[:SAMPLE_LINES]]


def find_header(lines: Sequence[str], is_header: Callable[[list[str]], bool]) -> Layout | None:
    """The recognised header that best fits the rows below it. Titles above it are left out."""
    candidates = []
    for separator in SEPARATORS:
        rows = sample_rows(lines, separator)
        for i, (line, cells) in enumerate(rows):
            titles = [cells[0].lstrip("#% "), *cells[1:]]
            if separator == WHITESPACE and not titles[0]:
                del titles[0]
            if not is_header(titles) or _continues_a_table(rows[: i + 1]):
                continue
            below = [len(cells) for _, cells in rows[i + 1 : i + 6]]
            fit = sum(count == len(titles) for count in below) / max(len(below), 1)
            is_sentence = separator == WHITESPACE and len(titles) > max(below, default=len(titles))
            if not is_sentence:
                rank = (len(titles) > 1 and (fit > 0 or separator != WHITESPACE), fit)
                candidates.append((rank, Layout(separator, distinct_titles(titles), line)))
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def _continues_a_table(rows: Sequence[Row]) -> bool:
    """Whether the last row directly follows three full ones like it, as a header would not."""
    last = rows[-4:]
    full = all(all(cells) and not cells[0].startswith(COMMENT_MARKS) for _, cells in last)
    widths = {len(cells) for _, cells in last}
    return (
        full
        and len(last) == 4
        and last[3][0] - last[0][0] == 3
        and widths != {1}
        and len(widths) == 1
    )


def too_long(cells: Sequence[str], titles: Sequence[str]) -> str:
    return f"the row has {len(cells)} cells but the header has {len(titles)}"


def sample_rows(lines: Sequence[str], separator: str) -> list[Row]:
    return list(islice(split_rows(lines, separator, strict=False), SAMPLE_ROWS))


def body(source: Source, layout: Layout) -> Iterator[Row]:
    """The rows below the header, without blank ones and repeats of the header."""
    titles = list(layout.titles)
    try:
        for row in split_rows(source.lines(), layout.separator, layout.header_line):
            if row[1] != titles:
                yield row
    except csv.Error as error:
        raise source.error("a quotation mark is never closed", error.args[0]) from None


def split_rows(
    lines: Iterable[str], separator: str, skip: int = 0, strict: bool = True
) -> Iterator[Row]:
    lines = islice(lines, skip, None)
    if separator == WHITESPACE:
        for number, line in enumerate(lines, skip + 1):
            if cells := _words(line):
                yield number, cells
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True)
    number = skip + 1
    try:
        for cells in reader:
            # Only an open quotation mark makes the reader run past the last line for a row.
            if ended and strict:
                raise csv.Error
            if any(cells := [*map(str.strip, cells)]):
                yield number, cells
            number = skip + reader.line_num + 1
    except csv.Error:
        if strict:
            raise csv.Error(number) from None


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [inside or bare for inside, bare in re.findall(r'"([^"]*)"(?!\S)|(\S+)', line)]
