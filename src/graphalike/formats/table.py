"""A text table, which holds either molecules or edges."""

from __future__ import annotations

from collections.abc import Iterator

from graphalike.formats import smiles
from graphalike.formats.job import Job
from graphalike.formats.sources import Source, UnknownFormatError
from graphalike.graphs.parallel import Batch
from graphalike.graphs.records import Record


def read(source: Source, job: Job) -> Iterator[Batch | Record]:
    if plan := smiles.by_header(source, job) or smiles.by_content(source):
        return smiles.read_planned(source, job, plan)
    raise UnknownFormatError(f"{source.where}: there is no column of SMILES.")
