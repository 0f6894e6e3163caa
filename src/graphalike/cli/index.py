"""`graphalike index`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from graphalike.cli.inputs import Input
from graphalike.cli.options import OutputFormat, Workers, with_cluster, with_groups
from graphalike.cli.output import Cell, Format, note, write_json, write_rows
from graphalike.cli.rankings import DRESS_HELP, load_ranking
from graphalike.errors import GraphalikeError
from graphalike.render.words import counted

app = typer.Typer(name="index", help="Keep graphs in an index that opens at once.")

FILES_HELP = "Files, folders or archives of graphs."
IndexPath = Annotated[Path, typer.Argument(metavar="INDEX", help="The index's folder.")]
Prepared = Annotated[
    list[str] | None,
    typer.Option(
        "--by",
        metavar="dress|MODEL",
        help=f"Also store the vectors that `search --by` needs. May be repeated. {DRESS_HELP}",
    ),
]


@app.command()
@with_cluster
@with_groups
def build(
    files: Annotated[list[str], typer.Argument(help=FILES_HELP)],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="INDEX", help="The folder to write.")
    ],
    reading: Input,
    by: Prepared = None,
    workers: Workers = None,
) -> None:
    """Make an index. It takes the place of an older index, but of nothing else."""
    from graphalike.index.index import Index

    rankings = [load_ranking(text) for text in by or ()]
    index = Index.build(output, reading.chunks(files, workers))
    for ranking in rankings:
        index.prepare(ranking, workers=workers)
    note(f"{output} holds {counted(len(index), 'graph')}.")


@app.command()
@with_cluster
@with_groups
def add(
    path: IndexPath,
    reading: Input,
    files: Annotated[list[str] | None, typer.Argument(help=FILES_HELP)] = None,
    by: Prepared = None,
    workers: Workers = None,
) -> None:
    """Add graphs, which are read with the index's own labels, or add vectors."""
    from graphalike.index.index import Index

    if not files and not by:
        raise GraphalikeError("Give the files to add, or --by.")
    rankings, index = [load_ranking(text) for text in by or ()], Index.open(path)
    if files:
        held = index.graphs.data
        reading = replace(reading, directed=held.directed or reading.directed)
        is_open = held.labelling == Input().labelling()  # It has never held a graph.
        like = None if is_open else reading.agreed(held.labelling, "The index")
        index.add_batches(reading.chunks(files, workers, like))
        note(f"{path} holds {counted(len(index), 'graph')}.")
    for ranking in rankings:
        index.prepare(ranking, workers=workers)


@app.command()
def remove(
    path: IndexPath,
    names: Annotated[list[str] | None, typer.Argument(help="The names of the graphs.")] = None,
    listed: Annotated[
        Path | None, typer.Option("--names", metavar="FILE", help="A file with one name a line.")
    ] = None,
) -> None:
    """Remove every graph of these names. If a name is unknown, nothing is removed."""
    from graphalike.formats.sources import explained
    from graphalike.index.index import Index

    names = list(names or ())
    if listed is not None:
        with explained(str(listed)):
            names += filter(None, map(str.strip, listed.read_text("utf-8-sig").splitlines()))
    if not names:
        raise GraphalikeError("Give the names of the graphs to remove.")
    index = Index.open(path)
    note(f"Removed {counted(index.remove(names), 'graph')}; {path} holds {len(index):,}.")


@app.command()
def info(path: IndexPath, format: OutputFormat = Format.TABLE) -> None:
    """Check every byte of an index, and say what it holds."""
    from graphalike.index.storage import describe

    facts = describe(path)
    if format is Format.JSON:
        write_json(facts)
    else:
        write_rows(["property", "value"], [(key, _cell(x)) for key, x in facts.items()], format)


def _cell(value: Cell | list[str]) -> Cell:
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return f"{value}" if type(value) is int else value
