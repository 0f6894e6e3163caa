"""The options that say how to read graphs, and reading by them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphalike.cli.output import note
from graphalike.errors import GraphalikeError, quoted

if TYPE_CHECKING:
    from graphalike.formats.job import ReadOptions, Report
    from graphalike.graphs.data import GraphData
    from graphalike.graphs.labels import Labelling

_EXTENSION = re.compile(r"\.[a-z]{2,}[0-9]?$")


def _label(description: str, metavar: str = "NAMES") -> Any:
    return typer.Option(metavar=metavar, help=description, rich_help_panel="Labels")


def _reading(description: str, *flags: str, metavar: str | None = None) -> Any:
    return typer.Option(*flags, metavar=metavar, help=description, rich_help_panel="Reading")


@dataclass(frozen=True)
class Input:
    """Every reading option of `graphalike.read`. What reading finds out goes to standard error."""

    node_label: Annotated[
        str | None, _label("Node attributes that must match, with commas between, or 'none'.")
    ] = None
    edge_label: Annotated[str | None, _label("The same for edges.")] = None
    node_features: Annotated[str | None, _label("Numeric node attributes, for models.")] = None
    weight: Annotated[str | None, _label("An edge weight, for fingerprints.", "NAME")] = None
    largest_fragment: Annotated[
        bool, _reading("Drop counter-ions and solvents.", "--largest-fragment")
    ] = False
    skip_invalid: Annotated[
        bool, _reading("Go on past invalid records, and list them.", "--skip-invalid")
    ] = False
    directed: Annotated[
        bool | None,
        _reading("Read edge lists as directed, or drop direction.", "--directed/--undirected"),
    ] = None
    input_format: Annotated[
        str | None, _reading("The format, where the file does not show it.", metavar="NAME")
    ] = None
    smiles_column: Annotated[str | None, _reading("The column of SMILES.", metavar="TITLE")] = None
    name_column: Annotated[str | None, _reading("The column of names.", metavar="TITLE")] = None
    graph_column: Annotated[
        str | None, _reading("The column that says which graph an edge is in.", metavar="TITLE")
    ] = None
    nodes: Annotated[str | None, _reading("The node table of an edge list.", metavar="FILE")] = None

    def labelling(self) -> "Labelling":
        """The choice that the user typed."""
        from graphalike.graphs.labels import DEFAULT, Labelling

        return Labelling.of(
            DEFAULT if self.node_label is None else _names(self.node_label),
            DEFAULT if self.edge_label is None else _names(self.edge_label),
            _names(self.node_features or ""),
            self.weight,
            self.largest_fragment,
        )

    def agreed(self, remembered: "Labelling", owner: str) -> "Labelling":
        """The choice of an index or a model. The user may repeat it, but not contradict it."""
        typed = self.labelling()
        for field in fields(typed):
            ours, theirs = getattr(typed, field.name), getattr(remembered, field.name)
            if field.compare and ours not in (field.default, theirs):
                flag = f"--{field.name.replace('_', '-')}"
                had = ",".join(theirs) if isinstance(theirs, tuple) else theirs
                made = f"with {flag} {had}" if had else f"with no {flag}"
                raise GraphalikeError(f"{owner} was made {made}. Leave that option out.")
        return remembered

    def chunks(
        self, paths: Sequence[str], workers: int | None = None, like: "Labelling | None" = None
    ) -> "Iterator[GraphData]":
        """Stream files. `like` is what an index or a model remembers; it replaces typed labels."""
        from graphalike.formats.job import Report
        from graphalike.formats.reading import read_chunks

        if len(paths) == 1 and is_stored(paths[0]):
            yield from _stored_chunks(paths[0], like or self.labelling())
            return
        report = Report()
        yield from read_chunks(paths, like or self.labelling(), self._options(workers), report)
        _tell_what_was_left_out(report)
        if like is None and (self.node_label, self.edge_label, self.node_features) == (None,) * 3:
            _tell_what_does_not_count(report, _listed(paths, 3))

    def read(
        self, paths: Sequence[str], workers: int | None = None, like: "Labelling | None" = None
    ) -> "GraphData":
        from graphalike.graphs.data import join

        return join(list(self.chunks(paths, workers, like)))

    def read_either(
        self, text: str, workers: int | None = None, like: "Labelling | None" = None
    ) -> "GraphData":
        """Read a file, one graph of it (FILE::NAME) or, failing both, a SMILES string."""
        from graphalike.graphs.convert import as_data

        path, marked, name = text.partition("::")
        if marked and not os.path.exists(text):  # noqa: PTH110
            return _named(self.chunks([path], workers, like), name, path)
        if names_a_file(text):
            return self.read([text], workers, like)
        try:
            return as_data(text, like or self.labelling())
        except GraphalikeError as error:
            _, invalid, cause = str(error).partition(" is not valid SMILES")
            if not invalid:
                raise
            raise GraphalikeError(
                f"{quoted(text)} is neither a file nor valid SMILES{cause}"
            ) from None

    def read_query(
        self,
        text: str,
        labelling: "Labelling | None" = None,
        directed: bool = False,
        workers: int | None = None,
    ) -> "GraphData":
        """Read a second input, for graphs of this labelling and direction if they are given."""
        from graphalike.formats.layout import MissingColumnError

        # The format and the node table describe the first input; its columns may not be here.
        plain = replace(self, input_format=None, nodes=None, directed=directed or self.directed)
        try:
            return plain.read_either(text, workers, labelling)
        except MissingColumnError:
            if text == "-":
                raise
            plain = replace(plain, smiles_column=None, name_column=None, graph_column=None)
            return plain.read_either(text, workers, labelling)

    def read_second(
        self, text: str, first: str, rows: "GraphData", workers: int | None = None
    ) -> "GraphData":
        """Read what `rows` will be compared with. An index lends it its labels and direction."""
        from graphalike.graphs.convert import labels_of
        from graphalike.graphs.records import FixedAttributesError

        if is_stored(first.partition("::")[0]) and not is_stored(text.partition("::")[0]):
            try:
                return self.read_query(text, labels_of(rows), rows.directed, workers)
            except FixedAttributesError:
                # Such a format has its own name for the label.
                if text == "-":
                    raise
        return self.read_query(text, workers=workers)

    def _options(self, workers: int | None) -> "ReadOptions":
        from graphalike.formats.job import ReadOptions

        return ReadOptions(
            skip_invalid=self.skip_invalid,
            format=self.input_format,
            directed=self.directed,
            smiles_column=self.smiles_column,
            name_column=self.name_column,
            graph_column=self.graph_column,
            nodes=self.nodes,
            workers=workers,
        )


def is_stored(path: str) -> bool:
    from graphalike.index.folder import is_index

    # Unlike pathlib, these take any text, such as a SMILES too long to be a file's name.
    path = os.path.expanduser(path)  # noqa: PTH111
    return os.path.isdir(path) and is_index(Path(path))  # noqa: PTH112


def _stored_chunks(path: str, labelling: "Labelling") -> "Iterator[GraphData]":
    from graphalike.graphs.convert import as_data
    from graphalike.index.index import Index
    from graphalike.index.storage import in_blocks

    data = Index.open(path).graphs.data
    if not len(data):
        raise GraphalikeError(f"{path}: the index holds no graphs.")
    return (as_data(block, labelling) for block in in_blocks(data) if len(block))


def names_a_file(text: str) -> bool:
    """Whether an argument is meant as a path, even a wrong one, rather than as SMILES."""
    if text == "-" or text.startswith(("example:", "~", "/", "./", "../")):
        return True
    # Only aromatic atoms are written in lower case.
    extension = _EXTENSION.search(text)
    return os.path.exists(text) or bool(extension and extension[0].strip(".bcnops0123456789"))  # noqa: PTH110


def _named(chunks: Iterable["GraphData"], name: str, path: str) -> "GraphData":
    import numpy as np

    from graphalike.graphs.data import join

    data = join([x.take(np.flatnonzero([title == name for title in x.names])) for x in chunks])
    if not len(data):
        raise GraphalikeError(f"{path}: no graph is named {quoted(name)}.")
    return data


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    return [] if text.lower() == "none" else names


def _tell_what_does_not_count(report: "Report", where: str) -> None:
    seen = {"--node-label": report.node_attributes, "--edge-label": report.edge_attributes}
    choices = [f"for {flag}: {_listed(sorted(names), 12)}" for flag, names in seen.items() if names]
    if choices:
        note(f"{where}: only structure counts. Attributes {'; '.join(choices)}.")


def _tell_what_was_left_out(report: "Report") -> None:
    for problem in report.skipped:
        note(f"Skipped {problem}")
    if report.skipped:
        note(f"Invalid records skipped: {len(report.skipped)}.")
    if report.passed_over:
        note(f"Passed over, as holding no graphs: {_listed(report.passed_over, 3)}.")


def _listed(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + f" and {len(items) - most} more" * (len(items) > most)
