"""The sweep's kinds of graph, each as a file that a user might have."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from workloads import load, sample

import graphalike as ga

UNEVEN = {"node_insert": 0.7, "node_delete": 1.3, "node_substitute": 0.45, "edge_substitute": 0.3}


@dataclass(frozen=True)
class Input:
    file: Path
    labels: dict[str, str]
    prices: dict[str, float]

    def read(self) -> ga.GraphSet:
        return ga.read(self.file, **self.labels, workers=1)

    @property
    def costs(self) -> ga.Costs:
        return ga.Costs(**self.prices)


@dataclass(frozen=True)
class Kind:
    make: Callable[[int], Iterable[nx.Graph | str]]
    labels: dict[str, str] = field(default_factory=dict)
    prices: dict[str, float] = field(default_factory=dict)

    def write(self, stem: Path, count: int) -> Input:
        graphs = list(self.make(count))
        molecules = isinstance(graphs[0], str)
        lines = graphs if molecules else map(_node_link, graphs, range(count))
        file = stem.with_suffix(".smi" if molecules else ".jsonl")
        file.write_text("\n".join(lines))
        return Input(file, self.labels, self.prices)


def flags(options: dict[str, str] | dict[str, float]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def _node_link(graph: nx.Graph, number: int) -> str:
    return json.dumps(nx.node_link_data(graph, edges="edges") | {"graph": {"name": f"g{number}"}})


def _sampled(name: str, count: int) -> Iterable[nx.Graph]:
    return (graph.to_networkx() for graph in sample(load(name), count, 0))


def _generated(make: Callable[[int, int], nx.Graph], nodes: int, count: int) -> Iterable[nx.Graph]:
    return (make(nodes, seed) for seed in range(count))


def tree(nodes: int, seed: int) -> nx.Graph:
    return nx.random_labeled_tree(nodes, seed=seed)


def regular(nodes: int, seed: int) -> nx.Graph:
    return nx.random_regular_graph(3, nodes, seed)


def many_labels(nodes: int, seed: int) -> nx.Graph:
    graph = nx.gnm_random_graph(nodes, nodes * 5 // 4, seed)
    labels = np.random.default_rng(seed).integers(5000, size=nodes).tolist()
    nx.set_node_attributes(graph, dict(enumerate(labels)), "label")
    return graph


KINDS = {
    "proteins": Kind(partial(_sampled, "PROTEINS"), {"node_label": "label"}),
    "ego networks": Kind(partial(_sampled, "IMDBMulti")),
    "control flow": Kind(partial(_sampled, "OpenSSL")),
    "trees": Kind(partial(_generated, tree, 25)),
    "regular graphs": Kind(partial(_generated, regular, 20)),
    "5,000 labels": Kind(partial(_generated, many_labels, 20), {"node_label": "label"}),
    "fractional costs": Kind(lambda n: sample(load("ZINC"), n, 0).columns["smiles"], {}, UNEVEN),
}
