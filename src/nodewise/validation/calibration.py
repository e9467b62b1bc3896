"""A method's scores to answers that can be taken at face value, from its held-out scores."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, softmax

from nodewise.compute.rows.rowwise import row_sums
from nodewise.compute.types import Array
from nodewise.data import Labels, Target
from nodewise.views.steps.step import Step

_LOG_SHARPNESS = np.linspace(-4, 3, 71)
_PRIOR_SPREAD = 1.5
_MOST_ENTRIES = 100_000
_MOST_HEDGED = 2000
_NOTHING_TO_LEARN = 0.3
"""The prior chance that the classes are equally likely, whatever the node."""


class Calibration:
    """Scores that already are probabilities stay as they are."""

    @property
    def context(self) -> list[Step]:
        """The steps whose rows it needs beside a node's scores."""
        return []

    def __call__(self, scores: Array, *context: Array) -> Array:
        return scores.copy()

    def given(self, target: Target) -> Array:
        """The answers for labelled nodes."""
        return target.matrix

    def unknown(self, target: Target) -> Array:
        """The answer for a node that nothing is known about."""
        return target.mean


class Shares(Calibration):
    def __call__(self, scores: Array, *context: Array) -> Array:
        shares = scores.astype(np.float64)
        shares /= row_sums(shares)  # exactly, after float32
        return shares


@dataclass(frozen=True)
class Temperature(Calibration):
    """A softmax of scaled scores. It never changes which class comes first."""

    sharpness: float
    floor: float | None = None
    """If set, the scores are shares and the softmax is of log(share + floor)."""
    hedge: float = 0.0
    """The share that is spread evenly over the classes."""

    def __call__(self, scores: Array, *context: Array) -> Array:
        scores = scores.astype(np.float64)
        logits = scores if self.floor is None else np.log(np.maximum(scores, 0) + self.floor)
        probabilities: Array = softmax(self.sharpness * logits, axis=1)
        return (
            probabilities * (1 - self.hedge) + self.hedge / scores.shape[1] if self.hedge else probabilities
        )


def fit_temperature(held_out: Array, labels: Labels) -> Temperature:
    """The likeliest temperature under a weak prior, which decides alone when labels are very few."""
    tried = np.isfinite(held_out).all(axis=1)
    # A class's only label is always missed when held out, which says nothing about other nodes.
    usable = np.flatnonzero(tried & (labels.counts[labels.codes] > 1))
    usable = usable[:: 1 + len(usable) * labels.class_count // _MOST_ENTRIES]
    scores, codes = held_out[usable], labels.codes[usable]
    spread = float(np.ptp(held_out[tried], axis=1).mean()) if tried.any() else 0.0
    units = [Temperature(3 / (spread or 1))]
    if tried.any() and held_out[tried].min() >= 0 and np.allclose(held_out[tried].sum(axis=1), 1, atol=1e-3):
        units = [Temperature(1, floor / labels.class_count) for floor in (0.3, 0.03, 0.003)] + units

    def cost(candidate: tuple[float, Temperature]) -> float:
        shift, temperature = candidate
        likelihoods = temperature(scores)[np.arange(len(codes)), codes] if len(codes) else np.ones(1)
        return float((shift / _PRIOR_SPREAD) ** 2 / 2 - np.log(likelihoods + 1e-6).sum())

    candidates = [(s, Temperature(u.sharpness * np.exp(s), u.floor)) for u in units for s in _LOG_SHARPNESS]
    best = min(candidates, key=cost)[1]
    return replace(best, hedge=hedge(best(scores), codes)) if len(codes) else best


def hedge(held_out: Array, codes: Array) -> float:
    """The chance that nothing was learnt: that share of each answer is spread evenly over the classes.

    A few misses can then undo a confidence that came from assumptions alone. With any real skill it vanishes.
    """
    rows, classes = np.arange(len(codes))[:: 1 + len(codes) // _MOST_HEDGED], held_out.shape[1]
    # Stratified folds share the sample's class frequencies, which flatters them by half a nat a class.
    luck = (classes - 1) / 2 * (len(codes) > 5 * classes)
    evidence = np.log(classes * held_out[rows, codes[rows]] + 0.02).sum() - luck - 0.02 * len(rows)
    return 0.98 * float(expit(logit(_NOTHING_TO_LEARN) - evidence))
