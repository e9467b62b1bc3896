"""Measurements to mean 0 and variance 1, whatever their unit and zero point."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array

_HEAVY_TAIL = 7.0
"""How many robust standard deviations out a value must lie. Normal samples stay below 6."""
_LIMIT = 12.0
"""In standard deviations. It bounds outliers that the fitted sample did not hold."""


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Linear, except that a heavy-tailed column goes through asinh: linear near its median, then a log."""

    median: Array
    spread: Array
    heavy: Array
    mean: Array
    deviation: Array

    @staticmethod
    def fit(values: Array) -> "Standardiser":
        """``values`` is rows x columns, and may have gaps."""
        fitted = np.array([_fit_column(column) for column in np.ascontiguousarray(values.T)]).reshape(-1, 5)
        median, spread, heavy, mean, deviation = fitted.T
        return Standardiser(median, spread, heavy > 0, mean, deviation)

    def transform(self, values: Array) -> Array:
        precision = np.result_type(values.dtype, np.float32)
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = values - self.median.astype(precision)
            scaled /= self.spread.astype(precision)
            scaled[:, self.heavy] = np.arcsinh(scaled[:, self.heavy])
            out: Array = scaled.astype(np.float32, copy=False)
            out -= self.mean.astype(np.float32)
            out /= self.deviation.astype(np.float32)
        if not (finite := np.isfinite(out)).all():
            out[~finite] = 0
        return np.clip(out, -_LIMIT, _LIMIT, out=out)


def _fit_column(column: Array) -> tuple[float, float, bool, float, float]:
    known = column[np.isfinite(column)].astype(np.float64)
    median = _middle(known) if len(known) else 0.0
    distances = np.abs(known - median)
    if not distances.any():
        return median, 1.0, False, 0.0, 1.0
    # Leaving out the zeros keeps the spread positive when most values are equal.
    spread = 1.4826 * _middle(distances[distances > 0])
    heavy = bool(distances.max() > _HEAVY_TAIL * spread)
    scaled = (known - median) / spread
    scaled = np.arcsinh(scaled) if heavy else scaled
    return median, spread, heavy, scaled.mean(), scaled.std()


def _middle(values: Array) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
