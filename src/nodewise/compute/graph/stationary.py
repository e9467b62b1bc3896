"""Vectors that repeated multiplication by a graph settles on: PageRank, hubs and authorities."""

import warnings
from collections.abc import Callable

import numpy as np

from nodewise.compute.linalg.linear_systems import conjugate_gradients
from nodewise.compute.rows.partitions import LocalRows
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Sparse
from nodewise.errors import ConvergenceWarning

DAMPING = 0.85
_TOLERANCE = 1e-6
_KRYLOV_SIZE, _RESTARTS = 24, 12


def pagerank(arcs: Sparse, reverse: Sparse) -> Array:
    """PageRank, summing to 1. ``reverse`` is the transpose. A node without arcs jumps anywhere."""
    count = arcs.shape[0]
    strength = product(arcs, np.ones(count, np.float32))
    if reverse is arcs:
        return _undirected_pagerank(arcs, np.where(strength > 0, strength, 1)[:, None])
    passed = np.divide(DAMPING, strength, out=np.zeros_like(strength), where=strength > 0)
    rank = np.ones(count, np.float32)
    # The error shrinks by DAMPING each step whatever the graph, so these steps are always enough.
    for _ in range(int(np.log(_TOLERANCE / 2) / np.log(DAMPING)) + 1):
        before, rank = rank, product(reverse, rank * passed)
        rank += 1 - rank.mean()
        before -= rank
        if np.abs(before, out=before).mean() < _TOLERANCE:
            break
    shares: Array = rank.astype(np.float64) / count
    return shares


def _undirected_pagerank(links: Sparse, strength: Array) -> Array:
    """In proportion to D(D − αA)⁻¹1. That system is symmetric, and takes far fewer products than a walk."""
    rows, root = LocalRows(len(strength)), strength**-0.5

    def apply(vector: Array) -> Array:
        image = product(links, root * vector)
        image *= -DAMPING * root
        return np.add(image, vector, out=image)

    rank: Array = (conjugate_gradients(rows, apply, root, _TOLERANCE) / root).ravel().astype(np.float64)
    return rank / rank.sum()  # type: ignore[no-any-return]


def _leading_vector(apply: Callable[[Array], Array], start: Array) -> Array:
    """Where power iteration from ``start`` would end, by restarted Lanczos.

    ARPACK would do, but where the top eigenvalue repeats (twin components, any bipartite graph) it
    mixes in random vectors, and equal nodes get unequal scores.
    """
    basis = np.empty((_KRYLOV_SIZE + 1, len(start)), np.float32)
    projected = np.zeros((_KRYLOV_SIZE, _KRYLOV_SIZE))
    for _ in range(_RESTARTS):
        basis[0] = start / np.linalg.norm(start)
        for size in range(1, _KRYLOV_SIZE + 1):
            image, known = apply(basis[size - 1]), basis[:size]
            projected[size - 1, :size] = overlaps = known @ image
            image -= overlaps @ known
            image -= (known @ image) @ known
            values, vectors = np.linalg.eigh(projected[:size, :size])
            length = np.linalg.norm(image)
            if (residual := abs(length * vectors[-1, -1]) / values[-1]) < _TOLERANCE:
                break
            basis[size] = image / length
        start = vectors[:, -1].astype(np.float32) @ known
        if residual < _TOLERANCE:
            break
    if residual > 1e-3:
        message = f"hub and authority scores stopped at a relative residual of {residual:.1g}"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return start * np.sign(start.sum())  # type: ignore[no-any-return]


def hubs_and_authorities(arcs: Sparse, reverse: Sparse) -> tuple[Array, Array]:
    """Kleinberg's scores, each summing to 1 (or all 0 without arcs). ``reverse`` is the transpose."""
    if not arcs.nnz:
        return np.zeros(arcs.shape[0]), np.zeros(arcs.shape[0])
    hubs = _leading_vector(lambda x: product(arcs, product(reverse, x)), np.ones(arcs.shape[0], np.float32))
    # Tiny entries are rounding noise. Rebuild them from the large ones, for the bottom ranks' sake.
    hubs[hubs < 1e-5 * hubs.max()] = 0
    for _ in range(5):
        authorities = product(reverse, hubs / hubs.max())
        hubs = product(arcs, authorities / authorities.max())
    return hubs / hubs.sum(dtype=np.float64), authorities / authorities.sum(dtype=np.float64)
