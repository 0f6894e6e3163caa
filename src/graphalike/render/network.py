"""Graphs as nodes and links. Two graphs share one layout, so partners stand in the same place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphalike.distance.edits import NONE
from graphalike.distance.match import Alignment
from graphalike.graphs.graphset import Graph
from graphalike.render import svg
from graphalike.render.layout import Layout, Outline, Points, Route, Size, is_detailed, lay_out
from graphalike.render.marks import Mark, Marked
from graphalike.render.svg import Panel
from graphalike.render.words import edge_in_words, label_in_words

NAME_SIZE, LABEL_SIZE, NOTE_SIZE = 12, 10, 9
MOST_LETTERS = 20
# With more edges than this, only edited edges show their labels, and only if they are this few.
MOST_EDGE_LABELS = 40
DOT, FAINT = 7.0, Mark.UNMATCHED.line
# The longer side of a graph that is drawn as dots.
OVERVIEW_SIZE = 900


class Captions(NamedTuple):
    """The text of one graph's drawing."""

    nodes: list[list[str]]
    edges: list[str]
    notes: dict[int, str]
    """The numbers of edited nodes that show only their label."""


def draw_network(marked: Marked) -> tuple[Panel, Points]:
    """The drawing, and where its nodes are."""
    graph = marked.graph
    places = [(range(graph.num_nodes), range(graph.num_edges))]
    (panel,), centres = _draw([marked], places, None)
    return panel, centres


def draw_networks(
    alignment: Alignment, sides: Sequence[Marked], start: Points | None = None
) -> list[Panel]:
    first, second = alignment.first, alignment.second
    ours = range(first.num_nodes), range(first.num_edges)
    theirs = (
        _shared_places(alignment.image, second.num_nodes),
        _shared_places(alignment.edge_image, second.num_edges),
    )
    return _draw(sides, [ours, theirs], start)[0]


def _shared_places(image: list[int], count: int) -> list[int]:
    """Number the second graph's parts: as their partners in the first, or else after those."""
    places = {partner: item for item, partner in enumerate(image) if partner != NONE}
    fresh = iter(range(len(image), len(image) + count))
    return [places[item] if item in places else next(fresh) for item in range(count)]


def _draw(
    sides: Sequence[Marked],
    places: Sequence[tuple[Sequence[int], Sequence[int]]],
    start: Points | None,
) -> tuple[list[Panel], Points]:
    """Lay out the union of the graphs, whose nodes and edges are numbered by `places`."""
    node_count = max(max(nodes, default=-1) for nodes, _ in places) + 1
    edge_count = max(max(edges, default=-1) for _, edges in places) + 1
    detailed = is_detailed(node_count, edge_count)
    captions = [_captions(side, detailed) for side in sides]
    lines: list[list[list[str]]] = [[] for _ in range(node_count)]
    ends, label_widths = [(0, 0)] * edge_count, [0.0] * edge_count
    for side, written, (nodes, edges) in zip(sides, captions, places, strict=True):
        for place, caption in zip(nodes, written.nodes, strict=True):
            lines[place].append(caption)
        own_ends = side.graph.data.edges.tolist()
        for place, (u, v), label in zip(edges, own_ends, written.edges, strict=True):
            ends[place] = nodes[u], nodes[v]
            label_widths[place] = max(label_widths[place], svg.text_width(label, LABEL_SIZE))
    sizes = [_size(alternatives) for alternatives in lines]
    layout = lay_out(Outline(sizes, ends, label_widths, sides[0].graph.directed), start)

    # Dots and lines keep their size on paper when a large layout is shrunk.
    pen = 1.0 if detailed else max(layout.width, layout.height) / OVERVIEW_SIZE
    panels = []
    for side, written, (nodes, edges) in zip(sides, captions, places, strict=True):
        own = layout._replace(
            centres=layout.centres[list(nodes)], routes=[layout.routes[edge] for edge in edges]
        )
        panel = _panel(side, written, own, [sizes[node] for node in nodes], pen, detailed)
        panels.append(panel.scaled(1 / pen))
    return panels, layout.centres


def _captions(marked: Marked, detailed: bool) -> Captions:
    graph = marked.graph
    if not detailed:
        return Captions([[]] * graph.num_nodes, [""] * graph.num_edges, {})

    def short(label: object) -> str:
        return "" if label is None else svg.shortened(label_in_words(label), MOST_LETTERS)

    names = [svg.shortened(str(name), MOST_LETTERS) for name in graph.nodes]
    labels = list(map(short, graph.data.node_labels.tolist()))
    notes = {}
    if any(labels) and all(name.isdigit() for name in names):
        nodes = [[label] for label in labels]
        notes = {node: names[node] for node in sorted(marked.edited_nodes())}
    else:
        pairs = zip(names, labels, strict=True)
        nodes = [[name] if label in ("", name) else [name, label] for name, label in pairs]

    shown = [True] * graph.num_edges
    if sum(shown) > MOST_EDGE_LABELS:
        shown = [mark is Mark.CHANGED for mark in marked.edges]
    few = sum(shown) <= MOST_EDGE_LABELS
    labelled = zip(graph.data.edge_labels.tolist(), shown, strict=True)
    return Captions(
        nodes, [short(label) if show and few else "" for label, show in labelled], notes
    )


def _size(captions: list[list[str]]) -> Size:
    """Room for a node's caption in either graph: a circle if that will do, or else a box."""
    rows = max(map(len, captions))
    if not rows:
        return DOT, DOT
    width = max(
        svg.text_width(line, size)
        for caption in captions
        for line, size in zip(caption, (NAME_SIZE, LABEL_SIZE), strict=False)
    )
    if rows == 1 and width < 24:
        return (26, 26) if width < 19 else (30, 30)
    return max(width + 14, 38), 24 if rows == 1 else 36


def _panel(
    marked: Marked,
    captions: Captions,
    layout: Layout,
    sizes: list[Size],
    pen: float,
    detailed: bool,
) -> Panel:
    graph = marked.graph
    node_hints, edge_hints = _hints(graph)
    faint = graph.num_edges > 3 * graph.num_nodes + 10 or not detailed
    edges = [
        _edge(route, mark, hint, pen, faint)
        for route, mark, hint in zip(layout.routes, marked.edges, edge_hints, strict=True)
    ]
    nodes = [
        _node(*parts, pen)
        for parts in zip(
            layout.centres, sizes, marked.nodes, captions.nodes, node_hints, strict=True
        )
    ]
    labels = [
        _on_paper(route.label, label, LABEL_SIZE)
        for route, label in zip(layout.routes, captions.edges, strict=True)
        if label
    ]
    for node, note in captions.notes.items():
        corner = layout.centres[node] + np.array(sizes[node]) * (0.5, -0.5) + (2, -2)
        labels.append(_on_paper(corner, note, NOTE_SIZE))
    # Edits go on top, where nothing hides them.
    parts = zip(edges + nodes, marked.edges + marked.nodes, strict=True)
    body = [part for part, _ in sorted(parts, key=lambda part: part[1].stands_out)]
    return Panel(layout.width, layout.height, "".join(body + labels))


def _hints(graph: Graph) -> tuple[list[str], list[str]]:
    """The full name and label of each node and each edge."""

    def hint(name: object, label: object) -> str:
        return str(name) if label is None else f"{name} ({label_in_words(label)})"

    names, data = graph.nodes, graph.data
    edges = (edge_in_words((names[u], names[v]), graph) for u, v in data.edges.tolist())
    return (
        list(map(hint, names, data.node_labels.tolist())),
        list(map(hint, edges, data.edge_labels.tolist())),
    )


def _edge(route: Route, mark: Mark, hint: str, pen: float, faint: bool) -> str:
    first, *rest = (f"{x:.1f} {y:.1f}" for x, y in route.curve.tolist())
    width = pen * (2.8 if mark.stands_out else 1.3) * (0.7 if faint else 1)
    colour = FAINT if faint and not mark.stands_out else mark.line
    dashes = f"{2.2 * width:.1f} {1.1 * width:.1f}" if mark is Mark.DELETED else None
    parts = svg.tooltip(hint) + svg.element(
        "path",
        d=f"M{first}C{' '.join(rest)}",
        fill="none",
        stroke=colour,
        stroke_width=width,
        stroke_dasharray=dashes,
    )
    if route.tip is not None:
        base = route.curve[-1]
        across = (route.tip - base)[::-1] * (1, -1) * (0.55 if mark.stands_out else 0.4)
        corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in (route.tip, base + across, base - across))
        parts += svg.element("polygon", points=corners, fill=colour)
    return svg.element("g", parts, class_=f"edge {mark.word}")


def _node(centre: Points, size: Size, mark: Mark, lines: list[str], hint: str, pen: float) -> str:
    (x, y), (width, height) = centre, size
    if not lines:
        width = height = pen * DOT * (1.3 if mark.stands_out else 0.45)
    parts = svg.tooltip(hint) + svg.element(
        "rect",
        x=x - width / 2,
        y=y - height / 2,
        width=width,
        height=height,
        rx=height / 2 if size[0] == size[1] else 6,
        fill=mark.fill if lines else mark.line,
        stroke=mark.line if lines else None,
        stroke_width=2 if mark.stands_out else 1.2,
        stroke_dasharray="4 2" if mark is Mark.DELETED else None,
    )
    ink = svg.MUTED if mark is Mark.UNMATCHED else svg.INK
    if len(lines) == 1:
        parts += svg.text(x, y, lines[0], NAME_SIZE, ink)
    elif lines:
        parts += svg.text(x, y - 7, lines[0], NAME_SIZE, ink)
        parts += svg.text(x, y + 8, lines[1], LABEL_SIZE, ink, font_style="italic")
    return svg.element("g", parts, class_=f"node {mark.word}")


def _on_paper(point: Points, words: str, size: float) -> str:
    """Text with a halo, which stays readable across lines."""
    x, y = point
    halo = {"stroke": svg.PAPER, "stroke_linejoin": "round", "paint_order": "stroke"}
    return svg.text(x, y, words, size, svg.MUTED, "middle", stroke_width=3.5, **halo)
