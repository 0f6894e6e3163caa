"""Comparing two graphs."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from graphalike.distance.costs import Costs
from graphalike.distance.edits import NONE, pair_edges
from graphalike.distance.limits import as_limit, check_size
from graphalike.distance.match import CommonSubgraph, Match
from graphalike.distance.pairs import PairSolver
from graphalike.graphs.convert import as_comparable
from graphalike.graphs.graphset import Graph
from graphalike.graphs.labels import DEFAULT, LabelArgument, Labelling

# Under these costs a distance counts the edges of the first graph that the second lacks.
LOST_EDGES = Costs(
    node_insert=0,
    node_delete=0,
    node_substitute=math.inf,
    edge_insert=0,
    edge_substitute=math.inf,
)
_ONLY = np.zeros(1, dtype=np.int64)


def ged(
    first: Any,
    second: Any,
    *,
    node_label: LabelArgument = DEFAULT,
    edge_label: LabelArgument = DEFAULT,
    costs: Costs | None = None,
    method: str = "exact",
    timeout: float | None = 10.0,
) -> Match:
    """The cheapest edits that turn `first` into `second`.

    After `timeout` seconds it returns the best edit path found, with a true lower bound.
    `method` may name a classic approximation instead: "beam", "hungarian", "vj" or "hed".

    >>> match = ged("CCO", "CCN")
    >>> match.distance, match.exact
    (1.0, True)
    """
    seconds = as_limit("timeout", timeout)
    ours, theirs = map(Graph, as_comparable(first, second, Labelling.of(node_label, edge_label)))
    solver = PairSolver(ours.data, theirs.data, costs, method)
    check_size(ours.data, method)
    check_size(theirs.data, method)
    image = np.full(ours.num_nodes, NONE, dtype=np.int32)
    distance, lower_bound = solver.solve(_ONLY, _ONLY, timeout=seconds, mapping=image)
    return Match(ours, theirs, solver.costs, image.tolist(), distance.item(), lower_bound.item())


def mcs(
    first: Any,
    second: Any,
    *,
    node_label: LabelArgument = DEFAULT,
    edge_label: LabelArgument = DEFAULT,
    timeout: float | None = 10.0,
) -> CommonSubgraph:
    """The maximum common edge subgraph, connected or not. Labels must be equal to match.

    >>> mcs("CCCO", "CCCN").size
    2
    """
    match = ged(
        first,
        second,
        node_label=node_label,
        edge_label=edge_label,
        costs=LOST_EDGES,
        timeout=timeout,
    )
    data = match.first.data
    kept = np.array(pair_edges(data, match.second.data, match.image, LOST_EDGES)) != NONE
    touched = set(data.edges[kept].ravel().tolist())
    image = [partner if node in touched else NONE for node, partner in enumerate(match.image)]
    most = len(data.edges) - math.ceil(match.lower_bound)
    return CommonSubgraph(match.first, match.second, LOST_EDGES, image, int(kept.sum()), most)
