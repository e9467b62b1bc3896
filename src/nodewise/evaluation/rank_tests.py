"""Friedman's and Nemenyi's tests.

From Demšar, "Statistical comparisons of classifiers over multiple data sets".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy  # it loads scipy.stats, which is slow to import, on first use


@dataclass(frozen=True, eq=False)
class RankTest:
    mean_ranks: "pd.Series[float]"
    """By method, the best (lowest) first."""
    statistic: float
    """Friedman's chi-square, corrected for ties."""
    p_value: float
    critical_difference: float
    """Nemenyi's: two mean ranks further apart than this differ at ``level``."""
    blocks: int
    unit: str
    """What a block is, in the plural."""
    level: float = 0.05

    @staticmethod
    def of(scores: pd.DataFrame, unit: str = "blocks", level: float = 0.05) -> "RankTest":
        """From scores with a row a block and a column a method. Larger is better."""
        blocks, count = scores.shape
        ranks = scores.round(10).rank(axis=1, ascending=False)
        spread = float(np.square(ranks.to_numpy() - (count + 1) / 2).sum())
        between = blocks**2 * float(np.square(ranks.mean() - (count + 1) / 2).sum())
        statistic = (count - 1) * between / spread if spread else 0.0
        reach = scipy.stats.studentized_range.ppf(1 - level, count, np.inf) * _error(count, blocks)
        p_value = float(scipy.stats.chi2.sf(statistic, count - 1))
        return RankTest(
            ranks.mean().sort_values(kind="stable"), statistic, p_value, reach, blocks, unit, level
        )

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """The longest runs of methods that cannot be told apart: the bars of the diagram."""
        names, ranks = self.mean_ranks.index, self.mean_ranks.to_numpy()
        if self.p_value >= self.level:
            return [tuple(names)]
        stops = np.searchsorted(ranks, ranks + self.critical_difference, side="right")
        longest = np.flatnonzero(np.diff(stops, prepend=0))
        return [tuple(names[start : stops[start]]) for start in longest if stops[start] > start + 1]

    def pairs(self) -> pd.DataFrame:
        """Nemenyi's p-value for each pair of methods."""
        names, ranks = self.mean_ranks.index, self.mean_ranks.to_numpy()
        gaps = np.abs(ranks[:, None] - ranks) / _error(len(names), self.blocks)
        return pd.DataFrame(scipy.stats.studentized_range.sf(gaps, len(names), np.inf), names, names)

    def summary(self) -> dict[str, Any]:
        plain = ("statistic", "p_value", "critical_difference", "blocks", "unit", "level", "groups")
        return {"mean_ranks": self.mean_ranks.to_dict()} | {name: getattr(self, name) for name in plain}

    def __repr__(self) -> str:
        test = f"Friedman's test over {self.blocks:,} {self.unit}, p = {self.p_value:.2g}"
        if self.p_value >= self.level:
            return f"No method is shown to be better than another ({test})."
        best = self.mean_ranks.index[0]
        near = next((", ".join(group[1:]) for group in self.groups if group[0] == best), None)
        lead = f"but cannot be told from {near}" if near else "clear of all others"
        return f"{best} ranks first, {lead} ({test}; critical difference {self.critical_difference:.2f})."


def _error(methods: int, blocks: int) -> float:
    return float(np.sqrt(methods * (methods + 1) / (12 * blocks)))
