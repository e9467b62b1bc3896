"""Looking for one class: whom to flag, and how good the ranking is."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.validation.metrics import average_precision

_DEPTHS = (10, 100)
_LEVEL, _SHUFFLES = 0.05, 400
_FEWEST_TO_FAIL = 5
_MOST_POSITIVES_SHUFFLED = 2000


@dataclass(frozen=True)
class Ranking:
    positive: Any
    threshold: float
    """Nodes are flagged from this probability up."""
    average_precision: float | None
    """On held-out labels, as ``precision_at`` is."""
    chance: float | None
    """The average precision of a random order."""
    precision_at: dict[int, float]
    only_positives: bool
    beats_chance: bool | None = None
    """None if the labels are too few to tell."""
    expected_at: dict[int, float] = field(default_factory=dict)
    """The expected precision of the first so many of the nodes to predict."""
    expected_of_flagged: float | None = None
    found: float | None = None
    """The share of the held-out positives that would have been flagged."""

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"positive": str(self.positive)}

    @property
    def expectation(self) -> str:
        """What to expect of the delivered list."""
        if self.beats_chance is None:
            return "There are too few labels to test the ranking."
        if not self.beats_chance:
            return f"On this evidence the ranking for {self.positive} is no better than chance."
        found = f"The rule that flags found {self.found:.0%} of the held-out ones."
        if self.only_positives:
            return f"Without negative labels, nobody can say what share is {self.positive}. {found}"
        shares = [f"{share:.0%} of the first {k:,}" for k, share in self.expected_at.items()]
        if self.expected_of_flagged is not None:
            shares.append(f"{self.expected_of_flagged:.0%} of the flagged nodes")
        return f"Expected to be {self.positive}: {', '.join(shares)}. {found}" if shares else found

    def __str__(self) -> str:
        if self.average_precision is None:
            return self.expectation
        among = "Held-out positives among the unlabelled" if self.only_positives else "Among held-out labels"
        lines = [
            self.expectation,
            f"{among}: average precision {self.average_precision:.3f} (chance {self.chance:.3f}).",
        ]
        if self.only_positives:
            lines.append("Unlabelled nodes counted as negative, so that and the probabilities are too low.")
        return "\n".join(lines)


def flag_threshold(probabilities: Array) -> float:
    """The cut with the best expected F1. Unlike a cut at one half, it flags somebody in a rare class."""
    if not len(probabilities):
        return 0.5
    ranked = -np.sort(-probabilities)
    expected = ranked.cumsum() / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return float(ranked[expected.argmax()]) * (1 - 1e-5)  # rounding must not move that node across


def judge_ranking(
    positive: Any,
    to_predict: Array,
    held_out: Array,
    is_positive: Array,
    cut: float,
    only_positives: bool = False,
    cut_by_chance: float = 0.5,
) -> Ranking:
    """Sum up a ranking, from the class's probability on the nodes to predict and on held-out ones.

    Nodes are flagged from ``cut``. The best F1 of a random order comes from flagging nearly everybody, so
    such a ranking flags from at least ``cut_by_chance``.
    """
    if is_positive.all() or not is_positive.any():
        return Ranking(positive, cut, None, None, {}, only_positives)
    in_order = is_positive[np.lexsort((is_positive, -held_out))]  # ties count against us
    depths = sorted({k for k in (*_DEPTHS, int(is_positive.sum())) if k <= len(in_order)})
    quality = average_precision(is_positive, held_out)
    can_fail = min(is_positive.sum(), np.sum(~is_positive)) >= _FEWEST_TO_FAIL
    beats_chance = quality > _by_luck(is_positive) or (False if can_fail else None)
    if beats_chance is False:
        cut = max(cut, cut_by_chance)
    ranked = -np.sort(-to_predict)
    flagged, can_expect = ranked[ranked >= cut], bool(beats_chance) and not only_positives
    return Ranking(
        positive,
        cut,
        quality,
        float(is_positive.mean()),
        {k: float(in_order[:k].mean()) for k in depths},
        only_positives,
        beats_chance,
        expected_at={k: float(ranked[:k].mean()) for k in _DEPTHS if can_expect and k <= len(ranked)},
        expected_of_flagged=float(flagged.mean()) if can_expect and len(flagged) else None,
        found=float(np.mean(held_out[is_positive] >= cut)),
    )


def _by_luck(is_positive: Array) -> float:
    """The average precision that one random order in twenty reaches. Fewer positives only raise it."""
    positives = min(int(is_positive.sum()), _MOST_POSITIVES_SHUFFLED)
    count, rng = round(positives / is_positive.mean()), np.random.default_rng(0)
    places = np.sort([rng.choice(count, positives, replace=False) for _ in range(_SHUFFLES)], axis=1) + 1
    return float(
        np.quantile(np.mean(np.arange(1, positives + 1) / places, axis=1), 1 - _LEVEL, method="higher")
    )
