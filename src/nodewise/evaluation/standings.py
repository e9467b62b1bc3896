"""Who won a comparison, and whether the lead is more than chance. Every summary takes it from here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from nodewise.evaluation.metrics import Metric
from nodewise.evaluation.rank_tests import RankTest

_TESTED_TO_SEEN = 1 / 4


@dataclass(frozen=True, eq=False)
class Standings:
    scores: pd.DataFrame
    """A row for each data set or, if there is one, for each split. A column for each method."""
    metric: Metric
    test: RankTest | None
    left_out: list[str]
    """Methods that were not tried everywhere."""

    @cached_property
    def means(self) -> "pd.Series[float]":
        """The best first."""
        return self.scores.mean().round(10).sort_values(ascending=False, kind="stable")

    @property
    def over_data_sets(self) -> bool:
        return self.test is not None and self.test.unit == "data sets"

    @cached_property
    def leads(self) -> pd.DataFrame:
        """For each other method: the best one's ``lead``, its ``wins``, and whether the lead is ``clear``.

        Over data sets that is Nemenyi's test. Splits share nodes, so there it is a paired t test with the
        variance of five-fold cross-validation (Nadeau and Bengio, "Inference for the generalization error").
        """
        best, count = self.means.index[0], len(self.scores)
        gaps = self.scores[self.means.index[1:]].rsub(self.scores[best], axis=0).round(10)
        if self.test is not None and self.over_data_sets:
            ranks = self.test.mean_ranks
            apart = ranks[gaps.columns] - ranks[best] > self.test.critical_difference
            clear = apart & (self.test.p_value < self.test.level)
        else:
            clear = gaps.mean() > stdtrit(count - 1, 0.975) * gaps.std() * np.sqrt(
                1 / count + _TESTED_TO_SEEN
            )
        return pd.DataFrame({"lead": gaps.mean(), "wins": (gaps > 0).sum(), "clear": clear})

    @property
    def headline(self) -> str:
        if self.means.empty:
            return "No method has a score on every data set, so there is no overall winner"
        best, name, mean = self.means.index[0], self.metric.name, self.metric.shown(self.means.iloc[0])
        if len(self.means) == 1:
            return f"{best} had a mean {name} of {mean}"
        if len(tied := self.means.index[self.means == self.means.iloc[0]]) > 1:
            return f"{' and '.join(tied)} tied for the best {name}: {mean}"
        if self.test is None:
            return f"{best} had the best {name} on one split: {mean}"
        if self.over_data_sets and (ranks := self.test.mean_ranks).iloc[0] < ranks[best]:
            return (
                f"No clear winner: {best} had the best mean {name}, and {ranks.index[0]} the best mean rank"
            )
        if not self.leads["clear"].all():
            return f"{best} had the best {name}, {mean}, but its lead could be chance"
        return f"{best} had the best {name}: {mean}"

    @property
    def caveats(self) -> list[str]:
        lines = []
        if len(self.means) > 1 and self.test is None:
            lines.append("One split cannot tell a lead from chance.")
        elif len(self.means) > 1 and len(close := self.leads.index[~self.leads["clear"]]):
            lines.append(f"Not clearly behind {self.means.index[0]}: {', '.join(close)}.")
        if self.left_out:
            lines.append(f"Not tried everywhere, and so only in the tables: {', '.join(self.left_out)}.")
        return lines

    def __str__(self) -> str:
        return " ".join([f"{self.headline}.", *self.caveats])
