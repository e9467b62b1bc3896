"""The result of ``classify``."""

import html
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nodewise.api.question import Question
from nodewise.api.table import SOURCE_NAMES, Decisions
from nodewise.compute.types import Array
from nodewise.data import Labels, LabelsLike, Network
from nodewise.data.spelling import MISSING
from nodewise.errors import InputError, option
from nodewise.io.tables.cells import counted
from nodewise.io.write.tables import write_result
from nodewise.methods.model import Model, Source
from nodewise.methods.outcome import Outcome
from nodewise.validation.assessment import Assessment
from nodewise.validation.ranking import Ranking


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Every node's class, and how far to trust it. Arrays are in node order."""

    network: Network
    question: Question
    method: str
    outcome: Outcome
    decisions: Decisions
    ranking: Ranking | None = None
    precision: float | None = None

    @property
    def given(self) -> Labels:
        return self.question.target

    @property
    def model(self) -> Model:
        return self.outcome.model

    @property
    def warnings(self) -> list[str]:
        """What is amiss with the labels: leaks, duplicates, and how they differ from the other nodes."""
        return self.question.screening.warnings

    def answers(self, network: Network, labels: LabelsLike | None, positive: Any = None) -> bool:
        """Whether this was made on that very network, from those labels."""
        if network is not self.network or not self.given.equals(given := Labels.of(network, labels)):
            return False
        sought = None if self.ranking is None else self.ranking.positive
        return positive is None or bool(given.classes[given.code_of(positive)] == sought)

    @property
    def classes(self) -> Array:
        return self.given.classes

    @property
    def probabilities(self) -> Array:
        """Nodes x classes. Rows sum to 1."""
        if not self.network.on_one_machine:
            raise InputError("The predictions are on the cluster's workers. Save them with write(folder).")
        return np.asarray(self.outcome.probabilities)

    @cached_property
    def labels(self) -> Array:
        """Each node's class. Given labels are kept."""
        labels: Array = self.classes[self.decisions.codes(self.probabilities)]
        return labels

    @cached_property
    def confidence(self) -> Array:
        """The probability of each node's class."""
        return self.decisions.confidence(self.probabilities)

    @cached_property
    def sources(self) -> Array:
        """``given``, ``predicted`` or ``prior`` for each node."""
        sources: Array = SOURCE_NAMES[self.outcome.sources]
        return sources

    @property
    def assessment(self) -> Assessment:
        return self.outcome.assessment

    @property
    def estimated_accuracy(self) -> float:
        """The share of the predictions that is expected to be right; NaN with only positive labels."""
        return np.nan if self._only_positives else self.assessment.accuracy

    @property
    def parameters(self) -> dict[str, Any]:
        """What the method chose."""
        return self.model.predictor.parameters

    def to_frame(self) -> pd.DataFrame:
        """One row a node, in node order, or ranked by the positive class if there is one."""
        frame = self.decisions.table(self.network.ids, self.probabilities, self.outcome.sources)
        if self.decisions.positive is not None:
            # What the user does not know yet comes first.
            is_given = self.outcome.sources == Source.GIVEN
            frame = frame.iloc[np.lexsort((-self.probabilities[:, self.decisions.positive], is_given))]
        if self.network.only is not None:
            frame = frame.loc[self.network.only[frame.index]]
        return frame.reset_index(drop=True)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the table in the format of the extension; on a cluster, as a folder of Parquet files."""
        if self.network.on_one_machine:
            write_result(self.to_frame(), path, self.network, self.given.name)
            return
        from nodewise.cluster.writing import write_folder

        network: Any = self.network
        write_folder(
            network, Path(path), self.decisions.table, self.outcome.probabilities, self.outcome.sources
        )

    def to_networkx(self, graph: Any) -> Any:
        """Return the NetworkX graph with the results as node attributes, such as ``<target>_predicted``."""
        from nodewise.io.write.graphs import set_attributes

        set_attributes(graph, self.to_frame(), self.given.name)
        return graph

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
            return np.array([len(sources), np.sum(sources == Source.PRIOR), members, accepted, *by_class])

        scope = () if self.network.only is None else (self.network.only,)
        totals = self.network.rows.sum(
            count, self.outcome.probabilities, self.outcome.sources, *scope
        ).tolist()
        named = dict(zip(("nodes", "prior", "members", "accepted"), totals, strict=False))
        return named | {"by_class": dict(zip(map(str, self.classes), totals[4:], strict=True))}

    def summary(self) -> dict[str, Any]:
        """The printed summary as plain data."""
        tally = self._tally
        summary = {
            "method": self.method,
            "parameters": self.parameters,
            "given": len(self.given),
            "predicted": tally["nodes"] - tally["prior"],
            "prior": tally["prior"],
            "predicted_per_class": tally["by_class"],
            "warnings": self.warnings,
        }
        if not self._only_positives and tally["nodes"]:
            summary |= self.assessment.summary()
        if self.ranking is not None:
            summary["ranking"] = self.ranking.summary()
        if (sets := self.decisions.sets) is not None:
            summary["sets"] = {
                "coverage": sets.coverage,
                "calibrated": sets.threshold is not None,
                "mean_size": tally["members"] / max(tally["nodes"], 1),
            }
        if self.precision is not None:
            summary["acceptance"] = {"precision": self.precision, "accepted": tally["accepted"]}
        return summary

    def __repr__(self) -> str:
        facts = self.summary()
        chosen = ", ".join(f"{name} {_short(value)}" for name, value in self.parameters.items())
        lines = [
            f"Predicted {counted(facts['predicted'], 'node')} from {counted(facts['given'], 'label')} "
            f"with {self.method}" + (f" ({chosen})." if chosen else ".")
        ]
        if not self._tally["nodes"]:
            lines = [
                f"There is nothing to predict: all {counted(facts['given'], 'node')} asked for have a label."
            ]
            if placeholders := [name for name in map(str, self.classes) if name.lower() in MISSING]:
                lines.append(
                    f"If {placeholders[0]} means no label, pass {option('unlabelled', placeholders[0])}."
                )
            lines.append(
                "`audit` looks for wrong labels, and `compare` measures how well they can be predicted."
            )
            return "\n".join([*lines, *self.warnings])
        lines += self.warnings
        if facts["prior"]:
            lines.append(f"Nothing is known about {facts['prior']:,} more: they get the class frequencies.")
        if len(self.classes) == 1:
            lines.append(
                f"Every label is {self.classes[0]}, so every node gets it. "
                f"To rank nodes by their likeness to these, pass {option('positive', str(self.classes[0]))}."
            )
        elif not self._only_positives:
            lines.append(str(self.assessment))
        lines += self._on_rare_classes()
        if self.decisions.sets is not None:
            lines.append(f"Prediction sets have {facts['sets']['mean_size']:.2f} classes on average.")
            lines.append(str(self.decisions.sets))
        if self.precision is not None:
            share = f"{self._tally['accepted']:,} of {self._tally['nodes']:,} predictions"
            why = (
                ""
                if self._tally["accepted"]
                else " The labels that are like those nodes are too few or too often missed to show it."
            )
            lines.append(f"{share} can be accepted at {self.precision:.0%} precision.{why}")
        return "\n".join(lines)

    def _on_rare_classes(self) -> list[str]:
        by_class = self._tally["by_class"]
        if self.ranking is not None:
            name = self.ranking.positive
            flagged = f"Flagged {counted(by_class[str(name)], 'node')} as {name}"
            return [
                f"{flagged}: those with a probability of {self.ranking.threshold:.2g} or more.",
                str(self.ranking),
            ]
        missing = [name for name, count in by_class.items() if not count]
        if not missing or not self._tally["nodes"]:
            return []
        names = ", ".join(missing[:5]) + (f" and {len(missing) - 5:,} more" if len(missing) > 5 else "")
        return [
            f"No node was predicted as {names}. To look for a rare class, name it with {option('positive')}."
        ]

    def _repr_html_(self) -> str:
        text = f"<p>{html.escape(repr(self))}</p>".replace("\n", "<br>")
        if not self.network.on_one_machine:
            return text
        head = self.decisions.table(self.network.ids[:5], self.probabilities[:5], self.outcome.sources[:5])
        return text + head.to_html(index=False, float_format="{:.3f}".format)


def _short(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
