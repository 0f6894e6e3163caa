"""Graph objects of other libraries. None is imported here: whoever made the object has done so."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.graphs.records import Record, scalar_columns


class _Arcs(NamedTuple):
    """A graph from a library that spells an undirected edge as two arcs."""

    name: str
    node_count: int
    of_nodes: Mapping[str, Any]
    arcs: NDArray[Any]
    of_edges: Mapping[str, NDArray[Any]]
    columns: Mapping[str, str]


def is_graph(item: Any) -> bool:
    return _converter(type(item)) is not None


def as_records(items: Iterable[tuple[str, Any]]) -> list[Record]:
    """Convert graph objects, each with the name to give it if it has none."""
    graphs = []
    for name, item in items:
        convert = _converter(type(item))
        if convert is None:
            raise GraphalikeError(
                f"Item {name} is a {type(item).__name__}, not a graph. Pass NetworkX, igraph, PyG, "
                "SciPy sparse or RDKit objects, or SMILES strings; `read` opens files."
            )
        graphs.append(convert(item, name))
    # Only the whole collection can tell a symmetric directed graph from an undirected one.
    pairs = [paired_arcs(g.arcs, *g.of_edges.values()) for g in graphs if isinstance(g, _Arcs)]
    directed, kept = any(mask is None for mask in pairs), iter(pairs)
    return [
        graph if isinstance(graph, Record) else _from_arcs(graph, None if directed else next(kept))
        for graph in graphs
    ]


def _converter(kind: type) -> Callable[[Any, str], Record | _Arcs] | None:
    if hasattr(kind, "is_multigraph"):
        return _from_networkx
    if hasattr(kind, "get_edgelist"):
        return _from_igraph
    if hasattr(kind, "tocoo"):
        return _from_scipy
    if hasattr(kind, "is_node_attr") and not hasattr(kind, "to_data_list"):
        return _from_pyg
    return None


def paired_arcs(arcs: NDArray[Any], *values: NDArray[Any]) -> NDArray[np.bool_] | None:
    """If every arc has a reverse with the same values, mark one of each pair. Otherwise None."""
    if not len(arcs):
        return np.zeros(0, dtype=np.bool_)
    columns = (column for value in values for column in value.reshape(len(arcs), -1).T)
    rest = [np.unique(column, return_inverse=True)[1] for column in columns]
    forward = np.lexsort([*rest, arcs[:, 1], arcs[:, 0]])
    backward = np.lexsort([*rest, arcs[:, 0], arcs[:, 1]])
    symmetric = np.array_equal(arcs[forward], arcs[backward, ::-1]) and all(
        np.array_equal(column[forward], column[backward]) for column in rest
    )
    return arcs[:, 0] <= arcs[:, 1] if symmetric else None


def _from_networkx(graph: Any, name: str) -> Record:
    nodes = dict(graph.nodes.data())
    position = {node: i for i, node in enumerate(nodes)}
    directed, parallel = graph.is_directed(), graph.is_multigraph()
    edges, edge_attributes = [], []
    # Several times quicker than `graph.edges(data=True)`, and in the same order.
    for node, neighbours in graph.adjacency():
        source = position[node]
        for neighbour, attributes in neighbours.items():
            target = position[neighbour]
            if directed or source <= target:
                for row in attributes.values() if parallel else (attributes,):
                    edges.append((source, target))
                    edge_attributes.append(row)
    columns = scalar_columns(graph.graph) if graph.graph else {}
    name = str(graph.name or name)
    return Record(name, directed, [*nodes], [*nodes.values()], edges, edge_attributes, columns)


def _from_igraph(graph: Any, name: str) -> Record:
    about = {attribute: graph[attribute] for attribute in graph.attributes()}
    count = graph.vcount()
    named = "name" in graph.vs.attributes() and len({*graph.vs["name"]} - {None}) == count
    return Record(
        name=str(about.get("name") or name),
        directed=graph.is_directed(),
        nodes=graph.vs["name"] if named else range(count),
        node_attributes=_rows({x: graph.vs[x] for x in graph.vs.attributes()}, count),
        edges=graph.get_edgelist(),
        edge_attributes=_rows({x: graph.es[x] for x in graph.es.attributes()}, graph.ecount()),
        columns=scalar_columns(about),
    )


def _from_scipy(matrix: Any, name: str) -> _Arcs:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise GraphalikeError(f"Item {name} has the shape {matrix.shape}; it must be square.")
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    arcs = np.column_stack([entries.row, entries.col])
    return _Arcs(name, matrix.shape[0], {}, arcs, {"weight": entries.data}, {})


def _from_pyg(graph: Any, name: str) -> _Arcs:
    count = graph.num_nodes or 0
    values = {
        key: value.detach().cpu().numpy() if hasattr(value, "detach") else value
        for key, value in graph.to_dict().items()
    }
    if "edge_index" not in values and {"adj", "adj_t"} & {*values}:
        raise GraphalikeError(f"Item {name} has a sparse adjacency; give it an edge_index.")
    arcs = np.asarray(values.pop("edge_index", np.zeros((2, 0), dtype=np.int64))).T
    if arcs.shape[1:] != (2,) or not ((arcs >= 0) & (arcs < count)).all():
        raise GraphalikeError(f"The edge_index of item {name} does not fit its {count} nodes.")
    of_edges = {key: np.asarray(values.pop(key)) for key in [*values] if graph.is_edge_attr(key)}
    of_nodes = {key: values[key] for key in values if graph.is_node_attr(key)}
    about = {
        key: value.item() if isinstance(value, np.ndarray) and value.size == 1 else value
        for key, value in values.items()
        if key not in of_nodes and key != "num_nodes"
    }
    name = str(about.get("name") or name)
    return _Arcs(name, count, of_nodes, arcs, of_edges, scalar_columns(about))


def _from_arcs(graph: _Arcs, one_of_each_pair: NDArray[np.bool_] | None) -> Record:
    kept = slice(None) if one_of_each_pair is None else one_of_each_pair
    edges = [(source, target) for source, target in graph.arcs[kept].tolist()]
    return Record(
        name=graph.name,
        directed=one_of_each_pair is None,
        nodes=range(graph.node_count),
        node_attributes=_rows(graph.of_nodes, graph.node_count),
        edges=edges,
        edge_attributes=_rows(
            {x: column[kept] for x, column in graph.of_edges.items()}, len(edges)
        ),
        columns=graph.columns,
    )


def _rows(columns: Mapping[str, Any], count: int) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{} for _ in range(count)]
    for attribute, column in columns.items():
        if isinstance(column, np.ndarray):
            column = (column[:, 0] if column.shape[1:] == (1,) else column).tolist()
        for row, value in zip(rows, column, strict=True):
            if value is not None:
                row[attribute] = value
    return rows
