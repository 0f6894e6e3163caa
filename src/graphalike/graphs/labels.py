"""Which attributes count as labels, and when two labels are the same."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from numbers import Integral, Real
from typing import Any

import numpy as np

from graphalike.errors import GraphalikeError


class Default(Enum):
    """Marks a label argument that was left out, since None means "no labels"."""

    DEFAULT = "the format's default"

    def __repr__(self) -> str:
        return "DEFAULT"


DEFAULT = Default.DEFAULT
Attributes = str | Sequence[str] | None
LabelArgument = Attributes | Default

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Labelling:
    """The user's choice of what counts in a graph. An index or a model reads queries by it.

    `node_label` and `edge_label` are attribute names: () turns labels off, and None stands for
    the format's default until a reader resolves it.
    """

    node_label: tuple[str, ...] | None = None
    edge_label: tuple[str, ...] | None = None
    node_features: tuple[str, ...] = ()
    weight: str | None = None
    largest_fragment: bool = False
    typed: bool = field(default=False, compare=False, repr=False)
    """Whether the user has just written this choice, as opposed to graphs remembering it."""

    @staticmethod
    def of(
        node_label: LabelArgument = DEFAULT,
        edge_label: LabelArgument = DEFAULT,
        node_features: Attributes = None,
        weight: str | None = None,
        largest_fragment: bool = False,
    ) -> Labelling:
        """Build the choice from the keyword arguments that users write."""
        if not isinstance(weight, str | None):
            raise GraphalikeError("weight is the name of one edge attribute.")
        return Labelling(
            None if node_label is DEFAULT else _attribute_names(node_label),
            None if edge_label is DEFAULT else _attribute_names(edge_label),
            _attribute_names(node_features),
            weight,
            largest_fragment,
            typed=True,
        )

    @property
    def node_attributes(self) -> tuple[str, ...]:
        """Every node attribute that is asked for."""
        return (self.node_label or ()) + self.node_features

    @property
    def edge_attributes(self) -> tuple[str, ...]:
        return (self.edge_label or ()) + ((self.weight,) if self.weight else ())

    def resolved(
        self, node_default: tuple[str, ...] | None = (), edge_default: tuple[str, ...] | None = ()
    ) -> Labelling:
        """Fill what the user left out with a format's defaults."""
        return Labelling(
            node_default if self.node_label is None else self.node_label,
            edge_default if self.edge_label is None else self.edge_label,
            self.node_features,
            self.weight,
            self.largest_fragment,
        )


def _attribute_names(argument: Attributes) -> tuple[str, ...]:
    if argument is None:
        return ()
    names = tuple(argument) if isinstance(argument, list | tuple) else (argument,)
    if not all(isinstance(name, str) for name in names):
        raise GraphalikeError(f"{argument!r} is not an attribute name or a list of such names.")
    return names


def as_label(value: Any) -> Hashable:
    """Reduce a value to None, an int, a float, a str or a tuple of these.

    Formats disagree about types, so 1, 1.0 and "1" all become 1. Text that a number would not
    spell the same way ("007", "1.10") stays text.
    """
    if isinstance(value, str):
        if _PLAIN_NUMBER.fullmatch(value):
            if "." not in value:
                return int(value)
            if repr(float(value)) == value:
                return as_label(float(value))
        return value.lower() if value in ("True", "False") else str(value)
    if value is None or type(value) is int:
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        number = float(value)
        return None if np.isnan(number) else int(number) if number.is_integer() else number
    if hasattr(value, "tolist"):
        return as_label(value.tolist())
    if isinstance(value, list | tuple):
        return tuple(map(as_label, value))
    if isinstance(value, set | frozenset):
        return tuple(sorted(map(as_label, value), key=repr))
    if isinstance(value, dict):
        return tuple(sorted(map(as_label, value.items()), key=repr))
    return str(value)
