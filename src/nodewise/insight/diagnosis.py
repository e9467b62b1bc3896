"""What ``diagnose`` found, and how it reads at a terminal."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nodewise.data import Network, Target
from nodewise.evaluation.groups import NOUNS, Groups
from nodewise.evaluation.metrics import METRICS, Metric
from nodewise.insight.measures import measures_by_class
from nodewise.views.profile import StructuralProfile, structural_profile

_MOST_ROWS = 12
_CHANCE = "(by chance)"
_BASELINES = {"classes": "the commonest class", "tags": "the commonest tags", "numbers": "the mean"}
_TITLES = {"moran": "Moran's I", "geary": "Geary's c", "contiguity": "contiguity ratio"}


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    verdict: str
    """``graph``, ``features``, ``both``, ``neither`` or ``unsure``."""
    explanation: str
    accuracies: pd.DataFrame
    """Cross-validated, with 90% intervals, for the baseline, the graph, the features and both. The first
    column is ``accuracy``, ``micro_f1`` (tags), ``r2`` or, for a sought class, ``average_precision``."""
    indices: pd.DataFrame
    """Each index of autocorrelation for each class or tag, or the number, and for each numeric column."""
    mixing: pd.DataFrame
    """The share of the row class's links to labelled nodes that ends in the column class. Tags, and five
    ranges of a number, stand in for classes."""
    warnings: list[str]
    tables: pd.DataFrame
    """For each other ``table``: the score ``without`` it, the ``gain`` from it, and whether it ``helps``."""
    link_counts: "pd.Series[float]"
    """For each row of ``mixing``, the weight of the links that it rests on."""
    network: Network
    labels: Target
    likely_leaks: list[str]

    @property
    def kind(self) -> str:
        """Of the labels: ``classes``, ``tags`` or ``numbers``."""
        return self.labels.kind

    @property
    def profile(self) -> StructuralProfile:
        """Of the direct links, as ``measures`` is."""
        return structural_profile(self.network)

    @cached_property
    def measures(self) -> pd.DataFrame | None:
        return measures_by_class(self.network, self.labels) if len(self.labels) else None

    @property
    def metric(self) -> Metric:
        return METRICS[self.accuracies.columns[0]]

    @property
    def source_names(self) -> dict[str, str]:
        """What each row of ``accuracies`` is called."""
        alone = {"features": "features alone", "graph": "links alone"}
        baseline = "a random order" if "average_precision" in self.accuracies else _BASELINES[self.kind]
        return {"baseline": baseline, **alone, "both": "both"}

    @property
    def on_tables(self) -> str:
        """Which tables help, in a sentence or two."""
        helps = self.tables["helps"].to_numpy(bool)
        useful, others = (", ".join(self.tables["table"][mask]) for mask in (helps, ~helps))
        if not useful:
            return "No one table adds anything clear to all the rest." * bool(others)
        return f"Tables that help: {useful}." + f" Adding nothing clear to the rest: {others}." * bool(others)

    def most_linked(self, count: int) -> pd.DataFrame:
        """The rows of ``mixing`` that rest on the most links, in their own order."""
        weights = self.link_counts.to_numpy()
        rows = np.argsort(-weights, kind="stable")[:count]
        return self.mixing.iloc[np.sort(rows[weights[rows] > 0])]

    def to_frame(self) -> pd.DataFrame:
        return self.indices.copy()

    def summary(self) -> dict[str, Any]:
        def plain(frame: pd.DataFrame, orient: Any) -> Any:
            return json.loads(frame.to_json(orient=orient))

        return {
            "verdict": self.verdict,
            "explanation": self.explanation,
            "warnings": self.warnings,
            "accuracies": plain(self.accuracies, "index"),
            "tables": plain(self.tables, "records"),
            "indices": plain(self.indices, "records"),
            "mixing": plain(self.mixing, "split"),
            "profile": self.profile.summary(),
        }

    def __repr__(self) -> str:
        parts = [[f"Verdict: {self.verdict}. {self.explanation}", *self.warnings], self._accuracies()]
        parts += [
            self._tables(),
            *map(self._indices, self.indices["kind"].unique()),
            self._mixing(),
            [str(self.profile)] if self.network.edge_count else [],
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if len(lines))

    def _accuracies(self) -> list[str]:
        shown, names = self.metric.shown, self.source_names
        rows = [
            f"  {names[name]:19} {shown(score):>6}  ({shown(low)} to {shown(high)})"
            for name, score, low, high in self.accuracies.itertuples()
        ]
        return [f"Cross-validated {self.metric.name} (90% interval):", *rows] if rows else []

    def _tables(self) -> list[str]:
        width = max(map(len, self.tables["table"]), default=0)
        rows = [
            f"  without {table:{width}}  {self.metric.shown(without):>6}"
            for table, without, *_ in self.tables.itertuples(index=False)
        ]
        return [self.on_tables, *rows] if rows else []

    def _indices(self, kind: str) -> list[str]:
        rows = self.indices[self.indices["kind"] == kind]
        names = rows["variable"].unique()
        width = max(len(name) for name in [_CHANCE, *names[:_MOST_ROWS]])
        lines = [
            f"Likeness of linked nodes, by {kind} (90% interval; * p < 0.05). Alike is a high I, low others:",
            " " * (width + 2) + "".join(f"  {title:24}" for title in _TITLES.values()).rstrip(),
        ]
        for name in names[:_MOST_ROWS]:
            cells = "".join(f"  {_cell(row):24}" for _, row in rows[rows["variable"] == name].iterrows())
            lines.append(f"  {name:{width}}{cells}".rstrip())
        chance = "".join(
            f"  {mean:5.2f}{'':19}" for mean in rows.groupby("index", sort=False)["expected"].mean()
        )
        lines += [f"  and {len(names) - _MOST_ROWS} more"] * (len(names) > _MOST_ROWS)
        return [*lines, f"  {_CHANCE:{width}}{chance}".rstrip()]

    def _mixing(self) -> list[str]:
        rows = [
            f"  {name}: " + ", ".join(f"{share:.0%} {to}" for to, share in row[row > 0].nlargest(3).items())
            for name, row in self.most_linked(_MOST_ROWS).iterrows()
        ]
        more = len(self.mixing.dropna()) - len(rows)
        rows += [f"  and {more:,} more"] * (more > 0)
        return [f"Where each {NOUNS[self.kind][0]}'s links to labelled nodes lead:", *rows] if rows else []


def _cell(row: "pd.Series[Any]") -> str:
    interval = "" if pd.isna(row["low"]) else f" ({row['low']:.2f} to {row['high']:.2f})"
    return f"{row['value']:5.2f}{'*' if row['p_value'] < 0.05 else ' '}{interval}"


def class_mixing(network: Network, labels: Target) -> tuple[pd.DataFrame, "pd.Series[float]"]:
    """Which classes link to which, along the arcs if they have a direction; and each row's weight of links.

    A row without any link is NaN.
    """
    (names, members), arcs = Groups.of(labels), network.arcs[labels.nodes][:, labels.nodes]
    totals = pd.Series(members.T @ arcs.sum(axis=1), names, float)
    return pd.DataFrame((members.T @ arcs @ members).toarray(), names, names).div(totals, axis=0), totals
