"""The result of ``classify``, with one class a node."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nodewise.api.predictions.decisions import Decisions
from nodewise.api.predictions.prediction import Prediction, Tabulate
from nodewise.api.predictions.score import Score
from nodewise.compute.types import Array
from nodewise.data import Labels
from nodewise.data.values import FALSE, TRUE
from nodewise.errors import InputError, option
from nodewise.io.tables.cells import counted
from nodewise.methods.estimator import Source
from nodewise.validation.estimates.conformal import percent
from nodewise.validation.estimates.of_classes import Assessment
from nodewise.validation.estimates.ranking import Ranking
from nodewise.validation.metrics import macro_f1
from nodewise.validation.scores import Scores, class_scores


@dataclass(frozen=True, eq=False, repr=False)
class ClassPrediction(Prediction[Labels]):
    """Every node's class, and how far to trust it. Arrays are in node order."""

    assessment: Assessment
    decisions: Decisions
    ranking: Ranking | None = None
    precision: float | None = None

    @property
    def classes(self) -> Array:
        return self.given.classes

    @property
    def probabilities(self) -> Array:
        """Nodes x classes. Rows sum to 1."""
        return self._local

    @cached_property
    def labels(self) -> Array:
        """Each node's class. Given labels are kept."""
        labels: Array = self.classes[self.decisions.codes(self.probabilities)]
        return labels

    @cached_property
    def confidence(self) -> Array:
        """The probability of each node's class."""
        return self.decisions.confidence(self.probabilities)

    @property
    def estimated_accuracy(self) -> float:
        """The share of the predictions that is expected to be right; NaN where that cannot be told."""
        known = self._has_labels and self.is_vouched_for and not self._only_positives
        return self.assessment.accuracy if known else np.nan

    @property
    def _has_labels(self) -> bool:
        return bool(self.transfer.fitted_labels if self.transfer else len(self.given))

    def _score(self, truth: Labels) -> Score:
        nodes, codes, sought = truth.nodes, truth.codes, self.question.positive
        if self._only_positives and not (codes == sought).any():
            codes = _yes_first(truth)
        if alone := sought is not None and (codes == sought).all():  # the others count as negative
            unlabelled = self.network.rows.column(self.answers.sources) != Source.GIVEN
            only = self.network.only
            nodes = np.union1d(nodes, np.flatnonzero(unlabelled if only is None else unlabelled & only))
            codes = np.where(np.isin(nodes, truth.nodes), sought, sought == 0)
        elif self._only_positives:
            codes = np.minimum(codes, 1)
        (known, sources), decisions = self._at(nodes), self.decisions
        probabilities, decided = (
            np.pad(known, [(0, 0), (0, truth.width - known.shape[1])]),
            decisions.codes(known),
        )
        shares = {} if alone else {"accuracy": decided == codes}
        if sought is not None:
            shares |= {
                "precision": codes[decided == sought] == sought,
                "recall": decided[codes == sought] == sought,
            }
        if decisions.sets is not None and not alone:
            shares["coverage"] = (
                decisions.members(known, sources) & (codes[:, None] == range(known.shape[1]))
            ).any(axis=1)
        if decisions.accept_from is not None and not alone:
            shares["accepted_precision"] = (decided == codes)[decisions.accepted(known, sources)]

        def measures(rows: Array) -> Scores:
            found = class_scores(codes[rows], probabilities[rows], sought)
            found["macro_f1"] = macro_f1(codes[rows], decided[rows])
            return {name: found[name] for name in ("auc", "average_precision")} if alone else found

        return Score(len(truth), len(nodes), measures, shares, truth.width)

    @property
    def _table(self) -> Tabulate:
        return self.decisions.table

    @property
    def _only_positives(self) -> bool:
        return self.ranking is not None and self.ranking.only_positives

    @cached_property
    def _tally(self) -> dict[str, Any]:
        """Counts over the nodes to predict."""
        decisions = self.decisions

        def count(span: range, probabilities: Array, sources: Array, wanted: Array | bool = True) -> Array:
            keep = (sources != Source.GIVEN) & wanted
            probabilities, sources = probabilities[keep], sources[keep]
            members = 0 if decisions.sets is None else decisions.members(probabilities, sources).sum()
            accepted = (
                0 if decisions.accept_from is None else decisions.accepted(probabilities, sources).sum()
            )
            by_class = np.bincount(decisions.codes(probabilities), minlength=len(decisions.classes))
            return np.array([len(sources), members, accepted, *by_class])

        scope = () if self.network.only is None else (self.network.only,)
        totals = self.network.rows.sum(count, self.answers.values, self.answers.sources, *scope).tolist()
        named = dict(zip(("nodes", "members", "accepted"), totals, strict=False))
        return named | {"by_class": dict(zip(map(str, self.classes), totals[3:], strict=True))}

    def summary(self) -> dict[str, Any]:
        """The printed summary as plain data."""
        tally = self._tally
        summary = super().summary() | {"predicted_per_class": tally["by_class"]}
        if not (self._has_labels and self.is_vouched_for):
            summary["estimated_accuracy"] = None
        elif not self._only_positives and tally["nodes"]:
            summary |= self.assessment.summary()
        if self.ranking is not None and self.is_vouched_for:
            summary["ranking"] = self.ranking.summary()
        if (sets := self.decisions.sets) is not None:
            summary["sets"] = {
                "coverage": sets.coverage,
                "calibrated": sets.threshold is not None and self.is_vouched_for,
                "mean_size": tally["members"] / max(tally["nodes"], 1),
            }
        if self.precision is not None:
            summary["acceptance"] = {"precision": self.precision, "accepted": tally["accepted"]}
        return summary

    def _findings(self) -> list[str]:
        facts, lines = self.summary(), []
        if self.ranking is not None:
            name = self.ranking.positive
            flagged = f"Flagged {counted(self._tally['by_class'][str(name)], 'node')} as {name}"
            lines.append(f"{flagged}: those with a probability of {self.ranking.threshold:.2g} or more.")
            lines += [str(self.ranking)] * self.is_vouched_for
        if not self.is_vouched_for:
            return lines
        if len(self.classes) == 1:
            lines.append(
                f"Every label is {self.classes[0]}, so every node gets it. "
                f"To rank nodes by their likeness to these, pass {option('positive', str(self.classes[0]))}."
            )
        elif not self._has_labels:
            lines.append(
                "The accuracy is unknown until some nodes are checked, and the confidences are untested. "
                f"`suggest` chooses nodes to label; with {option('check', 0.5)}, half are a random check."
            )
        elif not self._only_positives:
            lines.append(str(self.assessment))
        if self.decisions.sets is not None:
            lines.append(f"Prediction sets have {facts['sets']['mean_size']:.2f} classes on average.")
            lines.append(str(self.decisions.sets))
        if self.precision is not None and self._tally["accepted"]:
            lines.append(self._on_acceptance(self.precision))
        return lines

    def _on_acceptance(self, precision: float) -> str:
        share = f"{self._tally['accepted']:,} of {self._tally['nodes']:,} predictions"
        return f"{share} can be accepted at {percent(precision)} precision."

    def _cautions(self) -> list[str]:
        if not self._tally["nodes"]:
            return []
        lines, missing = [], [name for name, count in self._tally["by_class"].items() if not count]
        if missing and self.ranking is None and self.transfer is None:
            names = ", ".join(missing[:5]) + (f" and {len(missing) - 5:,} more" if len(missing) > 5 else "")
            lines.append(
                f"No node was predicted as {names}. "
                f"To look for a rare class, name it with {option('positive')}."
            )
        if self.precision is not None and not self._tally["accepted"] and self.is_vouched_for:
            why = " The labels that are like those nodes are too few or too often missed to show it."
            lines.append(self._on_acceptance(self.precision) + why * (not self.question.screening.hindsight))
        return lines


def _yes_first(truth: Labels) -> Array:
    """A plain list of positives names no class, so test labels such as 1 and 0 are read as yes and no."""
    yes, no = ([*words.to_pylist(), digit] for words, digit in ((TRUE, "1"), (FALSE, "0")))
    spelt = np.array([str(name).casefold().removesuffix(".0") for name in truth.classes])[truth.codes]
    if not np.isin(spelt, yes + no).all():
        raise InputError(
            f"No test label is {str(truth.classes[0])!r}, the class that was sought. "
            "Write them as yes and no, or list the positives' ids."
        )
    return np.isin(spelt, no).astype(np.intp)
