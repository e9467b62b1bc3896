"""What the estimates for tags and for numbers share: the labels that count, and their bootstrap."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Origin, Target
from nodewise.validation.shift.reach import CHECKS_THAT_COVER, Reach, Shift

Kind = TypeVar("Kind", bound=Target)
_DRAWS = 200
_FEWEST_TYPICAL = 10
_FOLDS_OVERLAP = 1.2
_AT_WORST = 0.5
"""The share of a model's skill that may be lost on nodes unlike any label."""


@dataclass(frozen=True, eq=False)
class HeldOut(Generic[Kind]):
    """Held-out labels that stand for the nodes to predict, as far as any do, with the model's answers."""

    labels: Kind
    answers: Array
    shift: Shift | None
    at_risk: float
    """The share of the model's skill that may not hold on the nodes to predict."""

    @classmethod
    def of(
        cls,
        labels: Kind,
        answers: Array,
        reach: Reach | None,
        at_risk: float = 0.0,
        only: Array | None = None,
    ) -> Self:
        """``only`` masks the nodes that were asked for. Their labels count alone, if they are enough."""
        used: Array = ~np.isnan(answers.sum(axis=1))
        if only is not None and (asked := used & only[labels.nodes]).sum() >= _FEWEST_TYPICAL:
            used = asked
        checks, typical = (
            used & mask for mask in (labels.origins == Origin.CHECK, labels.origins != Origin.SUGGESTED)
        )
        if reach is not None and checks.sum() >= CHECKS_THAT_COVER:
            used, at_risk = checks, 0.0
        elif typical.sum() >= _FEWEST_TYPICAL:
            used = typical
        return cls(labels[used], answers[used], None if reach is None else reach.shift, _AT_WORST * at_risk)

    def _interval(self, measure: Callable[[Array], float], best: float) -> tuple[float, float]:
        """A 90% interval for ``measure`` of some rows, from drawing whole groups again."""
        count = len(self.labels)
        if count < 3:
            return np.nan, np.nan
        groups = (
            np.arange(count)
            if self.labels.groups is None
            else np.unique(self.labels.groups, return_inverse=True)[1]
        )
        rng, size = np.random.default_rng(0), groups.max() + 1
        draws = [
            measure(
                np.repeat(
                    np.arange(count), np.bincount(rng.integers(size, size=size), minlength=size)[groups]
                )
            )
            for _ in range(max(40, min(_DRAWS, 2_000_000 // count)))
        ]
        found = measure(np.arange(count))
        low, high = found + _FOLDS_OVERLAP * (np.quantile(draws, [0.05, 0.95]) - found)
        return float(low - 2 * self.at_risk * max(found, 0)), float(min(high, best))

    @property
    def basis(self) -> str:
        """What the estimate rests on, as the end of a sentence."""
        given, suggested, check = np.bincount(self.labels.origins, minlength=3)
        parts = [
            (given, validation_of(self.labels, given, bool(self.shift))),
            (check, f"a random check sample of {check:,} node{'' if check == 1 else 's'}"),
            (suggested, f"{suggested:,} suggested nodes, which are harder than most"),
        ]
        return " and ".join(text for count, text in parts if count) or "too few labels to test"


def validation_of(labels: Target, count: int, extrapolated: bool) -> str:
    if labels.times is not None and np.ptp(labels.times) > 0:
        return f"the latest {count:,} given labels, each predicted from earlier ones only"
    reach = (
        "extrapolated to nodes that are unlike them"
        if extrapolated
        else "taken to be typical of the other nodes"
    )
    return f"cross-validation of {count:,} given labels, {reach}"
