"""`graphalike search`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphalike.cli.inputs import Input
from graphalike.cli.options import OutputFormat, Pricing, Workers, with_groups
from graphalike.cli.output import Cell, Format, note, shown, write_rows
from graphalike.errors import GraphalikeError, quoted

if TYPE_CHECKING:
    from graphalike.graphs.data import GraphData
    from graphalike.index.hits import Hit, Hits

# What a table shows of the graphs' own columns, unless the user chooses.
TABLE_COLUMNS = ("file", "smiles")


@with_groups
def search(
    library: Annotated[
        str, typer.Argument(help="A file, folder or archive of graphs. Try example:nci.")
    ],
    query: Annotated[
        str, typer.Argument(help="A SMILES, a file of one or more graphs, or FILE::NAME.")
    ],
    reading: Input,
    pricing: Pricing,
    k: Annotated[
        int | None,
        typer.Option("-k", min=1, metavar="N", help="How many graphs to find. Default: 10."),
    ] = None,
    within: Annotated[
        float | None, typer.Option(min=0, metavar="DISTANCE", help="Find all graphs this near.")
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="SECONDS",
            help="For each query; inf proves the answer. Default: 1, or inf with --within alone.",
        ),
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="TITLES", help="The graphs' own columns to show, or all, or none."),
    ] = None,
    format: OutputFormat = Format.TABLE,
    workers: Workers = None,
) -> None:
    """Find the graphs nearest to a query, by edit distance."""
    from graphalike.graphs.data import check_comparable, join
    from graphalike.index.index import Index

    costs = pricing.costs()
    # The first chunk shows how to read the query, so a bad query wastes no time on the rest.
    chunks = reading.chunks([library], workers)
    first = next(chunks)
    queries = reading.read_query(query, first.labelling, first.directed, workers)
    check_comparable(queries, first)
    graphs = join([first, *chunks])
    titles = _chosen_columns(graphs, columns, format)
    limit: dict[str, Any] = {} if timeout is None else {"timeout": timeout}
    found = Index(graphs).search_many(
        queries, k, within=within, costs=costs, workers=workers, **limit
    )
    _write_hits(queries.names, found, titles, format)
    _tell_completeness(found, format)


def _chosen_columns(graphs: "GraphData", chosen: str | None, format: Format) -> list[str]:
    if chosen is None and format is Format.TABLE:
        return [title for title in TABLE_COLUMNS if title in graphs.columns]
    if chosen is None or chosen == "all":
        return list(graphs.columns)
    titles = [] if chosen == "none" else [title.strip() for title in chosen.split(",")]
    for title in titles:
        if title not in graphs.columns:
            found = ", ".join(graphs.columns) or "none"
            raise GraphalikeError(f"The graphs have no column {quoted(title)}. Found: {found}.")
    return titles


def _write_hits(
    queries: Sequence[str], found: Sequence["Hits"], columns: Sequence[str], format: Format
) -> None:
    def rows() -> Iterator[list[Cell]]:
        for query, hits in zip(queries, found, strict=True):
            for rank, hit in enumerate(hits, 1):
                own = hit.columns
                cells = _cells(hit, hits.complete, format)
                yield [query, rank, *cells, *(own[title] for title in columns)][skipped:]

    skipped = int(format is Format.TABLE and len(queries) == 1)
    ours = ["name", "position", "distance", "lower_bound", "exact", "complete"]
    if format is Format.TABLE:
        ours = ["name", "distance", "proven"]
    write_rows(["query", "rank", *ours, *columns][skipped:], rows(), format)


def _cells(hit: "Hit", complete: bool, format: Format) -> list[Cell]:
    if format is Format.TABLE:
        return [hit.name, hit.distance, hit.exact or f"no, at least {shown(hit.lower_bound)}"]
    return [hit.name, hit.position, hit.distance, hit.lower_bound, hit.exact, complete]


def _tell_completeness(found: Sequence["Hits"], format: Format) -> None:
    unproven = sum(not hits.complete for hits in found)
    if unproven:
        which = "The search" if len(found) == 1 else f"{unproven} of {len(found)} searches"
        note(f"{which} ran out of time, and may have missed nearer graphs. Try a longer --timeout.")
    elif format is Format.TABLE:
        outcome = "no nearer graph was missed" if any(found) else "no graph is that near"
        note(f"Complete: {outcome}.")
