"""The main job."""

from typing import Any

import numpy as np

from nodewise.api.prediction import Prediction
from nodewise.api.question import Question
from nodewise.api.table import Decisions
from nodewise.data import LabelsLike, Network
from nodewise.errors import InputError, option
from nodewise.methods.base import Method
from nodewise.methods.model import Model, Source
from nodewise.methods.outcome import Outcome, assessed
from nodewise.methods.registry import resolve_method
from nodewise.validation.conformal import acceptance_threshold, set_rule
from nodewise.validation.ranking import Ranking, judge_ranking


def classify(
    network: Network,
    labels: LabelsLike,
    method: str | Method = "auto",
    seed: int = 0,
    *,
    positive: Any = None,
    coverage: float | None = None,
    precision: float | None = None,
    group: str | None = None,
) -> Prediction:
    """Predict the class of every node that has none.

    Args:
        network: the nodes, their links and their features.
        labels: a dict or Series from id to class.
        method: a name from ``nodewise methods``, or a configured ``nodewise.methods.Method``.
        seed: the same seed gives the same result.
        positive: a class to look for. Nodes are ranked by it and flagged even if it is rare. It may
            be the only class that has labels.
        coverage: add to each node a set of classes that holds the true one this often, such as 0.9.
        precision: mark the predictions that can be accepted unchecked at this precision.
        group: a column whose values, such as households or sites, are held out whole.
    """
    for name, share in (("coverage", coverage), ("precision", precision)):
        if share is not None and not 0 < share < 1:
            raise InputError(f"{option(name)} must lie between 0 and 1, such as 0.9, not {share}.")
    model, name = (
        resolve_method(method),
        method.casefold() if isinstance(method, str) else type(method).__name__,
    )
    if not network.on_one_machine and (not model.runs_on_cluster or positive is not None):
        what = f"The method {name}" if positive is None else "Looking for a positive class"
        raise InputError(f"{what} runs on one machine. On a cluster, `auto` and `ctk-a` predict every class.")
    question = Question.of(network if group is None else network.grouped_by(group), labels, positive)
    if question.only_positives and (coverage or precision):
        raise InputError(
            f"{option('coverage')} and {option('precision')} need labels of at least two classes."
        )
    fitted = Model.fit(question.adapted(model), question.network, question.target, seed)
    sought = question.positive
    outcome = assessed(fitted, question.network, question.screening.reach, ranked=sought is not None)
    ranking = None if sought is None else _ranking(network, outcome, sought, question.only_positives)
    decisions = Decisions(
        question.target.classes,
        positive=sought,
        flag_from=0.5 if ranking is None else ranking.threshold,
        sets=None if coverage is None else set_rule(outcome.assessment, coverage),
        accept_from=None if precision is None else acceptance_threshold(outcome.assessment, precision),
    )
    return Prediction(network, question, name, outcome, decisions, ranking, precision)


def reused(
    prediction: Prediction | None,
    network: Network,
    labels: LabelsLike,
    method: str | Method,
    seed: int,
    positive: Any,
) -> Prediction:
    """``prediction``, if it was made on this network from these labels; or else one that is."""
    if prediction is None:
        return classify(network, labels, method, seed, positive=positive)
    if positive is None and prediction.ranking is not None:
        positive = prediction.ranking.positive
    return (
        prediction
        if prediction.answers(network, labels, positive)
        else classify(network, labels, method, seed, positive=positive)
    )


def _ranking(network: Network, outcome: Outcome, sought: int, only_positives: bool) -> Ranking:
    wanted = (outcome.sources != Source.GIVEN) & (True if network.only is None else network.only)
    to_predict = outcome.probabilities[wanted, sought]
    tried = outcome.assessment
    held_out, is_positive = tried.probabilities[:, sought], tried.labels.codes == sought
    if only_positives:
        held_out, is_positive = (
            np.r_[held_out, to_predict],
            np.r_[is_positive, np.zeros(len(to_predict), bool)],
        )
    return judge_ranking(tried.labels.classes[sought], to_predict, held_out, is_positive, only_positives)
