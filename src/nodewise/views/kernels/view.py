"""Views: ways of saying how alike two nodes are, each a linear kernel with a mean diagonal near 1."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.partitions import scatter
from nodewise.compute.rows.product import product, product_of_rows
from nodewise.compute.rows.rowwise import per_row
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network, per_network
from nodewise.views.degrees import degrees
from nodewise.views.kernels.operations import HalfPrecision, Spread
from nodewise.views.kernels.steps import Resolution, Step, Workspace
from nodewise.views.samples import sample_of

SAMPLED_ROWS = 4000


class Family(StrEnum):
    OWN = "own features"
    NEARBY = "nearby features"
    LINKS = "links"


@dataclass(frozen=True, eq=False)
class View(ABC):
    """The name is for people. Nothing depends on it."""

    prior: ClassVar[float]
    """The weight that it is expected to have in the Gaussian process."""

    name: str
    family: Family

    @abstractmethod
    def coordinates(self, network: Network, nodes: Array) -> Any:
        """Rows whose inner products are the kernel."""


@dataclass(frozen=True, eq=False)
class DenseView(View):
    prior = 0.06

    step: Step
    mean: Array
    scale: float
    likeness: float
    """How much it makes nodes alike before any label has had a say."""

    @staticmethod
    def fit(
        name: str,
        family: Family,
        work: Workspace,
        step: Step,
        resolution: Resolution | None = None,
        likeness: float = 0.0,
    ) -> "DenseView":
        """With a ``resolution``, the block may be kept in half precision: nothing else will read it."""
        full = step
        if resolution is not None and resolution.half_precision:
            step = step.then(HalfPrecision())
        sample = work.network.rows.take(work.keep(step), sample_of(work.network, SAMPLED_ROWS)).astype(
            np.float32
        )
        if not isinstance(full.operation, Spread):
            work.free(full)
        mean = sample.mean(axis=0)
        spread = float(np.sqrt(np.square(sample - mean).sum() / len(sample)))
        return DenseView(name, family, step, mean, 1 / spread if spread > 1e-4 else 0.0, likeness)

    def coordinates(self, network: Network, nodes: Array) -> Any:
        return (network.rows.take(self.step.block(network), nodes) - self.mean) * self.scale


@dataclass(frozen=True, eq=False)
class SparseView(View):
    """A view too wide to have coordinates in memory for every label. It is used through its kernel."""

    # It spreads its variance over many directions, so it needs more weight to have the same say.
    prior = 0.25

    @abstractmethod
    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Block:
        """kernel(every node, ``nodes``) @ ``amounts``."""


@dataclass(frozen=True, eq=False)
class TermView(SparseView):
    step: Step

    def coordinates(self, network: Network, nodes: Array) -> Any:
        return network.rows.take(self.step.block(network), nodes)

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Block:
        coefficients = product(self.coordinates(network, nodes).T.tocsr(), amounts)
        return network.rows.map(
            lambda span, x: product_of_rows(x, coefficients, range(len(span))), self.step.block(network)
        )


@dataclass(frozen=True, eq=False)
class SharedNeighbours(SparseView):
    """The cosine of two nodes' rows of the adjacency matrix, with busy neighbours counting less."""

    def coordinates(self, network: Network, nodes: Array) -> Any:
        rows, (rarity, lengths) = network.rows, _rarity_and_lengths(network.bare)
        links = rows.take(network.links, nodes)
        used, columns = np.unique(links.indices, return_inverse=True)
        values = links.data * np.sqrt(rows.take(rarity, used))[columns, 0]
        values /= np.repeat(rows.take(lengths, nodes), np.diff(links.indptr))
        return sp.csr_array(
            (values, columns.astype(links.indptr.dtype), links.indptr), shape=(len(nodes), len(used))
        )

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Block:
        rows, (rarity, lengths) = network.rows, _rarity_and_lengths(network.bare)
        placed = rows.map(lambda span, x: scatter(span, nodes, amounts) / per_row(x, amounts), lengths)
        halfway = rows.multiply(network.links, placed, lambda _, y, r: y * per_row(r, y), rarity)
        return rows.multiply(network.links, halfway, lambda _, y, x: y / per_row(x, y), lengths)


@per_network
def _rarity_and_lengths(network: Network) -> tuple[Block, Block]:
    rows = network.rows
    rarity = rows.map(lambda _, degree: (degree + 1) ** -0.5, degrees(network))
    unweighted = all(rows.collect(lambda _, links: (links.data == 1).all(), network.links))
    squared = network.links if unweighted else rows.map(lambda _, links: links.power(2), network.links)
    return rarity, rows.multiply(squared, rarity, lambda _, total: np.sqrt(np.maximum(total, 1e-12)))


def gram(coordinates: Array | Sparse) -> Array:
    """The kernel among some nodes."""
    if not sp.issparse(coordinates):
        return coordinates @ coordinates.T
    sparse: Sparse = coordinates
    count = sparse.shape[0]
    # Columns that many rows use are quicker as a dense product, the rare ones as a sparse one.
    common = np.bincount(sparse.indices, minlength=sparse.shape[1]) > max(count / 40, 8)
    dense, rare = sparse[:, common].toarray(), sparse[:, ~common]
    kernel: Array = dense @ dense.T
    kernel += (rare @ rare.T).toarray()
    return kernel
