"""Views of the links alone: who is near whom, and what structural role each node has."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nodewise.compute.linalg.low_rank import whitener
from nodewise.compute.rows.partitions import random_signs
from nodewise.compute.rows.rowwise import scale_rows, unit_rows
from nodewise.compute.types import Block
from nodewise.data import Network, per_network
from nodewise.data.relations import LINKS
from nodewise.progress import track
from nodewise.views.degrees import degrees
from nodewise.views.kernels.view import (
    SAMPLED_ROWS,
    DenseView,
    DiffusionKernel,
    Family,
    SharedNeighbours,
    View,
)
from nodewise.views.samples import sample_of
from nodewise.views.steps.operations import DEGREE, Degree, Signs, Spread, formula, random_fourier
from nodewise.views.steps.step import Operation, Resolution, Step, Workspace
from nodewise.views.walks import Diffusion, Mean

_MOST_EIGENVECTORS = 64
_FILTER_STAGES, _FILTER_DEGREE = 5, 4


@dataclass(frozen=True)
class SpectralEmbedding(Operation):
    """Unit rows of about the leading eigenvectors of the adjacency matrix, by subspace iteration."""

    width: int
    normalised: bool
    schedule: tuple[int, ...]
    """The steps between orthonormalisations. Those after the last weight each vector by its eigenvalue."""

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        rows, width, degree = network.rows, self.width, degrees(network)
        # Adding the mean degree keeps tiny components and dangling trees out of the leading vectors.
        mean_degree = float(rows.sum(lambda _, d: d.sum(dtype=np.float64), degree)) / len(network)
        power = -0.5 * self.normalised
        scale = rows.map(lambda _, d: (d + mean_degree) ** power, degree)
        # What is held between steps is the basis times the scale, so that a step takes one pass.
        held = rows.map(lambda span, s: scale_rows(random_signs(span, width, seed=2), s), scale)
        for stage, steps in enumerate(self.schedule):
            if stage:
                gram = rows.sum(lambda _, x, s: (x.T @ scale_rows(x, s**-2)).astype(np.float64), held, scale)
                whiten = whitener(gram)
                held = rows.map(lambda _, x, whiten=whiten: x @ whiten, held)
            for _ in range(steps):
                held = network.relation().multiply(rows, held, lambda _, x, s: scale_rows(x, s * s), scale)
        return rows.map(lambda _, x: unit_rows(x), held)


@dataclass(frozen=True)
class Eigenvectors(Operation):
    """Unit rows of the normalised adjacency's leading eigenvectors, each weighted by its eigenvalue.

    From Zhou and Saad, "A Chebyshev-Davidson algorithm for large symmetric eigenproblems".
    """

    width: int

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        rows, width, degree = network.rows, self.width, degrees(network)
        extra = 0.1 * float(rows.sum(lambda _, d: d.sum(dtype=np.float64), degree)) / len(network)
        scale = rows.map(lambda _, d: (d + extra) ** -0.5, degree)

        def step(block: Block) -> Block:
            block = rows.map(lambda _, x, s: scale_rows(x, s), block, scale)
            return network.relation().multiply(rows, block, lambda _, x, s: scale_rows(x, s), scale)

        basis = rows.map(lambda span: random_signs(span, width, seed=4))
        for stage in range(_FILTER_STAGES + 1):
            whiten = whitener(rows.sum(lambda _, x: (x.T @ x).astype(np.float64), basis))
            basis = rows.map(lambda _, x, whiten=whiten: x @ whiten, basis)
            moved = step(basis)
            values, vectors = np.linalg.eigh(rows.sum(lambda _, x, y: x.T @ y, basis, moved))
            if stage == _FILTER_STAGES:
                break
            # The polynomial is small from -1 up to the weakest value found so far, and steep beyond.
            top = max(float(values[len(values) // 20]), 0.0)
            centre, radius = (top - 1) / 2, (top + 1) / 2
            current = rows.map(lambda _, y, x, c=centre, r=radius: (y - c * x) / r, moved, basis)
            for _ in range(_FILTER_DEGREE - 1):
                following = rows.map(
                    lambda _, y, x, last, c=centre, r=radius: (y - c * x) * (2 / r) - last,
                    *(step(current), current, basis),
                )
                basis, current = current, following
            basis = current
        weighted = (vectors * np.maximum(values, 0)).astype(np.float32)
        return rows.map(lambda _, x: unit_rows(x @ weighted), basis)


@per_network
def fine_embedding(network: Network, resolution: Resolution) -> View:
    """It is slow, and worth it where many labels have nothing but the links to go by."""
    step = Step(Eigenvectors(2 * resolution.rank))
    view = DenseView.fit("fine spectral embedding", Family.LINKS, Workspace(network), step, resolution)
    return replace(view, is_layout=True)


def diffusion_views() -> list[View]:
    walks = Diffusion(0.7, 8), Diffusion(0.97, 30)
    return [
        DiffusionKernel(f"diffusion, {walk.steps} steps", Family.LINKS, walk, is_layout=True)
        for walk in walks
    ]


@per_network
def structural_role(network: Network, rank: int) -> Step:
    """Log degree, its mean and spread among neighbours, two measures of cohesion, and degree by relation."""
    mean = Spread(Mean())
    # Sketches of where one and two steps lead. They overlap where neighbours know each other.
    one = Step(Signs(rank, seed=1)).then(mean)
    size = "max(sum(one * one), 1e-12)"
    others = {f"degree{at}": Step(Degree(name)) for at, name in enumerate(network.relations) if name != LINKS}
    columns = [
        "log1p(degree), near[:1], sqrt(max(near[1:] - square(near[:1]), 1e-3))",
        f"sum(one * two) / {size}, sqrt(sum(two * two) / {size})",
        *(f"log1p({name})" for name in others),
    ]
    near = formula("join(log1p(degree), square(log1p(degree)))", degree=DEGREE).then(mean)
    raw = formula(
        f"join({', '.join(columns)})", degree=DEGREE, near=near, one=one, two=one.then(mean), **others
    )
    sample = network.rows.take((work := Workspace(network))[raw], sample_of(network))
    centre, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.02)
    work.keep(role := formula("clip((x - centre) / spread, -6, 6)", x=raw, centre=centre, spread=spread))
    return role


def _views(network: Network, resolution: Resolution, eigenvectors: int) -> Iterator[View]:
    work, width = Workspace(network), int(np.clip(eigenvectors, 16, _MOST_EIGENVECTORS))
    if network.edge_count:
        yield SharedNeighbours("shared neighbours", Family.LINKS, is_layout=True)
    for name, embedding, likeness in (
        ("adjacency eigenvectors", SpectralEmbedding(width, False, (1, 1, 2, 2, 1)), 0.04),
        ("spectral embedding", SpectralEmbedding(width, True, (3, 3, 3, 2)), 0.2),
    ):
        view = DenseView.fit(name, Family.LINKS, work, Step(embedding), resolution, likeness)
        yield replace(view, is_layout=True)
    role = structural_role(network, resolution.rank)
    yield DenseView.fit("structural role", Family.LINKS, work, role, is_space=True)
    fourier = random_fourier(
        role, network.rows.take(work[role], sample_of(network, SAMPLED_ROWS)), resolution.rank
    )
    yield DenseView.fit("structural role, Fourier features", Family.LINKS, work, fourier, resolution, 0.12)


@per_network
def link_views(network: Network, resolution: Resolution, eigenvectors: int) -> list[View]:
    if not network.is_linked or network.times is not None:  # these views would let a node see later ones
        return []
    return list(track(_views(network, resolution, eigenvectors), "Reading the links", 5))
