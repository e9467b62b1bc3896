"""The leading eigenpairs of a symmetric operator, by Chebyshev-filtered subspace iteration.

Nearly all the work is products with one wide block, which cost far less per column than the single
vectors of Lanczos, and repeated eigenvalues do no harm. From Zhou, Saad, Tiago and Chelikowsky,
"Self-consistent-field calculations using Chebyshev-filtered subspace iteration".
"""

import functools
import itertools
import math
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.linalg

from nodewise.compute import memory
from nodewise.compute.linalg.chebyshev import Operator, damp
from nodewise.compute.linalg.lanczos import quadrature
from nodewise.compute.rows.partitions import LocalRows
from nodewise.compute.rows.threads import in_parallel, thread_count
from nodewise.compute.types import Array
from nodewise.errors import ConvergenceWarning
from nodewise.progress import track

_DENSE_UP_TO = 400
_TILE = 32
_RESOLUTION = 2e-6
"""The residual that float32 can reach, as a share of the operator's norm."""


def leading_eigenpairs(
    apply: Operator, project: Operator, size: int, count: int, tolerance: float, max_products: int = 3000
) -> tuple[Array, Array]:
    """The ``count`` largest eigenvalues, descending, and their unit vectors.

    Only the range of the orthogonal projection ``project`` is searched; ``apply`` must keep to it.
    Each residual ends below ``tolerance`` times the larger of its own and the last eigenvalue.
    """
    width = 16 * math.ceil((1.2 * count + 6) / 16)
    if size <= max(_DENSE_UP_TO, 4 * width):
        memory.require(40 * size**2, f"Finding {count:,} eigenvectors")
        return _dense(apply, project, size, count)
    memory.require(28 * size * width, f"Finding {count:,} eigenvectors")
    rounds = _iterate(apply, project, size, count, width, tolerance)
    for values, vectors, excess, products in track(rounds, "Finding eigenvectors"):  # noqa: B007
        if excess > 1 and products >= max_products:
            message = (
                f"the eigenvectors' residuals are {excess:.2g} times the tolerance after {products} steps"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if excess <= 1 or products >= max_products:
            break
    return values[:count], np.ascontiguousarray(vectors[:, :count])


def _dense(apply: Operator, project: Operator, size: int, count: int) -> tuple[Array, Array]:
    kept = project(np.eye(size, dtype=np.float32))
    matrix = apply(kept).astype(np.float64)
    matrix = (matrix + matrix.T) / 2 - 2 * np.abs(matrix).sum(axis=0).max() * (np.eye(size) - kept)
    values, vectors = scipy.linalg.eigh(matrix, driver="evd")
    return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count], np.float32)


def _iterate(
    apply: Operator, project: Operator, size: int, count: int, width: int, tolerance: float
) -> Iterator[tuple[Array, Array, float, int]]:
    """Yields values, vectors, the worst residual over its tolerance, and the products so far."""
    rows = LocalRows(size)
    block = project(np.random.default_rng(0).random((size, width), np.float32) - np.float32(0.5))
    points, weights = quadrature(apply, np.ascontiguousarray(block[:, :4]), 24)
    lowest, highest, cut = _spectrum(points, weights, width / size)
    highest = max(highest, 0)  # rounding brings back what was projected out, at eigenvalue 0
    norm = max(-lowest, highest)
    image, products, needed = apply(block), 0, np.full(width, np.inf)
    for round_ in itertools.count():
        cut = max(cut, lowest + 1e-3 * norm)
        # The top direction must not outgrow the rest by more than float32 can undo. The better it
        # has been removed from the other columns, the more growth they can take.
        growth = math.log(10) * min(4 + 2 * round_, 7)
        degrees = np.minimum(needed, np.clip(growth / _rate(highest, lowest, cut), 2, 300)).astype(int)
        _filter(apply, block, image, lowest, cut, degrees)
        values, block = _rayleigh_ritz(rows, apply, project(block))
        image, products = apply(block), products + int(degrees.max()) + 2
        residuals = np.sqrt(rows.sum(functools.partial(_squared_residuals, values), block, image))[:count]
        scale = np.maximum(np.abs(values[:count]), abs(values[count - 1]))
        excess = residuals / np.maximum(tolerance * scale, _RESOLUTION * norm)
        yield values, block, float(excess.max()), products
        highest = max(highest, values[0])
        # With a repeated eigenvalue filling the block, the cut must still stay below it.
        cut = min(values[-1], values[count - 1] - residuals[-1] / 4)
        steps = 2 + np.log(3 * np.maximum(excess, 1)) / _rate(values[:count], lowest, cut)
        needed[:count], needed[count:] = np.where(excess > 0.5, steps, 0), steps.max()


def _filter(apply: Operator, block: Array, image: Array, low: float, high: float, degrees: Array) -> None:
    """Filter ``block`` in place, in tiles that stay in the cache and rest once they have converged."""

    def tile(start: int) -> None:
        columns = slice(start, start + _TILE)
        if degree := int(degrees[columns].max()):
            parts = np.ascontiguousarray(block[:, columns]), np.ascontiguousarray(image[:, columns])
            block[:, columns] = damp(apply, *parts, low, high, degree)

    starts = range(0, block.shape[1], _TILE)
    # With more threads than tiles, each product is spread over the threads instead.
    list((in_parallel if thread_count() <= len(starts) else map)(tile, starts))


def _spectrum(points: Array, weights: Array, share: float) -> tuple[float, float, float]:
    """A bound below the spectrum, about its top, and a point with at least ``share`` of it above."""
    order = np.argsort(-points, axis=None)
    order = order[weights.ravel()[order] > 1e-12 * weights.sum()]
    points, above = points.ravel()[order], np.cumsum(weights.ravel()[order]) / weights.sum()
    margin = 0.02 * max(points[0] - points[-1], 0.1 * np.abs(points).max(), 1e-20)
    return points[-1] - margin, points[0], points[np.searchsorted(above, 2 * share)] - margin / 4


def _rate(value: Array | float, low: float, high: float) -> Any:
    """The logarithm of what each degree of the filter on [low, high] multiplies ``value``'s part by."""
    return np.arccosh(1 + np.maximum(2 * (value - high) / max(high - low, 1e-30), 1e-9))


def _squared_residuals(values: Array, span: range, block: Array, image: Array) -> Array:
    gap = block * values.astype(np.float32)
    gap -= image
    return np.einsum("ij,ij->j", gap, gap)  # type: ignore[no-any-return]


def _rayleigh_ritz(rows: LocalRows, apply: Operator, block: Array) -> tuple[Array, Array]:
    def inner(span: range, left: Array, right: Array) -> Array:
        return (left.T @ right).astype(np.float64)

    def rotated(rotation: Array) -> Array:
        single = np.ascontiguousarray(rotation, np.float32)
        return rows.map(lambda _, part: part @ single, block)  # type: ignore[no-any-return]

    for attempt in range(3):
        gram = rows.sum(inner, block, block)
        lengths = np.sqrt(np.maximum(np.diag(gram), 1e-30))
        strengths, axes = np.linalg.eigh(gram / np.outer(lengths, lengths))
        whitener = axes / np.sqrt(np.maximum(strengths, 1e-9 * strengths[-1])) / lengths[:, None]
        if strengths[0] > 1e-3 * strengths[-1] or attempt == 2:
            break
        block = rotated(whitener)  # too near dependence for one pass in float32
    values, turn = np.linalg.eigh(whitener.T @ rows.sum(inner, block, apply(block)) @ whitener)
    return values[::-1], rotated(whitener @ turn[:, ::-1])
