"""The slow half of the loop: fit, suggest, audit and write. It lives in the worker's process."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

import nodewise as nw
from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Origin
from nodewise.insight.learning import Stage, recent_labels, trend
from nodewise.labelling.downloads import prediction_file
from nodewise.labelling.offers import Offer
from nodewise.report.doubts import worth_a_look

_WATCHED_NODES = 5000
_MOST_STAGES = 60
_MOST_DOUBTS = 500


@dataclass(frozen=True)
class Settings:
    method: str = "auto"
    strategy: str = "auto"
    positive: str | None = None
    check: float = 0.2
    seed: int = 0


class Guesses(NamedTuple):
    classes: list[str]
    codes: Array
    confidence: Array


class Doubt(NamedTuple):
    node: int
    label: str
    likelier: str


@dataclass
class Adviser:
    network: Network
    settings: Settings
    _prediction: "nw.ClassPrediction | None" = None
    _fitted_to: Labels | None = None
    _stages: list[Stage] = field(default_factory=list)

    def suggest(self, labels: Labels, skipped: Array, count: int) -> list[Offer]:
        allowed = np.ones(len(self.network), bool) if self.network.only is None else self.network.only.copy()
        allowed[labels.nodes] = allowed[skipped] = False
        picks = nw.suggest(
            self.network,
            min(count, int(allowed.sum())),
            labels,
            self.settings.strategy,
            self.network.ids[allowed] if len(skipped) else None,
            self.settings.seed,
            positive=self._positive(labels),
            prediction=self._fit(labels) if labels.class_count > 1 else None,
        )
        found = zip(self.network.positions(picks).tolist(), picks.origins, picks.reasons, strict=True)
        return [
            Offer(node, origin, "check" if origin == Origin.CHECK else "suggestion", reason)
            for node, origin, reason in found
        ]

    def guess(self, labels: Labels) -> Guesses:
        prediction = self._fit(labels)
        codes = prediction.decisions.codes(prediction.probabilities).astype(np.int16)
        return Guesses(labels.classes.tolist(), codes, prediction.confidence.astype(np.float32))

    def assess(self, labels: Labels, added: Array) -> dict[str, Any] | None:
        """The estimate, its course so far, and its trend. ``added`` are this store's labels, oldest first."""
        prediction = self._fit(labels)
        if not np.isfinite(prediction.assessment.interval).all():
            return None
        # A stage with a class that has since been renamed or merged no longer compares.
        known = set(labels.classes)
        stages = [s for s in self._stages if s.labels < len(labels) and set(s.answers) <= known]
        if len(added) >= (recent := recent_labels(len(added))) and (
            not stages or stages[0].labels > len(labels) - recent
        ):
            stages = self._replayed(labels, added, recent)
        stages.append(self._stage(prediction))
        if len(stages) > _MOST_STAGES:
            counts = np.array([stage.labels for stage in stages])
            del stages[1 + int(np.argmin(counts[2:] - counts[:-2]))]  # the one that leaves the smallest gap
        self._stages = stages
        course = trend(stages, len(added), ~np.isin(self._watched(), labels.nodes))
        return prediction.assessment.summary() | {
            "curve": [[stage.labels, stage.accuracy, *stage.interval] for stage in stages],
            "warnings": prediction.warnings,
            "trend": course and course._asdict(),
        }

    def doubt(self, labels: Labels) -> list[Doubt]:
        found = nw.audit(
            self.network, labels, self.settings.method, self.settings.seed, prediction=self._fit(labels)
        )
        found = worth_a_look(found).head(_MOST_DOUBTS)
        nodes = self.network.positions(found["id"]).tolist()
        return list(map(Doubt, nodes, found["label"], found["likelier"]))

    def download(self, labels: Labels, name: str) -> bytes:
        return prediction_file(self._fit(labels), name)

    def _fit(self, labels: Labels) -> "nw.ClassPrediction":
        last = self._fitted_to
        same = last is not None and last.equals(labels) and np.array_equal(last.origins, labels.origins)
        if self._prediction is None or not same:
            self._prediction = None  # its memory is free before the next is made
            self._prediction, self._fitted_to = self._classify(labels), labels
        return self._prediction

    def _classify(self, labels: Labels) -> "nw.ClassPrediction":
        settings = self.settings
        return nw.classify(  # type: ignore[no-any-return]
            self.network, labels, settings.method, settings.seed, positive=self._positive(labels)
        )

    def _positive(self, labels: Labels) -> str | None:
        """The class to look for, once it has a label."""
        sought = (self.settings.positive or "").casefold()
        return next((name for name in labels.classes if name.casefold() == sought), None)

    def _replayed(self, labels: Labels, added: Array, recent: int) -> list[Stage]:
        """Earlier stages, for a sitting that resumes a store."""
        cuts = range(len(added) - recent, -1, -recent)[:3]
        earlier = [labels[~np.isin(labels.nodes, added[cut:])] for cut in reversed(cuts)]
        return [self._stage(self._classify(then)) for then in earlier if np.count_nonzero(then.counts) > 1]

    def _stage(self, prediction: "nw.ClassPrediction") -> Stage:
        found = prediction.assessment
        answers = prediction.classes[prediction.decisions.codes(prediction.probabilities[self._watched()])]
        return Stage(len(prediction.given), found.accuracy, found.interval, found.beats_baseline, answers)

    def _watched(self) -> Array:
        only = self.network.only
        nodes = np.arange(len(self.network)) if only is None else np.flatnonzero(only)
        rng = np.random.default_rng(self.settings.seed)
        return rng.choice(nodes, min(len(nodes), _WATCHED_NODES), replace=False)
