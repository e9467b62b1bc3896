"""Any square matrix to a clean adjacency matrix of our own."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.graph.scan import scan
from nodewise.compute.types import Array, Sparse
from nodewise.errors import InputError


def clean_adjacency(matrix: Any, directed: bool) -> Sparse:
    """A sorted CSR copy without loops or zeros. If undirected, each pair keeps its larger weight."""
    if not sp.issparse(matrix):
        matrix = np.asarray(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"The adjacency must be a square matrix of numbers, not {matrix.dtype} of shape {matrix.shape}. "
            "For an edge list or a graph object, use nodewise.read."
        )
    if matrix.shape[0] == 0:
        raise InputError("The network has no nodes.")
    precision = np.float64 if matrix.dtype == np.float64 else np.float32
    adjacency = sp.csr_array(matrix.astype(precision, copy=False), copy=True)
    if max(adjacency.nnz, adjacency.shape[0]) < 2**31:
        adjacency.indices, adjacency.indptr = sp.safely_cast_index_arrays(adjacency)

    def place(at: int) -> str:
        row = np.searchsorted(adjacency.indptr, at, side="right") - 1
        return f"The adjacency's row {row}, column {adjacency.indices[at]}"

    check_weights(adjacency.data, place)
    found = scan(adjacency)
    if not found.tidy or not adjacency.data.all():
        adjacency.sum_duplicates()
        adjacency.data[adjacency.indices == adjacency.tocoo(copy=False).row] = 0
        adjacency.eliminate_zeros()
        found = scan(adjacency)
    return adjacency if directed or found.symmetric else adjacency.maximum(adjacency.T).tocsr()


def check_weights(weights: Array, place: Callable[[int], str], remedy: str = "Correct it.") -> None:
    """Refuse a weight that is negative or not finite. ``place`` names the edge at a position."""
    if not 0 <= weights.min(initial=1) <= weights.max(initial=1) < np.inf:
        at = int(np.flatnonzero(~np.isfinite(weights) | (weights < 0))[0])
        raise InputError(
            f"{place(at)} has the weight {weights[at]:g}. Weights must be finite and not negative. {remedy}"
        )


def with_unit_weights(adjacency: Sparse, mean: float | None = None) -> Sparse:
    """The same entries in float32, scaled to a mean of 1, so that the weights' unit never matters.

    For some rows of a larger matrix, pass that one's ``mean``.
    """
    weights = adjacency.data
    scaled = sp.csr_array(adjacency.shape, dtype=np.float32)
    scaled.indices, scaled.indptr = adjacency.indices, adjacency.indptr
    if mean is not None:
        scaled.data = np.maximum(weights / mean, 1e-12).astype(np.float32)
    elif not len(weights) or weights.min() == weights.max():
        already = weights.dtype == np.float32 and (weights[:1] == 1).all()
        scaled.data = weights if already else np.ones(len(weights), np.float32)
    else:
        relative = weights / weights.max()
        scaled.data = np.maximum(relative / relative.mean(dtype=np.float64), 1e-12).astype(np.float32)
    return scaled


def raised(adjacency: Sparse, power: int, median: float | None = None) -> Sparse:
    """The weights to a power. Inverses are softened, so that one tiny distance does not outweigh the rest."""
    weights = adjacency.data
    if power < 0 and adjacency.nnz:
        weights = weights + (np.median(weights) if median is None else median) / 4
    return sp.csr_array((weights**power, adjacency.indices, adjacency.indptr), adjacency.shape)
