"""The scale on which a number is modelled, and the values that it can take."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array

_POWERS = (1.0, 0.5, 0.0)
_SKEW_LEFT = 0.9
"""The mildest power that leaves no more skewness than this is taken."""
_PILED_UP = 0.03
_CEILINGS = ((0.5, 1.0), (4.5, 5.0), (9.0, 10.0), (50.0, 100.0))
"""Shares, ratings and percentages: if the greatest label lies in such a range, its end is the bound."""


@dataclass(frozen=True)
class Scale:
    """A Box-Cox transform to mean 0 and variance 1. A long tail would otherwise decide the whole fit."""

    power: float
    origin: float
    sign: float
    mean: float
    spread: float
    lowest: float
    highest: float
    """The bounds of what is possible. Either may be infinite."""
    whole: bool
    """Whether the values are counts or other whole numbers."""

    @staticmethod
    def fit(values: Array) -> "Scale":
        least, most = float(values.min()), float(values.max())
        sign = 1.0 if _skewness(values) >= 0 else -1.0
        # The log starts at zero for positive amounts, and otherwise a little before the nearest value.
        edge = least if sign > 0 else most
        gaps = np.abs(values - edge)
        margin = np.quantile(gaps[gaps > 0], 0.1) if gaps.any() else 1.0
        origin = 0.0 if sign > 0 and least > margin / 10 and least < 10 * margin else edge - sign * margin
        for power in _POWERS:
            if _skewness(powered := _box_cox(sign * (values - origin), power)) <= _SKEW_LEFT:
                break

        whole = bool((values == np.round(values)).all())
        return Scale(
            power,
            float(origin),
            sign,
            float(powered.mean()),
            float(powered.std()) or 1.0,
            _floor(values, whole),
            _ceiling(values),
            whole,
        )

    def forward(self, values: Array) -> Array:
        powered = _box_cox(
            np.maximum(self.sign * (values - self.origin), 1e-300)
            if self.power < 1
            else self.sign * (values - self.origin),
            self.power,
        )
        standard: Array = self.sign * (powered - self.mean) / self.spread
        return standard

    def backward(self, standard: Array) -> Array:
        powered = self.sign * standard.astype(np.float64) * self.spread + self.mean
        if self.power == 1:
            amounts = powered
        else:
            amounts = (
                np.maximum(powered, 0) ** (1 / self.power) if self.power else np.exp(np.minimum(powered, 700))
            )
        values: Array = np.clip(self.sign * amounts + self.origin, self.lowest, self.highest)
        return values


def _floor(values: Array, whole: bool) -> float:
    """No bound cuts off a label, so a wrong one costs n labels' intervals at most 1 / (n + 1) of coverage."""
    least = float(values.min())
    if _is_piled_up(values, least):
        return least
    if least >= 0:
        return float(whole and least >= 1)
    return -1.0 if np.abs(values).max() <= 1 else -np.inf


def _ceiling(values: Array) -> float:
    most = float(values.max())
    if _is_piled_up(values, most):
        return most
    if most <= 0:
        return 0.0
    return next((top for near, top in _CEILINGS if near <= most <= top and values.min() >= -1), np.inf)


def _is_piled_up(values: Array, at: float) -> bool:
    return bool(np.sum(values == at) >= max(3, _PILED_UP * len(values)))


def _box_cox(amounts: Array, power: float) -> Array:
    powered: Array = amounts**power if power else np.log(amounts)
    return powered


def _skewness(values: Array) -> float:
    centred = values - values.mean()
    return float(np.mean((centred / (centred.std() or 1)) ** 3))
