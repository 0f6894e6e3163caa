"""Find the graphs most like this one, and see why."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphalike.distance.compare import ged as ged
    from graphalike.distance.compare import mcs as mcs
    from graphalike.distance.costs import Costs as Costs
    from graphalike.distance.edits import Edit as Edit
    from graphalike.distance.match import CommonSubgraph as CommonSubgraph
    from graphalike.distance.match import Match as Match
    from graphalike.distance.pairwise import pairwise as pairwise
    from graphalike.distance.table import NearPairs as NearPairs
    from graphalike.distance.table import Table as Table
    from graphalike.errors import GraphalikeError as GraphalikeError
    from graphalike.evaluation.methods import Method as Method
    from graphalike.evaluation.protocol import Evaluation as Evaluation
    from graphalike.evaluation.protocol import evaluate as evaluate
    from graphalike.fingerprints.dress import dress as dress
    from graphalike.fingerprints.dress import fingerprint as fingerprint
    from graphalike.fingerprints.transformer import FingerprintTransformer as FingerprintTransformer
    from graphalike.formats.reading import SkippedRecordsWarning as SkippedRecordsWarning
    from graphalike.formats.reading import read as read
    from graphalike.graphs.graphset import Graph as Graph
    from graphalike.graphs.graphset import GraphSet as GraphSet
    from graphalike.index.by_dress import Dress as Dress
    from graphalike.index.hits import Hit as Hit
    from graphalike.index.hits import Hits as Hits
    from graphalike.index.index import Index as Index
    from graphalike.learn.architecture import Architecture as Architecture
    from graphalike.learn.model import Model as Model
    from graphalike.learn.model import OutOfRangeWarning as OutOfRangeWarning
    from graphalike.learn.model import load_model as load_model
    from graphalike.learn.training import train as train
    from graphalike.render.report import report as report

# Each name loads on first use, so that `import graphalike` and `--help` stay instant.
_HOMES = {
    "CommonSubgraph": "distance.match",
    "Costs": "distance.costs",
    "Dress": "index.by_dress",
    "Edit": "distance.edits",
    "Evaluation": "evaluation.protocol",
    "FingerprintTransformer": "fingerprints.transformer",
    "Graph": "graphs.graphset",
    "GraphSet": "graphs.graphset",
    "GraphalikeError": "errors",
    "Hit": "index.hits",
    "Hits": "index.hits",
    "Index": "index.index",
    "Match": "distance.match",
    "Method": "evaluation.methods",
    "NearPairs": "distance.table",
    "SkippedRecordsWarning": "formats.reading",
    "Table": "distance.table",
    "dress": "fingerprints.dress",
    "evaluate": "evaluation.protocol",
    "fingerprint": "fingerprints.dress",
    "ged": "distance.compare",
    "mcs": "distance.compare",
    "pairwise": "distance.pairwise",
    "read": "formats.reading",
    "report": "render.report",
    "Architecture": "learn.architecture",
    "Model": "learn.model",
    "OutOfRangeWarning": "learn.model",
    "load_model": "learn.model",
    "train": "learn.training",
}
# `help` and `import *` load every name listed here, so it has none whose extra is not installed.
_NEEDS = {"learn.": "torch", "fingerprints.transformer": "sklearn"}
__all__ = [
    name
    for name, home in _HOMES.items()
    if all(find_spec(library) for start, library in _NEEDS.items() if home.startswith(start))
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphalike' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"graphalike.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
