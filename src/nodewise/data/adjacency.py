"""Any square matrix to a clean adjacency matrix of our own."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.graph.scan import scan
from nodewise.compute.types import Sparse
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
    lightest, heaviest = adjacency.data.min(initial=1), adjacency.data.max(initial=1)
    if not 0 <= lightest <= heaviest < np.inf:
        entries = adjacency.tocoo()
        at = np.flatnonzero(~np.isfinite(entries.data) | (entries.data < 0))[0]
        raise InputError(
            f"The adjacency has the weight {entries.data[at]} at row {entries.row[at]}, column "
            f"{entries.col[at]}. Weights must be finite and not negative."
        )
    found = scan(adjacency)
    if not found.tidy or lightest == 0:
        adjacency.sum_duplicates()
        adjacency.data[adjacency.indices == adjacency.tocoo(copy=False).row] = 0
        adjacency.eliminate_zeros()
        found = scan(adjacency)
    return adjacency if directed or found.symmetric else adjacency.maximum(adjacency.T).tocsr()


def with_unit_weights(adjacency: Sparse) -> Sparse:
    """The same entries in float32, scaled to a mean of 1, so that the weights' unit never matters."""
    weights = adjacency.data
    scaled = sp.csr_array(adjacency.shape, dtype=np.float32)
    scaled.indices, scaled.indptr = adjacency.indices, adjacency.indptr
    if not len(weights) or weights.min() == weights.max():
        already = weights.dtype == np.float32 and (weights[:1] == 1).all()
        scaled.data = weights if already else np.ones(len(weights), np.float32)
    else:
        relative = weights / weights.max()
        scaled.data = np.maximum(relative / relative.mean(dtype=np.float64), 1e-12).astype(np.float32)
    return scaled
