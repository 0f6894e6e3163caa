"""`graphalike compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphalike.cli.inputs import Input
from graphalike.cli.options import Drawing, OutputFormat, Pricing, with_groups
from graphalike.cli.output import Format, write_json, write_rows
from graphalike.errors import GraphalikeError, quoted
from graphalike.files import PICTURE_TYPES, destination
from graphalike.render import words

if TYPE_CHECKING:
    from graphalike.distance.match import Alignment, CommonSubgraph, Match
    from graphalike.graphs.data import GraphData

_GRAPH_HELP = "A SMILES, a file of one graph, or FILE::NAME."


@with_groups
def compare(
    first: Annotated[str, typer.Argument(help=_GRAPH_HELP)],
    second: Annotated[str, typer.Argument(help=_GRAPH_HELP)],
    reading: Input,
    pricing: Pricing,
    mcs: Annotated[
        bool, typer.Option("--mcs", help="Find the maximum common edge subgraph instead.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="When to stop proving; inf never does.")
    ] = 10,
    draw: Drawing = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Give the edit distance of two graphs, and the edits that turn the first into the second."""
    from graphalike.distance import compare as solver

    if mcs and pricing != Pricing():
        raise GraphalikeError("--mcs counts common edges, so it takes no costs.")
    costs, picture = pricing.costs(), draw and destination(draw, PICTURE_TYPES)
    ours = _only_graph(first, reading.read_either(first))
    theirs = _only_graph(second, reading.read_second(second, first, ours))
    if mcs:
        common = solver.mcs(ours, theirs, timeout=timeout)
        _draw(common, picture)
        _write_common(common, format)
    else:
        match = solver.ged(ours, theirs, costs=costs, timeout=timeout)
        _draw(match, picture)
        _write_match(match, format)


def _draw(result: "Alignment", picture: Path | None) -> None:
    if picture:
        result.draw(picture)


def _only_graph(argument: str, data: "GraphData") -> "GraphData":
    if len(data) > 1:
        choice = "" if "::" in argument else f"Pick one, as in {argument}::{data.names[0]}, or "
        advice = f"{choice}use" if choice else "Use"
        raise GraphalikeError(f"{quoted(argument)} holds {len(data):,} graphs. {advice} matrix.")
    return data


def _write_match(match: "Match", format: Format) -> None:
    if format is Format.TABLE:
        print(words.match_headline(match))
        if match.edits:
            print()
            rows = zip((edit.cost for edit in match.edits), match.in_words(), strict=True)
            write_rows(["cost", "edit"], rows, format)
    else:
        figures = ("distance", "lower_bound", "exact", "similarity")
        _write_summary(match, figures, {"edits": list(map(asdict, match.edits))}, format)


def _write_common(common: "CommonSubgraph", format: Format) -> None:
    if format is Format.TABLE:
        print(words.common_headline(common))
        if common.edges:
            print()
            pairs = ((edge, [common.mapping[end] for end in edge]) for edge in common.edges)
            rows = ([words.edge_in_words(edge, common.first) for edge in pair] for pair in pairs)
            write_rows(["first", "second"], rows, format)
    else:
        _write_summary(common, ("size", "upper_bound", "exact"), {"edges": common.edges}, format)


def _write_summary(
    result: "Alignment", figures: tuple[str, ...], details: dict[str, Any], format: Format
) -> None:
    """CSV is one row of figures; JSON adds the mapping and the details."""
    summary = {"first": result.first.name, "second": result.second.name}
    summary |= {figure: getattr(result, figure) for figure in figures}
    if format is Format.CSV:
        write_rows(list(summary), [list(summary.values())], format)
    else:
        write_json({**summary, "mapping": list(result.mapping.items()), **details})
