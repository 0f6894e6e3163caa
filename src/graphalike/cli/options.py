"""Options that several commands share.

A command decorated with `with_groups` may take a parameter whose type is a dataclass of options,
such as `Input`: its fields become options of the command, and arrive gathered in one object.
"""

import functools
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphalike.cli.output import Format
from graphalike.errors import GraphalikeError, quoted

if TYPE_CHECKING:
    from graphalike.distance.costs import Costs

Drawing = Annotated[
    Path | None, typer.Option("--draw", metavar="FILE", help="Save a picture, as .svg or .png.")
]
OutputFormat = Annotated[Format, typer.Option("--format", help="How to print the results.")]
Workers = Annotated[
    int | None, typer.Option("--workers", metavar="N", help="Cores to use. Default: all.")
]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in members[name]})
        command(**values)

    flat = [p for name, p in own.items() if name not in groups]
    flat += (p for parameters in members.values() for p in parameters.values())
    return _taking(flat, gathered)


def with_cluster(command: Callable[..., None]) -> Callable[..., None]:
    """Add --cluster, which sends the command's blocks of work to Dask."""

    @functools.wraps(command)
    def connected(cluster: str | None, **values: Any) -> None:
        from graphalike.cluster import using

        with using(cluster):
            command(**values)

    option = typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")
    kind, annotation = inspect.Parameter.KEYWORD_ONLY, Annotated[str | None, option]
    cluster = inspect.Parameter("cluster", kind, default=None, annotation=annotation)
    return _taking([*inspect.signature(command).parameters.values(), cluster], connected)


def _taking(
    parameters: list[inspect.Parameter], command: Callable[..., None]
) -> Callable[..., None]:
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    return command


def time_limit(seconds: float | None) -> float | None:
    """`--timeout inf` is the library's `timeout=None`."""
    return None if seconds is None or seconds == math.inf else seconds


def _cost(description: str) -> Any:
    return typer.Option(metavar="COST", help=description, rich_help_panel="Costs")


@dataclass(frozen=True)
class Pricing:
    """The cost of each edit."""

    node_insert: Annotated[float, _cost("Inserting a node.")] = 1
    node_delete: Annotated[float, _cost("Deleting a node.")] = 1
    node_substitute: Annotated[float, _cost("Changing a node's label.")] = 1
    edge_insert: Annotated[float, _cost("Inserting an edge.")] = 1
    edge_delete: Annotated[float, _cost("Deleting an edge.")] = 1
    edge_substitute: Annotated[float, _cost("Changing an edge's label.")] = 1
    substitute: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B=COST",
            help="Changing one node label into another, as in Cl,Br=0.25. May be repeated.",
            rich_help_panel="Costs",
        ),
    ] = None

    def costs(self) -> "Costs":
        from graphalike.distance.costs import Costs

        if self.substitute and self.node_substitute != 1:
            raise GraphalikeError("Pairs that --substitute omits cost 1; drop --node-substitute.")
        return Costs(
            node_insert=self.node_insert,
            node_delete=self.node_delete,
            node_substitute=dict(map(_pair_cost, self.substitute or ())) or self.node_substitute,
            edge_insert=self.edge_insert,
            edge_delete=self.edge_delete,
            edge_substitute=self.edge_substitute,
        )


def _pair_cost(text: str) -> tuple[tuple[str, str], float]:
    pair, _, cost = text.rpartition("=")
    try:
        old, new = pair.split(",")
        return (old.strip(), new.strip()), float(cost)
    except ValueError:
        raise GraphalikeError(f"--substitute {quoted(text)} is not like Cl,Br=0.25.") from None
