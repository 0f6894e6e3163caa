"""Costs as the solver takes them: whole numbers, so that its sums and comparisons are exact."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from graphalike.distance.costs import Costs
from graphalike.distance.limits import MAX_EDGES
from graphalike.distance.solver.setup import Terms
from graphalike.distance.solver.state import FORBIDDEN
from graphalike.errors import GraphalikeError

NO_TABLE = np.zeros((0, 0))

# Costs that people type (0.1, 0.375, 1/3) are whole multiples of these fractions.
DENOMINATORS = (2_520_000, 1000)
# Sums of 30,000 costs of this size are still exact in float64, whatever their digits.
LARGEST = 2.0**38
PRECISION = 1e-6
# Computed tables hold specks such as 1e-17, so their entries may be off by this much in any case.
TABLE_SLACK = 1e-5

Table = NDArray[np.float64]


def make_terms(
    costs: Costs, substitution: float | Table, directed: bool, edge_labels: int
) -> tuple[Terms, Table]:
    """Return the terms, and the table of node gains if `substitution` is a table of costs."""
    removals = (costs.node_delete, costs.node_insert, costs.edge_delete, costs.edge_insert)
    relabel = min(costs.edge_substitute, removals[2] + removals[3]) if edge_labels > 1 else 0
    prices = (*removals, relabel)
    if isinstance(substitution, np.ndarray):
        return _scale(prices, substitution, directed, edge_labels, TABLE_SLACK)
    return _uniform_terms(prices, substitution, directed, edge_labels), NO_TABLE


@lru_cache(maxsize=64)
def _uniform_terms(
    prices: tuple[float, ...], substitution: float, directed: bool, edge_labels: int
) -> Terms:
    return _scale(prices, np.array([[substitution]], dtype=np.float64), directed, edge_labels)[0]


def _scale(
    prices: tuple[float, ...],
    substitution: Table,
    directed: bool,
    edge_labels: int,
    slack: float = 0,
) -> tuple[Terms, Table]:
    # Past this, deleting the node with all its edges and inserting another always wins.
    useful = substitution <= sum(prices[:2]) + sum(prices[2:4]) * MAX_EDGES
    costs = np.array([*prices, *np.unique(substitution[useful])], dtype=np.float64)
    scale = _choose_scale(max(prices) or 1.0)
    whole = np.rint(costs * scale)
    allowed = PRECISION * whole
    allowed[len(prices) :] += slack * scale
    if (abs(whole - costs * scale) > allowed).any():
        raise GraphalikeError(
            "These costs span too many digits to add up exactly. Round them, or bring them closer."
        )
    node_delete, node_insert, edge_delete, edge_insert, relabel, *substitutes = map(int, whole)
    node, edge = node_delete + node_insert, edge_delete + edge_insert
    relabel = min(relabel, edge)
    gains = np.where(useful, node - np.rint(np.where(useful, substitution, 0) * scale), FORBIDDEN)
    worst = float(gains.min(initial=node))
    edge_step = math.gcd(edge, relabel)
    step = math.gcd(edge_step, node, *substitutes) or 1
    typical = [cost for cost in (node / 2, edge / 2, relabel, node - worst) if cost > 0]
    terms = Terms(
        scale=scale,
        node_delete=float(node_delete),
        node_insert=float(node_insert),
        edge_delete=float(edge_delete),
        edge_insert=float(edge_insert),
        same_node=float(node),
        other_node=worst,
        any_edge=float(edge - relabel),
        same_edge=float(relabel),
        step=float(step),
        edge_step=float(edge_step or step),
        least_cost=float(min(typical, default=1)),
        directed=bool(directed),
        edge_labels=edge_labels,
    )
    return terms, gains


def _choose_scale(largest: float) -> float:
    """It must not depend on the labels in hand, or equal distances could round differently."""
    denominator = next((d for d in DENOMINATORS if d * largest <= LARGEST), 1)
    return float(denominator * 2.0 ** math.floor(math.log2(LARGEST / largest / denominator)))
