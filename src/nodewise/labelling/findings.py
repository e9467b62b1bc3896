"""What the page shows of a prediction, in one form for classes, tags and numbers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.api.predictions.of_tags import TagPrediction
from nodewise.compute.types import Array
from nodewise.insight.learning import Stage
from nodewise.io.store import Value
from nodewise.labelling.record.values import coded
from nodewise.report.doubts import worth_a_look

AnyPrediction = ClassPrediction | TagPrediction | NumberPrediction

_MOST_DOUBTS = 500
_TAGS_GUESSED = 5
_NOTABLE_MOVE = 0.2
"""In standard deviations of the predicted numbers."""


class Guesses(NamedTuple):
    """Each node's likeliest classes or tags, nodes x few. A confidence of 0 is no guess."""

    classes: list[str]
    codes: Array
    confidence: Array

    def of(self, node: int) -> dict[str, Any]:
        found = zip(self.codes[node].tolist(), self.confidence[node].tolist(), strict=True)
        return {"classes": [(self.classes[code], chance) for code, chance in found if chance]}


class Amounts(NamedTuple):
    """Each node's expected number and its interval."""

    answers: Array

    def of(self, node: int) -> dict[str, Any]:
        return dict(zip(("value", "low", "high"), self.answers[node].tolist(), strict=True))


class Doubt(NamedTuple):
    node: int
    label: Value
    likelier: str | float
    """Another class, the tag to add or remove, or the expected number."""


def guesses_of(prediction: AnyPrediction) -> Guesses | Amounts:
    if isinstance(prediction, NumberPrediction):
        return Amounts(np.asarray(prediction.answers.values))
    chances = prediction.probabilities
    if isinstance(prediction, ClassPrediction):
        codes, confidence = prediction.decisions.codes(chances)[:, None], prediction.confidence[:, None]
    else:
        chosen = chances * prediction.assessment.chosen(chances)
        codes = np.argpartition(-chosen, min(_TAGS_GUESSED, chosen.shape[1]) - 1)[:, :_TAGS_GUESSED]
        confidence = np.take_along_axis(chosen, codes, axis=1)
    return Guesses(prediction.classes.tolist(), codes.astype(np.int16), confidence.astype(np.float32))


def doubts_of(prediction: AnyPrediction, audit: pd.DataFrame) -> list[Doubt]:
    found, given = worth_a_look(audit).head(_MOST_DOUBTS), prediction.given
    nodes = prediction.network.positions(found["id"])
    codes, values = coded(given[np.searchsorted(given.nodes, nodes)])
    likelier = found["tag" if "tag" in found else "likelier"].tolist()
    return list(map(Doubt, nodes.tolist(), [values[code] for code in codes], likelier))


def stage_of(prediction: AnyPrediction, watched: Array) -> Stage:
    """With answers for the ``watched`` nodes that compare from one fit to the next."""
    found, tolerance = prediction.assessment, None
    if isinstance(prediction, NumberPrediction):
        score, answers = prediction.assessment.r2, prediction.values[watched]
        tolerance = _NOTABLE_MOVE * float(answers.std())
    elif isinstance(prediction, TagPrediction):
        chosen = prediction.assessment.chosen(prediction.probabilities[watched])
        tags = (tuple(prediction.classes[row]) for row in chosen)
        score, answers = prediction.assessment.f1, np.fromiter(tags, object, len(watched))
    else:
        codes = prediction.decisions.codes(prediction.probabilities[watched])
        score, answers = prediction.assessment.accuracy, prediction.classes[codes]
    return Stage(len(prediction.given), score, found.interval, found.beats_baseline, answers, tolerance)


def estimate_of(prediction: AnyPrediction) -> dict[str, Any]:
    """What goes with the score: that of the usual answer, and what the estimate rests on."""
    found = prediction.assessment
    estimate: dict[str, Any] = {"baseline": float(found.baseline), "basis": found.basis}
    if isinstance(prediction, NumberPrediction):
        return estimate | {
            "baseline": 0,
            "errors": [prediction.assessment.mean_absolute_error, found.baseline],
        }
    return estimate
