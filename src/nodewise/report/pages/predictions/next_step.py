"""What to do with a prediction, in a sentence: check these, label more, or enough."""

from nodewise.errors import option
from nodewise.insight.curve import Curve
from nodewise.insight.verdict import FEWEST_TO_RULE_OUT
from nodewise.io.tables.cells import counted
from nodewise.report.estimate import AnyPrediction, Estimate, ranking_of, to_predict

_MANY_WRONG = 0.05
"""A share of the labels. Fewer doubtful ones do not come before all other advice."""
_NOTICEABLE = 0.02


def next_step(prediction: AnyPrediction, estimate: Estimate, curve: Curve | None, wrong: int) -> str:
    """``wrong`` counts the given labels that are more likely wrong than right."""
    given, shift, screening = prediction.given, prediction.assessment.shift, prediction.question.screening
    doubtful = f"the {counted(wrong, 'given label')} that {'looks' if wrong == 1 else 'look'} wrong"
    if not len(given):
        return "Label some nodes, with a random check sample among them, to find out how good these are."
    if leaks := screening.leaks.likely:
        return f"Check whether {leaks[0]} is known before {given.name} is. If not, run again without it."
    if screening.hindsight:
        return f"If this is meant as a forecast, run it again with {option('time')} before you rely on it."
    if (ranking := ranking_of(prediction)) is not None and ranking.only_positives:
        if ranking.beats_chance is False:
            return f"Label more nodes, also some that are not {ranking.positive}. Do not act on this ranking."
        return f"Check the top of the ranking, and label also those that are not {ranking.positive}."
    if given.is_constant:
        rank = f", or rank the nodes by their likeness to these with {option('positive')}"
        return f"Label some nodes that differ from these{rank * (given.kind == 'classes')}."
    if not len(to_predict(prediction)):
        return f"Check {doubtful}." if wrong else "Nothing is left to label, and no label looks wrong."
    if shift is not None and shift.uncovered:
        return "Label a random sample of the other nodes, to learn how well this holds for them."
    if wrong > _MANY_WRONG * len(given):
        return f"Check {doubtful}, then run again."
    advice = _on_more_labels(len(given), estimate, curve or Curve({}))
    can_pick = advice.startswith("Label more") and given.times is None
    return (
        advice + " “nodewise suggest” picks the nodes." * can_pick + f" Also check {doubtful}." * bool(wrong)
    )


def _on_more_labels(count: int, estimate: Estimate, curve: Curve) -> str:
    if not estimate.beats_baseline:
        if curve.is_level and count >= FEWEST_TO_RULE_OUT:
            return "Do not act on this. More labels have not helped, so look for other columns or links."
        return "Label more before you act on these predictions."
    if curve.is_level:
        return "These labels are enough: half of them did about as well."
    if (
        curve.is_rising
        and (before := list(curve.points.values())[-2].value) < estimate.score.value - _NOTICEABLE
    ):
        gained = f"the {estimate.metric.name} from {estimate.metric.rounded(before)} to {estimate.shown}"
        return f"Label more: the last doubling of the labels took {gained}."
    unclear = ": the last doubling of the labels brought no clear gain" * (len(curve.points) > 1)
    return f"Label more only if this is not good enough{unclear}."
