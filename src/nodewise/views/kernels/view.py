"""Views: ways of saying how alike two nodes are, each a linear kernel with a mean diagonal near 1."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.partitions import random_signs, scatter
from nodewise.compute.rows.product import product, product_of_rows
from nodewise.compute.rows.rowwise import per_row, row_sums
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network, per_network
from nodewise.views.degrees import degrees
from nodewise.views.kernels.operations import HalfPrecision, Spread
from nodewise.views.kernels.steps import Resolution, Step, Workspace
from nodewise.views.samples import sample_of
from nodewise.views.walks import Diffusion

SAMPLED_ROWS = 4000
_WALKS_AT_ONCE = 256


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
    path: str = field(default="", kw_only=True)
    """The keys or the relation by which it looks beyond a node's own row, if any."""

    @abstractmethod
    def kernel(self, network: Network, nodes: Array) -> Callable[[], Array]:
        """Gathers what the kernel among some nodes needs. What it returns forms that, on any thread."""


@dataclass(frozen=True, eq=False)
class _WithCoordinates(View):
    @abstractmethod
    def coordinates(self, network: Network, nodes: Array) -> Any:
        """Rows whose inner products are the kernel."""

    def kernel(self, network: Network, nodes: Array) -> Callable[[], Array]:
        return partial(gram, self.coordinates(network, nodes))


@dataclass(frozen=True, eq=False)
class DenseView(_WithCoordinates):
    prior = 0.06

    step: Step
    mean: Array
    scale: float
    likeness: float
    """How much it makes nodes alike before any label has had a say."""
    is_space: bool = False
    """Whether it is worth asking who is near whom in it, beside its linear kernel."""

    @staticmethod
    def fit(
        name: str,
        family: Family,
        work: Workspace,
        step: Step,
        resolution: Resolution | None = None,
        likeness: float = 0.0,
        is_space: bool = False,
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
        return DenseView(name, family, step, mean, 1 / spread if spread > 1e-4 else 0.0, likeness, is_space)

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
class TermView(SparseView, _WithCoordinates):
    step: Step

    def coordinates(self, network: Network, nodes: Array) -> Any:
        return network.rows.take(self.step.block(network), nodes)

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Block:
        coefficients = product(self.coordinates(network, nodes).T.tocsr(), amounts)
        return network.rows.map(
            lambda span, x: product_of_rows(x, coefficients, range(len(span))), self.step.block(network)
        )


@dataclass(frozen=True, eq=False)
class SharedNeighbours(SparseView, _WithCoordinates):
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


@dataclass(frozen=True, eq=False)
class DiffusionKernel(SparseView):
    """A walk's own matrix, which says how a quantity that varies smoothly along the links covaries."""

    walk: Diffusion

    def kernel(self, network: Network, nodes: Array) -> Callable[[], Array]:
        identity = np.eye(len(nodes), dtype=np.float32)
        parts = np.array_split(identity, -(-len(nodes) // _WALKS_AT_ONCE), axis=1)
        columns = [network.rows.take(self.similarities(network, nodes, part), nodes) for part in parts]
        return partial(np.hstack, columns)

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Block:
        rows, scale = network.rows, _unit_diagonal(network.bare, self.walk)
        placed = rows.map(lambda span, x: scatter(span, nodes, amounts) * per_row(x, amounts), scale)
        return rows.map(lambda _, y, x: y * per_row(x, y), self.walk(network, placed), scale)


@dataclass(frozen=True, eq=False)
class Matern(SparseView):
    """Nodes are alike if they are near each other in some dense views taken together."""

    parts: tuple[DenseView, ...]
    length: float

    def kernel(self, network: Network, nodes: Array) -> Callable[[], Array]:
        points = np.hstack([part.coordinates(network, nodes) for part in self.parts])
        return partial(_matern, points, points, self.length)

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Block:
        centres, length = np.hstack([part.coordinates(network, nodes) for part in self.parts]), self.length
        frames, flat = [(part.mean, part.scale) for part in self.parts], amounts.reshape(len(nodes), -1)

        def of_rows(span: range, *parts: Array) -> Array:
            points = np.hstack([(x - mean) * scale for x, (mean, scale) in zip(parts, frames, strict=True)])
            pieces = np.array_split(points, 1 + len(span) // _WALKS_AT_ONCE)
            return np.vstack([_matern(piece, centres, length) @ flat for piece in pieces])

        return network.rows.map(of_rows, *(part.step.block(network) for part in self.parts))


def matern_views(views: Sequence[View]) -> list[View]:
    """One on a node's own columns, and one on those and its surroundings."""
    spaces = tuple(view for view in views if isinstance(view, DenseView) and view.is_space)
    own = tuple(view for view in spaces if view.family == Family.OWN)
    wider = spaces if len(spaces) > len(own) else ()
    return [
        Matern(name, family, parts, 1.5 * len(parts) ** 0.5)
        for name, family, parts in (("Matérn", Family.OWN, own), ("Matérn, nearby", Family.NEARBY, wider))
        if parts
    ]


def _matern(points: Array, centres: Array, length: float) -> Array:
    """Of smoothness 3/2."""
    points, centres = (np.asarray(x * (3**0.5 / length), np.float32) for x in (points, centres))
    squares = row_sums(points * points) - 2 * points @ centres.T + row_sums(centres * centres).T
    distances = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    kernel: Array = np.exp(-distances) * (1 + distances)
    return kernel


@per_network
def _unit_diagonal(network: Network, walk: Diffusion) -> Block:
    """The inverse root of the walk's diagonal, by Hutchinson's estimator."""
    signs = network.rows.map(lambda span: random_signs(span, 2 * _WALKS_AT_ONCE, seed=3))

    def scale(span: range, probes: Array, walked: Array) -> Array:
        diagonal = row_sums(probes * walked) / row_sums(probes * probes)
        root: Array = np.maximum(diagonal, 1 - walk.survival) ** -0.5
        return root

    return network.rows.map(scale, signs, walk(network, signs))


@per_network
def _rarity_and_lengths(network: Network) -> tuple[Block, Block]:
    rows = network.rows
    rarity = rows.map(lambda _, degree: (degree + 1) ** -0.5, degrees(network))
    unweighted = all(rows.collect(lambda _, links: (links.data == 1).all(), network.links))
    squared = network.links if unweighted else rows.map(lambda _, links: links.power(2), network.links)
    return rarity, rows.multiply(squared, rarity, lambda _, total: np.sqrt(np.maximum(total, 1e-12)))


def kernels_of(views: Sequence[View], network: Network, nodes: Array) -> Iterator[Array]:
    return in_parallel(lambda form: form(), [view.kernel(network, nodes) for view in views])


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
