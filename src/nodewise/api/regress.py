"""Predicting a number."""

from typing import cast

import pandas as pd

from nodewise.api.answering import answer
from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.api.question import Question
from nodewise.data import GivenLabels, LabelsLike, Network, Numbers
from nodewise.data.targets.class_rules import kind_of_words, look_like_class_codes
from nodewise.data.targets.target import as_mapping
from nodewise.errors import InputError, is_at_terminal
from nodewise.methods.base import Method


def regress(
    network: Network,
    labels: LabelsLike,
    method: str | Method = "auto",
    seed: int = 0,
    *,
    coverage: float = 0.9,
    group: str | None = None,
) -> NumberPrediction:
    """Predict a value, with an interval, for every node that has none.

    Skewed, count and bounded targets need no option.

    Args:
        network: the nodes, their links and their features.
        labels: a dict or Series from id to a number.
        method: ``auto``, or a ``nodewise.methods.Method`` of your own that takes numbers.
        seed: the same seed gives the same result.
        coverage: how often an interval is to hold the true value.
        group: a column whose values, such as households or sites, are held out whole.

    Example:
        >>> prediction = nodewise.regress(network, {"ann": 41.5, "bob": 12.0, "cy": 30.25})
        >>> prediction.values, prediction.low, prediction.high  # in the order of network.ids
    """
    given = as_mapping(network, labels)
    if kind := kind_of_words(given.dropna() if isinstance(given, pd.Series) else given.values()):
        classify = "nodewise classify" if is_at_terminal() else "nodewise.classify"
        raise InputError(f"The labels are {kind}, not numbers. To predict them, use {classify}.")
    target = Numbers.of(network, labels)
    vouched = isinstance(labels, Numbers) or (isinstance(labels, GivenLabels) and labels.as_numbers)
    if not vouched and look_like_class_codes(target.values, target.name):
        insist = "--as-numbers" if is_at_terminal() else "nodewise.GivenLabels(labels, as_numbers=True)"
        raise InputError(
            f"The labels ({', '.join(f'{value:g}' for value in sorted(set(target.values))[:4])}) look like "
            f"classes, which `classify` predicts. If they really are amounts, pass {insist}."
        )
    question = Question.about(network if group is None else network.grouped_by(group), target)
    return cast(NumberPrediction, answer(network, question, method, seed, coverage))
