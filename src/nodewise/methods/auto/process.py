"""The Gaussian process: ridge regression of the target's matrix on the weighted views."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.linalg import cho_solve, lapack

from nodewise.compute.rows.partitions import within
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.terms import Term, remembered, sum_of
from nodewise.views.kernels.view import DenseView, SharedNeighbours, SparseView, View, gram, kernels_of
from nodewise.views.steps.step import Step

NOISE_FLOOR = 1e-3
_MOST_ENTRIES_GATHERED = 40_000_000


@dataclass(frozen=True, eq=False)
class Solution:
    """The folds' models: coefficients on the columns of a dense view, on the labels for a sparse one."""

    coefficients: list[Array]
    intercept: Array

    def some(self, folds: slice) -> "Solution":
        return Solution(
            [np.ascontiguousarray(part[:, folds]) for part in self.coefficients], self.intercept[folds]
        )

    def scores(self, network: Network, views: list[View], nodes: Array, lasting: bool = False) -> Step:
        """Nodes x folds x columns. If ``lasting``, the layout's part is put so that new nodes get one too."""
        terms = []
        for view, coefficients in zip(views, self.coefficients, strict=True):
            if isinstance(view, DenseView):
                term = Term(view.step, view.scale * coefficients, view.mean)
            else:
                assert isinstance(view, SparseView)
                term = Term(view.similarities(network, nodes, coefficients))
            terms.append(term)
        if lasting:
            fixed = [view.is_layout and not isinstance(view, SharedNeighbours) for view in views]
            layout = list(compress(terms, fixed))
            terms = [term for term, is_fixed in zip(terms, fixed, strict=True) if not is_fixed]
            terms += [Term(remembered(network, layout, nodes))] if layout else []
        return sum_of(terms, self.intercept)


def solve(network: Network, views: list[View], weights: Array, masked: MaskedTarget, dual: bool) -> Solution:
    """``weights`` is folds x (views + 1), or one row for all masked. Its last column is the noise."""
    if not dual:
        return _in_primal(network, views, weights[0], masked)
    weights = weights.astype(np.float32)
    nodes = masked.target.nodes
    coordinates: dict[View, Array] = {
        view: view.coordinates(network, nodes) for view in views if isinstance(view, DenseView)
    }
    targets = (masked.target.matrix[:, None] - masked.priors) * ~masked.hidden[..., None]
    if len(weights) == 1:
        covariance = _covariance(network, nodes, dict(zip(views, weights[0], strict=False)), coordinates)
        covariance.flat[:: len(nodes) + 1] += weights[0, -1] + NOISE_FLOOR
        duals = _by_block_updates(covariance, targets, masked.hidden)
    else:
        duals = _one_by_one(
            np.array(list(kernels_of(views, network, nodes))), weights, targets, masked.hidden
        )
    coefficients = []
    for view, weight in zip(views, weights.T, strict=False):
        amounts = duals * weight[:, None]
        coefficients.append(np.tensordot(coordinates[view].T, amounts, 1) if view in coordinates else amounts)
    return Solution(coefficients, masked.priors + duals.sum(axis=0))


def _covariance(
    network: Network, nodes: Array, weights: dict[View, float], dense: dict[View, Array]
) -> Array:
    scaled = [rows * np.sqrt(weights[view]) for view, rows in dense.items()]
    covariance = gram(np.hstack([np.ones((len(nodes), 1), np.float32), *scaled]))
    for view, weight in weights.items():
        if view not in dense:
            covariance += weight * view.kernel(network, nodes)()
    return covariance


def _one_by_one(kernels: Array, weights: Array, targets: Array, hidden: Array) -> Array:
    """Dual coefficients for folds that each have weights of their own."""

    def of_fold(fold: int) -> Array:
        covariance = np.tensordot(weights[fold, :-1], kernels, 1) + 1
        covariance[hidden[:, fold]] = covariance[:, hidden[:, fold]] = 0
        covariance.flat[:: len(covariance) + 1] += weights[fold, -1] + NOISE_FLOOR
        solved: Array = cho_solve((_cholesky(covariance), True), targets[:, fold], check_finite=False)
        return solved

    return np.stack(list(in_parallel(of_fold, range(len(weights)))), axis=1)


def _cholesky(covariance: Array) -> Array:
    """The lower factor, with more noise if float32 is too coarse for the little there is."""
    for jitter in 10.0 ** np.arange(-4, 1):
        factor, failed = lapack.spotrf(covariance.T, lower=True)
        if not failed:
            return factor  # type: ignore[no-any-return]
        covariance.flat[:: len(covariance) + 1] *= 1 + jitter
    raise np.linalg.LinAlgError("the views' kernel is not positive definite")


def _by_block_updates(covariance: Array, targets: Array, hidden: Array) -> Array:
    """Every fold's dual coefficients from one factorisation.

    Hiding labels equals giving them the values that the others predict, at which their own
    coefficients are zero.
    """
    root, _ = lapack.strtri(_cholesky(covariance), lower=True, overwrite_c=True)  # the inverse is rootᵀ root
    halfway = np.tensordot(root, targets, 1)
    for fold, gone in enumerate(hidden.T):
        if gone.any():
            columns = root.T[gone]
            halfway[:, fold] -= columns.T @ np.linalg.solve(columns @ columns.T, columns @ halfway[:, fold])
    duals: Array = np.tensordot(root.T, halfway, 1) * ~hidden[..., None]
    return duals


def _in_primal(network: Network, views: list[View], weights: Array, masked: MaskedTarget) -> Solution:
    """From sums over the labelled rows, so time is linear in the labels. Folds come by subtraction."""
    dense = [view for view in views if isinstance(view, DenseView)]
    labels, hidden = masked.target, masked.hidden
    roots = np.sqrt(weights[:-1]).astype(np.float32)
    means, scales = (
        [view.mean for view in dense],
        [view.scale * r for view, r in zip(dense, roots, strict=True)],
    )

    def joined(some: Target, parts: Iterable[Array]) -> Array:
        design = [(part - mean) * scale for part, mean, scale in zip(parts, means, scales, strict=True)]
        return np.hstack([*design, np.ones((len(some), 1), np.float32), some.matrix])

    def moments(span: range, *parts: Array) -> Array:
        some = labels[here := within(labels.nodes, span)]
        rows = joined(some, (part[some.nodes - span.start] for part in parts))
        return np.array([gram(subset.T) for subset in (rows, *(rows[gone] for gone in hidden[here].T))])

    blocks, width = [view.step.block(network) for view in dense], sum(map(len, means)) + 1
    if gathered := len(labels) * width <= _MOST_ENTRIES_GATHERED:
        rows = joined(labels, (network.rows.take(block, labels.nodes) for block in blocks))
        everything = gram(rows.T)
    else:
        everything, *of_hidden = network.rows.sum(moments, *blocks)
    ridge = weights[-1] + NOISE_FLOOR + 1e-6 * np.trace(everything[:width])  # the last for rounding

    def of_fold(fold: int) -> Array:
        sums = (everything - (gram(rows[hidden[:, fold]].T) if gathered else of_hidden[fold]))[:width]
        sums[-1, width:] += ridge * masked.priors[fold]  # the intercept shrinks to the prior
        sums[range(width), range(width)] += ridge
        found: Array = cho_solve((_cholesky(sums[:, :width]), True), sums[:, width:], check_finite=False)
        return found

    solved = np.stack(list(in_parallel(of_fold, range(len(masked)))), axis=1)
    *pieces, intercept = np.split(
        solved.astype(np.float32), np.cumsum([len(mean) for mean in means], dtype=int)
    )
    return Solution([piece * root for piece, root in zip(pieces, roots, strict=True)], intercept[0])
