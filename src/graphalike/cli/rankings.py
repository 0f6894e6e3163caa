"""The ways of ranking that `--by` and `--method` name."""

from pathlib import Path
from typing import Any

from graphalike.errors import GraphalikeError, quoted

DRESS_HELP = "dress takes settings: dress:l2, dress:cosine, dress:wasserstein, dress:20,labels."


def load_ranking(text: str, choices: str = "ged, dress") -> Any:
    """What `Index.search` takes as `by`: "ged", a `Dress` or a model."""
    if text.lower() == "ged":
        return "ged"
    from graphalike.index.by_dress import Dress

    if dress := Dress.named(text):
        return dress
    if not Path(text).is_file():
        raise GraphalikeError(f"{quoted(text)} is not {choices} or the file of a trained model.")
    import graphalike

    return graphalike.load_model(text)
