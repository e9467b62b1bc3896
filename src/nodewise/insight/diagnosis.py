"""What ``diagnose`` found, and how it reads at a terminal."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.data import Labels, Network
from nodewise.views.profile import StructuralProfile

_MOST_ROWS = 12
_CHANCE = "(by chance)"
_SOURCES = {
    "baseline": "commonest class",
    "graph": "links alone",
    "features": "features alone",
    "both": "both",
}
_TITLES = {"moran": "Moran's I", "geary": "Geary's c", "contiguity": "contiguity ratio"}


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    verdict: str
    """``graph``, ``features``, ``both``, ``neither`` or ``unsure``."""
    explanation: str
    accuracies: pd.DataFrame
    """Cross-validated, with 90% intervals, for the baseline, the graph, the features and both."""
    indices: pd.DataFrame
    """Each index of autocorrelation for each class and numeric column."""
    mixing: pd.DataFrame
    """The share of the row class's links to labelled nodes that ends in the column class."""
    profile: StructuralProfile
    measures: pd.DataFrame | None
    warnings: list[str]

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
            "indices": plain(self.indices, "records"),
            "mixing": plain(self.mixing, "split"),
            "profile": self.profile.summary(),
        }

    def __repr__(self) -> str:
        parts = [[f"Verdict: {self.verdict}. {self.explanation}", *self.warnings], self._accuracies()]
        parts += [
            self._indices("class"),
            self._indices("column"),
            self._mixing(),
            [str(self.profile)] * bool(self.profile.edges),
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if len(lines))

    def _accuracies(self) -> list[str]:
        rows = [
            f"  {_SOURCES[str(name)]:16} {row['accuracy']:6.1%}  ({row['low']:.1%} to {row['high']:.1%})"
            for name, row in self.accuracies.iterrows()
        ]
        return ["Cross-validated accuracy (90% interval):", *rows] if rows else []

    def _indices(self, kind: str) -> list[str]:
        rows = self.indices[self.indices["kind"] == kind]
        if not len(rows):
            return []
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
            for name, row in self.mixing.dropna().head(_MOST_ROWS).iterrows()
        ]
        return ["Where each class's links to labelled nodes lead:", *rows] if rows else []


def _cell(row: "pd.Series[Any]") -> str:
    interval = "" if pd.isna(row["low"]) else f" ({row['low']:.2f} to {row['high']:.2f})"
    return f"{row['value']:5.2f}{'*' if row['p_value'] < 0.05 else ' '}{interval}"


def class_mixing(network: Network, labels: Labels) -> pd.DataFrame:
    """Which classes link to which, following the arcs if they have a direction. NaN without any link."""
    shape = len(network), labels.class_count
    members = sp.csr_array((np.ones(len(labels)), (labels.nodes, labels.codes)), shape)
    weights = pd.DataFrame((members.T @ network.arcs @ members).toarray(), labels.classes, labels.classes)
    return weights.div(weights.sum(axis=1), axis=0)
