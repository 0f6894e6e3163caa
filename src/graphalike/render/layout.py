"""Where nodes and edges go. Graphviz decides, and is told only numbers, never the user's text."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import mean
from threading import Lock
from typing import NamedTuple

import numpy as np
import pygraphviz
from numpy.typing import NDArray

Points = NDArray[np.float64]
Size = tuple[float, float]

POINTS_PER_INCH = 72
# Up to these sizes Graphviz's better layouts take about a second at worst.
MOST_DETAILED_NODES, MOST_DETAILED_EDGES = 300, 1500
# Layers suit flows. A dense graph in layers is slow to route, and no easier to read.
MOST_LAYERED_EDGES, MOST_LAYERED_EDGES_PER_NODE, FEW_EDGES = 400, 2, 40
# Up to this size, the edges of a springy layout bend around the nodes in their way. The time that
# takes grows with the cube of the nodes.
MOST_ROUTED_NODES, MOST_ROUTED_EDGES = 60, 100
MARGIN = 14

# Graphviz keeps its state in globals.
_graphviz = Lock()


@dataclass(frozen=True)
class Outline:
    """What to lay out."""

    sizes: Sequence[Size]
    edges: Sequence[tuple[int, int]]
    label_widths: Sequence[float]
    directed: bool


class Route(NamedTuple):
    curve: Points
    """The control points of joined cubic Bézier curves."""
    tip: Points | None
    """Where the arrowhead ends, past the end of the curve."""
    label: Points


class Layout(NamedTuple):
    width: float
    height: float
    centres: Points
    routes: list[Route]


def is_detailed(nodes: int, edges: int) -> bool:
    """Whether a graph is small enough to be drawn with its names and labels."""
    return nodes <= MOST_DETAILED_NODES and edges <= MOST_DETAILED_EDGES


def lay_out(outline: Outline, start: Points | None = None) -> Layout:
    """`start` suggests places for the first nodes, so that related pictures face the same way."""
    if not outline.sizes:
        return Layout(2 * MARGIN, 2 * MARGIN, np.zeros((0, 2)), [])
    program, settings = _choose_program(outline)
    with _graphviz, _silenced():
        graph = pygraphviz.AGraph(string=_as_dot(outline, program, settings, start))
        graph.layout(program)
        nodes = range(len(outline.sizes))
        centres = np.array([_points(graph.get_node(node).attr["pos"])[0] for node in nodes])
        placed = {int(e.attr["id"]): (e.attr["pos"], e.attr.get("lp")) for e in graph.edges_iter()}
        graph.close()

    routes = [
        _route(*placed[edge], centres[list(ends)], edge) for edge, ends in enumerate(outline.edges)
    ]
    reach = np.array(outline.sizes) / 2
    extremes = [centres - reach, centres + reach, *(route.curve for route in routes)]
    for route, width in zip(routes, outline.label_widths, strict=True):
        extremes.append(route.label + np.array([[-width / 2, 0], [width / 2, 0]]))
    points = np.concatenate(extremes)
    corner = points.min(axis=0) - MARGIN
    width, height = points.max(axis=0) + MARGIN - corner
    routes = [
        Route(curve - corner, None if tip is None else tip - corner, label - corner)
        for curve, tip, label in routes
    ]
    return Layout(width, height, centres - corner, routes)


@contextmanager
def _silenced() -> Iterator[None]:
    """Graphviz prints harmless remarks as errors, and pygraphviz cannot turn them off."""
    stderr, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(nowhere)


def _choose_program(outline: Outline) -> tuple[str, str]:
    nodes, edges = len(outline.sizes), len(outline.edges)
    if not is_detailed(nodes, edges):
        return "sfdp", "overlap=scale; K=0.4; nodesep=0.05"
    sparse = edges <= max(FEW_EDGES, min(MOST_LAYERED_EDGES, MOST_LAYERED_EDGES_PER_NODE * nodes))
    if outline.directed and edges and sparse:
        return "dot", "ranksep=0.3; nodesep=0.25; nslimit=8"
    # An edge spans a node, its own label, and more as the graph gets denser.
    node = mean(width + height for width, height in outline.sizes) / 2
    crowding = 26 * min(max(edges / nodes, 1), 5)
    length = (node + 0.7 * max(outline.label_widths, default=0) + crowding) / POINTS_PER_INCH
    # Routing would lay parallel edges on top of each other.
    small = nodes <= MOST_ROUTED_NODES and edges <= MOST_ROUTED_EDGES
    routed = small and len(set(map(frozenset, outline.edges))) == edges
    return "neato", (
        f'overlap=vpsc; sep="+7"; esep="+3"; splines={routed}; '
        f"nodesep=0.3; pack=12; edge [len={length:.2f}]"
    )


def _as_dot(outline: Outline, program: str, settings: str, start: Points | None) -> str:
    lines = [settings, 'node [label="", fixedsize=true]', "edge [arrowsize=0.7]"]
    for node, size in enumerate(outline.sizes):
        width, height = np.array(size) / POINTS_PER_INCH
        shape = "circle" if width == height else "box"
        lines.append(f"{node} [shape={shape}, width={width:.3f}, height={height:.3f}]")
    if start is not None and program == "neato":
        for node, (x, y) in enumerate(start / POINTS_PER_INCH):
            lines.append(f'{node} [pos="{x:.3f},{-y:.3f}"]')
    arrow = "->" if outline.directed else "--"
    for edge, ((u, v), width) in enumerate(zip(outline.edges, outline.label_widths, strict=True)):
        # An empty table keeps room for a label, without Graphviz needing any font.
        cell = f'<td width="{width:.0f}" height="12"></td>'
        room = f', label=<<table border="0" cellpadding="0"><tr>{cell}</tr></table>>'
        needs_room = width and (program == "dot" or u == v)
        lines.append(f"{u} {arrow} {v} [id={edge}{room if needs_room else ''}]")
    return f"{'digraph' if outline.directed else 'graph'} {{{'; '.join(lines)}}}"


def _route(spline: str | None, label: str | None, ends: Points, edge: int) -> Route:
    # Graphviz gives no spline for an edge between nodes that touch.
    points = _points(spline.replace("e,", "")) if spline else ends[[0, 0, 1, 1]]
    tip, curve = (points[0], points[1:]) if spline and spline[0] == "e" else (None, points)
    if label:
        return Route(curve, tip, _points(label)[0])
    # Labels take turns off the middle, so that those of parallel edges miss each other.
    piece, t = divmod((0.5, 0.38, 0.62)[edge % 3] * (len(curve) // 3), 1)
    weights = np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return Route(curve, tip, weights @ curve[3 * int(piece) :][:4])


def _points(text: str) -> Points:
    """Graphviz's y axis points up, and SVG's down."""
    return np.array(text.replace(",", " ").split(), dtype=np.float64).reshape(-1, 2) * (1, -1)
