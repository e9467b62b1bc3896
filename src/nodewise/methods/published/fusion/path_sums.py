"""The sums over labelled nodes that bag-of-paths betweenness needs, exactly or by an estimator."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from nodewise.compute.linalg.groups import Groups
from nodewise.compute.linalg.linear_systems import conjugate_gradients
from nodewise.compute.rows.partitions import random_signs
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array
from nodewise.data import Network, per_network
from nodewise.views.bag_of_paths import killed_walks
from nodewise.views.components import components

_DIAGONAL_PROBES = 128
_NEARLY_SINGULAR = 0.02
"""Below this θ, K is mostly a huge constant on each component, which is then kept apart."""


class Sums(NamedTuple):
    """Nodes x classes, in float64. Each sum runs over the class's labelled nodes j."""

    plain: Array
    """Σ K_ij"""
    weighted: Array
    """Σ K_ij d_j"""
    squared: Array
    """Σ K_ij² d_j"""
    diagonal: Array
    """K_ii, one column."""


@per_network
def component_groups(network: Network) -> Groups:
    return Groups(components(network))


def _inverse(positive_definite: Array) -> Array:
    # scipy.linalg.inv takes this faster way only from SciPy 1.17.
    upper: Array = scipy.linalg.lapack.dpotri(scipy.linalg.cholesky(positive_definite), overwrite_c=True)[0]
    upper += np.triu(upper, 1).T
    return upper


class ExactPaths:
    """K as a dense matrix, for small networks."""

    def __init__(self, network: Network, theta: float) -> None:
        walks, groups = killed_walks(network.links, theta), component_groups(network)
        self.degrees, root = walks.degrees, np.sqrt(walks.degrees)
        system = -walks.steps.toarray() * root * root.T
        system[np.diag_indices_from(system)] = walks.degrees[:, 0]
        if theta >= _NEARLY_SINGULAR:
            self.kernel = _inverse(system)
            return
        # K·leaks = 1, so adding γ·leaks·leaksᵀ cures the system and changes K by a known constant.
        leak, together = groups.totals(walks.leaks), groups.of[:, None] == groups.of
        gamma = groups.totals(walks.degrees) / leak**2
        system += together * (gamma * walks.leaks) * walks.leaks.T
        self.kernel = _inverse(system)
        self.kernel += together * (gamma / (1 + gamma * leak))

    def sums(self, members: list[Array], seed: int) -> Sums:
        totals = np.zeros((3, len(members), len(self.kernel)))
        for code, nodes in enumerate(members):
            rows, degrees = self.kernel[nodes], self.degrees[nodes, 0]
            totals[:, code] = rows.sum(axis=0), degrees @ rows, degrees @ np.square(rows)
        return Sums(totals[0].T, totals[1].T, totals[2].T, self.kernel.diagonal()[:, None])


class EstimatedPaths:
    """K = c + G, with the constant c exact and G applied by conjugate gradients.

    Σ G_ij² d_j would take a solve for each label. The labels of a class are dealt into ``probes``
    groups with random signs instead: the estimate is unbiased, and exact when no two share a group.
    """

    def __init__(self, network: Network, theta: float, probes: int) -> None:
        walks = killed_walks(network.links, theta)
        self.rows, self.groups, self.probes = network.rows, component_groups(network), probes
        self.degrees, self.leaks, self.steps = walks.degrees, walks.leaks, walks.steps.astype(np.float32)
        self.constant = np.zeros((1, 1))
        if theta < _NEARLY_SINGULAR:
            self.constant = 1 / self.groups.totals(walks.leaks)
        # An unlabelled node's K_ii only enters through the norm, so Hutchinson's estimate will do. The
        # walks of no and of two steps bound it from below.
        signs = random_signs(range(len(network)), _DIAGONAL_PROBES, 0) * np.sqrt(walks.degrees).astype("f4")
        probed = np.mean(signs * self._solve(signs), axis=1, keepdims=True) / walks.degrees
        shortest = (1 + walks.steps.power(2).sum(axis=1)[:, None]) / walks.degrees
        self.returns = np.maximum(probed, shortest - self.constant)

    def sums(self, members: list[Array], seed: int) -> Sums:
        rng, count = np.random.default_rng(seed), len(members)
        bounds = 2 * count + np.cumsum([0, *(min(len(nodes), self.probes) for nodes in members)])
        right, own = np.zeros((len(self.degrees), bounds[-1]), np.float32), []
        for code, nodes in enumerate(members):
            columns = bounds[code] + rng.permutation(len(nodes)) % self.probes
            right[nodes, code], right[nodes, count + code] = 1, self.degrees[nodes, 0]
            right[nodes, columns] = rng.choice([-1, 1], len(nodes)) * np.sqrt(self.degrees[nodes, 0])
            own.append((nodes, columns))
        solved, returns = self._solve(right), self.returns.copy()
        squared = np.empty((len(right), count))
        for code, (nodes, columns) in enumerate(own):
            probed = solved[:, bounds[code] : bounds[code + 1]]
            squared[:, code] = np.einsum("ij,ij->i", probed, probed, dtype=np.float64)
            returns[nodes, 0] = solved[nodes, columns] / right[nodes, columns]
        varying = solved[:, : 2 * count].astype(np.float64)
        sums = varying + self.constant * self.groups.totals(right[:, : 2 * count].astype(np.float64))
        squared += self.constant * (sums[:, count:] + varying[:, count:])
        return Sums(sums[:, :count], sums[:, count:], squared, self.constant + returns)

    def _solve(self, right: Array) -> Array:
        """G @ right."""
        root, shares = (self.degrees**-0.5).astype("f4"), (self.leaks * self.constant).astype("f4")

        def apply(block: Array) -> Array:
            image = product(self.steps, block)
            return np.subtract(block, image, out=image)

        balanced = right - shares * self.groups.totals(right)
        solved: Array = root * conjugate_gradients(self.rows, apply, root * balanced, 1e-4)
        return solved - self.groups.totals(shares * solved)
