"""Why one node got its label."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from nodewise.api.answering import reused
from nodewise.api.predictions.prediction import Prediction
from nodewise.data import LabelsLike, Network
from nodewise.insight.explanation import Explanation, explain_node
from nodewise.methods.base import Method


def explain(
    network: Network,
    labels: LabelsLike,
    node: Hashable,
    method: str | Method = "auto",
    seed: int = 0,
    *,
    positive: Any = None,
    prediction: Prediction[Any] | None = None,
) -> Explanation:
    """The labelled nodes, neighbours and columns that moved a node's prediction.

    Args:
        node: the id of the node to explain.
        positive: as in ``classify``. The explanation is then of that class's or tag's probability. With
            tags it is otherwise of the likeliest.
        prediction: what ``classify`` or ``regress`` made of these labels, which saves fitting again.
    """
    network.require_one_machine("explain")
    position = int(network.positions([node])[0])
    prediction = reused(prediction, network, labels, method, seed, positive)
    question = prediction.question
    explanation = explain_node(
        question.network, prediction.estimator, prediction.answers, position, question.positive
    )
    return replace(explanation, warnings=prediction.warnings)
