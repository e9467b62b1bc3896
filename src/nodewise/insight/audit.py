"""Given labels that the rest of the data contradicts."""

import itertools

import numpy as np
from scipy.special import softmax

from nodewise.compute.types import Array

_SHARPNESSES = np.geomspace(0.8, 4, 12)
_ERROR_RATES = np.geomspace(0.005, 0.3, 16)
_USUAL_ERROR_RATE = 0.04


def chance_of_error(held_out: Array, codes: Array) -> Array:
    """For each label, the probability that it is wrong.

    The model is that a share ε of the labels was replaced by another class at random. Such noise
    flattens the held-out probabilities, so those of the true class are taken to be a sharpened
    copy. The sharpness and ε are fitted by likelihood, and Bayes' rule gives the rest.
    """
    logs, rows = np.log(held_out + 1e-12), np.arange(len(codes))
    agreements = [softmax(sharpness * logs, axis=1)[rows, codes] for sharpness in _SHARPNESSES]

    def parts(agreement: Array, rate: float) -> tuple[Array, Array]:
        return (1 - rate) * agreement, rate * (1 - agreement) / (held_out.shape[1] - 1)

    def posterior(choice: tuple[Array, float]) -> float:
        return float(np.log(np.add(*parts(*choice))).sum() - np.log(choice[1] / _USUAL_ERROR_RATE) ** 2 / 2)

    right, wrong = parts(*max(itertools.product(agreements, _ERROR_RATES), key=posterior))
    chance: Array = wrong / (right + wrong)
    return chance


def chance_of_intruder(held_out: Array, rate: float) -> Array:
    """For each positive label, the chance that it is an ordinary node. ``rate`` of all nodes are labelled."""
    lift = held_out / np.maximum(1 - held_out, 1e-9) * (1 - rate) / rate
    chance: Array = _USUAL_ERROR_RATE / (_USUAL_ERROR_RATE + (1 - _USUAL_ERROR_RATE) * lift)
    return chance
