"""Which columns of a table are the ends of edges, and whether its first row is a header."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from graphalike.errors import quoted
from graphalike.formats import layout as tables
from graphalike.formats.layout import WHITESPACE, Layout, Row, find_title, plain_title
from graphalike.formats.sources import Source, UnknownFormatError

END_TITLES = [
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("source", "destination")),
    *(("source id", "target id"), ("source node", "target node"), ("from id", "to id")),
    *(("from node", "to node"), ("from node id", "to node id"), ("start id", "end id")),
    *(("src", "tgt"), ("src", "dest"), ("node1", "node2"), ("node a", "node b"), ("id1", "id2")),
    *(("caller", "callee"), ("parent", "child")),
]
GRAPH_TITLES = ("graph", "graph id", "graph name", "gid")
NODE_TITLES = ("id", "node", "node id", "name", "label")

_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?")
_NUMBERED_TITLE = re.compile(r"([^\W\d]{3,}[ _]?)([1a]),\1[2b]", re.IGNORECASE)


class EdgePlan(NamedTuple):
    layout: Layout
    ends: tuple[int, int]


def by_header(source: Source) -> EdgePlan | None:
    lines = tables.sample_lines(source)
    layout = tables.find_header(lines, lambda titles: _ends(titles) is not None)
    if layout is None or (ends := _ends(layout.titles)) is None:
        return None
    # Nodes may be called node1 and node2 too, but then other rows use those names.
    rows = _rows(lines, layout.separator)
    names = {layout.titles[end] for end in ends}
    others = (cells for line, cells in rows if line != layout.header_line)
    used = any(not names.isdisjoint(cells) and cells != layout.titles for cells in others)
    return (
        None
        if used and ends == (0, 1) and names != {"source", "target"}
        else EdgePlan(layout, ends)
    )


def plan_edges(source: Source, sure: bool) -> EdgePlan:
    """Without a known header, the ends are the first two columns. Doubt is an error."""
    if plan := by_header(source):
        return plan
    lines = tables.sample_lines(source)
    separator = _separator(lines)
    rows = _rows(lines, separator)
    if not rows:
        return EdgePlan(Layout(separator), (0, 1))
    (line, first), rest = rows[0], [cells for _, cells in rows[1:]]
    numeric = [
        bool(rest) and all(_is_number(cells, i) for cells in rest) for i in range(len(first))
    ]
    reused = any(not {*first[:2]}.isdisjoint(cells[:2]) for cells in rest)
    over_numbers = any(is_so and not _is_number(first, i) for i, is_so in enumerate(numeric))
    paired = _NUMBERED_TITLE.fullmatch(",".join(first[:2]))
    continued = paired and any(cells[0].startswith(paired[1]) for cells in rest)
    if len(first) > 1 and not reused and (over_numbers or (paired and not continued)):
        if sure or paired or (all(numeric[:2]) and len(first) <= 3):
            return EdgePlan(Layout(separator, tables.distinct_titles(first), line), (0, 1))
    elif sure or (len(first) > 1 and _is_edge(first, reused or separator == WHITESPACE)):
        return EdgePlan(Layout(separator), (0, 1))
    raise UnknownFormatError(
        f"{source.place(line)}: {quoted(separator.join(first))} is not a known header. "
        'A table needs a column "smiles" (or pass --smiles-column), or "source" and "target".'
    )


def plan_nodes(source: Source) -> tuple[Layout, int]:
    """A node table has a header. Its identifiers are in a column so titled, or else the first."""
    lines = tables.sample_lines(source)
    layout = tables.find_header(lines, lambda titles: find_title(titles, NODE_TITLES) is not None)
    if layout is None:
        found = ", ".join(NODE_TITLES)
        raise source.error(f"a node table needs a header with one of the columns {found}")
    return layout, find_title(layout.titles, NODE_TITLES) or 0


def _ends(titles: Sequence[str]) -> tuple[int, int] | None:
    position = {plain_title(title): i for i, title in reversed(list(enumerate(titles)))}
    for source, target in _PLAIN_END_TITLES:
        if source in position and target in position:
            return position[source], position[target]
    return None


_PLAIN_END_TITLES = [(plain_title(source), plain_title(target)) for source, target in END_TITLES]


def _separator(lines: Sequence[str]) -> str:
    """The first separator that splits most rows."""
    if any(re.match(r"\S+ \S+ \{", line) for line in lines[: tables.SAMPLE_ROWS]):
        return WHITESPACE
    for separator in ("\t", ";", ",", "|"):
        rows = _rows(lines, separator)
        if 2 * sum(len(cells) > 1 for _, cells in rows) > len(rows):
            return separator
    return WHITESPACE


def _rows(lines: Sequence[str], separator: str) -> list[Row]:
    uncommented = [
        "\n" if line.lstrip().startswith(tables.COMMENT_MARKS) else line for line in lines
    ]
    return list(tables.split_rows(uncommented, separator, strict=False))


def _is_number(cells: Sequence[str], column: int) -> bool:
    return column < len(cells) and bool(_NUMBER.fullmatch(cells[column]))


def _is_edge(cells: Sequence[str], trusted: bool) -> bool:
    """Two nodes and then numbers or a dictionary. Words that never recur may be a header."""
    numbers = [_is_number(cells, i) for i in range(len(cells))]
    if len(cells) > 2 and cells[2].startswith("{"):
        return True
    return (trusted or any(numbers)) and (all(numbers[2:]) or len(cells) == 3)
