"""A graph's content in plain Python, to compare across formats and libraries."""

from collections import Counter


def contents(graph):
    """Direction, the label of each node, and the count of each labelled edge."""
    data, nodes = graph.data, graph.nodes
    ends = tuple if graph.directed else frozenset
    labelled = zip(data.edges.tolist(), data.edge_labels.tolist(), strict=True)
    edges = Counter((ends([nodes[u], nodes[v]]), label) for (u, v), label in labelled)
    return graph.directed, dict(zip(nodes, data.node_labels.tolist(), strict=True)), edges


def expected(graph, node_label=None, edge_label=None):
    """The same for a NetworkX graph, without going through graphalike."""
    ends = tuple if graph.is_directed() else frozenset
    edges = Counter((ends([u, v]), row.get(edge_label)) for u, v, row in graph.edges(data=True))
    nodes = {node: row.get(node_label) for node, row in graph.nodes(data=True)}
    return graph.is_directed(), nodes, edges
