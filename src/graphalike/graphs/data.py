"""The arrays behind a collection of graphs. Everything inside the library works on these."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.columns import Coded, Offsets, Rows, Texts, join_offsets, take_runs
from graphalike.graphs.labels import Labelling


@dataclass(frozen=True, slots=True, eq=False)
class GraphData:
    """Graph g owns nodes node_offsets[g]:node_offsets[g + 1], and likewise its edges.

    Each edge is stored once, as read, loops and parallel edges included. All arrays are
    C-contiguous, may be read-only, and are never written to.
    """

    node_offsets: Offsets
    edge_offsets: Offsets
    edges: NDArray[np.int32]
    """(edges, 2): source and target, counted from 0 within their graph."""
    node_labels: Coded
    edge_labels: Coded
    """Both hold values from `as_label`; None where labels are off or an attribute is missing."""
    names: Texts
    labelling: Labelling
    directed: bool = False
    molecular: bool = False
    """Whether the graphs were read as molecules; columns["smiles"] then spells each one."""
    columns: Mapping[str, Texts] = field(default_factory=dict)
    """The user's other values for each graph, as text; empty where a graph has none."""
    node_names: Coded | None = None
    """The user's own node identifiers; None where they are 0, 1, 2... in every graph."""
    node_features: NDArray[np.float32] | None = None
    """(nodes, features)"""
    edge_weights: NDArray[np.float64] | None = None

    def __len__(self) -> int:
        return len(self.node_offsets) - 1

    @property
    def node_counts(self) -> NDArray[np.int64]:
        return self.node_offsets[1:] - self.node_offsets[:-1]

    @property
    def edge_counts(self) -> NDArray[np.int64]:
        return self.edge_offsets[1:] - self.edge_offsets[:-1]

    def named_nodes(self) -> Coded:
        """The identifier of every node, whether or not the user gave any."""
        if self.node_names is not None:
            return self.node_names
        counts = self.node_counts
        numbers = np.arange(self.node_offsets[-1]) - np.repeat(self.node_offsets[:-1], counts)
        return Coded(numbers.astype(np.int32), tuple(range(counts.max(initial=0))))

    def take(self, graphs: Rows) -> GraphData:
        """The chosen graphs. A slice shares memory with this collection."""
        node_offsets, nodes = take_runs(self.node_offsets, graphs)
        edge_offsets, edges = take_runs(self.edge_offsets, graphs)
        return replace(
            self,
            node_offsets=node_offsets,
            edge_offsets=edge_offsets,
            edges=self.edges[edges],
            node_labels=self.node_labels.take(nodes),
            edge_labels=self.edge_labels.take(edges),
            names=self.names.take(graphs),
            columns={title: column.take(graphs) for title, column in self.columns.items()},
            node_names=None if self.node_names is None else self.node_names.take(nodes),
            node_features=None if self.node_features is None else self.node_features[nodes],
            edge_weights=None if self.edge_weights is None else self.edge_weights[edges],
        )

    def recoded(self, like: GraphData) -> GraphData:
        """These graphs with the label codes of `like`; labels that it lacks get new codes."""
        return replace(
            self,
            node_labels=self.node_labels.recoded(like.node_labels.vocabulary),
            edge_labels=self.edge_labels.recoded(like.edge_labels.vocabulary),
        )


def join(parts: Sequence[GraphData]) -> GraphData:
    """Concatenate one or more collections. The first that holds a graph keeps its label codes."""
    parts = [part for part in parts if len(part)] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    for part in parts[1:]:
        check_comparable(parts[0], part)
    titles = dict.fromkeys(title for part in parts for title in part.columns)
    named = any(part.node_names is not None for part in parts)
    return replace(
        parts[0],
        node_offsets=join_offsets([part.node_offsets for part in parts]),
        edge_offsets=join_offsets([part.edge_offsets for part in parts]),
        edges=np.concatenate([part.edges for part in parts]),
        node_labels=Coded.join([part.node_labels for part in parts]),
        edge_labels=Coded.join([part.edge_labels for part in parts]),
        names=Texts.join([part.names for part in parts]),
        molecular=all(part.molecular for part in parts),
        columns={
            title: Texts.join([part.columns.get(title) or Texts.blank(len(part)) for part in parts])
            for title in titles
        },
        node_names=Coded.join([part.named_nodes() for part in parts]) if named else None,
        node_features=_join_numbers("node features", [part.node_features for part in parts]),
        edge_weights=_join_numbers("edge weights", [part.edge_weights for part in parts]),
    )


def _join_numbers(what: str, parts: Sequence[NDArray[Any] | None]) -> NDArray[Any] | None:
    present = [part for part in parts if part is not None]
    if not present:
        return None
    filled = [part for part in present if len(part)] or present[:1]
    if len(present) < len(parts) or len({part.shape[1:] for part in filled}) > 1:
        raise GraphalikeError(f"These graphs do not all have the same {what}; read them alike.")
    return np.concatenate(filled)


def check_comparable(first: GraphData, second: GraphData) -> None:
    """Refuse two collections whose graphs are of different kinds."""
    if not len(first) or not len(second):
        return

    def contrast(first_has: bool, has: str, lacks: str) -> str:
        one, other = (first, second) if first_has else (second, first)
        if one.names[0] == other.names[0]:
            return f"One graph {has} but the other {lacks}"
        return f"{quoted(one.names[0])} {has} but {quoted(other.names[0])} {lacks}"

    if first.directed != second.directed:
        problem = contrast(first.directed, "is directed", "is undirected")
        raise GraphalikeError(f"{problem}. Convert one of them, so that both are of one kind.")
    for part in ("node", "edge"):
        ours, theirs = (getattr(data.labelling, f"{part}_label") for data in (first, second))
        if ours != theirs and first.molecular != second.molecular:
            problem = contrast(first.molecular, "is a molecule", "is a graph with other labels")
        elif bool(ours) != bool(theirs):
            problem = contrast(bool(ours), f"has {part} labels", "has none")
        elif ours != theirs and (
            first.molecular or len(ours) != len(theirs) or {*ours} == {*theirs}
        ):
            problem = contrast(True, f"has the {part} label {list(ours)}", f"has {list(theirs)}")
        else:
            continue
        raise GraphalikeError(f"{problem}. Give both the same {part} label, or turn labels off.")
