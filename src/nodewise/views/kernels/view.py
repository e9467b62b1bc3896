"""Views: ways of saying how alike two nodes are, each a linear kernel with a mean diagonal near 1."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.product import product
from nodewise.compute.rows.rowwise import per_row
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Sparse
from nodewise.data import Network, per_network
from nodewise.data.relations import LINKS
from nodewise.views.samples import sample_of
from nodewise.views.steps.operations import (
    DEGREE,
    HalfPrecision,
    MaternSum,
    Placed,
    Signs,
    Spread,
    formula,
    matern,
)
from nodewise.views.steps.step import Resolution, Step, Workspace
from nodewise.views.walks import Diffusion, SquaredTotal, Total

SAMPLED_ROWS = 4000
_WALKS_AT_ONCE = 256
_RARITY = formula("1 / sqrt(degree + 1)", degree=DEGREE)
_LENGTHS = formula("sqrt(max(x, 1e-12))", x=_RARITY.then(Spread(SquaredTotal())))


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
    is_layout: bool = field(default=False, kw_only=True)
    """Whether it says where in this very network a node lies, and so means nothing in another."""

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
        if resolution is not None and resolution.half_precision:
            step = step.then(HalfPrecision())
        sample = work.network.rows.take(work.keep(step), sample_of(work.network, SAMPLED_ROWS)).astype(
            np.float32
        )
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
    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Step:
        """kernel(every node, ``nodes``) @ ``amounts``."""


@dataclass(frozen=True, eq=False)
class TermView(SparseView, _WithCoordinates):
    step: Step

    def coordinates(self, network: Network, nodes: Array) -> Any:
        return network.rows.take(self.step.block(network), nodes)

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Step:
        return formula(
            "x @ slopes", x=self.step, slopes=product(self.coordinates(network, nodes).T.tocsr(), amounts)
        )


@dataclass(frozen=True, eq=False)
class SharedNeighbours(SparseView, _WithCoordinates):
    """The cosine of two nodes' rows of the adjacency matrix, with busy neighbours counting less."""

    def coordinates(self, network: Network, nodes: Array) -> Any:
        rows, rarity, lengths = network.rows, _RARITY.block(network), _LENGTHS.block(network)
        links = rows.take(network.links, nodes)
        used, columns = np.unique(links.indices, return_inverse=True)
        values = links.data * np.sqrt(rows.take(rarity, used))[columns, 0]
        values /= np.repeat(rows.take(lengths, nodes), np.diff(links.indptr))
        return sp.csr_array(
            (values, columns.astype(links.indptr.dtype), links.indptr), shape=(len(nodes), len(used))
        )

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Step:
        placed = formula("x / length", x=Step(Placed(nodes, amounts)), length=_LENGTHS)
        halfway = placed.then(Spread(Total(LINKS)))
        arrived = formula("x * rarity", x=halfway, rarity=_RARITY).then(Spread(Total(LINKS)))
        return formula("x / length", x=arrived, length=_LENGTHS)


@dataclass(frozen=True, eq=False)
class DiffusionKernel(SparseView):
    """A walk's own matrix, which says how a quantity that varies smoothly along the links covaries."""

    walk: Diffusion

    def kernel(self, network: Network, nodes: Array) -> Callable[[], Array]:
        identity = np.eye(len(nodes), dtype=np.float32)
        parts = np.array_split(identity, -(-len(nodes) // _WALKS_AT_ONCE), axis=1)
        walked = (Workspace(network)[self.similarities(network, nodes, part)] for part in parts)
        return partial(np.hstack, [network.rows.take(block, nodes) for block in walked])

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Step:
        scale = _unit_diagonal(network.bare, self.walk)
        placed = Placed(nodes, amounts * per_row(network.rows.take(scale.block(network), nodes), amounts))
        return formula("x * scale", x=Step(placed).then(Spread(self.walk)), scale=scale)


@dataclass(frozen=True, eq=False)
class Matern(SparseView):
    """Nodes are alike if they are near each other in some dense views taken together."""

    parts: tuple[DenseView, ...]
    length: float

    def kernel(self, network: Network, nodes: Array) -> Callable[[], Array]:
        points = self._points(network, nodes)
        return partial(matern, points, points)

    def similarities(self, network: Network, nodes: Array, amounts: Array) -> Step:
        values: dict[str, Any] = {}
        for at, part in enumerate(self.parts):
            values |= {f"x{at}": part.step, f"mean{at}": part.mean, f"scale{at}": part.scale / self.length}
        scaled = ", ".join(f"(x{at} - mean{at}) * scale{at}" for at in range(len(self.parts)))
        return formula(f"join({scaled})", **values).then(MaternSum(self._points(network, nodes), amounts))

    def _points(self, network: Network, nodes: Array) -> Array:
        return np.hstack([part.coordinates(network, nodes) / self.length for part in self.parts])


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


@per_network
def _unit_diagonal(network: Network, walk: Diffusion) -> Step:
    """The inverse root of the walk's diagonal, by Hutchinson's estimator."""
    signs = Step(Signs(2 * _WALKS_AT_ONCE, seed=3))
    return formula(
        "1 / sqrt(max(mean(signs * x), least))",
        signs=signs,
        x=signs.then(Spread(walk)),
        least=1 - walk.survival,
    )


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
