"""What a search by edit distance keeps about each graph, besides the graph itself."""

from typing import Any

from numpy.typing import NDArray

from graphalike.distance.screen import profiles_of
from graphalike.distance.shapes import shape_hashes
from graphalike.fingerprints.sketch import sketches_of
from graphalike.graphs.data import GraphData

# Raise this whenever the arrays would change, so that stored ones are computed anew.
VERSION = 2

Summary = dict[str, NDArray[Any]]


def summarise(data: GraphData) -> Summary:
    """Arrays with one row a graph, which depends only on that graph and its label codes."""
    return {"profile": profiles_of(data), "sketch": sketches_of(data), "shape": shape_hashes(data)}
