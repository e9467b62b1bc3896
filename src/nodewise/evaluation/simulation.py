"""The results of a simulation: a tidy table of runs, and the analyses of Kajdanowicz and others."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.errors import InputError
from nodewise.evaluation.metrics import MAIN_METRIC
from nodewise.evaluation.simulation_text import describe, headline

RUN = ["network", "method", "strategy", "labels", "repeat", "draw"]
SAMPLE = ["divergence", "classes_found", "kept"]
STRUCTURE = ["clustering", "path_length"]
_CURVE = ["network", "method", "strategy"]
_TIE = 1e-9
_FEWEST_NETWORKS = 3


class Simulation:
    """Built from tidy tables as ``to_frame`` gives them, so results saved apart can be judged together.

    ``metric`` names the column of scores: ``accuracy``, ``micro_f1`` for tags or ``r2`` for numbers.
    ``reach`` is the score for which summaries give the labels needed.
    """

    def __init__(
        self, *frames: pd.DataFrame, reach: float | None = None, warnings: Sequence[str] = ()
    ) -> None:
        self.reach, self.warnings = checked_accuracy(reach), list(warnings)
        found = {name for frame in frames for name in MAIN_METRIC.values() if name in frame}
        if len(found) > 1:
            raise InputError("These results have no score in common. Judge like targets together.")
        self.metric = found.pop() if found else "accuracy"
        columns = [*RUN, self.metric, *SAMPLE, "family", "measure", "end", *STRUCTURE]
        if missing := [name for frame in frames for name in columns if name not in frame]:
            raise InputError(f"This is not a table of simulated runs: it has no column {missing[0]!r}.")
        runs = pd.concat([frame[columns] for frame in frames], ignore_index=True)
        try:
            numbers = {
                name: pd.to_numeric(runs[name]) for name in [*RUN[3:], self.metric, *SAMPLE, *STRUCTURE]
            }
        except ValueError as error:
            raise InputError(f"A table of simulated runs has a cell that is no number: {error}.") from None
        self._runs = runs.assign(**numbers).astype(dict.fromkeys(_CURVE, str) | dict.fromkeys(SAMPLE, float))
        if len(twice := self._runs[self._runs.duplicated(RUN)]):
            raise InputError(
                f"The network {twice['network'].iloc[0]!r} appears twice. Give each its own name."
            )

    def to_frame(self) -> pd.DataFrame:
        """One row for each network, method, strategy, number of labels, repeat and draw."""
        return self._runs.copy()

    def curves(self) -> pd.DataFrame:
        """Mean score and error by number of labels, with the spread over runs and the gain over random."""
        cells = self._runs.groupby([*_CURVE, "labels"], sort=False)[self.metric]
        curves = pd.DataFrame({self.metric: cells.mean(), "spread": cells.std()}).reset_index()
        at = ["network", "method", "labels"]
        random = self._runs[self._runs["family"] == "random"].groupby(at)[self.metric].mean().rename("random")
        gain = curves[self.metric] - curves.join(random, on=at)["random"]
        return curves.assign(error=1 - curves[self.metric], gain=gain)

    def _described_curves(self) -> pd.DataFrame:
        on = ["network", "strategy"]
        return self.curves().merge(
            self._runs[[*on, "family", "measure", "end", *STRUCTURE]].drop_duplicates(on)
        )

    def wins(self, by_budget: bool = False) -> pd.DataFrame:
        """How often each family of strategies (direct, neighbour, other) beat random selection's mean."""
        curves = self._described_curves().query("family != 'random'")
        by = ["network", "method", "family", *["labels"] * by_budget]
        groups = curves.assign(won=curves["gain"] > _TIE).groupby(by, sort=False)
        counts = groups.agg(
            wins=("won", "sum"), comparisons=("won", "size"), share=("won", "mean"), gain=("gain", "mean")
        )
        return counts.join(groups[STRUCTURE].first()).reset_index()

    def top_against_bottom(self) -> pd.DataFrame:
        """For each measure, at how many networks and budgets each end of its ranking was the better."""
        by = ["method", "family", "measure"]
        ends = self._described_curves().pivot_table(
            self.metric, [*by, "network", "labels"], "end", sort=False
        )
        ends = ends.reindex(columns=["top", "bottom"]).dropna()
        lead = ends["top"] - ends["bottom"]
        outcomes = pd.DataFrame({"top": lead > _TIE, "bottom": lead < -_TIE, "ties": lead.abs() <= _TIE})
        return outcomes.groupby(by, sort=False).sum().reset_index()

    def samples(self) -> pd.DataFrame:
        """What the picked nodes were like.

        ``divergence`` is the Kullback-Leibler divergence, in nats, of their classes from those of all
        nodes; ``classes_found`` the share of classes among them; ``kept`` the share of a neighbour
        batch that would be left if failed and repeated draws were not made good.
        """
        return self._runs.groupby(["network", "strategy", "labels"], sort=False)[SAMPLE].mean().reset_index()

    def labels_needed(self, accuracy: float | None = None) -> pd.DataFrame:
        """Where each curve first reaches an accuracy: by default ``reach``, or random's final one.

        ``labels`` is interpolated between budgets, never below the smallest, and NaN if the accuracy
        was not reached. ``saving`` is how many times as many labels random selection needs.
        """
        rows, accuracy = [], checked_accuracy(accuracy) or self.reach
        for (network, method), curves in self.curves().groupby(["network", "method"], sort=False):
            random = (curves[self.metric] - curves["gain"]).groupby(curves["labels"]).mean()
            target = random.iloc[-1] if accuracy is None else accuracy
            for strategy, curve in curves.groupby("strategy", sort=False):
                needed = _crossing(curve.set_index("labels")[self.metric].sort_index(), target)
                rows.append((network, method, strategy, target, needed, _crossing(random, target) / needed))
        return pd.DataFrame(rows, columns=[*_CURVE, "target", "labels", "saving"])

    def regression(self) -> pd.DataFrame:
        """Theil-Sen lines of the share of wins on clustering and on path length, with 95% slope limits.

        It needs three networks or more, and is empty otherwise.
        """
        rows = []
        for (method, family), wins in self.wins().groupby(["method", "family"], sort=False):
            for against in STRUCTURE:
                if wins[against].nunique() >= _FEWEST_NETWORKS:
                    line = _robust_line(wins[against].to_numpy(), wins["share"].to_numpy())
                    rows.append((method, family, against, *line, len(wins)))
        columns = ["method", "family", "against", "slope", "low", "high", "intercept", "r2", "networks"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def headline(self) -> str:
        """The answer in a sentence."""
        return headline(self)

    def summary(self) -> dict[str, Any]:
        tables = (
            self.curves,
            self.labels_needed,
            self.wins,
            self.top_against_bottom,
            self.samples,
            self.regression,
        )
        records = {table.__name__: json.loads(table().to_json(orient="records")) for table in tables}
        return {"headline": self.headline} | records

    def __repr__(self) -> str:
        return "\n".join([*self.warnings, describe(self)])


def checked_accuracy(accuracy: float | None) -> float | None:
    if accuracy is not None and not 0 < accuracy <= 1:
        raise InputError(f"An accuracy to reach is a share between 0 and 1, such as 0.8, not {accuracy}.")
    return accuracy


def _crossing(curve: "pd.Series[float]", target: float) -> float:
    """Accuracy grows about linearly in the logarithm of the labels, so interpolate on that scale."""
    labels, accuracy = curve.index.to_numpy(float), curve.to_numpy()
    if not len(reached := np.flatnonzero(accuracy >= target - _TIE)):
        return np.nan
    around = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.exp(np.interp(target, accuracy[around], np.log(labels[around]))).round())


def _robust_line(x: Array, y: Array) -> tuple[float, ...]:
    from scipy.stats import theilslopes

    if not np.ptp(y):
        return 0.0, 0.0, 0.0, y[0], np.nan
    line = theilslopes(y, x, method="joint")
    explained = 1 - np.mean((y - line.intercept - line.slope * x) ** 2) / y.var()
    return line.slope, line.low_slope, line.high_slope, line.intercept, explained
