"""What a search returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

from graphalike.distance.compare import ged
from graphalike.distance.costs import Costs
from graphalike.distance.match import Match
from graphalike.graphs.data import GraphData
from graphalike.graphs.graphset import Graph
from graphalike.index.nearest import Found
from graphalike.index.ranked import Scored


@dataclass(frozen=True, eq=False)
class Hit:
    """One graph that a search found. `distance` is the cost of a real edit path to it.

    A search by fingerprints or by a model gives a `score` instead; larger is more alike.
    """

    name: str
    position: int
    distance: float | None
    lower_bound: float | None
    score: float | None
    _library: GraphData = field(repr=False)

    @property
    def exact(self) -> bool:
        return self.distance is not None and self.distance == self.lower_bound

    @property
    def graph(self) -> Graph:
        return Graph(self._library.take(slice(self.position, self.position + 1)))

    @property
    def columns(self) -> dict[str, str]:
        """The other values that came with the graph, such as a molecule's "smiles"."""
        return {title: column[self.position] for title, column in self._library.columns.items()}

    def _repr_svg_(self) -> str | None:
        return self.graph._repr_svg_()


class Hits(Sequence[Hit]):
    """The hits of one query, nearest first; equally near ones are in order of position."""

    def __init__(
        self,
        queries: GraphData,
        query: int,
        library: GraphData,
        costs: Costs,
        found: Found | Scored,
    ) -> None:
        self._queries, self._query, self._library, self._found = queries, query, library, found
        self.costs = costs

    @property
    def complete(self) -> bool:
        """Whether the search is proven to have missed nothing."""
        return self._found.complete

    @property
    def query(self) -> Graph:
        return Graph(self._queries.take(slice(self._query, self._query + 1)))

    def __len__(self) -> int:
        return len(self._found.positions)

    @overload
    def __getitem__(self, rank: int) -> Hit: ...
    @overload
    def __getitem__(self, rank: slice) -> list[Hit]: ...
    def __getitem__(self, rank: int | slice) -> Hit | list[Hit]:
        if isinstance(rank, slice):
            return [self[i] for i in range(len(self))[rank]]
        found, library = self._found, self._library
        position = found.positions[rank].item()
        name = library.names[position]
        if isinstance(found, Scored):
            return Hit(name, position, None, None, found.scores[rank].item(), library)
        distance, lower_bound = found.distance[rank].item(), found.lower_bound[rank].item()
        return Hit(name, position, distance, lower_bound, None, library)

    def match(self, rank: int, timeout: float | None = 10.0) -> Match:
        """The edits from the query to `self[rank]`. A search keeps none, so this solves anew."""
        return ged(self.query, self[rank].graph, costs=self.costs, timeout=timeout)

    def to_pandas(self) -> Any:
        """A data frame with a row for each hit, the graphs' own columns last."""
        import pandas as pd

        found, library = self._found, self._library
        positions = found.positions
        table: dict[str, Any] = {"name": list(library.names.take(positions)), "position": positions}
        if isinstance(found, Scored):
            table["score"] = found.scores
        else:
            table |= {"distance": found.distance, "lower_bound": found.lower_bound}
            table["exact"] = found.distance == found.lower_bound
        for title, column in library.columns.items():
            while title in table:
                title += "_"
            table[title] = list(column.take(positions))
        return pd.DataFrame(table)

    def _repr_html_(self) -> str:
        from graphalike.render.report import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        proof = "complete" if self.complete else "not proven complete"
        return f"<Hits: {len(self)}, {proof}: {self[:3]}{'...' if len(self) > 3 else ''}>"
