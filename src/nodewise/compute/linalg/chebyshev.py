"""Chebyshev polynomials of an operator, applied to a block. They need no inner products."""

import math
from collections.abc import Callable

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array

Operator = Callable[[Array], Array]
"""Takes a float32 block and returns a new one."""

_NUMBERS_A_TASK = 1 << 19
_TINY = np.float32(1e-25)


@kernel
def _combine(a: np.float32, x: Array, b: np.float32, y: Array, c: np.float32, z: Array) -> None:
    for at in range(len(x)):
        value = a * x[at] + b * y[at] + c * z[at]
        x[at] = value if abs(value) > _TINY else np.float32(0)  # subnormal numbers are very slow


def combine(a: float, x: Array, b: float, y: Array, c: float, z: Array) -> Array:
    """ax + by + cz in one pass, written over ``x``. All are contiguous float32."""
    flat = [block.reshape(-1) for block in (x, y, z)]

    def part(start: int) -> None:
        first, second, third = (block[start : start + _NUMBERS_A_TASK] for block in flat)
        _combine(np.float32(a), first, np.float32(b), second, np.float32(c), third)

    list(in_parallel(part, range(0, x.size, _NUMBERS_A_TASK)))
    return x


def damp(apply: Operator, block: Array, image: Array, low: float, high: float, degree: int) -> Array:
    """``block`` with its part in [low, high] of the spectrum held down and the part above amplified.

    ``image`` is ``apply(block)``, and is overwritten.
    """
    scale, shift = 2 / (high - low), -(high + low) / (high - low)
    before, block = block, combine(scale, image, shift, block, 0, block)
    for _ in range(degree - 1):
        before, block = block, combine(2 * scale, apply(block), 2 * shift, block, -1, before)
    return block


def resolvent(apply: Operator, radius: float, right: Array, tolerance: float) -> Array:
    """(I − S)⁻¹ ``right``, where S has real eigenvalues within ±``radius`` < 1.

    The number of steps follows from the radius alone, so the result is exactly linear in ``right``.
    """
    right = np.ascontiguousarray(right, np.float32)
    before, solution, weight = right, right, 2.0
    for step in range(math.ceil(math.log(2 / tolerance) / math.acosh(1 / max(radius, 1e-6))) - 1):
        weight = 1 / (1 - radius**2 * weight / 4)
        memory = 1 - weight if step else 0
        before, solution = solution, combine(weight, apply(solution), weight, right, memory, before)
    return solution
