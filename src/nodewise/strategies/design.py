"""Two greedy ways to choose points that stand for a cloud of targets. Rows have length 1."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from nodewise.compute.rows.rowwise import row_norms
from nodewise.compute.types import Array


class Medoids:
    """Each pick is the candidate that most raises the targets' likeness to their nearest pick."""

    def __init__(self, candidates: Array, targets: Array, quality: Array) -> None:
        self._likeness = np.maximum(candidates @ targets.T, 0) * quality
        self._best = np.zeros(len(targets), np.float32)

    def gains(self) -> Array:
        gains: Array = np.maximum(self._likeness, self._best).sum(axis=1)
        return gains

    def take(self, candidate: int) -> None:
        self._best = np.maximum(self._best, self._likeness[candidate])

    def recentred(self, picks: list[int], groups: Array, fixed: int = 0) -> list[int]:
        """Move the picks after the ``fixed`` ones to the middle of their targets, each within its group."""
        picks = list(picks)
        for _ in range(3):
            members = np.eye(len(picks), dtype=np.float32)[self._likeness[picks].argmax(axis=0)]
            for at, centrality in enumerate((self._likeness @ members).T[fixed:], fixed):
                free = groups == groups[picks[at]]
                free[picks] = False
                best = int(np.where(free, centrality, -1).argmax())
                if free[best] and centrality[best] > centrality[picks[at]]:
                    picks[at] = best
        return picks


class VarianceReduction:
    """Each pick is the one whose label most lowers a Gaussian process's weighted variance on the targets.

    Points are kept in coordinates where the covariance of the process's coefficients is the identity,
    so a variance is a squared length.
    """

    def __init__(self, candidates: Array, targets: Array, known: Array, noise: float) -> None:
        identity = np.eye(known.shape[1], dtype=known.dtype)
        whiten = solve_triangular(cholesky(identity + known.T @ known / noise), identity)
        self._candidates, self._targets = candidates @ whiten, targets @ whiten
        self._covariance, self._noise = identity, noise
        self.variances, self.target_variances = (
            row_norms(points)[:, 0] ** 2 for points in (self._candidates, self._targets)
        )

    def weigh_targets(self, weights: Array) -> None:
        """Say how much each target matters, before the first pick."""
        weighted = self._targets * np.sqrt(weights, dtype=self._targets.dtype)[:, None]
        self._moments = weighted.T @ weighted
        self._shared = np.einsum("ij,ij->i", self._candidates @ self._moments, self._candidates)

    def gains(self) -> Array:
        gains: Array = np.maximum(self._shared, 0) / (self.variances + self._noise)
        return gains

    def take(self, candidate: int) -> None:
        """A rank-one update, so a pick costs one pass over the candidates."""
        learnt = (
            self._covariance @ self._candidates[candidate] / np.sqrt(self.variances[candidate] + self._noise)
        )
        weighted = self._moments @ learnt
        overlap, cross = self._candidates @ learnt, self._candidates @ (self._covariance @ weighted)
        self._shared += overlap * (overlap * (learnt @ weighted) - 2 * cross)
        self.variances = np.maximum(self.variances - overlap**2, 0)
        self._covariance -= np.outer(learnt, learnt)
