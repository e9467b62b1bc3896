"""A node's answer with other nodes' labels hidden from the fitted model, one at a time."""

from dataclasses import replace

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Numbers, Target
from nodewise.methods.estimator import Answers, Estimator, Source

_LARGE = 1_000_000
"""Nodes times classes."""
_MANY_CLASSES, _CONTENDERS = 32, 7


def is_large(network: Network, labels: Target) -> bool:
    return len(network) * labels.width > _LARGE


def answers_without(
    network: Network, model: Estimator, predicted: Answers, node: int, others: Array, sought: int | None
) -> Array:
    """The answer without the node's own label; then, if the method can tell, without each of ``others``."""
    labels, answer = model.target, np.asarray(predicted.values[[node]])
    hidden = [np.array([node]), *(np.array([node, other]) for other in others)]
    if predicted.sources[node] == Source.GIVEN:
        if (unseen := model.predict_without(network, hidden[:1], node)) is None:
            return answer
        answer = unseen
    if not len(others):
        return answer
    columns = np.arange(answer.shape[1])
    if isinstance(labels, Labels) and labels.width > _MANY_CLASSES and is_large(network, labels):
        merged, places = _contenders(labels, answer[0], sought)
        if (predictor := model.predictor.for_fewer(merged)) is not None:
            model, columns = replace(model, target=merged, predictor=predictor), places
    rerun = model.predict_without(network, hidden, node)
    return answer if rerun is None else _moved_like(labels, rerun[:, columns], answer)


def _contenders(labels: Labels, answer: Array, sought: int | None) -> tuple[Labels, Array]:
    """The labels with all but the likeliest classes as one; and each class's new number.

    Every class costs a pass over the links for each hidden label, and most have no part in this answer.
    """
    kept = np.argsort(np.where(np.arange(labels.width) == sought, -np.inf, -answer), kind="stable")[
        :_CONTENDERS
    ]
    places = np.full(labels.width, _CONTENDERS)
    places[kept] = np.arange(_CONTENDERS)
    return replace(labels, values=places[labels.codes], classes=np.arange(_CONTENDERS + 1)), places


def _moved_like(labels: Target, rerun: Array, answer: Array) -> Array:
    """What was done to the first answer since, such as doubt far from the labels, is done to all."""
    if isinstance(labels, Numbers):
        return np.asarray(rerun + answer - rerun[:1])
    scaled: Array = (rerun + 1e-30) * (answer / (rerun[:1].astype(float) + 1e-30))
    return scaled / scaled.sum(axis=1, keepdims=True) if isinstance(labels, Labels) else np.minimum(scaled, 1)
