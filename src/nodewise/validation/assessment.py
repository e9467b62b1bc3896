"""How far to trust a prediction: estimated accuracy, its interval, and what it rests on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Origin
from nodewise.validation.metrics import wilson_interval

# The model's mean confidence is worth about this many random labels as evidence of its accuracy.
_CONFIDENCE_IS_WORTH = 30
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

    @cached_property
    def hits(self) -> Array:
        hits: Array = self.probabilities.argmax(axis=1) == self.labels.codes
        return hits

    @cached_property
    def representative(self) -> Array:
        """Which of the labels stand for the network as a whole."""
        mask: Array = self.labels.origins != Origin.SUGGESTED
        return mask

    @cached_property
    def _estimate(self) -> tuple[float, float]:
        """The accuracy, and how many independent trials it is as certain as."""
        random = int(self.representative.sum())
        picked = len(self.labels) - random
        # Picked nodes are unusually hard or unusually typical. They shape the confidence, but only
        # representative ones may correct it, by how their misses compare with the expected number.
        error = max(1 - self.confidence, 1e-9)
        missed = np.sum(~self.hits[self.representative])
        expected = np.sum(np.maximum(1 - self.probabilities[self.representative].max(axis=1), 1e-9))
        benefit = _CONFIDENCE_IS_WORTH * error
        error *= (missed + benefit) / (expected + benefit)
        trials = random + _CONFIDENCE_IS_WORTH * picked / (picked + _CONFIDENCE_IS_WORTH)
        return float(np.clip(round(1 - error, 8), 0, 1)), trials

    @property
    def accuracy(self) -> float:
        return self._estimate[0]

    @property
    def interval(self) -> tuple[float, float]:
        """A 90% interval for the accuracy."""
        low, high = wilson_interval(*self._estimate)
        return float(low), float(high)

    @property
    def beats_baseline(self) -> bool:
        return self.interval[0] > self.baseline

    @property
    def basis(self) -> str:
        """What the estimate rests on, as the end of a sentence."""
        given, suggested, check = np.bincount(self.labels.origins, minlength=3)
        parts = []
        if given:
            parts.append(
                f"cross-validation of {given:,} given labels, taken to be typical of the other nodes"
            )
        if check:
            parts.append(f"a random check sample of {check:,} nodes")
        if not parts:
            advice = "; a random check sample (--check) would test it" if suggested else ""
            return f"the model's own confidence alone{advice}"
        return " and ".join(parts) + (f" (not on the {suggested:,} suggested nodes)" if suggested else "")

    @cached_property
    def confusion(self) -> Array:
        """Counts of held-out labels: true class by row, predicted class by column."""
        count = self.labels.class_count
        cells = self.labels.codes * count + self.probabilities.argmax(axis=1)
        return np.bincount(cells, minlength=count**2).reshape(count, count)

    @property
    def recall(self) -> dict[Any, float]:
        """For each class with held-out labels, the share of them that was predicted correctly."""
        totals = self.labels.counts
        found = np.bincount(self.labels.codes, self.hits, self.labels.class_count)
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
            caveat = "" if self.representative.all() else " Suggested nodes are harder than most."
            lines.append(f"Recall of held-out labels{which}: {listed}.{caveat}")
        if not self.beats_baseline:
            lines.append("On this evidence the model is no better than always answering the commonest class.")
        return "\n".join(lines)


def assess(labels: Labels, held_out: Array, confidence: float, predicted_shares: Array) -> Assessment:
    """Assess a model from its held-out probabilities, of which rows that were not tried are NaN."""
    tried = np.isfinite(held_out).all(axis=1)
    typical = labels[labels.origins != Origin.SUGGESTED]
    # Suggested labels distort the class shares, so the predicted shares stand in for them.
    stand_in = min(len(labels) - len(typical), _CONFIDENCE_IS_WORTH)
    shares = (typical.counts + stand_in * predicted_shares) / (len(typical) + stand_in)
    return Assessment(labels[np.flatnonzero(tried)], held_out[tried], confidence, float(shares.max()))
