"""Edge lists: a row for each edge, of one graph or of many, with an optional table of nodes."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from graphalike.errors import quoted
from graphalike.formats import layout as tables
from graphalike.formats.assemble import Edge, assemble
from graphalike.formats.edge_layout import GRAPH_TITLES, EdgePlan, plan_edges, plan_nodes
from graphalike.formats.job import Job
from graphalike.formats.layout import COMMENT_MARKS, Layout, find_title, require_title
from graphalike.formats.sources import Source, explained
from graphalike.formats.walking import walk
from graphalike.graphs.records import Record

_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_NO_ATTRIBUTES: dict[str, Any] = {}
_DIRECTIONS = {"directed": True, "undirected": False, "mutual": False}


@dataclass(slots=True)
class _Graph:
    nodes: dict[Hashable, Mapping[str, Any]] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)


def read(source: Source, job: Job) -> Iterator[Record]:
    """Read a file that is known to be an edge list."""
    return read_planned(source, job, plan_edges(source, sure=True))


def read_planned(
    source: Source, job: Job, plan: EdgePlan, node_table: Source | None = None
) -> Iterator[Record]:
    graphs: dict[str, _Graph] = defaultdict(_Graph)
    many = _graph_column(source, job, plan.layout) is not None
    named_table = walk(job.options.nodes) if job.options.nodes else ()
    for table in [node_table] if node_table else named_table:
        with explained(table.where):
            _add_nodes(graphs, table, job, many)
    # Gephi's column "Type" says whether each edge is directed.
    kind = next((_spelled(t, job) for t in plan.layout.titles if t.lower() == "type"), "")
    default = bool(job.options.directed)
    for _, graph, (u, v), row in _rows(source, job, plan.layout, plan.ends, many):
        directed = _DIRECTIONS.get(row.get(kind, "").lower(), default) if kind else default
        held = graphs[graph]
        held.nodes.setdefault(u, _NO_ATTRIBUTES)
        held.nodes.setdefault(v, _NO_ATTRIBUTES)
        held.edges.append((u, v, row, directed))
    any_arc = default or any(e[3] for g in graphs.values() for e in g.edges)
    for name, held in graphs.items():
        record = assemble(source.where, job, held.nodes.items(), held.edges, False, as_arcs=any_arc)
        record.name = name or source.name
        yield record


def _add_nodes(graphs: dict[str, _Graph], source: Source, job: Job, many: bool) -> None:
    layout, column = plan_nodes(source)
    if many and _graph_column(source, job, layout) is None:
        raise source.error("the edge list holds many graphs, so this needs a graph column too")
    for line, graph, (node,), row in _rows(source, job, layout, [column], many):
        if node in graphs[graph].nodes:
            job.reject(source.error(f"the node {quoted(node)} is listed twice", line))
        else:
            graphs[graph].nodes[node] = row | {_spelled(layout.titles[column], job): node}


def _graph_column(source: Source, job: Job, layout: Layout) -> int | None:
    if job.options.graph_column:
        return require_title(source, layout.titles, job.options.graph_column)
    return find_title(layout.titles, GRAPH_TITLES)


def _rows(
    source: Source, job: Job, layout: Layout, keys: Sequence[int], many: bool
) -> Iterator[tuple[int, str, list[str], dict[str, Any]]]:
    """Each row's line, graph, cells in the `keys` columns, and other cells by title."""
    graph = _graph_column(source, job, layout) if many else None
    needed = [*keys] if graph is None else [*keys, graph]
    titles = layout.titles or ["", "", "weight", *(f"column {n}" for n in range(4, 100))]
    others = [(i, _spelled(title, job)) for i, title in enumerate(titles) if i not in needed]
    width = max(needed) + 1
    for line, cells in tables.body(source, layout):
        # Under a header, a full row that starts with # is a hashtag's edge rather than a comment.
        if cells[0].startswith(COMMENT_MARKS) and not _is_full_row(cells, layout):
            continue
        if len(cells) < width or not all(wanted := [cells[i] for i in needed]):
            lacking = next(i for i in needed if not any(cells[i : i + 1]))
            what = quoted(titles[lacking]) if layout.titles else "second node"
            job.reject(source.error(f"the row has no {what}", line))
        elif len(cells) == len(needed):
            yield line, "" if graph is None else wanted.pop(), wanted, _NO_ATTRIBUTES
        elif not layout.titles and cells[2].startswith("{"):
            if (row := _literal(layout.separator.join(cells[2:]))) is None:
                job.reject(source.error("the attributes are not a dictionary", line))
            else:
                yield line, "", wanted, row
        elif any(cells[len(titles) :]):
            job.reject(source.error(tables.too_long(cells, titles), line))
        else:
            count = len(cells)
            row = {title: cells[i] for i, title in others[:count] if i < count and cells[i]}
            if layout.separator == ";":
                row = {title: _with_point(cell) for title, cell in row.items()}
            yield line, "" if graph is None else wanted.pop(), wanted, row


def _is_full_row(cells: Sequence[str], layout: Layout) -> bool:
    return len(cells) == len(layout.titles) and all(cells[:2]) and cells[0][1:2].strip() != ""


def _spelled(title: str, job: Job) -> str:
    """A column's title as the user wrote it, if they chose it in another letter case."""
    chosen = job.labelling.node_attributes + job.labelling.edge_attributes
    alike = (name for name in chosen if name.casefold() == title.casefold())
    return title if title in chosen else next(alike, title)


def _literal(text: str) -> dict[str, Any] | None:
    """NetworkX writes an edge's attributes as a Python dictionary."""
    try:
        value = ast.literal_eval(text) if len(text) < 100_000 else None
    except (ValueError, SyntaxError, TypeError, MemoryError):
        return None
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else None


def _with_point(cell: str) -> str:
    """Spreadsheets separate cells by semicolons where the comma is the decimal mark."""
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
