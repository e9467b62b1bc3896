"""Why one node got its label."""

from collections.abc import Hashable

from nodewise.api.classify import classify
from nodewise.api.prediction import Prediction
from nodewise.data import Labels, LabelsLike, Network
from nodewise.insight.explanation import Explanation, explain_node
from nodewise.methods.base import Method


def explain(
    network: Network,
    labels: LabelsLike,
    node: Hashable,
    method: str | Method = "auto",
    seed: int = 0,
    *,
    prediction: Prediction | None = None,
) -> Explanation:
    """The labelled nodes, neighbours and columns that moved a node's prediction.

    ``prediction``, ``classify``'s result for these labels, saves fitting again.
    """
    position, given = int(network.positions([node])[0]), Labels.of(network, labels)
    if prediction is None or not prediction.given.equals(given):
        prediction = classify(network, given, method, seed)
    return explain_node(network, given, prediction.outcome, position)
