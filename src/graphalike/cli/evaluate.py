"""`graphalike evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphalike.cli.inputs import Input
from graphalike.cli.options import Workers, time_limit, with_groups
from graphalike.cli.output import Figure, Format, note, write_markdown, write_rows
from graphalike.cli.rankings import DRESS_HELP, load_ranking

if TYPE_CHECKING:
    from graphalike.evaluation.plot import Table
    from graphalike.evaluation.protocol import Evaluation

# In a table for reading, small numbers change their unit.
UNITS = {"mse": ("mse x 1e-3", 1e3), "seconds a pair": ("µs a pair", 1e6)}


class Layout(StrEnum):
    TABLE = "table"
    MARKDOWN = "markdown"
    CSV = "csv"
    JSON = "json"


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
            metavar="NAME|FILE",
            help="dress (the default), size, ged, beam, hungarian, vj or hed; an architecture to "
            "train, such as aligned, gfm:performer or simgnn; a model; or a matrix of scores. "
            f"May be repeated. {DRESS_HELP}",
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
    minutes: Annotated[float, typer.Option(metavar="N", help="The budget of each training.")] = 5,
    seeds: Annotated[int, typer.Option(metavar="N", help="Trainings of each architecture.")] = 1,
    cache: Annotated[bool, typer.Option(help="Keep solved distances and unfinished work.")] = True,
    keep: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Keep models and predictions here, and reuse them."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw accuracy against time (.svg, .png).")
    ] = None,
    format: Annotated[Layout, typer.Option(help="How to print the results.")] = Layout.TABLE,
    workers: Workers = None,
) -> None:
    """Measure how well methods rank the train graphs for each test graph, by edit distance.

    If it is interrupted, the same command carries on.
    """
    from graphalike.evaluation import protocol
    from graphalike.evaluation.plot import plot_destination

    if plot:
        plot_destination(plot)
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
        minutes=minutes,
        seeds=seeds,
        workers=workers,
        cache=cache,
        keep=keep,
    )
    if format in (Layout.TABLE, Layout.MARKDOWN):
        _write_for_reading(result, format is Layout.MARKDOWN)
    else:
        _write_for_programs(result, Format(format))
    note(
        f"{result.queries:,} test graphs, of which {result.unseen:,} are unseen (have no copy "
        f"among the {result.database:,} train graphs). The true order is by {result.order}, "
        f"and ties {'count' if ties else 'are broken at random'}."
    )
    if result.settled < 1:
        note(f"{1 - result.settled:.2%} of the distances are only upper bounds. Raise --timeout.")
    if plot:
        result.plot(plot)


def _load(text: str) -> Any:
    """The model that a file holds. A method's name is never taken for a file."""
    from graphalike.evaluation.methods import is_model_file

    return load_ranking(text) if is_model_file(text) else text


def _parts(result: "Evaluation") -> dict[str, tuple["Table", "Table"]]:
    """Scores and their deviations, for all queries and, if that is another set, the unseen."""
    parts: dict[str, tuple[Table, Table]] = {"all": (result.scores, result.deviations)}
    if 0 < result.unseen < result.queries:
        parts["unseen"] = result.unseen_scores, result.unseen_deviations
    return parts


def _write_for_programs(result: "Evaluation", format: Format) -> None:
    metrics = list(next(iter(result.scores.values())))
    varying = metrics if result.deviations else []
    rows = [
        [name, queries, *row.values(), *map(deviations.get(name, {}).get, varying)]
        for queries, (scores, deviations) in _parts(result).items()
        for name, row in scores.items()
    ]
    write_rows(["method", "queries", *metrics, *(f"{x} sd" for x in varying)], rows, format)


def _write_for_reading(result: "Evaluation", markdown: bool) -> None:
    for queries, (scores, deviations) in _parts(result).items():
        if queries == "unseen":
            print(f"\nTest graphs unseen in training ({result.unseen:,} of {result.queries:,}):\n")
        titles = ["method", *(UNITS.get(x, (x,))[0] for x in next(iter(scores.values())))]
        rows = [
            [name, *(_figure(x, row[x], deviations.get(name, {}).get(x)) for x in row)]
            for name, row in scores.items()
        ]
        if markdown:
            write_markdown(titles, rows)
        else:
            write_rows(titles, rows, Format.TABLE)


def _figure(metric: str, value: float | None, deviation: float | None) -> Figure | None:
    scale = UNITS.get(metric, ("", 1))[1]
    figures = [f"{x * scale:.3f}" for x in (value, deviation) if x is not None]
    return Figure(" ± ".join(figures)) if figures else None
