"""From a question to its prediction: the one path for classes, tags and numbers."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nodewise.api.predictions.decisions import Decisions
from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.api.predictions.of_tags import TagPrediction
from nodewise.api.predictions.prediction import Prediction
from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import Labels, LabelsLike, Network, Numbers, Tags, Target
from nodewise.data.targets.alike import merged
from nodewise.errors import InputError, option
from nodewise.methods.base import Method
from nodewise.methods.estimator import Answers, Estimator, Source
from nodewise.methods.outcome import assessed
from nodewise.methods.registry import resolve_method
from nodewise.validation.estimates.conformal import Thresholds, acceptance_threshold, set_rule
from nodewise.validation.estimates.of_classes import Assessment
from nodewise.validation.estimates.of_numbers import NumberAssessment
from nodewise.validation.estimates.of_tags import TagAssessment
from nodewise.validation.estimates.ranking import Ranking, flag_threshold, judge_ranking
from nodewise.validation.intervals import bounded

_TAGS_DOUBTED, _INTERVALS_WIDENED = 0.3, 0.8
"""At nodes that are wholly unlike the labelled ones."""


class Tested(NamedTuple):
    labels: Target
    answers: Array
    """For each label, from a fit that had not seen it; or NaN."""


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
    if not (network.on_one_machine or chosen.runs_on_cluster):
        raise InputError(f"The method {name} runs on one machine. On a cluster, use `auto` or `ctk-a`.")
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
    estimator = Estimator.fit(question.adapted(chosen), question.network, target, seed, coverage or 0.9)
    answers, tested = (
        estimator.predict(question.network),
        Tested(target, estimator.held_out(question.network)),
    )
    return replace(
        concluded(network, question, name, estimator, answers, tested, coverage, precision), seed=seed
    )


def concluded(
    network: Network,
    question: Question[Any],
    name: str,
    estimator: Estimator,
    answers: Answers,
    tested: Tested,
    coverage: float | None,
    precision: float | None,
    kept: Thresholds | None = None,
) -> Prediction[Any]:
    """Assess some answers, and set the thresholds unless a saved model has ``kept`` them."""
    made, reach = (network, question, name, estimator), question.screening.reach
    if isinstance(tested.labels, Labels):
        seen = question.network.limited_to(network.only)
        ranked = question.positive is not None
        answers, assessment = assessed(
            seen, answers, tested.labels, tested.answers, estimator.hedge, reach, ranked
        )
        kept = kept or _thresholds(question, answers, assessment, coverage, precision)
        return ClassPrediction(
            *made, answers, *_decided(network, question, answers, assessment, kept), precision
        )
    answers, at_risk = _doubted(estimator, question, answers)
    held_out = tested.answers, reach, at_risk, None if kept else network.only
    if isinstance(tested.labels, Tags):
        of_tags = replace(
            TagAssessment.of(tested.labels, *held_out), kept_threshold=kept.flag_from if kept else None
        )
        return TagPrediction(*made, answers, of_tags)
    assert isinstance(tested.labels, Numbers)
    return NumberPrediction(*made, answers, NumberAssessment.of(tested.labels, *held_out), coverage or 0.9)


def updated(prediction: Prediction[Any], network: Network, target: Target) -> Prediction[Any] | None:
    """A quick refit, if ``target`` only adds a few labels to the prediction's. The screening stays."""
    earlier, question = prediction.estimator.target, prediction.question
    if network is not prediction.network or prediction.transfer or type(target) is not type(earlier):
        return None
    alike = (
        getattr(target, "classes", np.empty(0)).tolist() == getattr(earlier, "classes", np.empty(0)).tolist()
    )
    if (
        not (alike and len(earlier) and target.phrases == earlier.phrases)
        or network.group
        or network.times is not None
    ):
        return None
    labels, places = merged(earlier, target)
    if not len(labels) == len(target) > np.sum(places >= 0) == len(earlier):
        return None
    if (
        estimator := prediction.estimator.updated(question.network, labels, places, prediction.answers.values)
    ) is None:
        return None
    question = replace(question, screening=replace(question.screening, labels=labels))
    answers, tested = (
        estimator.predict(question.network),
        Tested(labels, estimator.held_out(question.network)),
    )
    return replace(
        concluded(network, question, prediction.method, estimator, answers, tested, None, None),
        seed=prediction.seed,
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


def _thresholds(
    question: Question[Labels],
    answers: Answers,
    tried: Assessment,
    coverage: float | None,
    precision: float | None,
) -> Thresholds:
    sought, accept_from = question.positive, None
    if precision is not None:
        accept_from = np.inf if question.screening.hindsight else acceptance_threshold(tried, precision)
    return Thresholds(
        None if sought is None else flag_threshold(_to_predict(question.network, answers, sought)),
        None if coverage is None else set_rule(tried, coverage),
        accept_from,
    )


def _decided(
    network: Network, question: Question[Labels], answers: Answers, tried: Assessment, thresholds: Thresholds
) -> tuple[Assessment, Decisions, Ranking | None]:
    (flag_from, sets, accept_from), target, ranking = thresholds, question.target, None
    if (sought := question.positive) is not None:
        to_predict = _to_predict(network, answers, sought)
        held_out, is_positive = tried.probabilities[:, sought], tried.labels.codes == sought
        if question.only_positives:
            held_out, is_positive = (
                np.r_[held_out, to_predict],
                np.r_[is_positive, np.zeros(len(to_predict), bool)],
            )
        ranking = judge_ranking(
            target.classes[sought],
            to_predict,
            held_out,
            is_positive,
            flag_from or 0.0,
            question.only_positives,
        )
        if question.screening.hindsight:
            ranking = replace(ranking, expected_at={}, expected_of_flagged=None)
    decisions = Decisions(
        target.classes,
        sought,
        0.5 if ranking is None else ranking.threshold,
        sets,
        accept_from,
        target.ordered,
    )
    return replace(tried, decided=decisions.codes(tried.probabilities)), decisions, ranking


def _to_predict(network: Network, answers: Answers, sought: int) -> Array:
    chances, sources = network.rows.column(answers.values, sought), network.rows.column(answers.sources)
    return np.asarray(chances[(sources != Source.GIVEN) & (True if network.only is None else network.only)])


def _doubted(estimator: Estimator, question: Question[Any], answers: Answers) -> tuple[Answers, float]:
    """Tags or numbers, made less sure where the labels do not reach; and the mean of that doubt."""
    network, target, reach = question.network, estimator.target, question.screening.reach
    if reach is None:
        return answers, 0.0
    usual = estimator.unknown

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
