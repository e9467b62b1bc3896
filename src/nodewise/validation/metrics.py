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


def roc_auc(is_positive: Array, scores: Array) -> float:
    """The chance that a positive scores above a negative, with a tie counting half."""
    negatives = np.sort(scores[~is_positive])
    beaten = sum(np.searchsorted(negatives, scores[is_positive], side).mean() for side in ("left", "right"))
    return float(beaten / 2 / len(negatives))


def macro_f1(truth: Array, predicted: Array) -> float:
    """The mean F1 over the classes that occur in either."""
    mentions = np.bincount(np.r_[truth, predicted])
    hits = np.bincount(truth[truth == predicted], minlength=len(mentions))
    return float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))
