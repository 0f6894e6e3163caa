"""`graphalike compare`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphalike.cli.inputs import Input
from graphalike.cli.options import OutputFormat, Pricing, with_groups
from graphalike.cli.output import Format, shown, write_json, write_rows
from graphalike.errors import GraphalikeError, quoted

if TYPE_CHECKING:
    from graphalike.distance.edits import Edit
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
    format: OutputFormat = Format.TABLE,
) -> None:
    """Give the edit distance of two graphs, and the edits that turn the first into the second."""
    from graphalike.distance import compare as solver

    if mcs and pricing != Pricing():
        raise GraphalikeError("--mcs counts common edges, so it takes no costs.")
    costs = pricing.costs()
    ours = _only_graph(first, reading.read_either(first))
    theirs = _only_graph(second, reading.read_query(second))
    if mcs:
        _write_common(solver.mcs(ours, theirs, timeout=timeout), format)
    else:
        _write_match(solver.ged(ours, theirs, costs=costs, timeout=timeout), format)


def _only_graph(argument: str, data: "GraphData") -> "GraphData":
    if len(data) > 1:
        choice = "" if "::" in argument else f"Pick one, as in {argument}::{data.names[0]}, or "
        advice = f"{choice}use" if choice else "Use"
        raise GraphalikeError(f"{quoted(argument)} holds {len(data):,} graphs. {advice} matrix.")
    return data


def _write_match(match: "Match", format: Format) -> None:
    if format is Format.TABLE:
        proof = "proven" if match.exact else f"not proven; at least {shown(match.lower_bound)}"
        print(f"Distance {shown(match.distance)} ({proof}), similarity {match.similarity:.3f}")
        if match.edits:
            print()
            rows = ((edit.cost, in_words(edit, match)) for edit in match.edits)
            write_rows(["cost", "edit"], rows, format)
    else:
        figures = ("distance", "lower_bound", "exact", "similarity")
        _write_summary(match, figures, {"edits": list(map(asdict, match.edits))}, format)


def _write_common(common: "CommonSubgraph", format: Format) -> None:
    if format is Format.TABLE:
        proof = "proven" if common.exact else f"not proven; at most {common.upper_bound}"
        print(f"Common edges: {common.size} ({proof})")
        if common.edges:
            print()
            pairs = ((edge, [common.mapping[end] for end in edge]) for edge in common.edges)
            rows = ([_edge(ours, common), _edge(theirs, common)] for ours, theirs in pairs)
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


def in_words(edit: "Edit", match: "Alignment") -> str:
    """An insertion names nodes of the second graph; the other edits name those of the first."""
    nouns = {"node": "atom", "edge": "bond"} if match.first.data.molecular else {}
    item = edit.second if edit.action == "insert" else edit.first
    name = item if edit.part == "node" else _edge(item, match)
    subject = f"{nouns.get(edit.part, edit.part)} {name}"
    if edit.action == "substitute":
        return f"change {subject} from {_label(edit.old_label)} to {_label(edit.new_label)}"
    label = edit.new_label if edit.action == "insert" else edit.old_label
    verb = "insert the second's" if edit.action == "insert" else "delete"
    return f"{verb} {subject}" if label is None else f"{verb} {subject} ({_label(label)})"


def _edge(ends: Any, result: "Alignment") -> str:
    return f"{ends[0]} {'->' if result.first.directed else '-'} {ends[1]}"


def _label(label: Any) -> str:
    if isinstance(label, tuple):
        return ", ".join(map(_label, label))
    return "no label" if label is None else str(label)
