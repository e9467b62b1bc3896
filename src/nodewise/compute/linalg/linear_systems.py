"""Conjugate gradients for many right-hand sides at once."""

import warnings
from collections.abc import Callable

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.partitions import Rows
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Block
from nodewise.errors import ConvergenceWarning

_RUN = 256
"""Short rows are laid end to end in runs of about this length, which the processor takes in vectors."""
_FEWEST_SHARED = 200_000
_SMALLEST = 1e-33
"""Below this a product may turn subnormal, and arithmetic on those is very slow."""


@kernel
def _add_products(left: Array, right: Array, weights: Array, sums: Array) -> None:
    for row in range(len(left)):
        weight = np.float64(weights[row])
        for column in range(len(sums)):
            sums[column] += weight * left[row, column] * right[row, column]


def _column_products(span: range, left: Array, right: Array, weights: Array) -> Array:
    sums = np.zeros(left.shape[1])
    _add_products(np.ascontiguousarray(left), np.ascontiguousarray(right), weights.ravel(), sums)
    return sums


@kernel
def _blend_runs(values: Array, kept: Array, others: Array, added: Array) -> None:
    for start in range(0, len(values), len(kept)):
        one, other = values[start : start + len(kept)], others[start : start + len(kept)]
        for at in range(len(one)):
            value = kept[at] * one[at] + added[at] * other[at]
            one[at] = 0 if abs(value) < _SMALLEST else value


def _blend_columns(part: Array, kept: Array | float, other: Array, added: Array | float) -> None:
    """``part`` becomes ``kept`` times itself plus ``added`` times ``other``. It must be contiguous."""
    factors = np.empty((2, max(1, _RUN // part.shape[1]), part.shape[1]), part.dtype)
    factors[0], factors[1] = kept, added
    _blend_runs(part.ravel(), factors[0].ravel(), other.ravel(), factors[1].ravel())


@kernel
def _has_rough_row(residual: Array, solution: Array, tolerance: float) -> bool:
    for row in range(len(residual)):
        left = found = 0.0
        for column in range(residual.shape[1]):
            left += abs(residual[row, column])
            found += abs(solution[row, column])
        if left > tolerance * found:
            return True
    return False


class ShiftedSystems:
    """Some rows of (A + shift·I)⁻¹b for several shifts ≥ 0, from the steps that solve Ax = b.

    Their residuals are multiples of that system's, so they need no products of their own. From
    Jegerlehner, "Krylov space solvers for shifted linear systems".
    """

    def __init__(self, shifts: Array, nodes: Array, right: Array) -> None:
        """``right`` is b at ``nodes``."""
        self.nodes, self._shifts = nodes, shifts[:, None]
        self._directions = np.repeat(right[None], len(shifts), axis=0)
        self.solutions = np.zeros(self._directions.shape, right.dtype)
        self._multiples = np.ones((len(shifts), right.shape[1]))
        self._memory = np.zeros_like(self._multiples)

    def follow(self, length: Array, turn: Array, residual: Array) -> None:
        """The main system moved by ``length``, and kept ``turn`` of its direction."""
        shrink = 1 / (1 + length * (self._shifts + self._memory))
        self._multiples *= shrink
        self._multiples[self._multiples < 1e-20] = 0  # subnormal numbers are very slow
        self._memory = (1 - shrink) * np.divide(turn, length, out=np.zeros_like(turn), where=length > 0)

        def advance(system: int) -> None:
            direction, by = self._directions[system], shrink[system]
            _blend_columns(self.solutions[system], 1, direction, length * by)
            _blend_columns(direction, turn * by**2, residual, self._multiples[system])

        list((in_parallel if residual.size > _FEWEST_SHARED else map)(advance, range(len(shrink))))


def conjugate_gradients(
    rows: Rows,
    apply: Callable[[Block], Block],
    right: Block,
    tolerance: float = 1e-4,
    max_steps: int = 1000,
    by_row: bool = False,
    shifted: ShiftedSystems | None = None,
    weights: Block | None = None,
) -> Block:
    """Solve ``apply(x) = right`` for each column, where ``apply`` is symmetric positive definite.

    Works in the precision of ``right``. Stops when every residual is below ``tolerance`` times its
    right-hand side or, with ``by_row``, when each row's is that small beside that row of the solution,
    which matters where rows differ by orders of magnitude. Warns if ``max_steps`` are not enough.
    ``shifted`` is solved along the way. ``weights``, one for each row, are those of the inner product in
    which ``apply`` is symmetric.
    """
    weights = rows.map(lambda span: np.ones(len(span), np.float32)) if weights is None else weights

    def ratio(top: Array, bottom: Array) -> Array:
        lengths: Array = np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 1e-30 * start)
        return lengths

    def blend(block: Block, kept: Array | float, other: Block, added: Array | float) -> Block:
        return rows.update(lambda _, x, y: _blend_columns(x, kept, y, added), block, other)

    def rough_parts(span: range, left: Array, found: Array) -> int:
        return int(_has_rough_row(left, found, tolerance))

    solution = rows.map(lambda _, part: np.zeros(part.shape, part.dtype), right)
    residual, direction = (rows.map(lambda _, part: part.copy(), right) for _ in range(2))
    start = size = rows.sum(_column_products, right, right, weights)
    for _ in range(max_steps):
        if (size <= (1e-30 if by_row else tolerance**2) * start).all():
            return solution
        if (
            by_row
            and (size <= 100 * tolerance**2 * start).all()
            and not rows.sum(rough_parts, residual, solution)
        ):
            return solution
        image = apply(direction)
        length = ratio(size, rows.sum(_column_products, direction, image, weights))
        solution, residual = blend(solution, 1, direction, length), blend(residual, 1, image, -length)
        before, size = size, rows.sum(_column_products, residual, residual, weights)
        turn = ratio(size, before)
        direction = blend(direction, turn, residual, 1)
        if shifted:
            shifted.follow(length, turn, rows.take(residual, shifted.nodes))
    reached = np.sqrt(np.max(size / np.maximum(start, 1e-300)))
    if reached > tolerance:
        message = (
            f"conjugate gradients stopped after {max_steps} steps at a relative residual of {reached:.1g}"
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return solution
