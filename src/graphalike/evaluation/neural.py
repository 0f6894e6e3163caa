"""Models in an evaluation. PyTorch is imported only if there is one."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from graphalike.errors import GraphalikeError, quoted
from graphalike.graphs.data import GraphData
from graphalike.graphs.graphset import GraphSet

if TYPE_CHECKING:
    from graphalike.learn.architecture import Architecture
    from graphalike.learn.model import Model

# The published protocol: a quarter of the database validates, and the rest trains, unedited.
VALIDATION = 0.25
SETTINGS: dict[str, dict[str, Any]] = {
    "performer": {"attention": "performer"},
    "no-fusion": {"fusion": False},
    "no-graph-level": {"graph_level": False},
    "no-node-level": {"node_level": False},
}


@dataclass(frozen=True)
class Trainee:
    """An architecture that is trained on the database before it ranks it."""

    architecture: Architecture
    meaning: ClassVar[str] = "similarity"

    @staticmethod
    def of(architecture: Architecture) -> Trainee:
        from graphalike.learn.networks import network_class

        return Trainee(network_class(architecture).complete(architecture))

    def model(
        self, database: GraphData, minutes: float, seed: int, workers: int, stem: Path | None
    ) -> Model:
        """Train, carry on training, or open the model that the files at `stem` hold."""
        from graphalike.learn.model import load_model
        from graphalike.learn.training import train

        if stem and stem.with_suffix(".safetensors").exists():
            return load_model(stem.with_suffix(".safetensors"))
        model = train(
            GraphSet(database),
            architecture=self.architecture,
            minutes=minutes,
            edited_copies=False,
            validation=VALIDATION,
            seed=seed,
            checkpoint=stem and stem.with_suffix(".checkpoint"),
            workers=workers,
        )
        if stem:
            model.save(stem.with_suffix(".safetensors"))
            stem.with_suffix(".checkpoint").unlink(missing_ok=True)
        return model


def score_with(model: Model, workers: int | None, queries: GraphSet, database: GraphSet) -> Any:
    """On as many cores as the other methods get."""
    return model.score(queries, database, workers)


def architecture_named(text: str) -> Architecture | None:
    """Read "simgnn", or a form with settings such as "gfm:performer,no-fusion,64"; else None."""
    if not find_spec("torch"):
        return None
    from graphalike.learn.architecture import Architecture
    from graphalike.learn.networks import NETWORKS

    name, _, listed = text.partition(":")
    if name not in NETWORKS:
        return None
    settings: dict[str, Any] = {}
    for word in filter(None, map(str.strip, listed.split(","))):
        if word not in SETTINGS and not word.isdecimal():
            raise GraphalikeError(
                f"{quoted(word)} is no setting. Give a dimension or {', '.join(SETTINGS)}."
            )
        settings |= SETTINGS.get(word) or {"dimension": int(word)}
    return Architecture(name, **settings)


def architecture_names() -> str:
    if not find_spec("torch"):
        return "after pip install 'graphalike[learn]'"
    from graphalike.learn.networks import NETWORKS

    return ", ".join(NETWORKS)


def is_architecture(given: Any) -> bool:
    return _is_instance(given, "architecture", "Architecture")


def is_model(given: Any) -> bool:
    return _is_instance(given, "model", "Model")


def _is_instance(given: Any, module: str, name: str) -> bool:
    """Nothing is an instance of a class that was never imported."""
    return isinstance(given, getattr(sys.modules.get(f"graphalike.learn.{module}"), name, ()))
