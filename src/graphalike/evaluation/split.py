"""A benchmark's graphs: the test graphs are the queries, and the others are the database."""

from __future__ import annotations

import hashlib
import re
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError, quoted
from graphalike.formats.walking import natural_key
from graphalike.graphs.data import GraphData

_ROLES = {"test": "test", "testing": "test"} | dict.fromkeys(
    ("train", "training", "val", "valid", "validation"), "train"
)


class Split(NamedTuple):
    queries: GraphData
    database: GraphData

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.queries), len(self.database)

    def mean_sizes(self) -> NDArray[np.float64]:
        """The mean node count of each pair, by which a similarity scales a distance."""
        return np.maximum(np.add.outer(self.queries.node_counts, self.database.node_counts), 1) / 2

    def digest(self) -> str:
        """Changes with any node, edge or label."""
        digest = hashlib.sha256()
        for data in self:
            nodes, edges = data.node_labels, data.edge_labels
            facts = len(data), data.directed, nodes.vocabulary, edges.vocabulary
            digest.update(repr(facts).encode())
            for part in data.node_offsets, data.edge_offsets, data.edges, nodes.codes, edges.codes:
                digest.update(part.tobytes())
        return digest.hexdigest()[:32]


def split_by_file(data: GraphData) -> Split:
    """Tell the graphs apart by their paths, as in train/12.gexf or zinc_test.smi.

    Each part is ordered by path, 2 before 10, and then as its files are.
    """
    files = list(data.columns.get("file", ()))
    roles = {file: _role(file) for file in files}
    for file, role in roles.items():
        if role is None:
            raise GraphalikeError(
                f"{quoted(file)} is neither among the train graphs nor among the test graphs. "
                "Put it in a folder named train or test."
            )
    if {*roles.values()} != {"train", "test"}:
        raise GraphalikeError(
            "Evaluation needs a folder or an archive with both train and test graphs, in folders "
            "or files of those names."
        )
    keys = {file: natural_key(PurePosixPath(file)) for file in roles}
    order = sorted(range(len(files)), key=lambda i: keys[files[i]])
    test, train = ([i for i in order if roles[files[i]] == role] for role in ("test", "train"))
    return Split(data.take(np.array(test)), data.take(np.array(train)))


def _role(file: str) -> str | None:
    """A folder named for a role outranks a word in a longer name, such as train/test_12.gml."""
    parts = file.lower().split("/")[::-1]
    words = [word for part in parts for word in re.findall(r"[a-z]+", part)]
    return next((_ROLES[name] for name in (*parts, *words) if name in _ROLES), None)
