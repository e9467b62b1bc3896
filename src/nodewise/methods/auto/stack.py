"""The stack: a generalised linear model with one weight an expert, which combines and calibrates them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Target
from nodewise.data.targets.losses import Loss, Multinomial

_MOST_ENTRIES = 300_000
_PARTS_OF_ONE_FOLD = 7
_TOGETHER = 0.2
_ECHO = 2
"""A fold's labels pull on the weights twice: as targets, and through the opinions on other labels."""


class Prior(NamedTuple):
    """A normal prior on an expert's weight. With few labels it decides."""

    mean: float
    spread: float
    kin: str = ""
    """Experts that rest on the same assumption are trusted more or less together."""
    by_log_width: float = 0.0
    """How the mean grows with the log of the target's number of columns."""

    def scaled(self, factor: float) -> "Prior":
        return Prior(factor * self.mean, factor * self.spread, self.kin, factor * self.by_log_width)


class Stack(NamedTuple):
    weights: Array
    held_out: Array
    """Each label's logits, under weights that were fitted without its fold."""


def joint_prior(priors: Sequence[Prior], width: int) -> tuple[Array, Array]:
    """The mean and the precision matrix."""
    mean = np.array([prior.mean + prior.by_log_width * np.log(width) for prior in priors])
    covariance = np.diag([float(prior.spread) ** 2 for prior in priors])
    for kin in {prior.kin for prior in priors} - {""}:
        together = _TOGETHER * mean * [prior.kin == kin for prior in priors]
        covariance += np.outer(together, together)
    return mean, np.linalg.inv(covariance)


def fit_stack(priors: Sequence[Prior], opinions: Array, labels: Target, folds: Array) -> Stack:
    """``opinions`` is labels x columns x experts, and ``folds`` says which fold held each label out."""
    if not folds.any():  # without its only fold, nothing would be left to steady the weights
        folds = np.arange(len(folds)) % _PARTS_OF_ONE_FOLD
    used = slice(None, None, 1 + opinions[..., 0].size // _MOST_ENTRIES)
    posterior = Posterior(
        labels.loss, opinions[used], labels[used].matrix, *joint_prior(priors, labels.width)
    )
    by_fold = [posterior.without(folds[used] == fold) for fold in range(folds.max(initial=0) + 1)]
    weights = np.array([posterior.weights, *by_fold], np.float32) * posterior.shrinkage()
    return Stack(weights[0], (opinions @ weights[1 + folds][..., None])[..., 0])


class Posterior:
    """The likeliest weights, by Newton's method, with the curvature there."""

    def __init__(self, loss: Loss, opinions: Array, truth: Array, mean: Array, precision: Array) -> None:
        self._loss, self._opinions = loss, opinions.astype(np.float64)
        precision = precision * loss.dispersion(self._opinions @ mean, truth)
        self.weights, tried, best = mean, mean, -np.inf
        for _ in range(60):
            logits = self._opinions @ tried
            value = -loss(logits, truth).sum() - (tried - mean) @ precision @ (tried - mean) / 2
            if not value >= best - 1e-9:
                tried = (tried + self.weights) / 2
                continue
            gain, best, self.weights, answers = value - best, value, tried, loss.answers(logits)
            centred, variances = loss.centred(self._opinions, answers)
            self._gradients = np.einsum("ij,ijk->ik", truth - answers, centred)
            self._roots = centred * np.sqrt(variances)[..., None]
            self._gradient = self._gradients.sum(axis=0) - precision @ (self.weights - mean)
            self.curvature = _gram(self._roots) + precision
            if gain < 0.01:
                break
            tried = self.weights + np.linalg.solve(self.curvature, self._gradient)

    def without(self, gone: Array) -> Array:
        """The weights after one more step, taken without some labels."""
        gradient = self._gradient - _ECHO * self._gradients[gone].sum(axis=0)
        weights: Array = self.weights + np.linalg.solve(self.curvature - _gram(self._roots[gone]), gradient)
        return weights

    def shrinkage(self) -> float:
        """The factor by which logits shrink because the weights are uncertain.

        From MacKay, "The evidence framework applied to classification networks".
        """
        if not isinstance(self._loss, Multinomial):
            return 1.0
        opinions, rows = self._opinions, np.arange(len(self._opinions))
        second, first = np.argsort(opinions @ self.weights, axis=1)[:, -2:].T
        leads = opinions[rows, first] - opinions[rows, second]
        closeness = np.exp(-leads @ self.weights)  # a lead that is certain anyway has no say
        variance = np.trace(np.linalg.solve(self.curvature, leads.T * closeness @ leads)) / (
            closeness.sum() + 1
        )
        return float((1 + np.pi * variance / 8) ** -0.5)


def clear_gain(before: Array, after: Array, standard_errors: float) -> bool:
    """Whether the losses ``after`` are lower than chance would explain."""
    gain = before - after
    return len(gain) > 1 and bool(gain.mean() > 1e-4 + standard_errors * gain.std() / np.sqrt(len(gain) - 1))


def _gram(roots: Array) -> Array:
    flat = roots.reshape(-1, roots.shape[-1])
    return flat.T @ flat
