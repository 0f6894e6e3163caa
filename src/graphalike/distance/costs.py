"""What each edit costs."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Real
from typing import Any

from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.labels import as_label

EXTREME = 1e100

NodeSubstitution = float | Mapping[tuple[Any, Any], float] | Callable[[Any, Any], float]


@dataclass(frozen=True, kw_only=True)
class Costs:
    """The cost of each edit that turns the first graph into the second.

    Keeping a label is always free. `node_substitute` is a number, a function of the two labels, or
    a table of label pairs, which serves both directions unless it lists both; pairs that it does
    not list cost 1. An infinite substitution cost forbids that substitution.

    >>> Costs(node_substitute={("Cl", "Br"): 0.25}).substitute_node("Br", "Cl")
    0.25
    """

    node_insert: float = 1
    node_delete: float = 1
    node_substitute: NodeSubstitution = 1
    edge_insert: float = 1
    edge_delete: float = 1
    edge_substitute: float = 1

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.name != "node_substitute" or not self.depends_on_labels:
                cost = _checked(field.name, given := getattr(self, field.name))
                if type(given) is not int:  # NumPy's narrow numbers would overflow in sums.
                    object.__setattr__(self, field.name, cost)
        self._table  # noqa: B018 (building the table checks it)

    @cached_property
    def depends_on_labels(self) -> bool:
        return isinstance(self.node_substitute, Mapping) or callable(self.node_substitute)

    def substitute_node(self, old: Hashable, new: Hashable) -> float:
        """The cost of changing a node's label."""
        if old == new:
            return 0.0
        if isinstance(self.node_substitute, Mapping):
            return self._table.get((old, new), 1.0)
        if callable(self.node_substitute):
            return _checked(f"node_substitute({old!r}, {new!r})", self.node_substitute(old, new))
        return float(self.node_substitute)

    @cached_property
    def least_node_substitute(self) -> float:
        """No change of a label costs less. A function might return anything down to 0."""
        if isinstance(self.node_substitute, Mapping):
            return min([1.0, *(cost for (old, new), cost in self._table.items() if old != new)])
        return 0.0 if callable(self.node_substitute) else float(self.node_substitute)

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether the order of two graphs is known to make no difference."""
        return (
            (self.node_insert, self.edge_insert) == (self.node_delete, self.edge_delete)
            and not callable(self.node_substitute)
            and all(self._table[new, old] == cost for (old, new), cost in self._table.items())
        )

    @cached_property
    def _table(self) -> dict[tuple[Hashable, Hashable], float]:
        if not isinstance(self.node_substitute, Mapping):
            return {}
        listed = {}
        for pair, cost in self.node_substitute.items():
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise GraphalikeError(f"node_substitute's key {pair!r} is not a pair of labels.")
            listed[as_label(pair[0]), as_label(pair[1])] = _checked(f"node_substitute{pair}", cost)
        return {(new, old): cost for (old, new), cost in listed.items()} | listed


def _checked(name: str, cost: Any) -> float:
    number: Any = cost if type(cost) is int else float(cost) if isinstance(cost, Real) else math.nan
    if not number >= 0:
        raise GraphalikeError(
            f"The cost {name} must be a number of at least 0, not {quoted(cost)}."
        )
    if 0 < number < 1 / EXTREME or EXTREME < number < math.inf:
        raise GraphalikeError(
            f"The cost {name} is out of range: keep it from 1e-100 to 1e100, or 0."
        )
    if math.isinf(cost) and "substitute" not in name:
        raise GraphalikeError(
            f"The cost {name} must be finite. Only substitutions can be forbidden."
        )
    return float(cost)


UNIT_COSTS = Costs()
