"""Pictures of one graph, and of two graphs side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from graphalike.distance.match import Alignment, CommonSubgraph, Match
from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.graphset import Graph, GraphSet
from graphalike.picture import Picture
from graphalike.render import svg, words
from graphalike.render.marks import COMMON_MARKS, EDIT_MARKS, Mark, Marked, mark_both
from graphalike.render.svg import Panel

if TYPE_CHECKING:
    from graphalike.render.layout import Points

MAX_NODES, MAX_EDGES = 5_000, 20_000
MARGIN, GUTTER, LEAST_PANEL = 24, 44, (220, 60)
# Panels wider than this, and than twice their height, go one above the other.
WIDE = 700
TILE, TILES_A_ROW, MOST_PARTS_IN_TILES = (220, 170), 4, 4_000


def is_drawable(graph: Graph) -> bool:
    return graph.num_nodes <= MAX_NODES and graph.num_edges <= MAX_EDGES


def check_drawable(graph: Graph) -> None:
    if not is_drawable(graph):
        raise GraphalikeError(
            f"{quoted(graph.name)} has {words.size_in_words(graph)}, but a picture takes at most "
            f"{MAX_NODES:,} nodes and {MAX_EDGES:,} edges."
        )


def graph_panel(graph: Graph) -> tuple[Panel, Points | None]:
    """The graph alone, and the places of its nodes for `pair_panels` to start from."""
    check_drawable(graph)
    if panels := _as_molecules([Marked.plain(graph)], []):
        return panels[0], None
    from graphalike.render.network import draw_network

    return draw_network(Marked.plain(graph))


def pair_panels(alignment: Alignment, start: Points | None = None) -> list[Panel]:
    """Both graphs with their marks, on panels of one size."""
    check_drawable(alignment.first)
    check_drawable(alignment.second)
    sides = mark_both(alignment)
    if panels := _as_molecules(sides, alignment.image):
        return panels
    from graphalike.render.network import draw_networks

    return draw_networks(alignment, sides, start)


def _as_molecules(sides: Sequence[Marked], image: list[int]) -> list[Panel] | None:
    if not all(side.graph.data.molecular for side in sides):
        return None
    from graphalike.render.molecule import as_molecule, draw_molecules

    mols = [as_molecule(side.graph) for side in sides]
    return None if None in mols else draw_molecules(mols, sides, image)


def count_marks(alignment: Alignment) -> Counter[Mark]:
    """How many nodes and edges have each mark. A pair of partners counts once."""
    first, second = mark_both(alignment)
    own = (m for m in second.nodes + second.edges if m in (Mark.INSERTED, Mark.UNMATCHED))
    return Counter([*first.nodes, *first.edges, *own])


def draw_graph(graph: Graph) -> Picture:
    panel = _titled(graph_panel(graph)[0], graph, graph.name)
    framed = Panel(panel.width + MARGIN, panel.height + MARGIN, panel.at(MARGIN / 2, MARGIN / 2))
    return framed.picture(graph.name)


def draw_gallery(graphs: GraphSet) -> Picture:
    """The first few graphs of a set."""
    (width, height), shown, body = TILE, graphs[: 2 * TILES_A_ROW], []
    if len(shown.data.edges) + len(shown.data.node_labels.codes) > MOST_PARTS_IN_TILES:
        raise GraphalikeError("These graphs are too large to show as tiles.")
    for position, graph in enumerate(shown):
        panel = graph_panel(graph)[0]
        panel = panel.scaled(min(1, width / panel.width, height / panel.height))
        tile = Panel(
            width, height, panel.at((width - panel.width) / 2, (height - panel.height) / 2)
        )
        row, column = divmod(position, TILES_A_ROW)
        place = MARGIN + column * (width + MARGIN), 44 + row * (height + 50)
        body.append(_titled(tile, graph, graph.name).at(*place))
    caption = words.counted(len(graphs), "molecule" if graphs.data.molecular else "graph")
    caption += f", of which the first {len(shown)}" * (len(shown) < len(graphs))
    body.append(svg.text(MARGIN, 20, caption, 14, anchor="start", font_weight="bold"))
    rows, columns = -(-len(shown) // TILES_A_ROW), min(max(len(shown), 1), TILES_A_ROW)
    size = MARGIN + columns * (width + MARGIN), 44 + rows * (height + 50)
    return Panel(*size, "".join(body)).picture(caption)


def draw_alignment(alignment: Alignment) -> Picture:
    graphs = alignment.first, alignment.second
    names = [graph.name for graph in graphs]
    # A lone graph without a name is called by its position.
    titles = ["first", "second"] if names == ["0", "0"] else names
    if isinstance(alignment, CommonSubgraph):
        headline, legend = words.common_headline(alignment), _legend(COMMON_MARKS)
    else:
        assert isinstance(alignment, Match)
        alignment.edits  # noqa: B018 (it refuses a method that gives no edit path)
        headline, legend = words.match_headline(alignment), _legend(EDIT_MARKS)

    pair = _side_by_side(*map(_titled, pair_panels(alignment), graphs, titles))
    width = max(pair.width, legend.width, svg.text_width(headline, 17) * 1.1) + 2 * MARGIN
    top, bottom = MARGIN + 34, MARGIN + 34 + pair.height + 12
    body = [
        svg.text(width / 2, MARGIN + 4, headline, 17, font_weight="bold"),
        pair.at((width - pair.width) / 2, top),
        legend.at((width - legend.width) / 2, bottom),
    ]
    description = f"{titles[0]} and {titles[1]}. {headline}"
    return Panel(width, bottom + legend.height + MARGIN - 8, "".join(body)).picture(description)


def notebook_svg(draw: Callable[[], Picture]) -> str | None:
    """Jupyter shows the usual text for what cannot be drawn."""
    try:
        return draw().svg
    except GraphalikeError:
        return None


def _titled(panel: Panel, graph: Graph, title: str) -> Panel:
    width, height = max(panel.width, LEAST_PANEL[0]), max(panel.height, LEAST_PANEL[1])
    letters = 80
    while svg.text_width(name := svg.shortened(title, letters), 14) > width:
        letters -= 2
    body = [
        svg.element("g", svg.tooltip(title) + svg.text(width / 2, 8, name, 14)),
        svg.text(width / 2, 26, words.size_in_words(graph), 11, svg.MUTED),
        panel.at((width - panel.width) / 2, 38 + (height - panel.height) / 2),
    ]
    return Panel(width, height + 38, "".join(body))


def _side_by_side(first: Panel, second: Panel) -> Panel:
    width, height = first.width, first.height
    if width > max(WIDE, 2 * height):
        rule = f"M0 {height + GUTTER / 2:.1f}h{width:.1f}"
        size, place = (width, 2 * height + GUTTER), (0.0, height + GUTTER)
    else:
        rule = f"M{width + GUTTER / 2:.1f} 0v{height:.1f}"
        size, place = (2 * width + GUTTER, height), (width + GUTTER, 0.0)
    return Panel(
        *size, first.body + svg.element("path", d=rule, stroke=svg.RULE) + second.at(*place)
    )


def _legend(marks: Sequence[Mark]) -> Panel:
    x, parts = 0.0, []
    for mark in marks:
        parts.append(svg.element("circle", cx=x + 8, cy=10, r=7, fill=mark.fill, stroke=mark.line))
        parts.append(svg.text(x + 21, 10, mark.word, 13, anchor="start"))
        x += svg.text_width(mark.word, 13) + 42
    return Panel(x - 20, 20, "".join(parts))
