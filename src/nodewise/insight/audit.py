"""Given labels that the rest of the data contradicts."""

import itertools
from collections.abc import Iterable

import numpy as np
from scipy.special import poch, softmax

from nodewise.compute.types import Array
from nodewise.data import Labels, Numbers, Tags, Target

_SHARPNESSES = np.geomspace(0.8, 4, 12)
_ERROR_RATES = np.geomspace(0.005, 0.3, 16)
_USUAL_ERROR_RATE = 0.04
_TAILS = (4, 8, 30)
"""Degrees of freedom for the errors of a model on numbers that are right."""
_WIDTHS = np.geomspace(0.25, 2.5, 15)

Columns = dict[str, Array]


def can_be_judged(labels: Target, held_out: Array) -> Array:
    """A mask over the labels. A model that has not seen a class's only label does not know the class."""
    tried: Array = np.isfinite(held_out.sum(axis=1))
    return tried & (labels.counts[labels.codes] > 1) if isinstance(labels, Labels) else tried


def doubts(labels: Target, held_out: Array, positive_rate: float | None = None) -> Columns:
    """The audit's columns. With only positive labels, ``positive_rate`` is their share of all nodes."""
    if isinstance(labels, Numbers):
        return _of_numbers(labels, held_out)
    if isinstance(labels, Tags):
        return _of_tags(labels, held_out)
    assert isinstance(labels, Labels)
    rows, codes = np.arange(len(labels)), labels.codes
    likelier = np.where(labels.matrix, -1, held_out).argmax(axis=1)
    return {
        "label": labels.classes[codes],
        "likelier": labels.classes[likelier],
        "doubt": chance_of_error(held_out, codes)
        if positive_rate is None
        else chance_of_intruder(held_out[:, 0], positive_rate),
        "p_label": held_out[rows, codes],
        "p_likelier": held_out[rows, likelier],
    }


def _of_tags(tags: Tags, held_out: Array) -> Columns:
    """Each node's most doubtful tag: one that it has and should not, or one that it lacks."""
    rows, shares = np.arange(len(tags)), np.clip(tags.mean, 1e-9, 1 - 1e-9)
    omitted = _USUAL_ERROR_RATE * held_out / (1 - (1 - _USUAL_ERROR_RATE) * held_out)
    chances = np.where(tags.values, chance_of_intruder(held_out, shares) * (tags.counts > 1), omitted)
    worst, corrected = chances.argmax(axis=1), tags.values.copy()
    corrected[rows, worst] ^= True
    as_given = np.where(tags.values[rows, worst], held_out[rows, worst], 1 - held_out[rows, worst])
    label, likelier = (
        np.array([";".join(map(str, tags.classes[row])) for row in members], object)
        for members in (tags.values, corrected)
    )
    return {
        "label": label,
        "likelier": likelier,
        "doubt": chances[rows, worst],
        "tag": tags.classes[worst],
        "p_label": as_given,
        "p_likelier": 1 - as_given,
    }


def _of_numbers(numbers: Numbers, held_out: Array) -> Columns:
    """A right number lies near its held-out value, as its interval says. A wrong one could be anything."""
    given, doubt = numbers.values, np.zeros(len(numbers))
    if len(numbers) and not numbers.is_constant:
        truth = numbers.scale.forward(given)
        value, low, high = numbers.scale.forward(np.clip(held_out, given.min(), given.max())).T
        sizes = high - low + 0.1 * np.mean(high - low) + 1e-9
        sizes *= np.quantile(np.abs(truth - value) / sizes, 0.68) + 1e-3
        offsets = truth - np.median(truth)
        # Where most labels are one value, such as 0, a narrow spread would make that value the noise.
        anything = _student(offsets, max(np.quantile(np.abs(offsets), 0.68), truth.std()), 1)
        fits = itertools.product(_WIDTHS, _TAILS)
        doubt = _chance_of_noise((_student(truth - value, width * sizes, df), anything) for width, df in fits)
    values, lows, highs = held_out.T
    return {"label": given, "likelier": values, "doubt": doubt, "low": lows, "high": highs}


def _student(errors: Array, scale: Array | float, df: int) -> Array:
    """The density of Student's t."""
    peak = poch(df / 2, 0.5) / np.sqrt(df * np.pi) / scale
    density: Array = peak * (1 + (errors / scale) ** 2 / df) ** (-(df + 1) / 2)
    return density


def chance_of_error(held_out: Array, codes: Array) -> Array:
    """For each label, the probability that it is wrong.

    The model is that a share ε of the labels was replaced by another class at random. Such noise
    flattens the held-out probabilities, so those of the true class are taken to be a sharpened
    copy. The sharpness and ε are fitted by likelihood, and Bayes' rule gives the rest.
    """
    logs, rows = np.log(held_out + 1e-12), np.arange(len(codes))
    agreements = [softmax(sharpness * logs, axis=1)[rows, codes] for sharpness in _SHARPNESSES]
    return _chance_of_noise((agreed, (1 - agreed) / (held_out.shape[1] - 1)) for agreed in agreements)


def _chance_of_noise(models: Iterable[tuple[Array, Array]]) -> Array:
    """Bayes' rule under the likeliest model and rate of errors.

    A model gives each label's likelihood if it is right, and if it is wrong.
    """

    def posterior(mixture: tuple[Array, Array, float]) -> float:
        right, wrong, rate = mixture
        return float(np.log(right + wrong).sum() - np.log(rate / _USUAL_ERROR_RATE) ** 2 / 2)

    mixtures = (((1 - rate) * right, rate * wrong, rate) for right, wrong in models for rate in _ERROR_RATES)
    right, wrong, _ = max(mixtures, key=posterior)
    chance: Array = wrong / (right + wrong)
    return chance


def chance_of_intruder(held_out: Array, rate: Array | float) -> Array:
    """For each positive label, the chance that it is an ordinary node. ``rate`` of all nodes are labelled."""
    lift = held_out / np.maximum(1 - held_out, 1e-9) * (1 - rate) / rate
    chance: Array = _USUAL_ERROR_RATE / (_USUAL_ERROR_RATE + (1 - _USUAL_ERROR_RATE) * lift)
    return chance
