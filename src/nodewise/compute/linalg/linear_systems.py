"""Conjugate gradients for many right-hand sides at once."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from nodewise.compute.rows.partitions import Rows
from nodewise.compute.rows.rowwise import row_sums
from nodewise.compute.types import Array, Block
from nodewise.errors import ConvergenceWarning

_ROWS_FOLDED = 64
_FEWEST_ROWS_FOLDED = 2000


def _folded(part: Array) -> tuple[Array, Array]:
    """Most rows laid side by side in groups, and the rest. NumPy is slow on short rows."""
    whole = len(part) // _ROWS_FOLDED * _ROWS_FOLDED
    return part[:whole].reshape(-1, _ROWS_FOLDED * part.shape[1]), part[whole:]


def _column_products(span: range, left: Array, right: Array) -> Any:
    if len(left) < _FEWEST_ROWS_FOLDED:
        return np.einsum("ij,ij->j", left, right).astype(np.float64)
    most, rest = (np.einsum("ij,ij->j", x, y) for x, y in zip(_folded(left), _folded(right), strict=True))
    return most.reshape(_ROWS_FOLDED, -1).sum(axis=0, dtype=np.float64) + rest


def _add_scaled(base: Array, lengths: Array, along: Array) -> Array:
    if len(base) < _FEWEST_ROWS_FOLDED:
        return np.asarray(base + lengths.astype(along.dtype) * along)
    out = np.empty(along.shape, along.dtype)
    for part, into, repeats in zip(_folded(along), _folded(out), (_ROWS_FOLDED, 1), strict=True):
        np.multiply(part, np.tile(lengths.astype(along.dtype), repeats), out=into)
    out += base
    return out


class ShiftedSystems:
    """Some rows of (A + shift·I)⁻¹b for several shifts ≥ 0, from the steps that solve Ax = b.

    Their residuals are multiples of that system's, so they need no products of their own. From
    Jegerlehner, "Krylov space solvers for shifted linear systems".
    """

    def __init__(self, shifts: Array, nodes: Array, right: Array) -> None:
        """``right`` is b at ``nodes``."""
        self.nodes, self._shifts = nodes, shifts[:, None]
        self._directions = np.repeat(right[None], len(shifts), axis=0)
        self.solutions = np.zeros_like(self._directions)
        self._multiples = np.ones((len(shifts), right.shape[1]))
        self._memory = np.zeros_like(self._multiples)

    def follow(self, length: Array, turn: Array, residual: Array) -> None:
        """The main system moved by ``length``, and kept ``turn`` of its direction."""
        shrink = 1 / (1 + length * (self._shifts + self._memory))
        self._multiples *= shrink
        self._multiples[self._multiples < 1e-20] = 0  # subnormal numbers are very slow
        self._memory = (1 - shrink) * np.divide(turn, length, out=np.zeros_like(turn), where=length > 0)
        factors = np.stack([length * shrink, turn * shrink**2, self._multiples], 1).astype(residual.dtype)
        for solution, direction, (move, keep, multiple) in zip(
            self.solutions, self._directions, factors, strict=True
        ):
            solution += move * direction
            direction *= keep
            direction += multiple * residual


def conjugate_gradients(
    rows: Rows,
    apply: Callable[[Block], Block],
    right: Block,
    tolerance: float = 1e-4,
    max_steps: int = 1000,
    by_row: bool = False,
    shifted: ShiftedSystems | None = None,
) -> Block:
    """Solve ``apply(x) = right`` for each column, where ``apply`` is symmetric positive definite.

    Works in the precision of ``right``. Stops when every residual is below ``tolerance`` times its
    right-hand side or, with ``by_row``, when each row's is that small beside that row of the solution,
    which matters where rows differ by orders of magnitude. Warns if ``max_steps`` are not enough.
    ``shifted`` is solved along the way.
    """

    def ratio(top: Array, bottom: Array) -> Array:
        lengths: Array = np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 1e-30 * start)
        return lengths

    def step(base: Block, length: Array, along: Block) -> Block:
        return rows.map(lambda _, x, y: _add_scaled(x, length, y), base, along)

    def rough_rows(span: range, left: Array, found: Array) -> int:
        return int(np.sum(row_sums(np.abs(left)) > tolerance * row_sums(np.abs(found))))

    solution = rows.map(lambda _, part: np.zeros_like(part), right)
    residual = direction = right
    start = size = rows.sum(_column_products, right, right)
    for _ in range(max_steps):
        if (size <= (1e-30 if by_row else tolerance**2) * start).all():
            return solution
        if (
            by_row
            and (size <= 100 * tolerance**2 * start).all()
            and not rows.sum(rough_rows, residual, solution)
        ):
            return solution
        image = apply(direction)
        length = ratio(size, rows.sum(_column_products, direction, image))
        solution, residual = step(solution, length, direction), step(residual, -length, image)
        before, size = size, rows.sum(_column_products, residual, residual)
        turn = ratio(size, before)
        direction = step(residual, turn, direction)
        if shifted:
            shifted.follow(length, turn, rows.take(residual, shifted.nodes))
    reached = np.sqrt(np.max(size / np.maximum(start, 1e-300)))
    if reached > tolerance:
        message = (
            f"conjugate gradients stopped after {max_steps} steps at a relative residual of {reached:.1g}"
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return solution
