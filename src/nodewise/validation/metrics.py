"""Small statistics of hits and rankings."""

import numpy as np

from nodewise.compute.types import Array

Z_90 = 1.6448536269514722
"""Standard errors either side of a 90% interval."""


def wilson_interval(share: Array | float, count: Array | float, z: float = Z_90) -> tuple[Array, Array]:
    """The Wilson score interval of a share seen in ``count`` trials."""
    share, count = np.asarray(share), np.asarray(count)
    centre = (share * count + z**2 / 2) / (count + z**2)
    reach = z * np.sqrt(share * (1 - share) * count + z**2 / 4) / (count + z**2)
    return np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)


def average_precision(is_positive: Array, scores: Array) -> float:
    """The mean, over the positives, of the precision among all that score at least as high."""
    negated = -np.asarray(scores)
    of_positives = np.sort(negated[is_positive])
    found = np.searchsorted(of_positives, of_positives, side="right")
    return float(np.mean(found / np.searchsorted(np.sort(negated), of_positives, side="right")))
