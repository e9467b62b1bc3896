"""Node coordinates that vary as little as they can along links, by four measures of that.

From Lebichot and Saerens, "An experimental study of graph-based semi-supervised classification with
additional node information". The vectors sum to zero on each component, which removes the trivial
ones that only tell components apart.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from nodewise.compute.linalg.chebyshev import Operator, resolvent
from nodewise.compute.linalg.eigenpairs import leading_eigenpairs
from nodewise.compute.linalg.groups import Groups
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Sparse
from nodewise.data import Network, per_network
from nodewise.errors import InputError
from nodewise.views.bag_of_paths import killed_walks, typical_weight
from nodewise.views.components import components


class Embedding(ABC):
    @abstractmethod
    def operator(self, links: Sparse, groups: Groups) -> Operator:
        """A symmetric operator whose largest eigenvalues are wanted, on nodes that all have links."""

    def embed(self, network: Network, count: int, tolerance: float = 1e-3) -> Array:
        """Nodes x ``count`` orthonormal columns, the smoothest first; fewer if the network has no more.

        A node without links is at the origin. ``tolerance`` bounds each eigenvector's relative residual.
        """
        if count < 1:
            raise InputError(f"An embedding needs at least one column, not {count}.")
        return eigenvectors(network.bare, self, count, tolerance).copy()


@per_network
def eigenvectors(network: Network, embedding: Embedding, count: int, tolerance: float) -> Array:
    linked = np.flatnonzero(np.diff(network.links.indptr))
    if not len(linked):
        return np.zeros((len(network), 0), np.float32)
    links = network.links if len(linked) == len(network) else network.links[linked][:, linked]
    groups = Groups(components(network)[linked])
    count = min(count, len(linked) - len(groups))
    apply = embedding.operator(links, groups)
    vectors = np.zeros((len(network), count), np.float32)
    vectors[linked] = leading_eigenpairs(apply, groups.centre, len(linked), count, tolerance)[1]
    return vectors


@dataclass(frozen=True)
class Moran(Embedding):
    """The largest Moran's I: the leading eigenvectors of HAH, where H centres."""

    def operator(self, links: Sparse, groups: Groups) -> Operator:
        return lambda block: groups.centre(product(links, block))


@dataclass(frozen=True)
class Geary(Embedding):
    """The smallest Geary's c: the lowest eigenvectors of the Laplacian D − A."""

    def operator(self, links: Sparse, groups: Groups) -> Operator:
        negated = (links - sp.diags_array(links.sum(axis=1))).tocsr()
        return lambda block: product(negated, block)


@dataclass(frozen=True)
class LocalPCA(Embedding):
    """The smallest contiguity ratio: the lowest eigenvectors of (I − P)ᵀ(I − P)."""

    def operator(self, links: Sparse, groups: Groups) -> Operator:
        gaps = sp.eye_array(links.shape[0], dtype=np.float32) - sp.diags_array(1 / links.sum(axis=1)) @ links
        forth, back = gaps.tocsr(), (-gaps.T).tocsr()
        return lambda block: product(back, product(forth, block))


@dataclass(frozen=True)
class BagOfPathsModularity(Embedding):
    """The leading eigenvectors of (Q + Qᵀ)/2, with Q = Z − (Ze)(eᵀZ)/(eᵀZe) on each component.

    Args:
        theta: the inverse temperature; by default 0.1 times the mean weight over the largest.
    """

    theta: float | None = None

    def __post_init__(self) -> None:
        if self.theta is not None and not self.theta > 0:
            raise InputError(f"theta must be positive, not {self.theta}.")

    def operator(self, links: Sparse, groups: Groups) -> Operator:
        walks = killed_walks(links, self.theta or 0.1 * typical_weight(links))
        steps, root = walks.steps.astype(np.float32), np.sqrt(walks.degrees).astype(np.float32)
        radius = float(np.max(1 - walks.leaks / walks.degrees))

        def solve(block: Array) -> Array:
            return resolvent(lambda x: product(steps, x), radius, block, 1e-3)

        def forth(block: Array) -> Array:
            return solve(block * root) / root

        def back(block: Array) -> Array:
            return solve(block / root) * root

        ones = np.ones_like(root)
        starts, ends = forth(ones), back(ones)
        ends /= groups.totals(ends)

        def apply(block: Array) -> Array:
            image: Array = forth(block) - starts * groups.totals(ends * block)
            image += back(block) - ends * groups.totals(starts * block)
            image /= 2
            return image

        return apply
