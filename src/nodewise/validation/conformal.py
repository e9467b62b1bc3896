"""Prediction sets with a chosen coverage, and automatic acceptance at a chosen precision."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array
from nodewise.validation.assessment import Assessment
from nodewise.validation.metrics import wilson_interval

_STANDARD_ERRORS = 2.0
"""More than one test at 90% would need, because every possible cut is tried."""


@dataclass(frozen=True)
class SetRule:
    """Keeps the likeliest class, and every class whose probability reaches ``threshold``."""

    coverage: float
    threshold: float | None
    """None where there are too few representative labels to set one."""
    sample: int

    def __call__(self, probabilities: Array) -> Array:
        """A nodes x classes mask."""
        if self.threshold is not None:
            kept: Array = probabilities >= np.minimum(
                self.threshold, probabilities.max(axis=1, keepdims=True)
            )
            return kept
        ranked = -np.sort(-probabilities, axis=1)
        last = (ranked.cumsum(axis=1) >= self.coverage - 1e-9).argmax(axis=1, keepdims=True)
        return probabilities >= np.take_along_axis(ranked, last, axis=1)

    def __str__(self) -> str:
        if self.threshold is None:
            needed = int(np.ceil(self.coverage / (1 - self.coverage) - 1e-9))
            return (
                f"They hold {self.coverage:.0%} of the model's own probability, with no guarantee: "
                f"that needs at least {needed} randomly chosen labels, and there are {self.sample}."
            )
        return (
            f"If the {self.sample:,} labels that set them are a random sample, about {self.coverage:.0%} "
            "of the sets or more hold the true class, on average over all nodes (not for each node or class)."
        )


def set_rule(assessment: Assessment, coverage: float) -> SetRule:
    """Cross-conformal sets, from the probability that each held-out label's true class got."""
    rows = np.flatnonzero(assessment.representative)
    of_truth = np.sort(assessment.probabilities[rows, assessment.labels.codes[rows]])
    misses = int((1 - coverage) * (len(rows) + 1) + 1e-9)
    return SetRule(coverage, float(of_truth[misses - 1]) if misses else None, len(rows))


def acceptance_threshold(assessment: Assessment, precision: float) -> float:
    """The lowest confidence above which held-out labels show ``precision`` beyond reasonable chance.

    Infinite if there is none.
    """
    confidence = assessment.probabilities[assessment.representative].max(axis=1)
    order = np.argsort(-confidence, kind="stable")
    confidence, taken = confidence[order], np.arange(1, len(order) + 1)
    right = assessment.hits[assessment.representative][order].cumsum()
    shown = wilson_interval(right / taken, taken, _STANDARD_ERRORS)[0] >= precision
    shown &= np.diff(confidence, append=-1) < 0  # nodes of equal confidence are accepted together
    return float(confidence[shown][-1]) if shown.any() else np.inf
