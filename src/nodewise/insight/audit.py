"""Given labels that the rest of the data contradicts."""

import numpy as np

from nodewise.compute.types import Array

_EXPECTED_ERROR_RATE = 0.05
_PRIOR_LABELS = 40


def chance_of_error(held_out: Array, codes: Array) -> Array:
    """For each label, the probability that it is wrong.

    The model is that a share ε of the labels is replaced by another class at random. Held-out
    probabilities already contain that noise: p = (1 − ε)q + ε(1 − q)/(k − 1), where q is the
    probability that the label is the true class. ε is estimated from the labels that the model is
    surest about, and Bayes' rule gives the rest. The result falls as p rises, whatever ε is.
    """
    others = max(held_out.shape[1] - 1, 1)
    of_given = held_out[np.arange(len(codes)), codes]
    surest = np.argsort(-held_out.max(axis=1))[: max(len(codes) // 4, 1)]
    missed = np.sum(held_out[surest].argmax(axis=1) != codes[surest])
    rate = min((missed + _PRIOR_LABELS * _EXPECTED_ERROR_RATE) / (len(surest) + _PRIOR_LABELS), 0.25)
    by_error = rate / others * (1 - of_given)
    chance: Array = by_error / (by_error + (1 - rate) * of_given**2 / (of_given + rate / others))
    return chance
