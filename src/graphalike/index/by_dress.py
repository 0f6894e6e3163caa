"""Ranking by DRESS fingerprints."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.fingerprints.dress import PERCENTILES, column_names, fingerprint, label_ranks
from graphalike.graphs.data import GraphData
from graphalike.index.rankers import Embedding

Metric = Literal["l1", "l2", "cosine", "wasserstein"]

KEY_PREFIX = "dress 1 "
"""Raise the number whenever fingerprints change, so that stored ones are no longer used."""


@dataclass(frozen=True)
class Dress:
    """How fingerprints are compared; `by="dress"` stands for `by=Dress()`.

    "wasserstein" is the mean absolute difference of the percentiles alone: the earth mover's
    distance between the distributions that they describe. `label_weights` weighs edges by the
    labels of their ends, ranked by frequency when an index first computes these fingerprints.
    """

    metric: Metric = "l1"
    percentiles: int = PERCENTILES
    label_weights: bool = False

    def __post_init__(self) -> None:
        if self.metric not in get_args(Metric):
            choices = ", ".join(get_args(Metric))
            raise GraphalikeError(f"{self.metric!r} is not a metric. Choose from {choices}.")
        if not isinstance(self.label_weights, bool):
            raise GraphalikeError(f"label_weights is True or False, not {self.label_weights!r}.")
        column_names(self.percentiles)

    @staticmethod
    def named(text: str) -> Dress | None:
        """Read "dress", or a form with settings such as "dress:l2,20,labels"; else None."""
        name, _, listed = text.lower().partition(":")
        if name != "dress":
            return None
        settings: dict[str, Any] = {}
        for word in filter(None, map(str.strip, listed.split(","))):
            if word == "labels":
                settings["label_weights"] = True
            elif word.isdecimal():
                settings["percentiles"] = int(word)
            else:
                settings["metric"] = word
        return Dress(**settings)

    def __str__(self) -> str:
        unusual = {
            self.metric: self.metric != "l1",
            str(self.percentiles): self.percentiles != PERCENTILES,
            "labels": self.label_weights,
        }
        return f"dress:{','.join(word for word, shown in unusual.items() if shown)}".rstrip(":")

    def embedding(
        self, data: GraphData, keys: Iterable[str] = (), workers: int | None = None
    ) -> Embedding:
        """The fingerprints of an index, with the label ranks that one of its `keys` has frozen."""
        frozen = [_settings(key)[-1] for key in keys if Dress.of_key(key) == self]
        ranks = label_ranks(data, next(filter(None, frozen), self.label_weights))
        settings = [self.metric, int(self.percentiles), self.label_weights, ranks]
        key = KEY_PREFIX + json.dumps(settings)
        metric = "l1" if self.metric == "wasserstein" else self.metric
        return Embedding(key, metric, partial(self._compute, ranks, workers))

    @staticmethod
    def of_key(key: str) -> Dress | None:
        """The settings behind an embedding's key, if they are those of DRESS."""
        if not key.startswith(KEY_PREFIX):
            return None
        return Dress(*_settings(key)[:-1])

    def _compute(
        self, ranks: tuple[Hashable, ...], workers: int | None, data: GraphData
    ) -> NDArray[np.float32]:
        rows = fingerprint(
            data, percentiles=self.percentiles, label_weights=ranks or False, workers=workers
        )
        if self.metric == "wasserstein":
            rows = rows[:, : self.percentiles] / self.percentiles
        return rows.astype(np.float32)


def _settings(key: str) -> list[Any]:
    """The fields of a `Dress`, and then its label ranks."""
    return list(json.loads(key.removeprefix(KEY_PREFIX)))
