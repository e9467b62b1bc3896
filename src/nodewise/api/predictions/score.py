"""How well a prediction fits labels that its model never saw."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.validation.estimates.of_numbers import amount
from nodewise.validation.metrics import wilson_interval
from nodewise.validation.scores import Scores

_DRAWS, _ENTRIES_DRAWN = 200, 5_000_000
_UNBOUNDED = ("r2", "mean_absolute_error")
_NAMES = {
    "auc": "AUC",
    "r2": "R²",
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
    "coverage": "sets or intervals that hold",
    "accepted_precision": "accepted and right",
    "precision": "flagged and right",
    "recall": "positives flagged",
}


class Score(dict[str, float]):
    """Each measure by name. ``intervals`` has a 90% interval for each, and ``count`` the labels tested."""

    def __init__(
        self,
        count: int,
        rows: int,
        measures: Callable[[Array], Scores],
        shares: Mapping[str, Array],
        width: int = 1,
    ) -> None:
        """``measures`` takes positions among the ``rows``. ``shares`` are masks of successes."""
        self.count, self.intervals = count, dict[str, tuple[float, float]]()
        rng, repeats = np.random.default_rng(0), int(np.clip(_ENTRIES_DRAWN // (rows * width), 40, _DRAWS))
        draws = [measures(rng.integers(rows, size=rows)) for _ in range(repeats)]
        found = {name: value for name, value in measures(np.arange(rows)).items() if value is not None}
        for name, value in found.items():
            low, high = np.quantile(
                [x for draw in draws if (x := draw[name]) is not None] or [value], [0.05, 0.95]
            )
            if low == high and name not in _UNBOUNDED:  # a perfect score is perfect in every resample, too
                low, high = wilson_interval(value, count)
            self.intervals[name] = min(float(low), value), max(float(high), value)
        for name, hits in shares.items():
            if len(hits):
                found[name] = float(hits.mean())
                low, high = wilson_interval(found[name], len(hits))
                self.intervals[name] = float(low), float(high)
        super().__init__(found)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict.__new__, (Score,), vars(self), None, iter(self.items())

    def summary(self) -> dict[str, Any]:
        return {"labels": self.count, **self, "intervals": self.intervals}

    def __repr__(self) -> str:
        lines = [f"On {self.count:,} test label{'s' * (self.count != 1)}, with 90% intervals:"]
        for name, value in self.items():
            spell = amount if name == "mean_absolute_error" else "{:.3f}".format
            low, high = map(spell, self.intervals[name])
            lines.append(f"  {_NAMES.get(name, name.replace('_', ' ')):28}{spell(value)} ({low} to {high})")
        return "\n".join(lines)
