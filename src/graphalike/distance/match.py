"""The answer for one pair of graphs."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from graphalike.distance.costs import Costs
from graphalike.distance.edits import NONE, Edit, list_edits, pair_edges
from graphalike.distance.table import similarity_of
from graphalike.errors import GraphalikeError
from graphalike.files import PathLike
from graphalike.graphs.graphset import Graph
from graphalike.picture import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """Two graphs, and which nodes of the first are kept as which of the second."""

    first: Graph
    second: Graph
    costs: Costs
    image: list[int]
    """By position: for each node of the first graph, its partner in the second, or -1."""

    @cached_property
    def edge_image(self) -> list[int]:
        """The same for edges."""
        return pair_edges(self.first.data, self.second.data, self.image, self.costs)

    @cached_property
    def mapping(self) -> dict[Hashable, Hashable]:
        """The kept nodes of the first graph and their partners, under the user's own names."""
        theirs = self.second.nodes
        pairs = zip(self.first.nodes, self.image, strict=True)
        return {node: theirs[partner] for node, partner in pairs if partner != NONE}

    def draw(self, path: PathLike | None = None) -> Picture:
        """Both graphs, with partners in the same place. `path` saves it, as .svg or .png."""
        from graphalike.render.drawing import draw_alignment

        return draw_alignment(self).saved(path)

    def _repr_svg_(self) -> str | None:
        from graphalike.render.drawing import notebook_svg

        return notebook_svg(self.draw)


@dataclass(frozen=True, eq=False, repr=False)
class Match(Alignment):
    """An edit path. `distance` is its cost, and no path costs less than `lower_bound`."""

    distance: float
    lower_bound: float

    @property
    def exact(self) -> bool:
        return self.distance == self.lower_bound

    @property
    def similarity(self) -> float:
        """exp(-distance / mean node count)"""
        return float(similarity_of(self.distance, self.first.num_nodes, self.second.num_nodes))

    @cached_property
    def edits(self) -> list[Edit]:
        """Applied in this order to the first graph, they give the second."""
        if math.isnan(self.distance):
            raise GraphalikeError("This method gives only a lower bound, and no edits.")
        first, second = self.first.data, self.second.data
        return list_edits(first, second, self.image, self.edge_image, self.costs)

    def in_words(self) -> list[str]:
        """Each of `edits` as the command line words it."""
        from graphalike.render.words import edit_in_words

        return [edit_in_words(edit, self.first) for edit in self.edits]

    def __repr__(self) -> str:
        proof = "exact" if self.exact else f"at least {self.lower_bound:g}"
        return f"<Match: distance {self.distance:g}, {proof}>"


@dataclass(frozen=True, eq=False, repr=False)
class CommonSubgraph(Alignment):
    """`size` edges that two graphs share. No common subgraph has more than `upper_bound`."""

    size: int
    upper_bound: int

    @property
    def exact(self) -> bool:
        return self.size == self.upper_bound

    @cached_property
    def edges(self) -> list[tuple[Hashable, Hashable]]:
        """The shared edges, as the first graph names them; `mapping` translates their ends."""
        names = self.first.nodes
        pairs = zip(self.first.data.edges.tolist(), self.edge_image, strict=True)
        return [(names[u], names[v]) for (u, v), partner in pairs if partner != NONE]

    def __repr__(self) -> str:
        proof = "exact" if self.exact else f"at most {self.upper_bound}"
        return f"<CommonSubgraph: {self.size} edges, {proof}>"
