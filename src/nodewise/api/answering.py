"""From a question to its prediction: the one path for classes, tags and numbers."""

from dataclasses import replace
from typing import Any

import numpy as np

from nodewise.api.predictions.decisions import Decisions
from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.api.predictions.of_tags import TagPrediction
from nodewise.api.predictions.prediction import Prediction
from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import Labels, LabelsLike, Network, Numbers, Tags
from nodewise.errors import InputError, option
from nodewise.methods.base import Method
from nodewise.methods.model import Answers, Model, Source
from nodewise.methods.outcome import assessed
from nodewise.methods.registry import resolve_method
from nodewise.validation.estimates.conformal import acceptance_threshold, set_rule
from nodewise.validation.estimates.of_classes import Assessment
from nodewise.validation.estimates.of_numbers import NumberAssessment
from nodewise.validation.estimates.of_tags import TagAssessment
from nodewise.validation.estimates.ranking import Ranking, judge_ranking
from nodewise.validation.intervals import bounded

_TAGS_DOUBTED, _INTERVALS_WIDENED = 0.3, 0.8
"""At nodes that are wholly unlike the labelled ones."""


def answer(
    network: Network,
    question: Question[Any],
    method: str | Method,
    seed: int,
    coverage: float | None = None,
    precision: float | None = None,
) -> Prediction[Any]:
    """Fit, predict and assess."""
    for name, share in (("coverage", coverage), ("precision", precision)):
        if share is not None and not 0 < share < 1:
            raise InputError(f"{option(name)} must lie between 0 and 1, such as 0.9, not {share}.")
    chosen, target = resolve_method(method), question.target
    name = method.casefold() if isinstance(method, str) else type(method).__name__
    if not network.on_one_machine and (not chosen.runs_on_cluster or question.positive is not None):
        what = f"The method {name}" if question.positive is None else "Looking for a positive class"
        raise InputError(f"{what} runs on one machine. On a cluster, `auto` and `ctk-a` predict every class.")
    if not issubclass(type(target), chosen.targets):
        raise InputError(
            f"The method {name} takes classes only, and these labels are {target.kind}. Use auto."
        )
    if (question.only_positives or isinstance(target, Tags)) and (coverage or precision):
        raise InputError(
            f"{option('coverage')} and {option('precision')} need labels of at least two classes, one a node."
        )
    if not len(target) and target.phrases and (coverage or precision):
        raise InputError(
            f"{option('coverage')} and {option('precision')} are promises that only labels can test. "
            "Label some nodes first."
        )
    model = Model.fit(question.adapted(chosen), question.network, target, seed, coverage or 0.9)
    if isinstance(target, Labels):
        return _of_classes(network, question, name, model, coverage, precision)
    answers, at_risk = _doubted(model, question)
    held_out = model.held_out(question.network), question.screening.reach, at_risk, network.only
    if isinstance(target, Tags):
        return TagPrediction(network, question, name, model, answers, TagAssessment.of(target, *held_out))
    return NumberPrediction(
        network, question, name, model, answers, NumberAssessment.of(target, *held_out), coverage or 0.9
    )


def reused(
    prediction: Prediction[Any] | None,
    network: Network,
    labels: LabelsLike,
    method: str | Method,
    seed: int,
    positive: Any,
) -> Prediction[Any]:
    """``prediction``, if it was made on this network from these labels; or else one that is."""
    if prediction is not None and prediction.is_for(network, labels, positive):
        return prediction
    if prediction is not None and positive is None and prediction.question.positive is not None:
        positive = prediction.given.classes[prediction.question.positive]
    if prediction is not None and isinstance(prediction.given, Numbers):
        labels = Numbers.of(network, labels)
    return answer(network, Question.of(network, labels, positive), method, seed)


def _of_classes(
    network: Network,
    question: Question[Labels],
    name: str,
    model: Model,
    coverage: float | None,
    precision: float | None,
) -> ClassPrediction:
    sought = question.positive
    answers, assessment = assessed(
        model, question.network, question.screening.reach, ranked=sought is not None
    )
    ranking = (
        None if sought is None else _ranking(network, answers, assessment, sought, question.only_positives)
    )
    if ranking is not None and question.screening.hindsight:
        ranking = replace(ranking, expected_at={}, expected_of_flagged=None)
    accept_from = None
    if precision is not None:
        accept_from = np.inf if question.screening.hindsight else acceptance_threshold(assessment, precision)
    decisions = Decisions(
        question.target.classes,
        positive=sought,
        flag_from=0.5 if ranking is None else ranking.threshold,
        sets=None if coverage is None else set_rule(assessment, coverage),
        accept_from=accept_from,
        ordered=question.target.ordered,
    )
    assessment = replace(assessment, decided=decisions.codes(assessment.probabilities))
    return ClassPrediction(network, question, name, model, answers, assessment, decisions, ranking, precision)


def _ranking(
    network: Network, answers: Answers, tried: Assessment, sought: int, only_positives: bool
) -> Ranking:
    wanted = (answers.sources != Source.GIVEN) & (True if network.only is None else network.only)
    to_predict = answers.values[wanted, sought]
    held_out, is_positive = tried.probabilities[:, sought], tried.labels.codes == sought
    if only_positives:
        held_out, is_positive = (
            np.r_[held_out, to_predict],
            np.r_[is_positive, np.zeros(len(to_predict), bool)],
        )
    return judge_ranking(tried.labels.classes[sought], to_predict, held_out, is_positive, only_positives)


def _doubted(model: Model, question: Question[Any]) -> tuple[Answers, float]:
    """Tags or numbers, made less sure where the labels do not reach; and the mean of that doubt."""
    network, target, reach = question.network, model.target, question.screening.reach
    answers = model.predict(network)
    if reach is None:
        return answers, 0.0
    usual = model.calibration.unknown(target)

    def humbled(span: range, values: Array, sources: Array, doubt: Array) -> Array:
        doubt = (doubt * (sources != Source.GIVEN))[:, None]
        if not isinstance(target, Numbers):
            return np.asarray(values + _TAGS_DOUBTED * doubt * (usual - values), np.float32)
        widened = values + _INTERVALS_WIDENED * doubt * (values - values[:, :1])
        return np.where(doubt > 0, bounded(target.scale, widened), values)

    rows, doubt = network.rows, reach.doubt(network.rows)
    mean = rows.sum(lambda _, part, sources: part[sources != Source.GIVEN].sum(), doubt, answers.sources)
    return answers._replace(values=rows.map(humbled, *answers, doubt)), float(mean) / max(
        len(network) - len(target), 1
    )
