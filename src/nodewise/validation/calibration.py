"""Any method's scores to probabilities, by temperature scaling on its held-out scores."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from nodewise.compute.types import Array
from nodewise.data import Labels

_LOG_SHARPNESS = np.linspace(-4, 3, 71)
_PRIOR_SPREAD = 1.5
_MOST_ENTRIES = 100_000
_MOST_HEDGED = 2000
_LABELS_A_CLASS_HEDGED = 5
_HEDGES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.75, 0.98])
_HEDGE_PRIOR = np.array([0.55, 0.06, 0.05, 0.04, 0.04, 0.04, 0.22])


@dataclass(frozen=True)
class Temperature:
    """A softmax of scaled scores. It never changes which class comes first."""

    sharpness: float
    floor: float | None = None
    """If set, the scores are shares and the softmax is of log(share + floor)."""
    hedge: float = 0.0
    """The share that is spread evenly over the classes."""

    def __call__(self, scores: Array) -> Array:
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
    return (
        replace(best, hedge=hedge(best(scores), codes, np.full(labels.class_count, 1 / labels.class_count)))
        if len(codes)
        else best
    )


def hedge(held_out: Array, codes: Array, fallback: Array) -> float:
    """The share of each answer that should go to ``fallback``, as nothing may have been learnt.

    It is the posterior mean, under a prior that mostly trusts the model. A few misses can then undo
    a confidence that came from assumptions alone, and it fades as the labels become enough
    for the calibration itself to notice.
    """
    rows = np.arange(len(codes))[:: 1 + len(codes) // _MOST_HEDGED]
    learnt, guessed = (
        held_out[rows, codes[rows]],
        np.broadcast_to(fallback, held_out.shape)[rows, codes[rows]],
    )
    logs = np.log((1 - _HEDGES[:, None]) * learnt + _HEDGES[:, None] * guessed + 1e-9).sum(axis=1)
    fading = 1 + (len(codes) / held_out.shape[1] / _LABELS_A_CLASS_HEDGED) ** 6
    return float(np.average(_HEDGES, weights=_HEDGE_PRIOR * np.exp(logs - logs.max())) / fading)
