"""Principal directions of a sample of rows."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.product import product
from nodewise.compute.types import Array


def whitener(gram: Array) -> Array:
    """W such that XW has orthonormal columns, given XᵀX. Directions that X lacks become zero."""
    values, vectors = np.linalg.eigh(gram.astype(np.float64))
    present = values > 1e-6 * values.max(initial=0)
    scaled: Array = vectors * np.where(present, np.where(present, values, 1) ** -0.5, 0)
    return scaled[:, ::-1].astype(np.float32)


def principal_directions(sample: Any, rank: int, steps: int = 2) -> Array:
    """Columns x rank: about the leading principal directions, strongest first.

    Randomised subspace iteration (Halko, Martinsson and Tropp, "Finding structure with randomness").
    """
    if not rank:
        return np.zeros((sample.shape[1], 0), np.float32)
    mean = np.asarray(sample.mean(axis=0), np.float32)
    if sample.shape[1] <= max(2 * rank, 256):
        centred = (sample.toarray() if sp.issparse(sample) else sample) - mean
        return np.linalg.eigh((centred.T @ centred).astype(np.float64))[1][:, ::-1][:, :rank].astype(
            np.float32
        )
    transposed = sample.T.tocsr() if sp.issparse(sample) else sample.T
    multiply = product if sp.issparse(sample) else np.matmul
    basis = np.random.default_rng(0).standard_normal((sample.shape[1], rank), np.float32)
    for _ in range(steps):
        basis = multiply(transposed, multiply(sample, basis) - mean @ basis)
        basis = basis @ whitener(basis.T @ basis)
    scores = multiply(sample, basis) - mean @ basis
    directions: Array = basis @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1]
    return directions
