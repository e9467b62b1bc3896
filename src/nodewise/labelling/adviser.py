"""The slow half of the loop: fit, suggest, audit and write. It lives in the worker's process."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

import nodewise as nw
from nodewise.api.answering import answer, updated
from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Origin, Tags, Target
from nodewise.errors import InputError
from nodewise.insight.learning import Stage, recent_labels, trend
from nodewise.labelling import findings
from nodewise.labelling.downloads import prediction_file
from nodewise.labelling.offers import Offer
from nodewise.labelling.record.values import can_be_learnt, classes_in
from nodewise.methods.auto.experts.on_names import Names

_WATCHED_NODES = 5000
_MOST_STAGES = 60


@dataclass(frozen=True)
class Settings:
    method: str = "auto"
    strategy: str = "auto"
    positive: str | None = None
    check: float = 0.2
    seed: int = 0


@dataclass
class Adviser:
    network: Network
    settings: Settings
    _prediction: findings.AnyPrediction | None = None
    _fitted_to: Target | None = None
    _stages: list[Stage] = field(default_factory=list)

    def suggest(self, labels: Target, skipped: Array, count: int) -> list[Offer]:
        allowed = np.ones(len(self.network), bool) if self.network.only is None else self.network.only.copy()
        allowed[labels.nodes] = allowed[skipped] = False
        says_nothing = not (labels.phrases or (len(labels) and labels.width))  # no label yet, or no tag
        picks = nw.suggest(
            self.network,
            min(count, int(allowed.sum())),
            None if says_nothing else labels,
            self.settings.strategy,
            self.network.ids[allowed] if len(skipped) or (says_nothing and len(labels)) else None,
            self.settings.seed,
            positive=self._positive(labels),
            prediction=self._fit(labels) if self._can_guess(labels) else None,
        )
        found = zip(self.network.positions(picks).tolist(), picks.origins, picks.reasons, strict=True)
        return [
            Offer(node, origin, "check" if origin == Origin.CHECK else "suggestion", reason)
            for node, origin, reason in found
        ]

    def guess(self, labels: Target) -> tuple[findings.Guesses | findings.Amounts | None, list[str]]:
        """The model's answers, and its warnings."""
        if not self._can_guess(labels):
            return None, []
        prediction = self._fit(labels)
        return findings.guesses_of(prediction), prediction.warnings

    def assess(self, labels: Target, added: Array) -> dict[str, Any] | None:
        """The estimate, its course so far, and its trend. ``added`` are this store's labels, oldest first."""
        prediction = self._fit(labels)
        if not (now := findings.stage_of(prediction, self._watched())).is_measured:
            return None
        stages = [stage for stage in self._stages if stage.labels < len(labels) and _compares(stage, labels)]
        if len(added) >= (recent := recent_labels(len(added))) and (
            not stages or stages[0].labels > len(labels) - recent
        ):
            stages = self._replayed(labels, added, recent) or stages
        stages.append(now)
        if len(stages) > _MOST_STAGES:
            counts = np.array([stage.labels for stage in stages])
            del stages[1 + int(np.argmin(counts[2:] - counts[:-2]))]  # the one that leaves the smallest gap
        self._stages = stages
        course = trend(stages, len(added), ~np.isin(self._watched(), labels.nodes), labels.kind)
        return findings.estimate_of(prediction) | {
            "curve": [[stage.labels, stage.score, *stage.interval] for stage in stages],
            "trend": course and course._asdict(),
        }

    def doubt(self, labels: Target) -> list[findings.Doubt]:
        prediction, settings = self._fit(labels), self.settings
        audit = nw.audit(self.network, labels, settings.method, settings.seed, prediction=prediction)
        return findings.doubts_of(prediction, audit)

    def download(self, labels: Target, name: str) -> bytes:
        return prediction_file(self._predict(labels), name)  # a whole fit, as classify would make

    def _can_guess(self, labels: Target) -> bool:
        """From labels that differ or, with a text model, from the names of the listed classes."""
        reads_names = isinstance(labels, Labels) and labels.phrases and self.settings.method.lower() == "auto"
        return can_be_learnt(labels) or bool(reads_names and Names.of(self.network, labels))

    def _fit(self, labels: Target) -> findings.AnyPrediction:
        last = self._fitted_to
        same = last is not None and last.equals(labels) and np.array_equal(last.origins, labels.origins)
        if self._prediction is None or not same:
            earlier, self._prediction = self._prediction, None
            if earlier is not None and last is not None and self._positive(last) == self._positive(labels):
                self._prediction = cast(findings.AnyPrediction | None, updated(earlier, self.network, labels))
            del earlier  # its memory is free before the next is made
            self._prediction, self._fitted_to = self._prediction or self._predict(labels), labels
        return self._prediction

    def _predict(self, labels: Target) -> findings.AnyPrediction:
        question = Question.of(self.network, labels, self._positive(labels))
        prediction = answer(self.network, question, self.settings.method, self.settings.seed)
        return cast(findings.AnyPrediction, prediction)

    def _positive(self, labels: Target) -> str | None:
        """The class or tag to look for, once it has a label."""
        if (sought := self.settings.positive) is not None and isinstance(labels, Labels | Tags):
            with suppress(InputError):
                return sought if labels.counts[labels.code_of(sought)] else None
        return None

    def _replayed(self, labels: Target, added: Array, recent: int) -> list[Stage]:
        """Earlier stages, for a sitting that resumes a store."""
        cuts = range(len(added) - recent, -1, -recent)[:3]
        earlier = (labels[~np.isin(labels.nodes, added[cut:])] for cut in reversed(cuts))
        stages = (
            findings.stage_of(self._predict(then), self._watched()) for then in earlier if can_be_learnt(then)
        )
        return [stage for stage in stages if stage.is_measured]

    def _watched(self) -> Array:
        only = self.network.only
        nodes = np.arange(len(self.network)) if only is None else np.flatnonzero(only)
        rng = np.random.default_rng(self.settings.seed)
        return rng.choice(nodes, min(len(nodes), _WATCHED_NODES), replace=False)


def _compares(stage: Stage, labels: Target) -> bool:
    """Not if one of the stage's classes has since been renamed or merged."""
    if not isinstance(labels, Labels | Tags):
        return True
    return {name for answer in set(stage.answers) for name in classes_in(answer)} <= set(labels.classes)
