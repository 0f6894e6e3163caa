"""`Graph` and `GraphSet`: what users hold."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.files import PathLike
from graphalike.graphs.convert import Converted, as_data
from graphalike.graphs.labels import DEFAULT, Attributes, LabelArgument, Labelling
from graphalike.picture import Picture


class Graph(Converted):
    """One graph, from a `GraphSet`, a SMILES string or another library's object."""

    __slots__ = ()

    def __init__(
        self, graph: Any, node_label: LabelArgument = DEFAULT, edge_label: LabelArgument = DEFAULT
    ) -> None:
        self.data = as_data(graph, Labelling.of(node_label, edge_label))
        if len(self.data) != 1:
            raise GraphalikeError(f"Expected one graph but got {len(self.data)}. Pick one of them.")

    @property
    def name(self) -> str:
        return self.data.names[0]

    @property
    def num_nodes(self) -> int:
        return int(self.data.node_offsets[1])

    @property
    def num_edges(self) -> int:
        return int(self.data.edge_offsets[1])

    @property
    def directed(self) -> bool:
        return self.data.directed

    @property
    def nodes(self) -> list[Hashable]:
        """The node identifiers, as the source gave them."""
        return self.data.named_nodes().tolist()

    @property
    def columns(self) -> dict[str, str]:
        """The other values that came with the graph, such as a molecule's "smiles"."""
        return {title: column[0] for title, column in self.data.columns.items()}

    def to_networkx(self) -> Any:
        """A NetworkX graph with the labels under their own attribute names.

        It is a multigraph only if there are parallel edges.
        """
        import networkx as nx

        data, nodes, labelling = self.data, self.nodes, self.data.labelling
        node_rows = [_attributes(labelling.node_label, x) for x in data.node_labels.tolist()]
        edge_rows = [_attributes(labelling.edge_label, x) for x in data.edge_labels.tolist()]
        if data.node_features is not None:
            names = labelling.node_features
            for row, features in zip(node_rows, data.node_features.tolist(), strict=True):
                if len(names) == len(features):
                    row.update(zip(names, features, strict=True))
                else:
                    row["+".join(names)] = features
        if data.edge_weights is not None:
            for row, weight in zip(edge_rows, data.edge_weights.tolist(), strict=True):
                row[labelling.weight or "weight"] = weight

        graph = (nx.MultiDiGraph if self.directed else nx.MultiGraph)(name=self.name)
        graph.add_nodes_from(zip(nodes, node_rows, strict=True))
        ends = data.edges.tolist()
        graph.add_edges_from(
            (nodes[u], nodes[v], row) for (u, v), row in zip(ends, edge_rows, strict=True)
        )
        simple = (nx.DiGraph if self.directed else nx.Graph)(graph)
        return simple if simple.number_of_edges() == self.num_edges else graph

    def draw(self, path: PathLike | None = None) -> Picture:
        """A picture of the graph. `path` saves it, as .svg or .png."""
        from graphalike.render.drawing import draw_graph

        return draw_graph(self).saved(path)

    def _repr_svg_(self) -> str | None:
        from graphalike.render.drawing import notebook_svg

        return notebook_svg(self.draw)

    def __repr__(self) -> str:
        return f"<Graph {self.name!r}: {self.num_nodes} nodes, {self.num_edges} edges>"


def _attributes(names: tuple[str, ...] | None, label: Any) -> dict[str, Any]:
    if not names:
        return {}
    return dict(zip(names, label if len(names) > 1 else [label], strict=True))


class GraphSet(Converted):
    """An ordered collection of graphs, held as flat arrays.

    `node_label` and `edge_label` name the attributes that must match: left out, they take the
    source's default; None turns labels off; a list combines attributes.

    >>> import networkx as nx
    >>> graphs = GraphSet([nx.path_graph(3), nx.cycle_graph(5)])
    >>> graphs[1].num_edges
    5
    """

    __slots__ = ()

    def __init__(
        self,
        graphs: Any = (),
        node_label: LabelArgument = DEFAULT,
        edge_label: LabelArgument = DEFAULT,
        node_features: Attributes = None,
        weight: str | None = None,
        largest_fragment: bool = False,
    ) -> None:
        labelling = Labelling.of(node_label, edge_label, node_features, weight, largest_fragment)
        self.data = as_data(graphs, labelling)

    @property
    def names(self) -> Sequence[str]:
        return self.data.names

    @property
    def columns(self) -> dict[str, Sequence[str]]:
        """The other values that came with the graphs, as text."""
        return dict(self.data.columns)

    @property
    def directed(self) -> bool:
        return self.data.directed

    def __len__(self) -> int:
        return len(self.data)

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Graph: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> GraphSet: ...
    def __getitem__(self, key: Any) -> Graph | GraphSet:
        if isinstance(key, int | np.integer):
            position = range(len(self))[key]
            return Graph(self.data.take(slice(position, position + 1)))
        if isinstance(key, slice) and key.step in (None, 1):
            start, stop, _ = key.indices(len(self))
            return GraphSet(self.data.take(slice(start, max(start, stop))))
        if isinstance(key, str):
            raise GraphalikeError(
                f"Graphs are chosen by position. Use graphs[graphs.names.index({key!r})]."
            )
        return GraphSet(self.data.take(np.arange(len(self))[key]))

    def __iter__(self) -> Iterator[Graph]:
        return (self[position] for position in range(len(self)))

    def _repr_svg_(self) -> str | None:
        from graphalike.render.drawing import draw_gallery, notebook_svg

        return notebook_svg(lambda: draw_gallery(self))

    def __repr__(self) -> str:
        return f"<GraphSet of {len(self)} {'molecules' if self.data.molecular else 'graphs'}>"
