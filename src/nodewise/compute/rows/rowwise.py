"""Arithmetic on tall arrays with a short last axis, where NumPy's own is slow."""

import math

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.types import Array

_SMALLEST = np.float32(1e-33)
"""Below this a product may turn subnormal, and arithmetic on those is very slow."""


def row_sums(values: Array) -> Array:
    """The sum over the last axis, which is kept with length 1."""
    width = values.shape[-1]
    return (values.reshape(math.prod(values.shape[:-1]), width) @ np.ones(width, values.dtype)).reshape(
        *values.shape[:-1], 1
    )


def row_norms(values: Array) -> Array:
    norms: Array = np.sqrt(np.einsum("...j,...j->...", values, values))[..., None]
    return norms


def unit_rows(values: Array) -> Array:
    return values / np.maximum(row_norms(values), 1e-12)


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


@kernel
def _blend_rows(first: Array, first_factors: Array, second: Array, second_factors: Array, out: Array) -> None:
    for row in range(len(out)):
        one, other = first_factors[row], second_factors[row]
        for column in range(out.shape[1]):
            value = one * first[row, column] + other * second[row, column]
            out[row, column] = value if abs(value) > _SMALLEST else 0


def blend_rows(
    first: Array,
    first_factors: Array | float,
    second: Array,
    second_factors: Array | float,
    out: Array | None = None,
) -> Array:
    """The sum of two float32 arrays, each times a number or a factor for each row."""
    count = len(first)
    shape = (count, math.prod(first.shape[1:]))
    out = np.empty(shape, np.float32) if out is None else out.reshape(shape)
    arrays = (np.ascontiguousarray(array, np.float32).reshape(out.shape) for array in (first, second))
    factors = (np.full(count, np.ravel(given), np.float32) for given in (first_factors, second_factors))
    _blend_rows(next(arrays), next(factors), next(arrays), next(factors), out)
    return out.reshape(first.shape)


def scale_rows(values: Array, factors: Array) -> Array:
    return blend_rows(values, factors, values, 0)
