"""What a reader is told, and what it tells the user."""

from __future__ import annotations

from dataclasses import dataclass, field

from graphalike.errors import GraphalikeError
from graphalike.graphs.labels import Labelling


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """The arguments of `read` that are not about labels; see there."""

    skip_invalid: bool = False
    format: str | None = None
    directed: bool | None = None
    smiles_column: str | None = None
    name_column: str | None = None
    graph_column: str | None = None
    nodes: str | None = None
    workers: int | None = None


@dataclass(slots=True)
class Report:
    """Filled in while reading."""

    skipped: list[str] = field(default_factory=list)
    """One line for each invalid record, with its file, place and cause."""
    passed_over: list[str] = field(default_factory=list)
    """Members of folders and archives that hold no graphs."""
    node_attributes: set[str] = field(default_factory=set)
    edge_attributes: set[str] = field(default_factory=set)
    """Both are as seen in the formats that leave the choice of labels to the user."""


@dataclass(frozen=True, slots=True)
class Job:
    labelling: Labelling
    options: ReadOptions
    report: Report

    def reject(self, problem: GraphalikeError | str) -> None:
        """Stop at an invalid record, or note it and return so that the reader goes on."""
        if not self.options.skip_invalid:
            raise InvalidRecordError(f"{problem} Fix it, or pass --skip-invalid.")
        self.report.skipped.append(str(problem))


class InvalidRecordError(GraphalikeError):
    """One record is wrong, and `skip_invalid` would go on without it."""
