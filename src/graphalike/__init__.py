"""Find the graphs most like this one, and see why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphalike.errors import GraphalikeError as GraphalikeError
    from graphalike.fingerprints.dress import dress as dress
    from graphalike.fingerprints.dress import fingerprint as fingerprint
    from graphalike.fingerprints.transformer import FingerprintTransformer as FingerprintTransformer
    from graphalike.formats.reading import SkippedRecordsWarning as SkippedRecordsWarning
    from graphalike.formats.reading import read as read
    from graphalike.graphs.graphset import Graph as Graph
    from graphalike.graphs.graphset import GraphSet as GraphSet

# Each name loads on first use, so that `import graphalike` and `--help` stay instant.
_HOMES = {
    "FingerprintTransformer": "fingerprints.transformer",
    "Graph": "graphs.graphset",
    "GraphSet": "graphs.graphset",
    "GraphalikeError": "errors",
    "SkippedRecordsWarning": "formats.reading",
    "dress": "fingerprints.dress",
    "fingerprint": "fingerprints.dress",
    "read": "formats.reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphalike' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"graphalike.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
