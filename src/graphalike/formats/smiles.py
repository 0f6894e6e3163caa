"""Molecules as SMILES: a column of a table, or a line each with an optional name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from graphalike.formats import layout as tables
from graphalike.formats.job import Job
from graphalike.formats.layout import WHITESPACE, Layout, Row, find_title, require_title
from graphalike.formats.sources import Source
from graphalike.graphs.parallel import BATCH_SIZE, Batch

# The SMILES comes first, and may have a CXSMILES extension between bars.
_LEADING_SMILES = re.compile(r"(\S+(?: \|[^|]*\|(?!\S))?)\s*(.*)")
_SMILES_LETTERS = re.compile(r"[BCNOPSFIbcnops*\[][!-+\--:<-~]*( \|.*\|)?")
_WORDS_ONLY = re.compile(r"[^\W\d][\w ]*")


class Plan(NamedTuple):
    layout: Layout
    smiles: int
    """The column of the SMILES."""


def read(source: Source, job: Job) -> Iterator[Batch]:
    """Read a file that is known to hold SMILES, whatever its first lines look like."""
    plan = by_header(source, job) or by_content(source, sure=True)
    return read_planned(source, job, plan or Plan(Layout(WHITESPACE), 0))


def by_header(source: Source, job: Job) -> Plan | None:
    chosen = job.options.smiles_column

    def column(titles: Sequence[str]) -> int | None:
        return find_title(titles, [chosen]) if chosen else smiles_column(titles)

    lines = tables.sample_lines(source)
    layout = tables.find_header(lines, lambda titles: column(titles) is not None)
    if layout is None:
        if chosen:
            first_rows = (tables.sample_rows(lines, mark)[:1] for mark in tables.SEPARATORS[:3])
            require_title(
                source, max((r[0][1] for r in first_rows if r), key=len, default=[]), chosen
            )
        return None
    plan = Plan(layout, column(layout.titles) or 0)
    # A title or a name may hold the word too; a true header has no molecule above it.
    above = tables.sample_rows(lines[: layout.header_line], layout.separator)
    return None if not chosen and any(_is_molecule(cells[0]) for _, cells in above) else plan


def smiles_column(titles: Sequence[str]) -> int | None:
    exact = find_title(titles, tables.SMILES_TITLES)
    near = (i for i, t in enumerate(titles) if re.fullmatch(r"(?i)(\w+[ _])?smiles([ _]?\S+)?", t))
    return exact if exact is not None else next(near, None)


def by_content(source: Source, sure: bool = False) -> Plan | None:
    """Find the column whose cells parse, in a file with no header or an unfamiliar one."""
    lines = tables.sample_lines(source)
    filled = list(islice(_plain_rows(lines), tables.SAMPLE_ROWS))
    choices = [(Plan(Layout(WHITESPACE), 0), [(n, _split_line(line, 0)) for n, line in filled])]
    for separator in tables.SEPARATORS[:3]:
        rows = tables.sample_rows(lines, separator)
        width = min(max((len(cells) for _, cells in rows), default=0), 100)
        choices += ((Plan(Layout(separator), column), rows) for column in range(width))
    choices.append((Plan(Layout(WHITESPACE), 1), [(n, _split_line(x, 1)) for n, x in filled]))

    def parsing(choice: tuple[Plan, list[Row]]) -> list[Row]:
        plan, rows = choice
        return [row for row in rows if _parses("".join(row[1][plan.smiles : plan.smiles + 1]))]

    plan, rows = max(choices, key=lambda choice: len(parsing(choice)))
    valid = parsing((plan, rows))
    if not valid or not (sure or _are_molecules([c[plan.smiles] for _, c in valid], rows)):
        return None
    above = rows[: rows.index(valid[0])]
    if above and not sure:
        line, titles = above[-1]
        if len(titles) > plan.smiles and _WORDS_ONLY.fullmatch(titles[plan.smiles]):
            layout = Layout(plan.layout.separator, tables.distinct_titles(titles), line)
            return Plan(layout, plan.smiles)
    return plan


def _are_molecules(parsing: Sequence[str], rows: Sequence[Row]) -> bool:
    """Nodes of an edge list may well be called C, N or FOS. Unlike molecules, they recur."""
    uses = Counter(cell for _, cells in rows if len(cells) > 1 for cell in cells)
    symbols = all(text.isalnum() and text.isupper() for text in parsing)
    recur = symbols and any(uses[text] > 1 for text in parsing)
    return 2 * len(parsing) >= len(rows) and max(map(len, parsing)) > 2 and not recur


def read_planned(source: Source, job: Job, plan: Plan) -> Iterator[Batch]:
    rows, count = _rows(source, job, plan), 0
    while chunk := list(islice(rows, BATCH_SIZE)):
        columns = list(zip_longest(*(cells for _, cells in chunk), fillvalue=""))
        columns += [("",) * len(chunk)] * (
            max(len(plan.layout.titles), 2, plan.smiles + 1) - len(columns)
        )
        lines = [line for line, _ in chunk]
        where = f"{source.where}, line"
        yield table_batch(
            source, job, plan.layout.titles, plan.smiles, columns, count, lines, where
        )
        count += len(chunk)


def table_batch(
    source: Source,
    job: Job,
    titles: Sequence[str],
    smiles: int,
    columns: Sequence[Sequence[str]],
    rows_before: int,
    places: Sequence[int],
    where: str,
) -> Batch:
    """Some rows of a table: one column gives the molecules, one their names, the rest are kept."""
    if job.options.name_column:
        name: int | None = require_title(source, titles, job.options.name_column)
    elif titles:
        name = find_title(titles, tables.NAME_TITLES)
    else:
        name = 1 if smiles == 0 else 0
    given = [""] * len(places) if name is None else columns[name]
    stem = source.name
    names = [text or f"{stem}:{number}" for number, text in enumerate(given, rows_before + 1)]
    untitled = [""] * (len(columns) - len(titles))
    others = {
        title: column
        for i, (title, column) in enumerate(
            zip(tables.distinct_titles([*titles, *untitled]), columns, strict=True)
        )
        if i not in (smiles, name) and (title != f"column {i + 1}" or any(column))
    }
    return Batch(columns[smiles], names, places, where, others)


def _rows(source: Source, job: Job, plan: Plan) -> Iterator[Row]:
    layout, width = plan.layout, len(plan.layout.titles)
    if layout.separator == WHITESPACE and width <= 2:
        for number, line in _plain_rows(source.lines()):
            cells = _split_line(line, plan.smiles)
            if number > layout.header_line and cells != layout.titles:
                yield number, cells
        return
    for number, cells in tables.body(source, layout):
        if 1 < width < len(cells) and any(cells[width:]):
            job.reject(source.error(tables.too_long(cells, layout.titles), number))
        elif cells[0][:1] != "#" or (plan.smiles and any(cells[1:])):
            yield number, cells


def _plain_rows(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    numbered = ((number, line.strip()) for number, line in enumerate(lines, 1))
    return ((number, line) for number, line in numbered if line and line[0] != "#")


def _split_line(line: str, smiles: int) -> list[str]:
    """The SMILES is the first word or the last, and the name may have spaces in it."""
    if smiles:
        return ["", *line.rsplit(maxsplit=1)][-2:]
    cells = line.split(maxsplit=1)
    if len(cells) > 1 and ("\t" in cells[1] or cells[1][0] == "|"):
        first, rest = _LEADING_SMILES.findall(line)[0]
        return [first, *(cell.strip() for cell in rest.split("\t"))]
    return cells


def _parses(text: str) -> bool:
    if not _SMILES_LETTERS.fullmatch(text):
        return False
    from rdkit import rdBase

    from graphalike.graphs.chemistry import parse_smiles

    with rdBase.BlockLogs():
        return parse_smiles(text) is not None


def _is_molecule(text: str) -> bool:
    return len(text) > 2 and _parses(text)
