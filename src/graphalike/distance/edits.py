"""From a mapping of nodes to the edits that it stands for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

from graphalike.distance.costs import Costs
from graphalike.graphs.data import GraphData

NONE = -1


@dataclass(frozen=True, slots=True)
class Edit:
    """One edit. `first` and `second` are its node, or its edge's two ends, in each graph.

    An insertion has no `first` or `old_label`, and a deletion no `second` or `new_label`.
    """

    action: Literal["delete", "substitute", "insert"]
    part: Literal["node", "edge"]
    first: Any
    second: Any
    old_label: Hashable
    new_label: Hashable
    cost: float


def pair_edges(first: GraphData, second: GraphData, image: list[int], costs: Costs) -> list[int]:
    """For each edge of `first`, the edge of `second` that it is kept as, or NONE."""

    def ends(u: int, v: int) -> tuple[int, int]:
        return (u, v) if first.directed or u <= v else (v, u)

    ours = [ends(image[u], image[v]) for u, v in first.edges.tolist()]
    theirs = [ends(u, v) for u, v in second.edges.tolist()]
    partner = [NONE] * len(ours)

    def pair_up(our_keys: list[Any], their_keys: list[Any]) -> None:
        free, taken = defaultdict(list), set(partner)
        for edge, key in enumerate(their_keys):
            if edge not in taken:
                free[key].append(edge)
        for edge, key in enumerate(our_keys):
            if partner[edge] == NONE and free.get(key):
                partner[edge] = free[key].pop()

    pair_up(
        list(zip(ours, first.edge_labels.tolist(), strict=True)),
        list(zip(theirs, second.edge_labels.tolist(), strict=True)),
    )
    if costs.edge_substitute <= costs.edge_delete + costs.edge_insert:
        pair_up(ours, theirs)
    return partner


def list_edits(
    first: GraphData, second: GraphData, image: list[int], edge_image: list[int], costs: Costs
) -> list[Edit]:
    """In an order in which they can be applied: deletions, substitutions, insertions."""
    nodes = _edits("node", _nodes(first), _nodes(second), image, costs)
    edges = _edits("edge", _edges(first), _edges(second), edge_image, costs)
    return [*edges[0], *nodes[0], *nodes[1], *edges[1], *nodes[2], *edges[2]]


Labelled = list[tuple[Any, Hashable]]


def _nodes(data: GraphData) -> Labelled:
    return list(zip(data.named_nodes().tolist(), data.node_labels.tolist(), strict=True))


def _edges(data: GraphData) -> Labelled:
    names = data.named_nodes().tolist()
    ends = [(names[u], names[v]) for u, v in data.edges.tolist()]
    return list(zip(ends, data.edge_labels.tolist(), strict=True))


def _edits(
    part: Literal["node", "edge"], ours: Labelled, theirs: Labelled, image: list[int], costs: Costs
) -> tuple[list[Edit], list[Edit], list[Edit]]:
    delete, insert = (
        float(getattr(costs, f"{part}_delete")),
        float(getattr(costs, f"{part}_insert")),
    )
    deleted, changed, kept = [], [], set(image)
    for (item, old), partner in zip(ours, image, strict=True):
        if partner == NONE:
            deleted.append(Edit("delete", part, item, None, old, None, delete))
        elif old != (new := theirs[partner][1]):
            cost = costs.substitute_node(old, new) if part == "node" else costs.edge_substitute
            changed.append(
                Edit("substitute", part, item, theirs[partner][0], old, new, float(cost))
            )
    inserted = [
        Edit("insert", part, None, item, None, new, insert)
        for position, (item, new) in enumerate(theirs)
        if position not in kept
    ]
    return deleted, changed, inserted
