"""Prediction sets with a chosen coverage, and automatic acceptance at a chosen precision."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.validation.estimates.of_classes import Assessment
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
    partial: bool = False
    """Whether the labels cover only some of the nodes."""

    def __call__(self, probabilities: Array, covered: Array | bool = True) -> Array:
        """A nodes x classes mask."""
        least = probabilities.max(axis=1, keepdims=True)
        if self.threshold is not None:
            least = np.minimum(least, self.threshold)
        unproven = np.broadcast_to(~np.asarray(covered) | (self.threshold is None), len(least))
        ranked = -np.sort(-probabilities[unproven], axis=1)
        last = (ranked.cumsum(axis=1) >= self.coverage - 1e-9).argmax(axis=1, keepdims=True)
        least[unproven] = np.minimum(least[unproven], np.take_along_axis(ranked, last, axis=1))
        kept: Array = probabilities >= least
        return kept

    def __str__(self) -> str:
        if self.threshold is None:
            needed = int(np.ceil(self.coverage / (1 - self.coverage) - 1e-9))
            return (
                f"They hold {percent(self.coverage)} of the model's own probability, with no guarantee: "
                f"that needs at least {needed} randomly chosen labels, and there are {self.sample}."
            )
        if self.partial:
            return (
                f"Of the nodes that are like the labelled ones, about {percent(self.coverage)} have "
                "their true class in their set. The others' sets hold that much of the model's own "
                "probability, with no guarantee."
            )
        return (
            f"If the {self.sample:,} labels that set them are a random sample, about "
            f"{percent(self.coverage)} of the sets or more hold the true class, on average over all nodes "
            "(not for each node or class)."
        )


class Thresholds(NamedTuple):
    """Where answers become decisions. A saved model keeps them as the fit set them."""

    flag_from: float | None = None
    """For the class that is sought, or for every tag."""
    sets: SetRule | None = None
    accept_from: float | None = None


def percent(share: float) -> str:
    """A share that the user asked for, unrounded: 0.995 is no promise of 100%."""
    return f"{100 * share:g}%"


def set_rule(assessment: Assessment, coverage: float) -> SetRule:
    """Cross-conformal sets, from the probability that each held-out label's true class got."""
    rows = np.flatnonzero(assessment.representative)
    of_truth = assessment.probabilities[rows, assessment.labels.codes[rows]]
    order, trials = np.argsort(of_truth), assessment.trials[rows]
    misses = np.searchsorted(trials[order].cumsum(), (1 - coverage) * (trials.sum() + 1) + 1e-9, "right")
    threshold = (
        float(of_truth[order[misses - 1]])
        if misses and trials.sum() >= coverage / (1 - coverage) - 1e-9
        else None
    )
    partial = assessment.shift is not None and assessment.shift.uncovered > 0
    return SetRule(coverage, threshold, round(trials.sum()), partial)


def acceptance_threshold(assessment: Assessment, precision: float) -> float:
    """The lowest confidence above which held-out labels show ``precision`` beyond reasonable chance.

    Infinite if there is none.
    """
    confidence = assessment.probabilities[assessment.representative].max(axis=1)
    order = np.argsort(-confidence, kind="stable")
    confidence, trials = confidence[order], assessment.trials[assessment.representative][order]
    taken, right = trials.cumsum(), (trials * assessment.hits[assessment.representative][order]).cumsum()
    shown = wilson_interval(right / taken, taken, _STANDARD_ERRORS)[0] >= precision
    shown &= np.diff(confidence, append=-1) < 0  # nodes of equal confidence are accepted together
    return float(confidence[shown][-1]) if shown.any() else np.inf
