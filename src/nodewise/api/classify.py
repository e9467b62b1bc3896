"""The main job."""

import os
from collections.abc import Sequence
from typing import Any

from nodewise.api.answering import answer
from nodewise.api.question import Question, sought_in
from nodewise.data import LabelsLike, Network
from nodewise.data.targets.kinds import classes_or_tags
from nodewise.data.targets.phrases import Classes
from nodewise.io.class_list import listed, read_classes
from nodewise.methods.base import Method


def classify(
    network: Network,
    labels: LabelsLike | None = None,
    method: str | Method = "auto",
    seed: int = 0,
    *,
    classes: "Classes | str | os.PathLike[str] | None" = None,
    positive: Any = None,
    coverage: float | None = None,
    precision: float | None = None,
    order: Sequence[Any] | None = None,
    group: str | None = None,
) -> Any:
    """Predict the class, or the tags, of every node that has none.

    Args:
        network: the nodes, their links and their features.
        labels: a dict or Series from id to a class or to a list of tags; or a list of the positives' ids.
        method: a name from ``nodewise methods``, or a configured ``nodewise.methods.Method``.
        seed: the same seed gives the same result.
        classes: the classes' names, a dict with a phrase for each, or a file of those. If the network was
            read with a text model, no label is then needed.
        positive: a class or tag to look for. Nodes are ranked by it, and flagged even if it is rare. It
            may be the only class that has labels.
        coverage: add to each node a set of classes that holds the true one this often, such as 0.9.
        precision: mark the predictions that can be accepted unchecked at this precision.
        order: the classes from the lowest to the highest, if they are steps of a scale.
        group: a column whose values, such as households or sites, are held out whole.

    Returns:
        A ``ClassPrediction`` or, for tags, a ``TagPrediction``.

    Example:
        >>> path = nodewise.Network(numpy.eye(6, k=1), ids=list("abcdef"))
        >>> nodewise.classify(path, {"a": "buyer", "f": "lapsed"}).labels.tolist()
        ['buyer', 'buyer', 'buyer', 'lapsed', 'lapsed', 'lapsed']
    """
    grouped = network if group is None else network.grouped_by(group)
    described = None if classes is None else read_classes(classes)
    target = classes_or_tags(network, labels, listed(order) if isinstance(order, str) else order, described)
    question = Question.about(grouped, target, sought_in(network, labels, positive))
    return answer(network, question, method, seed, coverage, precision)
