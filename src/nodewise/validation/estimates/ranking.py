"""Looking for one class: whom to flag, and how good the ranking is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.validation.metrics import average_precision


@dataclass(frozen=True)
class Ranking:
    positive: Any
    threshold: float
    """Nodes are flagged from this probability up."""
    average_precision: float | None
    chance: float | None
    """The average precision of a random order."""
    precision_at: dict[int, float]
    only_positives: bool

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"positive": str(self.positive)}

    def __str__(self) -> str:
        if self.average_precision is None:
            return "There are too few labels to test the ranking."
        at = ", ".join(f"{share:.0%} of the first {k:,}" for k, share in self.precision_at.items())
        among = "Held-out positives among the unlabelled" if self.only_positives else "Among held-out labels"
        text = f"{among}: average precision {self.average_precision:.3f} (chance {self.chance:.3f}); {at}."
        if self.only_positives:
            text += (
                "\nUnlabelled nodes counted as negative, so these figures and the probabilities are too low."
            )
        return text


def flag_threshold(probabilities: Array) -> float:
    """The cut with the best expected F1. Unlike a cut at one half, it flags somebody in a rare class."""
    if not len(probabilities):
        return 0.5
    ranked = -np.sort(-probabilities)
    expected = ranked.cumsum() / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return float(ranked[expected.argmax()])


def judge_ranking(
    positive: Any, to_predict: Array, held_out: Array, is_positive: Array, only_positives: bool
) -> Ranking:
    """Sum up a ranking, from the class's probability on the nodes to predict and on held-out ones."""
    threshold = flag_threshold(to_predict)
    if is_positive.all() or not is_positive.any():
        return Ranking(positive, threshold, None, None, {}, only_positives)
    in_order = is_positive[np.lexsort((is_positive, -held_out))]  # ties count against us
    depths = sorted({k for k in (10, 100, int(is_positive.sum())) if k <= len(in_order)})
    precision_at = {k: float(in_order[:k].mean()) for k in depths}
    quality = average_precision(is_positive, held_out)
    return Ranking(positive, threshold, quality, float(is_positive.mean()), precision_at, only_positives)
