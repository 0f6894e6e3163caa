"""`graphalike matrix`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphalike.cli.inputs import Input
from graphalike.cli.options import (
    Drawing,
    OutputFormat,
    Pricing,
    Workers,
    with_cluster,
    with_groups,
)
from graphalike.cli.output import Cell, Format, note, write_json, write_rows
from graphalike.errors import GraphalikeError
from graphalike.files import PICTURE_TYPES, destination

if TYPE_CHECKING:
    from graphalike.distance.table import NearPairs, Table


class Values(StrEnum):
    DISTANCE = "distance"
    LOWER_BOUND = "lower_bound"
    SIMILARITY = "similarity"


@with_cluster
@with_groups
def matrix(
    first: Annotated[str, typer.Argument(help="A file, folder or archive: the rows.")],
    reading: Input,
    pricing: Pricing,
    second: Annotated[
        str | None, typer.Argument(help="The columns, if they are other graphs.")
    ] = None,
    within: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="DISTANCE", help="List only the pairs this near, a row for each."
        ),
    ] = None,
    values: Annotated[Values, typer.Option(help="What the cells hold.")] = Values.DISTANCE,
    timeout: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="For each pair; inf proves them all.")
    ] = 1,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write .npy tables here. A killed run resumes."),
    ] = None,
    draw: Drawing = None,
    format: OutputFormat = Format.TABLE,
    workers: Workers = None,
) -> None:
    """Give the edit distance of every pair of graphs, or list the near pairs."""
    from graphalike.distance.pairwise import pairwise

    if within is not None and values is not Values.DISTANCE:
        raise GraphalikeError("--within lists every value of each pair, so it takes no --values.")
    if out is not None and values is not Values.DISTANCE:
        raise GraphalikeError("--out writes distances and lower bounds, so it takes no --values.")
    if within is not None and draw:
        raise GraphalikeError("A heat map needs every pair, so --draw takes no --within.")
    costs, picture = pricing.costs(), draw and destination(draw, PICTURE_TYPES)
    rows = reading.read_either(first, workers)
    columns = None if second is None else reading.read_second(second, first, rows, workers)
    names = list(rows.names), list((columns or rows).names)
    options = {"costs": costs, "timeout": timeout, "workers": workers, "out": out}
    if within is None:
        table = pairwise(rows, columns, within=None, **options)
        if picture:
            table.draw(picture, values)
        if out is None:
            _write_table(table, *names, values, format)
        else:
            note(f"{out} holds distance.npy and lower_bound.npy, in the order of the input.")
    else:
        table = near = pairwise(rows, columns, within=within, **options)
        titles = ["i", "j", "first", "second", "distance", "lower_bound", "exact", "similarity"]
        write_rows(titles, _near_rows(near, *names), format)
        if not near.complete:
            note("Some pairs ran out of time, so near ones may be missing. Try a longer --timeout.")
    if unproven := table.count_unproven():
        note(f"{unproven:,} of {table.distance.size:,} distances are upper bounds, not proven.")


def _write_table(
    table: "Table", rows: Sequence[str], columns: Sequence[str], values: Values, format: Format
) -> None:
    if format is Format.JSON:
        arrays = {name: getattr(table, name).tolist() for name in [*map(str, Values), "exact"]}
        write_json({"rows": rows, "columns": columns, **arrays})
    else:
        cells = zip(rows, getattr(table, values), strict=True)
        write_rows(["name", *columns], ([name, *row.tolist()] for name, row in cells), format)


def _near_rows(
    near: "NearPairs", rows: Sequence[str], columns: Sequence[str]
) -> Iterator[list[Cell]]:
    arrays = near.i, near.j, near.distance, near.lower_bound, near.exact, near.similarity
    for i, j, *figures in zip(*(array.tolist() for array in arrays), strict=True):
        yield [i, j, rows[i], columns[j], *figures]
