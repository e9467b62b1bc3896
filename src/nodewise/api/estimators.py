"""scikit-learn's interface. ``X`` is a column of ids, and the network is a parameter that clones share."""

from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from nodewise.api.classify import classify
from nodewise.api.regress import regress
from nodewise.compute.types import Array
from nodewise.data import GivenLabels, Network
from nodewise.data.targets.labels import position_of
from nodewise.errors import InputError
from nodewise.methods.base import Method


class _OnNodes(BaseEstimator):  # type: ignore[misc]
    def __init__(self, network: Network, method: str | Method = "auto", seed: int = 0) -> None:
        self.network, self.method, self.seed = network, method, seed

    def _nodes(self, X: Any) -> Array:
        if not isinstance(self.network, Network):
            raise InputError(
                "network must be a Network. For files, frames or graphs, call nodewise.read first."
            )
        ids = X.to_numpy() if isinstance(X, pd.DataFrame | pd.Series) else np.asarray(X, object)
        if ids.ndim > 2 or ids.shape[1:] not in ((), (1,)):
            raise InputError(f"X must be one column of the network's ids, not of shape {ids.shape}.")
        return self.network.positions(ids.ravel().tolist())

    def _labels(self, X: Any, values: list[Any], **kind: bool) -> GivenLabels:
        nodes = self._nodes(X)
        check_consistent_length(ids := self.network.ids[nodes].tolist(), values)
        labels = GivenLabels(zip(ids, values, strict=True), **kind)  # type: ignore[arg-type]
        if any(labels[node] != value for node, value in zip(ids, values, strict=True) if value == value):
            raise InputError("X names a node twice, with different labels. Keep one.")
        return labels

    def _answers(self, X: Any) -> Array:
        check_is_fitted(self, "prediction_")
        answers: Array = self.prediction_.answers.values[self._nodes(X)]
        return answers


class NodeClassifier(ClassifierMixin, _OnNodes):  # type: ignore[misc]
    """``nodewise.classify``. ``y`` is a class for each id, or an indicator matrix of tags.

    A node that it was fitted on keeps its label, so score it on others. ``prediction_`` has the whole result.

    Example:
        >>> cross_val_score(nodewise.NodeClassifier(network), ids, classes, cv=5)
    """

    def fit(self, X: Any, y: Any) -> Self:
        y = y.toarray() if sp.issparse(y) else y
        cells = np.asarray(y, object)
        if not cells.size or pd.isna(cells).any() or (cells == "").any():
            raise InputError("y is empty, or has missing values. Fit on the labelled ids only.")
        if (kind := type_of_target(y)) not in ("binary", "multiclass", "multilabel-indicator"):
            raise InputError(
                f"y must be a class for each id or an indicator matrix of tags, and is {kind}. "
                "For numbers, use NodeRegressor."
            )
        self.multi_label_ = kind == "multilabel-indicator"
        if self.multi_label_:
            self.classes_ = np.arange(cells.shape[1])
            values = [np.flatnonzero(row).tolist() for row in np.asarray(y)]
        else:
            self.classes_, values = np.unique(y := column_or_1d(y)), y.tolist()
        labels = self._labels(X, values, as_classes=True)
        self.prediction_ = classify(self.network, labels, self.method, self.seed)
        return self

    def predict_proba(self, X: Any) -> Array:
        answers = self._answers(X)
        probabilities = np.zeros((len(answers), len(self.classes_)))
        probabilities[:, [position_of(name, self.classes_) for name in self.prediction_.classes]] = answers
        return probabilities

    def predict(self, X: Any) -> Array:
        probabilities = self.predict_proba(X)
        if self.multi_label_:
            return np.asarray(self.prediction_.assessment.chosen(probabilities), int)
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])


class NodeRegressor(RegressorMixin, _OnNodes):  # type: ignore[misc]
    """``nodewise.regress``. ``y`` is a number for each id, and ``prediction_`` has the whole result."""

    def fit(self, X: Any, y: Any) -> Self:
        labels = self._labels(X, column_or_1d(y).tolist(), as_numbers=True)
        self.prediction_ = regress(self.network, labels, self.method, self.seed)
        return self

    def predict(self, X: Any) -> Array:
        return self._answers(X)[:, 0]
