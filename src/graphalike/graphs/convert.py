"""Whatever a user passes as graphs becomes `GraphData` here, once."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.columns import Coded, Texts
from graphalike.graphs.data import GraphData, join
from graphalike.graphs.labels import Labelling
from graphalike.graphs.objects import as_records, is_graph
from graphalike.graphs.records import from_records

Item = tuple[str | None, int, Any]
"""The name that the user gave, if any; the position; the graph."""
Names = tuple[str, ...] | None

_ANY_LABELLING = Labelling()


class Converted:
    """Base of the public classes, whose graphs are arrays already."""

    __slots__ = ("data",)
    data: GraphData


def as_data(graphs: Any, labelling: Labelling) -> GraphData:
    """Convert one graph of any supported kind, an iterable of them, or a mapping from names."""
    if isinstance(graphs, GraphData):
        return _relabelled(graphs, labelling)
    if isinstance(graphs, Converted):
        return _relabelled(graphs.data, labelling)
    if is_graph(graphs):
        return from_records(as_records([("0", graphs)]), labelling)
    parts: list[GraphData] = []
    for convert, run in groupby(_items(graphs), lambda item: _converter(item[2])):
        parts.append(convert(list(run), labelling))
    return join(parts or [from_records([], labelling)])


def labels_of(data: GraphData) -> Labelling:
    """The choice by which to read graphs that will be compared with these by their labels."""
    if not len(data):
        return _ANY_LABELLING
    kept = data.labelling
    return Labelling(kept.node_label, kept.edge_label, largest_fragment=kept.largest_fragment)


def as_comparable(first: Any, second: Any, labelling: Labelling) -> tuple[GraphData, GraphData]:
    """Convert both. Where only one is converted already, its labels are the other's default."""
    ready = [graphs for graphs in (first, second) if isinstance(graphs, Converted)]
    if len(ready) == 1:
        labelling = labels_of(as_data(ready[0], labelling))
    return as_data(first, labelling), as_data(second, labelling)


def _items(graphs: Any) -> Iterable[Item]:
    if isinstance(graphs, Mapping):
        return ((str(name), i, graph) for i, (name, graph) in enumerate(graphs.items()))
    if hasattr(graphs, "to_data_list"):
        graphs = graphs.to_data_list()
    elif hasattr(graphs, "columns") and hasattr(graphs, "shape"):
        raise GraphalikeError("A whole table is not a list of graphs. Pass its column of SMILES.")
    elif isinstance(graphs, str | bytes) or not isinstance(graphs, Iterable):
        graphs = [graphs]
    return ((None, i, graph) for i, graph in enumerate(graphs))


def _converter(graph: Any) -> Any:
    if isinstance(graph, Converted):
        return _from_converted
    chem = sys.modules.get("rdkit.Chem")
    if isinstance(graph, str) or (chem is not None and isinstance(graph, chem.Mol)):
        return _from_molecules
    return _from_objects


def _from_objects(items: Sequence[Item], labelling: Labelling) -> GraphData:
    records = as_records((name or str(position), graph) for name, position, graph in items)
    for record, (name, _, _) in zip(records, items, strict=True):
        record.name = name or record.name
    return from_records(records, labelling)


def _from_converted(items: Sequence[Item], labelling: Labelling) -> GraphData:
    parts = []
    for name, _, graph in items:
        data = _relabelled(graph.data, labelling)
        parts.append(replace(data, names=Texts.of([name] * len(data))) if name else data)
    return join(parts)


def _from_molecules(items: Sequence[Item], labelling: Labelling) -> GraphData:
    from graphalike.graphs.molecules import molecule_labelling
    from graphalike.graphs.parallel import Batch, convert_batches

    molecules = [given.strip() if isinstance(given, str) else given for _, _, given in items]
    names = [name or _own_name(molecule) or str(position) for name, position, molecule in items]
    labelling = molecule_labelling(labelling, f"The molecule {quoted(names[0])}")
    places = [position for _, position, _ in items]
    parts = []
    for data, problems in convert_batches(Batch.cut(molecules, names, places), labelling):
        for place, problem in problems:
            if len(items) > 1:
                raise GraphalikeError(f"{place}: {problem}.")
            is_file = isinstance(molecules[0], str) and os.path.exists(molecules[0])  # noqa: PTH110
            advice = " Use `read` for a file, or `Index.open` for an index." if is_file else ""
            raise GraphalikeError(f"{problem[0].upper()}{problem[1:]}.{advice}")
        parts.append(data)
    return join(parts)


def _own_name(molecule: Any) -> str:
    if isinstance(molecule, str):
        return molecule.strip()
    return str(molecule.GetProp("_Name")) if molecule.HasProp("_Name") else ""


def _relabelled(data: GraphData, labelling: Labelling) -> GraphData:
    """Give converted graphs the labels asked for, or say that they did not keep them."""
    kept = data.labelling
    if not len(data) or labelling in (kept, _ANY_LABELLING):
        return data
    wanted = labelling.resolved(kept.node_label, kept.edge_label)
    # An index names its own attributes. A query that chose as many of its own is taken as it is.
    renamed = not (labelling.typed or data.molecular)
    lacking = [
        option
        for option in ("node_label", "edge_label", "node_features", "weight")
        if _lacks(getattr(kept, option), getattr(wanted, option), option, renamed)
    ]
    if data.molecular and (lacking or wanted.largest_fragment > kept.largest_fragment):
        from graphalike.graphs.molecules import relabel_molecules

        largest = wanted.largest_fragment or kept.largest_fragment
        return relabel_molecules(data, replace(wanted, largest_fragment=largest))
    for option in lacking:
        had, asked = (_as_argument(getattr(choice, option)) for choice in (kept, wanted))
        raise GraphalikeError(
            f"{quoted(data.names[0])} was read with {option}={had} and kept no other attribute, "
            f"so it cannot be compared by {option}={asked}. Read it again with that."
        )
    nodes, node_label = _narrowed(data.node_labels, kept.node_label, wanted.node_label)
    edges, edge_label = _narrowed(data.edge_labels, kept.edge_label, wanted.edge_label)
    narrowed = replace(kept, node_label=node_label, edge_label=edge_label)
    return replace(data, node_labels=nodes, edge_labels=edges, labelling=narrowed)


def _lacks(kept: Any, wanted: Any, option: str, renamed: bool) -> bool:
    if not wanted or wanted == kept:
        return False
    if not kept or option == "weight":
        return not (kept and renamed)
    if option != "node_features" and {*wanted} <= {*kept}:
        return False
    return not (renamed and len(wanted) == len(kept))


def _narrowed(labels: Coded, kept: Names, wanted: Names) -> tuple[Coded, Names]:
    """The labels made of only the `wanted` attributes, where those are among the `kept` ones."""
    if not wanted:
        return Coded.blank(len(labels.codes)), ()
    if kept is None or wanted == kept or not {*wanted} <= {*kept}:
        return labels, kept
    pick = itemgetter(*map(kept.index, wanted))
    whole: Iterable[Any] = labels.vocabulary if len(kept) > 1 else zip(labels.vocabulary)
    return Coded.of(map(pick, whole)).take(labels.codes.astype(np.int64)), wanted


def _as_argument(names: Names | str) -> str:
    if isinstance(names, tuple):
        return repr(list(names) if len(names) > 1 else names[0] if names else None)
    return repr(names)
