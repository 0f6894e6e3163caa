"""Small collections and quickly trained models, for the tests of learning."""

from functools import cache

import networkx as nx
import numpy as np

import graphalike as ga

ARCHITECTURES = {
    "aligned": ga.Architecture(dimension=16),
    "aligned with every part": ga.Architecture(dimension=16, fusion=True, graph_level=True),
    "transformer": ga.Architecture("gfm", dimension=16),
    "performer": ga.Architecture("gfm", "performer", dimension=16),
}


def molecule(seed, nodes=None):
    """A random tree with up to two rings, with labelled nodes and edges."""
    rng = np.random.default_rng(seed)
    graph = nx.random_labeled_tree(nodes or int(rng.integers(3, 9)), seed=seed)
    graph.add_edges_from(rng.choice(len(graph), 2, replace=False).tolist() for _ in range(seed % 3))
    nx.set_node_attributes(graph, {n: "CCCNO"[rng.integers(5)] for n in graph}, "kind")
    nx.set_edge_attributes(graph, {e: "--="[rng.integers(3)] for e in graph.edges}, "bond")
    graph.name = f"m{seed}"
    return graph


def molecules(graphs):
    graphs = [molecule(graph) if isinstance(graph, int) else graph for graph in graphs]
    return ga.GraphSet(graphs, node_label="kind", edge_label="bond")


def build(function, seed):
    """One build of a function: its directed graph, with noise on the counts of its blocks."""
    rng, noise = np.random.default_rng(function), np.random.default_rng([function, seed])
    graph = nx.DiGraph(nx.gnm_random_graph(6, 9, function, directed=True), name=f"f{function}")
    for node in graph:
        graph.nodes[node]["counts"] = rng.integers(20, size=3) + noise.integers(4, size=3)
    graph.add_edge(*noise.integers(6, size=2).tolist())
    return graph


def builds(functions, seeds=range(4)):
    return ga.GraphSet([build(f, s) for f in functions for s in seeds], node_features="counts")


def renumbered(graph, seed):
    rng = np.random.default_rng(seed)
    nodes, edges = list(graph.nodes(data=True)), list(graph.edges(data=True))
    copy = type(graph)()
    copy.add_nodes_from(nodes[i] for i in rng.permutation(len(nodes)))
    copy.add_edges_from(edges[i] for i in rng.permutation(len(edges)))
    return copy


def train(graphs, max_pairs, **options):
    return ga.train(graphs, minutes=None, max_pairs=max_pairs, workers=1, **options)


@cache
def ged_model(architecture="aligned"):
    pairs = 6000 if architecture == "aligned" else 1000
    return train(molecules(range(60)), pairs, architecture=ARCHITECTURES[architecture])


@cache
def group_model():
    return train(builds(range(60)), 4000, groups="name", architecture=ARCHITECTURES["aligned"])
