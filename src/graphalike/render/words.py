"""Results in words, the same in the terminal, in pictures and on pages."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphalike.distance.edits import Edit
    from graphalike.distance.match import CommonSubgraph, Match
    from graphalike.graphs.graphset import Graph


def number(value: float) -> str:
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e15 else f"{value:.6g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def proof(distance: float, lower_bound: float) -> str:
    return "proven" if distance == lower_bound else f"not proven; at least {number(lower_bound)}"


def match_headline(match: Match) -> str:
    proven = proof(match.distance, match.lower_bound)
    return f"Distance {number(match.distance)} ({proven}), similarity {match.similarity:.3f}"


def common_headline(common: CommonSubgraph) -> str:
    proven = "proven" if common.exact else f"not proven; at most {common.upper_bound}"
    return f"Common edges: {common.size} ({proven})"


def noun_for(part: str, graph: Graph) -> str:
    return {"node": "atom", "edge": "bond"}[part] if graph.data.molecular else part


def size_in_words(graph: Graph) -> str:
    nodes = counted(graph.num_nodes, noun_for("node", graph))
    return f"{nodes}, {counted(graph.num_edges, noun_for('edge', graph))}"


def edit_in_words(edit: Edit, graph: Graph) -> str:
    """An insertion names nodes of the second graph; the other edits name those of the first."""
    item = edit.second if edit.action == "insert" else edit.first
    name = item if edit.part == "node" else edge_in_words(item, graph)
    subject = f"{noun_for(edit.part, graph)} {name}"
    old, new = label_in_words(edit.old_label), label_in_words(edit.new_label)
    if edit.action == "substitute":
        return f"change {subject} from {old} to {new}"
    label = edit.new_label if edit.action == "insert" else edit.old_label
    verb = "insert the second's" if edit.action == "insert" else "delete"
    return f"{verb} {subject}" if label is None else f"{verb} {subject} ({label_in_words(label)})"


def edge_in_words(ends: Any, graph: Graph) -> str:
    return f"{ends[0]} {'->' if graph.directed else '-'} {ends[1]}"


def label_in_words(label: Any) -> str:
    if isinstance(label, tuple):
        return ", ".join(map(label_in_words, label))
    return "no label" if label is None else str(label)
