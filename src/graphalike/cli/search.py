"""`graphalike search`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphalike.cli.inputs import Input, is_stored
from graphalike.cli.options import OutputFormat, Pricing, Workers, with_cluster, with_groups
from graphalike.cli.output import Cell, Format, note, shown, write_rows
from graphalike.cli.rankings import DRESS_HELP, load_ranking
from graphalike.errors import GraphalikeError, quoted
from graphalike.files import PAGE_TYPES, destination

if TYPE_CHECKING:
    from graphalike.graphs.data import GraphData
    from graphalike.index.hits import Hit, Hits
    from graphalike.index.index import Index

# What a table shows of the graphs' own columns, unless the user chooses.
TABLE_COLUMNS = ("file", "smiles")


@with_cluster
@with_groups
def search(
    library: Annotated[
        str, typer.Argument(help="An index, or a file, folder or archive. Try example:nci.")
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
    by: Annotated[
        str, typer.Option(metavar="ged|dress|MODEL", help=f"What to rank by. {DRESS_HELP}")
    ] = "ged",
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
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save a page that shows each hit and its edits."),
    ] = None,
    format: OutputFormat = Format.TABLE,
    workers: Workers = None,
) -> None:
    """Find the graphs nearest to a query."""
    page = html and destination(html, PAGE_TYPES)
    costs, ranking = pricing.costs(), load_ranking(by)
    index, queries = _load(library, query, reading, ranking, workers)
    titles = _chosen_columns(index.graphs.data, columns, format)
    limit: dict[str, Any] = {} if timeout is None else {"timeout": timeout}
    found = index.search_many(
        queries, k, within=within, by=ranking, costs=costs, workers=workers, **limit
    )
    if page:
        from graphalike.render.report import report

        rankings = {"": found}
        if ranking != "ged":
            rankings = {f"By {Path(by).name}": found}
            try:
                # The default time limit holds: --timeout is for the ranking that was asked for.
                exact = index.search_many(queries, k, costs=costs, workers=workers)
                rankings = {"By edit distance": exact, **rankings}
            except GraphalikeError as error:
                note(f"The page has no ranking by edit distance. {error}")
        report(rankings, page, columns=None if columns is None else titles)
    _write_hits(queries.names, found, titles, format, scored=ranking != "ged")
    if ranking == "ged":
        _tell_completeness(found, format)
    elif not all(hits.complete for hits in found):
        note("Only a shortlist was scored, so a better graph may exist. --timeout inf scores all.")


def _load(
    library: str, query: str, reading: Input, ranking: Any, workers: int | None
) -> tuple["Index", "GraphData"]:
    """The library as an index, and the queries read to match it."""
    from graphalike.graphs.data import check_comparable, join
    from graphalike.index.index import Index
    from graphalike.index.ranked import as_ranking, query_labelling

    if is_stored(library):
        index = Index.open(library)
        held = index.graphs.data
        reading.agreed(held.labelling, "The index")
        like = query_labelling(held, as_ranking(ranking))
        return index, reading.read_query(query, like, held.directed, workers)

    remembered = getattr(ranking, "labelling", None)
    chunks = reading.chunks(
        [library], workers, remembered and reading.agreed(remembered, "The model")
    )
    # The first chunk shows how to read the query, so a bad query wastes no time on the rest.
    first = next(chunks)
    queries = reading.read_query(query, first.labelling, first.directed, workers)
    check_comparable(queries, first)
    return Index(join([first, *chunks])), queries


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
    queries: Sequence[str],
    found: Sequence["Hits"],
    columns: Sequence[str],
    format: Format,
    scored: bool,
) -> None:
    def rows() -> Iterator[list[Cell]]:
        for query, hits in zip(queries, found, strict=True):
            for rank, hit in enumerate(hits, 1):
                own = hit.columns
                cells = _cells(hit, hits.complete, format)
                yield [query, rank, *cells, *(own[title] for title in columns)][skipped:]

    skipped = int(format is Format.TABLE and len(queries) == 1)
    if format is Format.TABLE:
        ours = ["name", "score"] if scored else ["name", "distance", "proven"]
    else:
        measures = ["score"] if scored else ["distance", "lower_bound", "exact"]
        ours = ["name", "position", *measures, "complete"]
    write_rows(["query", "rank", *ours, *columns][skipped:], rows(), format)


def _cells(hit: "Hit", complete: bool, format: Format) -> list[Cell]:
    if hit.score is not None:
        brief = format is Format.TABLE
        return [hit.name, hit.score] if brief else [hit.name, hit.position, hit.score, complete]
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
