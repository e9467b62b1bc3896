"""How much each view matters: the weights that make the labels likeliest under a Gaussian process."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.methods.auto.process import NOISE_FLOOR
from nodewise.validation.splitters import AtRandom
from nodewise.views.kernels.view import View, kernels_of

_SAMPLE = 500
_FEWEST_A_CLASS = 8
_FEWEST_GROUPS = 50
_MOST_STEPS = 15
_LONGEST_STEP = 2.0
_PRIOR_SPREAD = 1.5
_PRIOR_NOISE = 0.4


def weigh_views(network: Network, views: list[View], target: Target, hidden: Array, seed: int) -> Array:
    """The views' weights and the noise: a row for each column of ``hidden``, fitted without its labels."""
    # Copies agree perfectly, which would pass for a lack of noise.
    usable = target.independent
    usable = usable if len(usable) >= min(_FEWEST_GROUPS, len(target) / 4) else np.arange(len(target))
    size = _SAMPLE * (2 if target.width == 1 else 1)  # one column says less than several
    chosen = usable[evidence_sample(target.strata[usable], size, seed)]
    sample = target[chosen]
    kernels = np.empty((len(views), len(sample), len(sample)), np.float32)
    for at, kernel in enumerate(kernels_of(views, network, sample.nodes)):
        kernels[at] = kernel
    return fit_weights(
        kernels, sample.matrix, np.array([*(view.prior for view in views), _PRIOR_NOISE]), hidden[chosen]
    )


def evidence_sample(codes: Array, size: int, seed: int) -> Array:
    """Labels to weigh the views on: ascending indices, with enough of each class to show a pattern."""
    if len(codes) <= size:
        return np.arange(len(codes))
    order = AtRandom(codes).order(seed)
    counts = np.bincount(codes)
    # With many classes, a few whole ones say more than one label of each.
    classes = np.random.default_rng(seed).permutation(np.flatnonzero(counts))
    classes = classes[np.cumsum(np.minimum(counts[classes], _FEWEST_A_CLASS)) <= size]
    order = order[np.isin(codes[order], classes)]
    rank = np.empty(len(order), np.intp)
    by_class = np.argsort(codes[order], kind="stable")
    rank[by_class] = np.arange(len(order)) - np.searchsorted(codes[order][by_class], codes[order][by_class])
    quota = max(_FEWEST_A_CLASS, size // (4 * len(classes)))
    return np.sort(order[np.argsort(rank >= quota, kind="stable")[:size]])


class _Evidence:
    """The log posterior of log weights, and its derivatives. The last weight is the noise's."""

    def __init__(self, kernels: Array, targets: Array, freedom: int, centre: Array, position: Array) -> None:
        self.kernels, self.position, self.pull = kernels, position, (position - centre) / _PRIOR_SPREAD**2
        self.weights, self.freedom = np.exp(position).astype(np.float32), freedom
        covariance = np.tensordot(self.weights[:-1], kernels, 1) + 1
        covariance.flat[:: len(targets) + 1] += self.weights[-1] + NOISE_FLOOR
        self.factor, failed = lapack.spotrf(covariance.T, lower=True, overwrite_a=True)
        self.value = -np.inf
        if not failed:
            self.solved = lapack.spotrs(self.factor, targets, lower=True)[0]
            misfit = np.vdot(targets, self.solved) + self.pull @ (position - centre)
            self.value = -misfit / 2 - self.freedom * np.log(np.diagonal(self.factor)).sum()

    @cached_property
    def inverse(self) -> Array:
        root = lapack.strtri(self.factor, lower=True)[0]
        inverse: Array = root.T @ root
        return inverse

    def _pushed(self, solved: Array) -> Array:
        """Each weighted kernel times ``solved``."""
        by_view = (self.kernels.reshape(-1, len(solved)) @ solved).reshape(-1, *solved.shape)
        pushed: Array = np.concatenate([by_view, solved[None]]) * self.weights[:, None, None]
        return pushed

    def _gradient(self, inverse: Array, solved: Array) -> Array:
        slope = (solved @ solved.T - self.freedom * inverse) / 2
        gradient: Array = (
            self.weights * np.r_[np.tensordot(self.kernels, slope, 2), np.trace(slope)] - self.pull
        )
        return gradient

    @cached_property
    def gradient(self) -> Array:
        return self._gradient(self.inverse, self.solved)

    @cached_property
    def curvature(self) -> Array:
        """The average-information matrix (Gilmour, Thompson and Cullis, "Average information REML")."""
        pushed = self._pushed(self.solved)
        information = np.tensordot(pushed, self.inverse @ pushed, ((1, 2), (1, 2))) / 2
        # In logs, a weight that wants to vanish has a curvature as large as its gradient.
        curvature: Array = information + np.diag(
            _PRIOR_SPREAD**-2 + np.maximum(-self.gradient - self.pull, 0)
        )
        return curvature

    def shift_without(self, gone: Array) -> Array:
        """How far the optimum moves, to first order, when some labels are left out."""
        if not gone.any():
            return np.zeros(len(self.position))
        columns = self.inverse[gone]
        update = np.linalg.solve(columns[:, gone], columns).T
        gradient = self._gradient(self.inverse - update @ columns, self.solved - update @ self.solved[gone])
        shift: Array = np.linalg.solve(self.curvature, gradient - self.gradient).clip(
            -_LONGEST_STEP, _LONGEST_STEP
        )
        return shift


def fit_weights(kernels: Array, matrix: Array, prior: Array, hidden: Array) -> Array:
    """Weights for ``kernels`` (views x labels x labels) and the noise, for each column of ``hidden``.

    Newton's method on the log weights. Their prior is normal around log ``prior``, and decides
    where labels are few.
    """
    targets = matrix - matrix.mean(axis=0)
    targets = targets[:, targets.any(axis=0)]
    is_classes = bool(np.allclose(matrix.sum(axis=1), 1))
    if not targets.shape[1] or (is_classes and targets.shape[1] == len(targets)) or not len(kernels):
        return prior[None]
    # Class indicators add up to 1, so one of their columns says nothing new.
    freedom = targets.shape[1] - is_classes
    targets *= np.sqrt(freedom * len(targets) / np.square(targets).sum())
    centre, reach = np.log(prior), _LONGEST_STEP
    best = _Evidence(kernels, targets, freedom, centre, centre)
    for _ in range(_MOST_STEPS):
        move = np.linalg.solve(best.curvature, best.gradient)
        if move @ best.gradient < 0.1 + targets.size / 3000:
            break
        tried = _Evidence(
            kernels, targets, freedom, centre, best.position + move * min(1, reach / np.abs(move).max())
        )
        best, reach = (
            (tried, reach) if tried.value > best.value else (best, min(reach, np.abs(move).max()) / 2)
        )
    weights: Array = np.exp([best.position + best.shift_without(gone) for gone in hidden.T])
    return weights
