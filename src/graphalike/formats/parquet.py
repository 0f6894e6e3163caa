"""Parquet with a column of SMILES."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from graphalike.errors import quoted
from graphalike.formats.job import Job
from graphalike.formats.layout import require_title
from graphalike.formats.smiles import smiles_column, table_batch
from graphalike.formats.sources import Source
from graphalike.graphs.parallel import BATCH_SIZE, Batch


def read(source: Source, job: Job) -> Iterator[Batch]:
    try:
        file = ParquetFile(source.random_access())
        titles, chosen = file.schema_arrow.names, job.options.smiles_column
        smiles = None if chosen else smiles_column(titles)
        if smiles is None:
            smiles = require_title(source, titles, chosen or "smiles")
        count = 0
        for rows in file.iter_batches(BATCH_SIZE):
            columns = [
                ["" if value is None else str(value).strip() for value in column.to_pylist()]
                for column in rows.columns
            ]
            places = range(count + 1, count + len(rows) + 1)
            where = f"{source.where}, row"
            yield table_batch(source, job, titles, smiles, columns, count, places, where)
            count += len(rows)
    except (pa.ArrowException, OSError, OverflowError) as error:
        raise source.error(f"not valid Parquet ({quoted(error, 100)[1:-1]})") from None
