"""Whether more labels still help, from how a model changed as labels came in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array

_FEWEST_RECENT_LABELS = 15
_RECENT_SHARE = 0.25
_SETTLED_BELOW = 0.02
USUAL_ANSWER = {
    "classes": "always answering the commonest class",
    "tags": "giving every node the commonest tags",
    "numbers": "always answering the mean",
}


@dataclass(frozen=True, eq=False)
class Stage:
    """A model after some number of labels."""

    labels: int
    score: float
    """The estimated accuracy, F1 or R²."""
    interval: tuple[float, float]
    beats_baseline: bool
    answers: Array
    """Its classes, tags or numbers for a sample of nodes that is the same at every stage."""
    tolerance: float | None = None
    """How far a number may move and still count as the same answer."""

    @property
    def is_measured(self) -> bool:
        return bool(np.isfinite([self.score, *self.interval]).all())


class Trend(NamedTuple):
    verdict: str
    evidence: str


def recent_labels(added: int) -> int:
    """How many of the latest labels a trend looks back over."""
    return max(_FEWEST_RECENT_LABELS, int(_RECENT_SHARE * added))


def trend(stages: list[Stage], added: int, unlabelled: Array, kind: str = "classes") -> Trend | None:
    """Compare the last stage with one before the recent labels, on the sample's ``unlabelled`` nodes.

    The share of changed predictions bounds the change in accuracy, and needs no labels to measure.
    """
    now = stages[-1]
    earlier = [stage for stage in stages if stage.labels <= now.labels - recent_labels(added)]
    if not earlier or not unlabelled.any():
        return None
    then = earlier[-1]
    before, after = then.answers[unlabelled], now.answers[unlabelled]
    changed = float(
        np.mean(before != after if now.tolerance is None else abs(after - before) > now.tolerance)
    )
    verb, style = ("noticeably changed", ".2f") if kind == "numbers" else ("changed", ".0%")
    evidence = (
        f"The last {now.labels - then.labels:,} labels {verb} {changed:.1%} of the predictions, "
        f"and the estimate went from {then.score:{style}} to {now.score:{style}}."
    )
    if not now.beats_baseline:
        return Trend(f"The model is no better yet than {USUAL_ANSWER[kind]}.", evidence)
    if changed < _SETTLED_BELOW:
        return Trend("The predictions have settled: more labels now change little.", evidence)
    if now.score > then.score + 0.01:
        return Trend("More labels still help.", evidence)
    return Trend("More labels still change the predictions, with no clear gain lately.", evidence)
