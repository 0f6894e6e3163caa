"""`graphalike train`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphalike.cli.inputs import Input
from graphalike.cli.options import OutputFormat, Workers, time_limit, with_cluster, with_groups
from graphalike.cli.output import Format, note, write_json, write_rows


def _option(description: str, metavar: str | None = None, panel: str = "Training") -> Any:
    return typer.Option(metavar=metavar, help=description, rich_help_panel=panel)


def _network(description: str, metavar: str | None = None) -> Any:
    return _option(description, metavar, "Network")


@with_cluster
@with_groups
def train(
    files: Annotated[list[str], typer.Argument(help="Files, folders or archives of graphs.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    reading: Input,
    groups: Annotated[
        str | None, _option("Learn 'same or different' by this column, or by 'name'.", "COLUMN")
    ] = None,
    pairs: Annotated[
        str | None, _option("Learn the scores in this CSV of first, second, score.", "FILE")
    ] = None,
    minutes: Annotated[float, _option("The time budget, labelling included.", "N")] = 5,
    max_pairs: Annotated[int | None, _option("Stop after this many pairs.", "N")] = None,
    edited_copies: Annotated[bool, _option("Also learn GED from edited copies.")] = True,
    validation: Annotated[float, _option("The share of graphs to hold out.", "SHARE")] = 0.15,
    seed: Annotated[int, _option("Decides the split, the pairs and the first weights.", "N")] = 0,
    device: Annotated[str | None, _option("cpu or cuda. Default: a GPU if found.", "NAME")] = None,
    architecture: Annotated[str, _network("aligned, gfm, or a baseline.", "NAME")] = "aligned",
    attention: Annotated[str, _network("transformer or performer.", "NAME")] = "transformer",
    dimension: Annotated[int, _network("Numbers for each node.", "N")] = 48,
    heads: Annotated[int, _network("Attention heads.", "N")] = 4,
    fusion: Annotated[bool | None, _network("Attention across the two graphs.")] = None,
    graph_level: Annotated[bool | None, _network("Compare whole-graph embeddings.")] = None,
    node_level: Annotated[bool | None, _network("Compare node embeddings.")] = None,
    workers: Workers = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Train a similarity model on your graphs, and report how it does on held-out ones.

    If it is interrupted, the same command carries on from MODEL.checkpoint.
    """
    from graphalike.learn import training
    from graphalike.learn.architecture import Architecture
    from graphalike.learn.files import check_destination

    check_destination(output, "model")
    design = Architecture(
        architecture, attention, dimension, heads, fusion, graph_level, node_level
    )
    graphs = reading.read(files, workers)
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    if checkpoint.exists():
        note(f"Found {checkpoint}, from an interrupted training.")
    model = training.train(
        graphs,
        groups=groups,
        pairs=pairs,
        minutes=time_limit(minutes),
        max_pairs=max_pairs,
        architecture=design,
        edited_copies=edited_copies,
        validation=validation,
        seed=seed,
        checkpoint=checkpoint,
        device=device,
        workers=workers,
    )
    model.save(output)
    checkpoint.unlink(missing_ok=True)
    note(f"Saved {output}.")
    if format is Format.JSON:
        write_json(model.report)
    else:
        write_rows(["measure", "value"], model.report.items(), format)
