"""Reductions along a short last axis, where NumPy's own are slow."""

import numpy as np

from nodewise.compute.types import Array


def row_sums(values: Array) -> Array:
    """The sum over the last axis, which is kept with length 1."""
    width = values.shape[-1]
    return (values.reshape(-1, width) @ np.ones(width, values.dtype)).reshape(*values.shape[:-1], 1)


def row_norms(values: Array) -> Array:
    norms: Array = np.sqrt(np.einsum("...j,...j->...", values, values))[..., None]
    return norms


def unit_rows(values: Array) -> Array:
    return values / np.maximum(row_norms(values), 1e-12)  # type: ignore[no-any-return]


def softmax(logits: Array) -> Array:
    """Softmax over the last axis."""
    if logits.shape[-1] > 24:
        top = logits.max(axis=-1)
    else:
        top = logits[..., 0].copy()
        for column in range(1, logits.shape[-1]):
            np.maximum(top, logits[..., column], out=top)
    # The floor keeps subnormal numbers, which are very slow, out of later sums.
    shares: Array = np.maximum(logits - top[..., None], -40)
    np.exp(shares, out=shares)
    shares /= row_sums(shares)
    return shares


def per_row(column: Array, like: Array) -> Array:
    """A one-column array, shaped to broadcast against the rows of ``like``."""
    return column.reshape(-1, *[1] * (like.ndim - 1))
