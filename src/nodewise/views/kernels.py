"""Views: ways of saying how alike two nodes are, each a linear kernel with a mean diagonal near 1."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.partitions import within
from nodewise.compute.rows.product import product, product_of_rows
from nodewise.compute.rows.rowwise import per_row
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.views.degrees import degrees
from nodewise.views.walks import Walk

_SAMPLE = 20_000
_ENTRIES_A_VIEW = 32_000_000
_FEWEST_NODES_HALVED = 750_000


def sample_of(network: Network, size: int = _SAMPLE) -> Array:
    """The same random nodes each time; all of a small network."""
    if len(network) <= size:
        return np.arange(len(network))
    return np.sort(np.random.default_rng(0).choice(len(network), size, replace=False))


class Family(StrEnum):
    OWN = "own features"
    NEARBY = "nearby features"
    LINKS = "links"


class Recipe(NamedTuple):
    """How a view comes from the encoded columns: walk(principal components) @ mixing."""

    walk: Walk | None = None
    mixing: Array | None = None
    unit: bool = False
    """Whether each row is then scaled to length 1."""


@dataclass(frozen=True, eq=False)
class View(ABC):
    name: str
    family: Family
    block: Block

    @abstractmethod
    def coordinates(self, network: Network, nodes: Array) -> Any:
        """Rows whose inner products are the kernel."""


@dataclass(frozen=True, eq=False)
class DenseView(View):
    mean: Array
    scale: float
    recipe: Recipe | None

    @staticmethod
    def of(
        name: str, family: Family, network: Network, block: Block, recipe: Recipe | None = None
    ) -> "DenseView":
        sample = network.rows.take(block, sample_of(network, 4000)).astype(np.float32)
        mean = sample.mean(axis=0)
        spread = float(np.sqrt(np.square(sample - mean).sum() / len(sample)))
        return DenseView(name, family, block, mean, 1 / spread if spread > 1e-4 else 0.0, recipe)

    def coordinates(self, network: Network, nodes: Array) -> Any:
        return (network.rows.take(self.block, nodes) - self.mean) * self.scale


@dataclass(frozen=True, eq=False)
class SparseView(View):
    """A view too wide to have coordinates in memory for every label. It is used through its kernel."""

    def coordinates(self, network: Network, nodes: Array) -> Any:
        return network.rows.take(self.block, nodes)

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Block:
        """kernel(every node, ``nodes``) @ ``amounts``."""
        coefficients = product(self.coordinates(network, nodes).T.tocsr(), amounts)
        return network.rows.map(
            lambda span, x: product_of_rows(x, coefficients, range(len(span))), self.block
        )


@dataclass(frozen=True, eq=False)
class SharedNeighbours(SparseView):
    """The cosine of two nodes' rows of the adjacency matrix, with busy neighbours counting less."""

    rarity: Block
    lengths: Block

    @staticmethod
    def of(name: str, network: Network) -> "SharedNeighbours":
        rows = network.rows
        rarity = rows.map(lambda _, degree: (degree + 1) ** -0.5, degrees(network))
        unweighted = all(rows.collect(lambda _, links: (links.data == 1).all(), network.links))
        squared = network.links if unweighted else rows.map(lambda _, links: links.power(2), network.links)
        lengths = rows.multiply(squared, rarity, lambda _, total: np.sqrt(np.maximum(total, 1e-12)))
        return SharedNeighbours(name, Family.LINKS, network.links, rarity, lengths)

    def coordinates(self, network: Network, nodes: Array) -> Any:
        rows = network.rows
        links = rows.take(self.block, nodes)
        used, columns = np.unique(links.indices, return_inverse=True)
        lengths = np.repeat(rows.take(self.lengths, nodes), np.diff(links.indptr))
        values = links.data * np.sqrt(rows.take(self.rarity, used))[columns, 0] / lengths
        indices = columns.astype(links.indptr.dtype)
        return sp.csr_array((values, indices, links.indptr), shape=(len(nodes), len(used)))

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Block:
        rows = network.rows
        placed = rows.map(lambda span, x: scatter(span, nodes, amounts) / per_row(x, amounts), self.lengths)
        halfway = rows.multiply(self.block, placed, lambda _, y, r: y * per_row(r, y), self.rarity)
        return rows.multiply(self.block, halfway, lambda _, y, x: y / per_row(x, y), self.lengths)


def scatter(span: range, nodes: Array, values: Array) -> Array:
    """Rows for ``span`` that hold ``values`` at the ascending ``nodes``, and zero elsewhere."""
    here = within(nodes, span)
    part = np.zeros((len(span), *values.shape[1:]), np.float32)
    part[nodes[here] - span.start] = values[here]
    return part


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


def rank_for(network: Network) -> int:
    """How many columns a dense view may have: fewer on a large network, to bound memory."""
    return int(np.clip(_ENTRIES_A_VIEW // len(network) // 16 * 16, 16, 128))


def fourier_features(network: Network, block: Block, finest: float = 1.0) -> Block:
    """Columns whose inner products approximate a blend of Gaussian kernels on the rows of ``block``.

    The widest is as wide as the rows' spread, the narrowest ``finest`` times narrower.
    From Rahimi and Recht, "Random features for large-scale kernel machines".
    """
    sample = network.rows.take(block, sample_of(network, 4000))
    waves = np.random.default_rng(0).standard_normal((sample.shape[1], rank_for(network) // 2), np.float32)
    waves /= max(float(np.sqrt(sample.var(axis=0).sum())), 1e-6)
    waves *= np.geomspace(1, finest, waves.shape[1], dtype=np.float32)
    curved = network.rows.map(lambda _, x: np.hstack([np.cos(phase := x @ waves), np.sin(phase)]), block)
    return for_keeping(network, curved)


def for_keeping(network: Network, block: Block) -> Block:
    """A block that is only read from now on: in half precision if the network is large."""
    if len(network) < _FEWEST_NODES_HALVED:
        return block
    return network.rows.map(lambda _, part: part.clip(-6e4, 6e4).astype(np.float16), block)
