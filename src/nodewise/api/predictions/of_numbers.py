"""The result of ``regress``."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nodewise.api.predictions.prediction import SOURCE_NAMES, Prediction, Tabulate
from nodewise.api.predictions.score import Score
from nodewise.compute.types import Array
from nodewise.data import Numbers
from nodewise.validation.estimates.conformal import percent
from nodewise.validation.estimates.of_numbers import NumberAssessment, amount
from nodewise.validation.scores import number_scores


@dataclass(frozen=True, eq=False, repr=False)
class NumberPrediction(Prediction[Numbers]):
    """Every node's number, with an interval. A given one is kept, and is its own interval."""

    assessment: NumberAssessment
    coverage: float

    @property
    def values(self) -> Array:
        """Each node's expected value."""
        return self._local[:, 0]

    @property
    def low(self) -> Array:
        return self._local[:, 1]

    @property
    def high(self) -> Array:
        return self._local[:, 2]

    @property
    def _table(self) -> Tabulate:
        return _tabulate

    def summary(self) -> dict[str, Any]:
        estimate = self.assessment.summary() if self.is_vouched_for else {"estimated_r2": None}
        return super().summary() | {"coverage": self.coverage} | estimate

    def _score(self, truth: Numbers) -> Score:
        values, low, high = self._at(truth.nodes).values.T
        held = {"coverage": (low <= truth.values) & (truth.values <= high)}
        return Score(
            len(truth), len(truth), lambda rows: number_scores(truth.values[rows], values[rows]), held
        )

    def _findings(self) -> list[str]:
        if not self.is_vouched_for:
            return []
        if self._is_constant:
            return [f"Every label is {amount(self.given.values[0])}, so every node gets it."]
        assessment, widths = self.assessment, np.diff(self.assessment.answers[:, 1:], axis=1)
        typical = f" A typical interval is {amount(float(np.median(widths)))} wide." if len(widths) else ""
        return [str(assessment), (self.promise + typical).strip()]

    @property
    def _is_constant(self) -> bool:
        return self.transfer is None and self.given.is_constant

    @property
    def promise(self) -> str:
        """How often the intervals hold, if the labels are enough to say."""
        if len(self.assessment.labels) < 2 / (1 - self.coverage) - 1:
            return ""
        whose = " of nodes that are like the labelled ones" if self.assessment.at_risk else ""
        share = percent(self.coverage) + " or more" * self.given.scale.whole  # their ends are included
        return f"About {share} of the intervals{whose} hold the true value."

    def _cautions(self) -> list[str]:
        if self._is_constant or not self.is_vouched_for:
            return []
        too_few = f"The labels are too few to show that {percent(self.coverage)} of the intervals hold."
        return [too_few] * (not self.promise) + self.assessment.on_an_outlier()


def _tabulate(ids: Any, answers: Array, sources: Array) -> pd.DataFrame:
    values, low, high = answers.T
    return pd.DataFrame(
        {"id": ids, "value": values, "source": SOURCE_NAMES[sources], "low": low, "high": high}
    )
