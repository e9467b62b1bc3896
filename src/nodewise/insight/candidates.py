"""Tags that a labelled node may deserve, though nobody has given them to it."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Tags

_PRIOR_NODES = 50


def chances_of_missing_tags(tags: Tags, held_out: Array) -> Array:
    """Labels x tags: each tag's held-out probability, corrected by the surprises in the node's other tags.

    The correction is a ridge regression of each tag's residual on the others' (Steck, "Embarrassingly
    shallow autoencoders for sparse data").
    """
    chances = np.where(np.isnan(held_out), tags.mean, held_out)
    residuals = tags.matrix - chances
    gram = residuals.T @ residuals
    inverse = np.linalg.inv(gram + np.diag(np.diag(gram) * _PRIOR_NODES / len(tags) + 5))
    slopes = np.eye(tags.width) - inverse / np.diag(inverse)
    # Having one tag is no evidence against another, since the list may be incomplete.
    corrected: Array = np.clip(
        chances + residuals @ np.maximum(slopes, 0), chances / 4, 1 - (1 - chances) / 4
    )
    return corrected
