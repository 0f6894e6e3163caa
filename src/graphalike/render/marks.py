"""What becomes of each node and edge, and the colours that say so."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum
from typing import NamedTuple

from graphalike.distance.edits import NONE
from graphalike.distance.match import Alignment, CommonSubgraph
from graphalike.graphs.graphset import Graph


class Mark(Enum):
    """A line colour and a fill.

    The hues are Okabe and Ito's, which colour-blind readers can tell apart. In one graph, only
    yellow ever appears beside vermilion or blue, and it is far lighter than both.
    """

    KEPT = "#5b6773", "#f3f5f7"
    CHANGED = "#d9a900", "#fbe870"
    DELETED = "#d55e00", "#f5a877"
    INSERTED = "#0072b2", "#8ccbf0"
    COMMON = "#009e73", "#96dfc6"
    UNMATCHED = "#aab3bc", "#ffffff"

    def __init__(self, line: str, fill: str) -> None:
        self.line, self.fill = line, fill

    @property
    def word(self) -> str:
        return self.name.lower()

    @property
    def stands_out(self) -> bool:
        return self not in (Mark.KEPT, Mark.UNMATCHED)


EDIT_MARKS = Mark.KEPT, Mark.CHANGED, Mark.DELETED, Mark.INSERTED
COMMON_MARKS = Mark.COMMON, Mark.UNMATCHED


class Marked(NamedTuple):
    """A graph with a mark for each node and each edge."""

    graph: Graph
    nodes: list[Mark]
    edges: list[Mark]

    @staticmethod
    def plain(graph: Graph) -> Marked:
        return Marked(graph, [Mark.KEPT] * graph.num_nodes, [Mark.KEPT] * graph.num_edges)

    def edited_nodes(self) -> set[int]:
        """The nodes that the edits in words mention: edited ones, and the ends of edited edges."""
        edits = EDIT_MARKS[1:]
        ends = self.graph.data.edges[[mark in edits for mark in self.edges]]
        return {node for node, mark in enumerate(self.nodes) if mark in edits} | {*ends.flat}


def mark_both(alignment: Alignment) -> tuple[Marked, Marked]:
    first, second = alignment.first, alignment.second

    def marks(
        image: list[int], ours: list[Hashable], theirs: list[Hashable]
    ) -> tuple[list[Mark], list[Mark]]:
        same, lost, gained = Mark.KEPT, Mark.DELETED, Mark.INSERTED
        if isinstance(alignment, CommonSubgraph):
            same, lost, gained = Mark.COMMON, Mark.UNMATCHED, Mark.UNMATCHED
        left, right = [lost] * len(ours), [gained] * len(theirs)
        for item, partner in enumerate(image):
            if partner != NONE:
                left[item] = right[partner] = (
                    same if ours[item] == theirs[partner] else Mark.CHANGED
                )
        return left, right

    both = first.data, second.data
    nodes = marks(alignment.image, *(data.node_labels.tolist() for data in both))
    edges = marks(alignment.edge_image, *(data.edge_labels.tolist() for data in both))
    return Marked(first, nodes[0], edges[0]), Marked(second, nodes[1], edges[1])
