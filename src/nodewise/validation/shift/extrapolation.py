"""Lower confidence where the labels do not reach.

The constants come from labelling real networks in biased ways: hubs only, along links, by a column, by
class. Being poorly linked or described costs little beyond what the model itself allows for. Being of
another kind costs more, above all if the labels lean to one class.
"""

from dataclasses import dataclass, replace

import numpy as np

from nodewise.compute.types import Array

_THIN, _FOREIGN, _LOPSIDED, _FREQUENCIES_ALONE = 0.08, 0.06, 0.8, 0.92
_SCALES = np.linspace(0, 2, 21)


@dataclass(frozen=True, eq=False)
class Extrapolation:
    """Mixes probabilities with ``fallback``, by the chance that what the labels taught does not hold."""

    frequencies: Array
    fallback: Array
    lopsided: float
    unknown: float
    usual: float
    """The mean confidence on held-out labels."""
    scale: float = 1.0

    def doubt(self, probabilities: Array, thin: Array, foreign: Array) -> Array:
        # Confidence that comes from the class frequencies alone is void where those are biased.
        foreign = np.maximum(foreign, np.maximum(self.lopsided * thin, self.unknown / 2))
        even, top = 1 / len(self.frequencies), probabilities.argmax(axis=1)[:, None]
        odds = probabilities / (self.frequencies + even / 10)
        stated, earned = (np.take_along_axis(p, top, axis=1)[:, 0] for p in (probabilities, odds))
        unearned = np.clip((stated - earned / odds.sum(axis=1)) / np.maximum(stated - even, 0.05), 0, 1)
        severity = np.maximum(_LOPSIDED * self.lopsided, _FREQUENCIES_ALONE * unearned * foreign**4)
        # Where the model has lowered its confidence by itself, it has noticed.
        unaware = np.clip((stated - even) / max(self.usual - even, 0.05), 0, 1) ** 3
        doubt: Array = np.minimum(
            self.scale * (_THIN * thin + (_FOREIGN + severity * unaware) * foreign), 0.97
        )
        return doubt

    def __call__(self, probabilities: Array, thin: Array, foreign: Array) -> Array:
        doubt = self.doubt(probabilities, thin, foreign)[:, None]
        mixed: Array = (1 - doubt) * probabilities + doubt * self.fallback
        return mixed

    def checked(self, probabilities: Array, thin: Array, foreign: Array, codes: Array) -> "Extrapolation":
        """With the scale that a random check sample's held-out answers bear out."""
        hits = probabilities.argmax(axis=1) == codes
        stated = [replace(self, scale=scale)(probabilities, thin, foreign).max(axis=1) for scale in _SCALES]
        likelihoods = np.log(np.where(hits, stated, 1 - np.array(stated)) + 1e-3).sum(axis=1)
        return replace(
            self, scale=float(np.average(_SCALES, weights=np.exp(likelihoods - likelihoods.max())))
        )
