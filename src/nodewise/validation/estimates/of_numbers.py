"""How far to trust predicted numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Numbers
from nodewise.errors import option
from nodewise.validation.estimates.held_out import HeldOut
from nodewise.validation.scores import number_scores

_FEWEST_TO_TELL_AN_OUTLIER = 20


@dataclass(frozen=True, eq=False)
class NumberAssessment(HeldOut[Numbers]):
    """``answers`` has each held-out label's value, low and high."""

    @property
    def r2(self) -> float:
        """The share of the variance that is explained. Always answering the mean explains none."""
        held_out = self._r2(np.arange(len(self.labels)))
        return held_out - self.at_risk * max(held_out, 0)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 90% interval for R²."""
        low, high = self._interval(self._r2, best=1)
        # Nodes unlike the labels may also have another mean, which takes R² below 0.
        return low - self.at_risk, high

    @property
    def mean_absolute_error(self) -> float:
        held_out = _mean(np.abs(self.answers[:, 0] - self.labels.values))
        return held_out + self.at_risk * max(self.baseline - held_out, 0)

    @property
    def baseline(self) -> float:
        """The mean absolute error of always answering the mean."""
        return _mean(np.abs(self.labels.values - _mean(self.labels.values)))

    @property
    def beats_baseline(self) -> bool:
        return bool(self.interval[0] > 0)

    def _r2(self, rows: Array) -> float:
        return (
            (number_scores(self.labels.values[rows], self.answers[rows, 0])["r2"] or 0.0)
            if len(rows)
            else np.nan
        )

    def summary(self) -> dict[str, Any]:
        return {
            "estimated_r2": self.r2,
            "interval": list(self.interval),
            "mean_absolute_error": self.mean_absolute_error,
            "baseline_error": self.baseline,
            "beats_baseline": self.beats_baseline,
            "basis": self.basis,
            "shift": self.shift and self.shift.summary(),
        }

    def __str__(self) -> str:
        low, high = self.interval
        if np.isnan(low):
            return "There are too few labels to estimate the error."
        lowest = f"{low:.2f}" if low >= -1 else "below -1"
        lines = [
            f"Estimated R²: {self.r2:.2f} (90% interval {lowest} to {high:.2f}); "
            f"mean absolute error {amount(self.mean_absolute_error)}. "
            f"Always answering the mean: R² 0; error {amount(self.baseline)}.",
            f"The estimate rests on {self.basis}.",
        ]
        if not self.beats_baseline:
            lines.append("On this evidence the model is no better than always answering the mean.")
        return "\n".join(lines)

    def on_an_outlier(self) -> list[str]:
        values, ids = self.labels.values, self.labels.ids
        squares = np.square(values - values.mean())
        if ids is None or len(values) < _FEWEST_TO_TELL_AN_OUTLIER or squares.max() <= 0.8 * squares.sum():
            return []
        at = squares.argmax()
        return [
            f"One label, {amount(values[at])} at node {ids[at]}, is most of the variance and so decides R². "
            f"If it is a slip, correct it; if it means unknown, name it with {option('unlabelled')}."
        ]


def amount(value: float) -> str:
    """To three digits, or to the unit if it has more."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else np.nan
