"""A text table, which holds either molecules or edges."""

from __future__ import annotations

from collections.abc import Iterator

from graphalike.formats import edge_layout, edge_list, smiles
from graphalike.formats.job import Job
from graphalike.formats.sources import Source, UnknownFormatError
from graphalike.graphs.parallel import Batch
from graphalike.graphs.records import Record


class HeaderlessError(UnknownFormatError):
    """A member of a folder that may be an edge list, or just as well a table of classes."""


def read(source: Source, job: Job) -> Iterator[Batch | Record]:
    if "\0" in source.head():
        raise UnknownFormatError(f"{source.where}: the file holds NUL bytes, so it is not a table.")
    molecules = smiles.by_header(source, job)
    edges = None if molecules else edge_layout.by_header(source)
    if not edges and (molecules := molecules or smiles.by_content(source)):
        return smiles.read_planned(source, job, molecules)
    if not edges:
        edges = edge_layout.plan_edges(source, sure=False)
        if source.member:
            raise HeaderlessError(f"{source.where}: the table has no known header.")
    return edge_list.read_planned(source, job, edges)
