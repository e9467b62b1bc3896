"""How far to trust a prediction: estimated accuracy, its interval, and what it rests on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Origin
from nodewise.errors import option
from nodewise.validation.estimates.held_out import validation_of
from nodewise.validation.metrics import wilson_interval
from nodewise.validation.shift.reach import Reach, Shift

# The model's mean confidence is worth about this many random labels as evidence of its accuracy.
_CONFIDENCE_IS_WORTH = 30
_FOLDS_OVERLAP = 1.65
"""Held-out hits are not independent, since each label also helps to predict the others."""
_MOST_LUCKY = 5000
_MOST_CLASSES_LISTED = 12


@dataclass(frozen=True, eq=False)
class Assessment:
    """The evidence on a model's accuracy.

    ``labels`` are those that were held out, ``probabilities`` the model's answers for them, and
    ``confidence`` its mean confidence over the nodes to predict.
    """

    labels: Labels
    probabilities: Array
    confidence: float
    baseline: float
    """The accuracy of always answering the commonest class."""
    weights: Array
    """For each label, from 0 to 1: how far it stands for the nodes to predict, or for those covered."""
    shift: Shift | None = None
    margins: tuple[float, float] = (0.0, 0.0)
    """How much lower and higher the accuracy may be on nodes that no label is like."""
    hedge: float = 0.0
    """The chance that nothing was learnt, by which the probabilities were evened out."""
    decided: Array | None = None
    """Each label's held-out class, if a rule other than the likeliest decides. Recall goes by it."""

    @property
    def _answered(self) -> Array:
        return self.probabilities.argmax(axis=1) if self.decided is None else self.decided

    @cached_property
    def hits(self) -> Array:
        hits: Array = self.probabilities.argmax(axis=1) == self.labels.codes
        return hits

    @cached_property
    def representative(self) -> Array:
        """Which of the labels stand for other nodes."""
        mask: Array = self.weights > 0
        return mask

    @cached_property
    def trials(self) -> Array:
        """What each label is worth in independent trials. Copies, and kin that fare alike, count less."""
        weights, groups = self.weights, self.labels.groups
        if not weights.any():
            return weights
        worth: Array = weights * weights.sum() / np.square(weights).sum()
        if groups is None:
            return worth
        surprises = weights * (self.hits - np.average(self.hits, weights=weights))
        sizes = np.bincount(groups[weights > 0])
        effect = (np.square(np.bincount(groups, surprises)).sum() + 1) / (np.square(surprises).sum() + 1)
        largest = np.square(sizes).sum() / sizes.sum()
        worth /= np.clip(effect * (1 + 2 / np.count_nonzero(sizes)), 1, largest)
        return worth

    @cached_property
    def _estimate(self) -> tuple[float, float]:
        """The accuracy, and how many independent trials it is as certain as."""
        # Picked nodes are unusually hard or unusually typical. They shape the confidence, but only
        # representative ones may correct it, by how their misses compare with the expected number.
        trials = self.trials * (1 - self.shift.uncovered if self.shift else 1)
        error = max(1 - self.confidence, 1e-9)
        missed = trials @ ~self.hits + trials.sum() * self._luck_in_frequencies()
        expected = trials @ np.maximum(1 - self.probabilities.max(axis=1), 1e-9)
        benefit = _CONFIDENCE_IS_WORTH * error
        error *= (missed + benefit) / (expected + benefit)
        others = (
            len(self.labels.independent) * (1 - trials.sum() / max(self.trials.sum(), len(self.labels), 1))
            if self.shift
            else np.sum(~self.representative)
        )
        worth = _CONFIDENCE_IS_WORTH * (1 + 3 * bool(self.shift))
        count = trials.sum() / _FOLDS_OVERLAP + worth * others / (others + worth)
        accuracy = (1 - self.hedge) * (1 - error) + self.hedge / self.labels.class_count
        return float(np.clip(round(accuracy, 8), 0, 1)), float(count)

    def _luck_in_frequencies(self) -> float:
        """The hits owed to stratified folds sharing the sample's class shares, by a bootstrap of those."""
        count, classes = int(self.trials.sum()), self.labels.class_count
        answers = self.probabilities[self.representative]
        if not 5 * classes < count <= _MOST_LUCKY:
            return 0.0
        answers = (answers[:: 1 + answers.size // 4000] - self.hedge / classes).clip(0) / (1 - self.hedge)
        shares = answers.mean(axis=0)
        tilts = (
            np.random.default_rng(0).multinomial(count, shares / shares.sum(), 32) / count / (shares + 1e-9)
        )
        chosen = (answers * tilts[:, None]).argmax(axis=2)
        chances = answers[np.arange(len(answers)), chosen]
        luck = np.mean(chances * (np.take_along_axis(tilts, chosen, axis=1) - 1)).clip(0)
        # Centred on the sample's shares, a bootstrap finds 1/√2 of a tie's luck. Tiny classes have none.
        return float(np.sqrt(2) * luck * (1 - 5 * classes / count))

    @property
    def accuracy(self) -> float:
        return self._estimate[0]

    @property
    def interval(self) -> tuple[float, float]:
        """A 90% interval for the accuracy."""
        low, high = wilson_interval(*self._estimate)
        if low <= self.baseline:  # it may be a guess, with a guess's luck
            low = np.minimum(low, wilson_interval(min(self.baseline, self.accuracy), self._estimate[1])[0])
        return max(float(low - self.margins[0]), 0), min(float(high + self.margins[1]), 1)

    @property
    def beats_baseline(self) -> bool:
        return self.interval[0] > self.baseline

    @property
    def basis(self) -> str:
        """What the estimate rests on, as the end of a sentence."""
        given, suggested, check = np.bincount(self.labels.origins, minlength=3)
        parts = []
        if self.shift.uncovered if self.shift else given:
            parts.append(validation_of(self.labels, given, bool(self.shift)))
        if check:
            parts.append(f"a random check sample of {check:,} node{'' if check == 1 else 's'}")
        if not parts:
            advice = f"; a random check sample ({option('check')}) would test it" if suggested else ""
            return f"the model's own confidence alone{advice}"
        return " and ".join(parts) + (f" (not on the {suggested:,} suggested nodes)" if suggested else "")

    @cached_property
    def confusion(self) -> Array:
        """Counts of held-out labels: true class by row, predicted class by column."""
        count = self.labels.class_count
        cells = self.labels.codes * count + self._answered
        return np.bincount(cells, minlength=count**2).reshape(count, count)

    @property
    def recall(self) -> dict[Any, float]:
        """For each class with held-out labels, the share of them that was predicted correctly."""
        totals = self.labels.counts
        found = np.bincount(self.labels.codes, self._answered == self.labels.codes, self.labels.class_count)
        return {
            c: float(f / t) for c, f, t in zip(self.labels.classes.tolist(), found, totals, strict=True) if t
        }

    def reliability(self, bins: int = 10) -> tuple[Array, Array, Array]:
        """Mean confidence, share correct and size of equally filled bins of held-out labels."""
        confidence = self.probabilities.max(axis=1)
        groups = [g for g in np.array_split(np.argsort(confidence), bins) if len(g)]
        return (
            np.array([confidence[group].mean() for group in groups]),
            np.array([self.hits[group].mean() for group in groups]),
            np.array([len(group) for group in groups]),
        )

    def summary(self) -> dict[str, Any]:
        return {
            "estimated_accuracy": self.accuracy,
            "interval": list(self.interval),
            "basis": self.basis,
            "baseline": self.baseline,
            "beats_baseline": self.beats_baseline,
            "shift": self.shift and self.shift.summary(),
            "recall": {str(name): recall for name, recall in self.recall.items()},
        }

    def __str__(self) -> str:
        low, high = self.interval
        lines = [
            f"Estimated accuracy: {self.accuracy:.1%} (90% interval {low:.0%} to {high:.0%}). "
            f"Always answering the commonest class: {self.baseline:.1%}.",
            f"The estimate rests on {self.basis}.",
        ]
        if recall := self.recall:
            worst = sorted(recall, key=lambda name: recall[name])[:_MOST_CLASSES_LISTED]
            listed = ", ".join(f"{name} {share:.0%}" for name, share in recall.items() if name in worst)
            which = "" if len(worst) == len(recall) else f" (the {len(worst)} lowest of {len(recall):,})"
            caveat = " Suggested nodes are harder than most." * (Origin.SUGGESTED in self.labels.origins)
            lines.append(f"Recall of held-out labels{which}: {listed}.{caveat}")
        if not self.beats_baseline:
            lines.append("On this evidence the model is no better than always answering the commonest class.")
        return "\n".join(lines)


def assess(
    labels: Labels,
    held_out: Array,
    confidence: float,
    predicted_shares: Array,
    reach: Reach | None = None,
    margins: tuple[float, float] = (0.0, 0.0),
    hedge: float = 0.0,
) -> Assessment:
    """Assess a model from its held-out probabilities, of which rows that were not tried are NaN."""
    tried = np.flatnonzero(np.isfinite(held_out).all(axis=1))
    weights = (labels.origins != Origin.SUGGESTED).astype(float) if reach is None else reach.weights
    pool = labels[tried] if labels.times is not None and len(tried) else labels  # shares drift over time
    typical = pool[pool.origins != Origin.SUGGESTED if reach is None else pool.origins == Origin.CHECK]
    # Picked labels distort the class shares, so the predicted shares stand in for them.
    stand_in = min(len(pool) - len(typical), _CONFIDENCE_IS_WORTH)
    shares = (typical.counts + stand_in * predicted_shares) / max(len(typical) + stand_in, 1)
    shift = None if reach is None else reach.shift
    return Assessment(
        labels[tried], held_out[tried], confidence, float(shares.max()), weights[tried], shift, margins, hedge
    )
