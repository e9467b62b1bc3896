"""What a prediction of any kind says of itself, in one form."""

from typing import Any, NamedTuple

import numpy as np

from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.api.predictions.of_tags import TagPrediction
from nodewise.compute.types import Array
from nodewise.evaluation.metrics import MAIN_METRIC, METRICS, Metric
from nodewise.insight.curve import Curve, learning_curve
from nodewise.insight.evidence import Score, score
from nodewise.insight.learning import USUAL_ANSWER
from nodewise.methods.base import Method
from nodewise.methods.estimator import Source
from nodewise.methods.registry import resolve_method
from nodewise.validation.estimates.ranking import Ranking

AnyPrediction = ClassPrediction | TagPrediction | NumberPrediction


class Estimate(NamedTuple):
    """The figure that a report leads with."""

    measure: str
    """A key of ``METRICS``."""
    score: Score
    baseline: float
    baseline_name: str
    beats_baseline: bool

    @staticmethod
    def of(prediction: AnyPrediction) -> "Estimate":
        """With a sought class or tag, it is of the ranking."""
        tried: Any = prediction.assessment
        if (ranking := ranking_of(prediction)) is not None:
            found = Score(np.nan, np.nan, np.nan)
            if ranking.average_precision is not None and not ranking.only_positives:
                answers = tried.answers if isinstance(prediction, TagPrediction) else tried.probabilities
                found = score(tried.labels, answers, prediction.question.positive)
            chance, beaten = ranking.chance or np.nan, bool(ranking.beats_chance)
            return Estimate("average_precision", found, chance, "a random order", beaten)
        if isinstance(prediction, ClassPrediction):
            value, baseline = prediction.estimated_accuracy, tried.baseline
        elif isinstance(prediction, TagPrediction):
            value, baseline = tried.f1, tried.baseline
        else:
            value, baseline = tried.r2, 0.0
        measure, name = MAIN_METRIC[prediction.given.kind], USUAL_ANSWER[prediction.given.kind]
        return Estimate(measure, Score(value, *tried.interval), baseline, name, tried.beats_baseline)

    @property
    def metric(self) -> Metric:
        return METRICS[self.measure]

    @property
    def shown(self) -> str:
        return self.metric.rounded(self.score.value)


def ranking_of(prediction: AnyPrediction) -> Ranking | None:
    return None if isinstance(prediction, NumberPrediction) else prediction.ranking


def to_predict(prediction: AnyPrediction) -> Array:
    """The positions of the nodes that were asked for."""
    only = prediction.network.only
    return np.flatnonzero((prediction.answers.sources != Source.GIVEN) & (True if only is None else only))


def curve_of(prediction: AnyPrediction, method: str | Method | None = None, seed: int = 0) -> Curve:
    question, fitter = prediction.question, resolve_method(method or prediction.method)
    estimate = Estimate.of(prediction).score
    return learning_curve(question.network, prediction.estimator, fitter, estimate, question.positive, seed)
