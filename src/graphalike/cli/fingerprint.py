"""`graphalike fingerprint`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from graphalike.cli.inputs import Input, names_a_file
from graphalike.cli.options import OutputFormat, Workers, with_groups
from graphalike.cli.output import Format, csv_cell, note, write_rows
from graphalike.errors import GraphalikeError
from graphalike.files import replacing

if TYPE_CHECKING:
    from graphalike.fingerprints.pairs import Floats

Chunks = Iterable[tuple[Sequence[str], "Floats"]]
"""Names and their fingerprints."""


@with_groups
def fingerprint(
    files: Annotated[
        list[str], typer.Argument(help="Files, folders or archives of graphs, or one SMILES.")
    ],
    reading: Input,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv, .npy or .parquet file to write."),
    ] = None,
    percentiles: Annotated[int, typer.Option(metavar="N", help="Percentiles to keep.")] = 80,
    label_weights: Annotated[
        bool,
        typer.Option("--label-weights", help="Weigh edges by how common their ends' labels are."),
    ] = False,
    label_ranks: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="The same, with these labels, commonest first."),
    ] = None,
    format: OutputFormat = Format.CSV,
    workers: Workers = None,
) -> None:
    """Describe each graph by the distribution of its DRESS edge values."""
    from graphalike.fingerprints import dress

    titles = dress.column_names(percentiles)
    if output is not None:
        _check_output(output, files)
    ranks: dress.LabelWeights = (
        [x.strip() for x in label_ranks.split(",")] if label_ranks else False
    )
    if len(files) == 1 and not names_a_file(files[0]):
        graphs: Iterable[Any] = [reading.read_either(files[0])]
    else:
        graphs = reading.chunks(files, workers)
    if label_weights and not ranks:
        from graphalike.graphs.data import join

        graphs = [join(list(graphs))]
        ranks = dress.label_ranks(graphs[0], True)
        note(f"Labels, commonest first: {','.join(map(str, ranks))}")
    chunks = (
        (
            x.names,
            dress.fingerprint(x, percentiles=percentiles, label_weights=ranks, workers=workers),
        )
        for x in graphs
    )
    if output is not None:
        with replacing(output) as file:
            _WRITERS[output.suffix.lower()](file, titles, chunks)
    elif format is Format.CSV:
        _write_csv(sys.stdout.buffer, titles, chunks)
    else:
        write_rows(["name", *titles], _rows(chunks), format)


def _check_output(output: Path, files: Sequence[str]) -> None:
    if output.suffix.lower() not in _WRITERS:
        raise GraphalikeError(f"{output}: the name must end in .csv, .npy or .parquet.")
    if output.exists() and any(Path(file).exists() and output.samefile(file) for file in files):
        raise GraphalikeError(f"{output} is also an input. Choose another name for the output.")


def _rows(chunks: Chunks) -> Iterator[list[Any]]:
    for names, rows in chunks:
        yield from ([name, *row] for name, row in zip(names, rows.tolist(), strict=True))


def _write_npy(file: BinaryIO, titles: Sequence[str], chunks: Chunks) -> None:
    from numpy.lib.format import write_array_header_1_0

    def write_header(count: int) -> None:
        # NumPy pads the header so that any length of the first axis fits in place.
        header = {"descr": "<f8", "fortran_order": False, "shape": (count, len(titles))}
        write_array_header_1_0(file, header)

    write_header(count := 0)
    for _, rows in chunks:
        file.write(rows.astype("<f8", copy=False).data)
        count += len(rows)
    file.seek(0)
    write_header(count)


def _write_csv(file: BinaryIO, titles: Sequence[str], chunks: Chunks) -> None:
    from pyarrow.csv import WriteOptions, write_csv

    for i, (names, rows) in enumerate(chunks):
        table = _table(titles, [str(csv_cell(name)) for name in names], rows)
        write_csv(table, file, WriteOptions(include_header=i == 0))


def _write_parquet(file: BinaryIO, titles: Sequence[str], chunks: Chunks) -> None:
    from pyarrow.parquet import ParquetWriter

    tables = (_table(titles, list(names), rows) for names, rows in chunks)
    first = next(tables)
    with ParquetWriter(file, first.schema, use_dictionary=False, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _table(titles: Sequence[str], names: list[str], rows: "Floats") -> Any:
    import pyarrow as pa

    return pa.table([pa.array(names, pa.string()), *rows.T.copy()], names=["name", *titles])


_WRITERS = {".csv": _write_csv, ".npy": _write_npy, ".parquet": _write_parquet}
