"""How far to trust predicted tags."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import Tags
from nodewise.validation.estimates.held_out import HeldOut
from nodewise.validation.metrics import average_precision, wilson_interval
from nodewise.validation.scores import chosen_tags, f1, tag_threshold

_LISTED = 12


@dataclass(frozen=True, eq=False)
class TagAssessment(HeldOut[Tags]):
    """``answers`` has each held-out label's probability of each tag."""

    kept_threshold: float | None = None
    """That of a saved model."""

    @cached_property
    def threshold(self) -> float:
        """A node gets the tags whose probability reaches this."""
        return tag_threshold(self.answers) if self.kept_threshold is None else self.kept_threshold

    @cached_property
    def at_least_one(self) -> bool:
        """Whether nearly every labelled node has a tag, so that every other one gets its likeliest."""
        return bool(not len(self.labels) or self.labels.values.any(axis=1).mean() > 0.95)

    def chosen(self, probabilities: Array) -> Array:
        return chosen_tags(probabilities, self.threshold, self.at_least_one)

    @cached_property
    def _tallies(self) -> tuple[Array, Array]:
        members, chosen = self.labels.values, self.chosen(self.answers)
        return 2 * (members & chosen).sum(axis=1), members.sum(axis=1) + chosen.sum(axis=1)

    def _f1(self, rows: Array) -> float:
        hits, mentions = self._tallies
        return float(hits[rows].sum() / max(mentions[rows].sum(), 1))

    @property
    def f1(self) -> float:
        """Over all pairs of node and tag (micro-F1)."""
        return self._f1(np.arange(len(self.labels))) * (1 - self.at_risk / 2)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 90% interval for F1."""
        low, high = self._interval(self._f1, best=1)
        # A bootstrap of a few labels cannot draw the misses that they happen to lack.
        least, most = wilson_interval(self.f1, max(self._tallies[1].sum() / 2, 1))
        return float(np.clip(np.minimum(low, least), 0, 1)), float(np.maximum(high, most))

    @cached_property
    def baseline(self) -> float:
        """The best F1 of giving every node the same, commonest tags."""
        shares = -np.sort(-self.labels.mean)
        return float(np.max(2 * shares.cumsum() / (np.arange(1, len(shares) + 1) + shares.sum())))

    @property
    def beats_baseline(self) -> bool:
        return bool(self.interval[0] > self.baseline)

    @cached_property
    def by_tag(self) -> pd.DataFrame:
        """For each tag with held-out labels: their number, and F1 and average precision beside chance's."""
        members, seen = self.labels.values, np.flatnonzero(self.labels.counts)
        shares = self.labels.mean[seen]
        columns = {
            "tag": self.labels.classes[seen],
            "labels": self.labels.counts[seen],
            "f1": f1(members, self.chosen(self.answers))[seen],
            "chance_f1": 2 * shares / (1 + shares),
            "average_precision": [average_precision(members[:, at], self.answers[:, at]) for at in seen],
            "chance_average_precision": shares,
        }
        return pd.DataFrame(columns).sort_values("labels", ascending=False, kind="stable", ignore_index=True)

    def summary(self) -> dict[str, Any]:
        return {
            "estimated_f1": self.f1,
            "interval": list(self.interval),
            "baseline": self.baseline,
            "beats_baseline": self.beats_baseline,
            "average_precision": float(self.by_tag["average_precision"].mean()),
            "chance_average_precision": float(self.by_tag["chance_average_precision"].mean()),
            "threshold": self.threshold,
            "by_tag": self.by_tag.astype({"tag": str}).to_dict("records"),
            "basis": self.basis,
            "shift": self.shift and self.shift.summary(),
        }

    def __str__(self) -> str:
        (low, high), tags = self.interval, self.by_tag
        if np.isnan(self.interval[1]) or not len(tags):
            return "There are too few labels to estimate how many tags are right."
        width = max(3, *(len(str(tag)) for tag in tags["tag"][:_LISTED]))
        lines = [
            f"Estimated F1: {self.f1:.1%} (90% interval {low:.0%} to {high:.0%}). "
            f"Giving every node the commonest tags: {self.baseline:.1%}.",
            f"Mean average precision: {tags['average_precision'].mean():.2f} "
            f"(chance {tags['chance_average_precision'].mean():.2f}). The estimate rests on {self.basis}.",
            f"  {'tag':{width}}  labels  F1 (chance)  average precision (chance)",
            *(
                f"  {tag!s:{width}}  {count:6,}  {found:.2f} ({by_chance:.2f})  {precision:.2f} ({share:.2f})"
                for tag, count, found, by_chance, precision, share in tags.head(_LISTED).itertuples(
                    index=False
                )
            ),
        ]
        lines += [f"  and {len(tags) - _LISTED:,} rarer tags"] * (len(tags) > _LISTED)
        if not self.beats_baseline:
            lines.append("On this evidence the model is no better than giving every node the commonest tags.")
        return "\n".join(lines)
