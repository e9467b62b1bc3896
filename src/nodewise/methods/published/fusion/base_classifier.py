"""The classifier inside the ``svm-`` methods: our SVM, or any of scikit-learn's in its place."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from nodewise.compute import memory
from nodewise.compute.rows.partitions import LocalRows
from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.errors import InputError
from nodewise.methods.base import Effects, Setting
from nodewise.methods.published.fusion.support_vectors import Tournament
from nodewise.views.design import Design, feature_design

COSTS = (0.3, 1.0, 3.0, 0.1)
_LOGISTIC_COSTS = (3.0, 10.0, 30.0, 1.0)


@dataclass(frozen=True)
class WithBaseClassifier:
    """What the methods that train a classifier on a data matrix have in common.

    Args:
        classifier: None for the linear SVM, "logistic", or a scikit-learn classifier, used as configured.
        C: the cost of an error; tuned by default.
    """

    classifier: Any = field(default=None, kw_only=True)
    C: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.C is not None and not 0 < self.C < np.inf:
            raise InputError(f"C must be positive, not {self.C}.")
        if self.classifier in (None, "logistic"):
            return
        if not (hasattr(self.classifier, "fit") and hasattr(self.classifier, "predict")):
            raise InputError(
                f"classifier is 'logistic' or a scikit-learn classifier, not {self.classifier!r}."
            )
        if self.C is not None:
            raise InputError("C is for the built-in classifiers. Set it on your own classifier instead.")

    def costs(self) -> list[Setting]:
        if self.classifier not in (None, "logistic"):
            return [{}]
        tried = _LOGISTIC_COSTS if self.classifier else COSTS
        return [{"C": cost} for cost in (tried if self.C is None else [self.C])]

    def learn(
        self, design: Design, labels: Labels, settings: Sequence[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        """For each setting, the scores of ``nodes`` after training on the labelled rows of ``design``."""
        order = np.argsort(labels.codes, kind="stable")
        train, codes = design[labels.nodes[order]], labels.codes[order]
        test = design if nodes is None else design[nodes]
        for predict in self._models(train, codes, settings, seed):
            rows = LocalRows(len(test))
            scores = rows.map(lambda span, predict=predict: predict(test[span.start : span.stop]))
            yield with_absent_classes(scores, labels)

    def linear_effects(
        self, network: Network, labels: Labels, design: Design, setting: Setting, node: int
    ) -> Effects | None:
        """``column_effects``, from the final data matrix, which starts with the features."""
        features, order = feature_design(network), np.argsort(labels.codes, kind="stable")
        if (
            self.classifier not in (None, "logistic")
            or labels.counts.max() == len(labels)
            or not features.width
        ):
            return None
        train, codes = design[labels.nodes[order]], labels.codes[order]
        if self.classifier is None:
            tournament = Tournament(codes)
            weights = tournament.by_class(next(tournament.weights(train, [setting["C"]]))[0])
        else:
            weights = _logistic(setting["C"]).fit(train.matrix(), codes).coef_.T
            weights = np.c_[-weights, weights] / 2 if weights.shape[1] == 1 else weights
        (dense, sparse), split = np.split(weights, [design.dense.shape[1]]), features.dense.shape[1]
        return own_effects(
            features.row(node) * np.r_[dense[:split], sparse[: features.width - split]], labels
        )

    def _models(
        self, train: Design, codes: Array, settings: Sequence[Setting], seed: int
    ) -> Iterator[Callable[[Design], Array]]:
        counts = np.unique_counts(codes).counts
        if len(counts) == 1 or not train.width:
            shares = np.log(counts / len(codes), dtype=np.float32)
            yield from [lambda test: np.tile(shares, (len(test), 1))] * len(settings)
        elif self.classifier is None:
            tournament = Tournament(codes)
            for weights, biases in tournament.weights(train, [setting["C"] for setting in settings]):
                yield lambda test, w=weights, b=biases: tournament.scores(test.times(w) + b)  # type: ignore[misc]
        else:
            yield from (
                fitted_classifier(self.classifier, setting, train, codes, seed) for setting in settings
            )


def _logistic(cost: float) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=cost, max_iter=1000)


def fitted_classifier(classifier: Any, setting: Setting, train: Design, codes: Array, seed: int) -> Any:
    from sklearn.base import clone
    from sklearn.utils import get_tags

    model = _logistic(setting["C"]) if classifier == "logistic" else clone(classifier)
    unseeded = [name for name, value in model.get_params().items() if value is None]
    model.set_params(**{name: seed for name in unseeded if name.endswith("random_state")})

    def matrix(design: Design) -> Any:
        if design.sparse is None or get_tags(model).input_tags.sparse:
            return design.matrix()
        memory.require(8 * len(design) * design.width, f"{type(model).__name__}, which takes no sparse data,")
        return design.matrix().toarray()

    def predict(test: Design) -> Any:
        if hasattr(model, "predict_proba"):
            return np.log(model.predict_proba(matrix(test)) + 1e-3, dtype=np.float32)
        if not hasattr(model, "decision_function"):
            return (model.predict(matrix(test))[:, None] == model.classes_).astype(np.float32)
        decisions = model.decision_function(matrix(test)).astype(np.float32)
        return np.c_[-decisions, decisions] if decisions.ndim == 1 else decisions

    try:
        model.fit(matrix(train), codes)
        predict(train[:1])
    except ValueError as error:
        raise InputError(
            f"{type(model).__name__} cannot learn from {len(codes)} labels here: {error}"
        ) from error
    return predict


def with_absent_classes(scores: Array, labels: Labels) -> Array:
    """Scores of the classes that have labels, widened to all. The others come last."""
    if scores.shape[1] == labels.class_count:
        return scores
    widened = np.repeat(scores.min(axis=1, keepdims=True) - 1, labels.class_count, axis=1)
    widened[:, labels.counts > 0] = scores
    return widened


def own_effects(effects: Array, labels: Labels) -> tuple[Array, Array]:
    """``column_effects`` for a model that sees no neighbour's features, from the classes with labels."""
    widened = np.zeros((len(effects), labels.class_count), np.float32)
    widened[:, labels.counts > 0] = effects
    return widened, np.zeros_like(widened)


def sharing(settings: Sequence[Setting], name: str) -> Iterator[tuple[Any, list[Setting]]]:
    """Runs of settings with the same value of ``name``, which can share their data matrix."""
    return ((value, list(run)) for value, run in groupby(settings, lambda setting: setting[name]))
