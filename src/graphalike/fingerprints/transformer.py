"""Fingerprints as a step of a scikit-learn pipeline."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.fingerprints.dress import (
    PERCENTILES,
    LabelWeights,
    column_names,
    fingerprint,
    label_ranks,
)
from graphalike.graphs.convert import as_data
from graphalike.graphs.data import GraphData
from graphalike.graphs.labels import DEFAULT, LabelArgument, Labelling

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise GraphalikeError(
        "FingerprintTransformer needs scikit-learn: pip install 'graphalike[sklearn]'."
    ) from error


class FingerprintTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns graphs into the rows of `fingerprint`, whose parameters it shares.

    It takes whatever `GraphSet` does, or a table with one column of such graphs. `fit` learns
    only `label_ranks_`, the order of the labels for `label_weights`.
    """

    def __init__(
        self,
        percentiles: int = PERCENTILES,
        weight: str | None = None,
        label_weights: LabelWeights = False,
        node_label: LabelArgument = DEFAULT,
        workers: int | None = None,
    ) -> None:
        self.percentiles = percentiles
        self.weight = weight
        self.label_weights = label_weights
        self.node_label = node_label
        self.workers = workers

    def fit(self, graphs: Any, y: Any = None) -> FingerprintTransformer:
        self.label_ranks_ = (
            label_ranks(self._convert(graphs), self.label_weights) if self.label_weights else ()
        )
        return self

    def transform(self, graphs: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return fingerprint(
            self._convert(graphs),
            percentiles=self.percentiles,
            label_weights=self.label_ranks_ or False,
            workers=self.workers,
        )

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array(column_names(self.percentiles), dtype=object)

    def _convert(self, graphs: Any) -> GraphData:
        if getattr(graphs, "ndim", None) == 2:
            if graphs.shape[1] != 1:
                raise GraphalikeError(f"Expected one column of graphs but got {graphs.shape[1]}.")
            graphs = np.asarray(graphs)[:, 0]
        return as_data(graphs, Labelling.of(self.node_label, weight=self.weight))
