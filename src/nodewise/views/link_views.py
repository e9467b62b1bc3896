"""Views of the links alone: who is near whom, and what place each node has."""

from collections.abc import Iterator

import numpy as np

from nodewise.compute.linalg.low_rank import whitener
from nodewise.compute.rows.partitions import random_signs
from nodewise.compute.rows.rowwise import row_norms, scale_rows, unit_rows
from nodewise.compute.types import Array, Block
from nodewise.data import Network, per_network
from nodewise.progress import track
from nodewise.views.degrees import degrees
from nodewise.views.kernels import (
    DenseView,
    Family,
    SharedNeighbours,
    View,
    for_keeping,
    fourier_features,
    rank_for,
    sample_of,
)
from nodewise.views.walks import along, directions, neighbour_mean


@per_network
def place(network: Network) -> Block:
    """Standardised columns: log degree, its mean and spread among neighbours, and two of cohesion."""
    rows, width = network.rows, rank_for(network)
    log_degree = rows.map(lambda _, degree: np.log1p(degree), degrees(network))
    moments = neighbour_mean(network, rows.map(lambda _, x: np.hstack([x, x**2]), log_degree))
    around = rows.map(lambda _, x: np.c_[x[:, 0], np.sqrt(np.maximum(x[:, 1] - x[:, 0] ** 2, 1e-3))], moments)

    def cohesion(span: range, one_step: Array, two_steps: Array) -> Array:
        # Sketches of where one and two steps lead. They overlap where neighbours know each other.
        size = np.maximum(row_norms(one_step), 1e-6)
        overlap = np.einsum("ij,ij->i", one_step, two_steps)[:, None]
        return np.hstack([overlap / size**2, row_norms(two_steps) / size])

    sketch = neighbour_mean(network, rows.map(lambda span: random_signs(span, width, seed=1)))
    parts = [log_degree, around, rows.map(cohesion, sketch, neighbour_mean(network, sketch))]
    if network.directed:
        parts += [
            rows.map(lambda _, total: np.log1p(total), along(network, d)[1]) for d in directions(network)
        ]
    del sketch
    joined = rows.map(lambda _, *columns: np.hstack(columns), *parts)
    sample = rows.take(joined, sample_of(network))
    mean, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.02)
    return rows.map(lambda _, x: np.clip((x - mean) / spread, -6, 6), joined)


def _spectral_rows(network: Network, scale: Block, schedule: tuple[int, ...]) -> Block:
    """Unit rows of about the leading eigenvectors of diag(scale) A diag(scale), by subspace iteration.

    ``schedule`` gives the steps between orthonormalisations. Those after the last weight each
    vector by its eigenvalue.
    """
    rows, width = network.rows, min(rank_for(network), 64)
    basis = rows.map(lambda span: random_signs(span, width, seed=2))
    for stage, steps in enumerate(schedule):
        if stage:
            whiten = whitener(rows.sum(lambda _, x: (x.T @ x).astype(np.float64), basis))
            basis = rows.map(lambda _, x, whiten=whiten: x @ whiten, basis)
        for _ in range(steps):
            basis = rows.map(lambda _, x, s: scale_rows(x, s), basis, scale)
            basis = rows.multiply(network.links, basis, lambda _, x, s: scale_rows(x, s), scale)
    return for_keeping(network, rows.map(lambda _, x: unit_rows(x), basis))


def _views(network: Network) -> Iterator[View]:
    rows, degree = network.rows, degrees(network)
    yield SharedNeighbours.of("shared neighbours", network)
    plain = rows.map(lambda _, d: np.ones_like(d), degree)
    yield DenseView.of("circles", Family.LINKS, network, _spectral_rows(network, plain, (1, 1, 2, 2, 1)))
    # Adding the mean degree keeps tiny components and dangling trees out of the leading vectors.
    mean_degree = float(rows.sum(lambda _, d: d.sum(dtype=np.float64), degree)) / len(network)
    damped = rows.map(lambda _, d: (d + mean_degree) ** -0.5, degree)
    yield DenseView.of("communities", Family.LINKS, network, _spectral_rows(network, damped, (3, 3, 3, 2)))
    yield DenseView.of("place", Family.LINKS, network, place(network))
    yield DenseView.of("place, curved", Family.LINKS, network, fourier_features(network, place(network)))


@per_network
def link_views(network: Network) -> list[View]:
    return list(track(_views(network), "Reading the links", 5)) if network.edge_count else []
