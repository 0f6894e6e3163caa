"""`graphalike evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphalike.cli.inputs import Input
from graphalike.cli.options import OutputFormat, Workers, time_limit, with_groups
from graphalike.cli.output import Cell, Format, note, write_rows
from graphalike.cli.rankings import DRESS_HELP, load_ranking

if TYPE_CHECKING:
    from graphalike.evaluation.protocol import Evaluation

# In a table for reading, small numbers change their unit.
UNITS = {"mse": ("mse x 1e-3", 1e3), "seconds a pair": ("µs a pair", 1e6)}


class Order(StrEnum):
    DISTANCE = "distance"
    SIMILARITY = "similarity"


@with_groups
def evaluate(
    data: Annotated[str, typer.Argument(help="A folder or an archive with train and test graphs.")],
    reading: Input,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="dress|size|ged|FILE",
            help="A method, a model, or a matrix of scores. May be repeated. Default: dress. "
            + DRESS_HELP,
        ),
    ] = None,
    queries: Annotated[
        str | None, typer.Option(metavar="FILE", help="The test graphs, if DATA holds only train.")
    ] = None,
    distances: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The true distances, test by train. Default: solved."),
    ] = None,
    order: Annotated[
        Order | None,
        typer.Option(help="The true order. Default: similarity with a model, else distance."),
    ] = None,
    ties: Annotated[
        bool, typer.Option(help="Whether p@k accepts all that tie with the true k-th.")
    ] = True,
    timeout: Annotated[float, typer.Option(help="The solver's seconds a pair, or inf.")] = 1.0,
    cache: Annotated[bool, typer.Option(help="Keep solved distances for the next run.")] = True,
    format: OutputFormat = Format.TABLE,
    workers: Workers = None,
) -> None:
    """Measure how well methods rank the train graphs for each test graph, by edit distance."""
    from graphalike.evaluation import protocol

    methods = {text: _load(text) for text in method or ["dress"]}
    remembered = [x.labelling for x in methods.values() if hasattr(x, "labelling")]
    like = reading.agreed(remembered[0], "The model") if remembered else None
    graphs = reading.read([data], workers, like)
    tests = queries and reading.read_query(queries, graphs.labelling, graphs.directed, workers)
    result = protocol.evaluate(
        graphs,
        methods,
        queries=tests or None,
        distances=distances,
        order=None if order is None else order.value,
        count_ties=ties,
        timeout=time_limit(timeout),
        workers=workers,
        cache=cache,
    )
    _write(result, format)
    note(
        f"{result.queries:,} test graphs, of which {result.unseen:,} are unseen (have no copy "
        f"among the {result.database:,} train graphs). The true order is by {result.order}, "
        f"and ties {'count' if ties else 'are broken at random'}."
    )
    if result.settled < 1:
        note(f"{1 - result.settled:.2%} of the distances are only upper bounds. Raise --timeout.")


def _load(text: str) -> Any:
    from graphalike.evaluation.matrices import SUFFIXES

    if text == "size" or Path(text).suffix.lower() in SUFFIXES:
        return text
    return load_ranking(text, "ged, dress, size, a matrix of scores (.npy, .npz, .csv)")


def _write(result: "Evaluation", format: Format) -> None:
    tables = {"all": result.scores}
    if result.unseen < result.queries:
        tables["unseen"] = result.unseen_scores
    for_reading = format is Format.TABLE

    def cell(metric: str, value: float | None) -> Cell:
        if value is None or not for_reading:
            return value
        return round(value * UNITS[metric][1], 3) if metric in UNITS else f"{value:.3f}"

    titles = [
        UNITS[metric][0] if for_reading and metric in UNITS else metric
        for metric in next(iter(result.scores.values()))
    ]
    rows = [
        [name, queries, *(cell(*item) for item in scores.items())]
        for queries, table in tables.items()
        for name, scores in table.items()
    ]
    write_rows(["method", "queries", *titles], rows, format)
