"""The results of a comparison: a tidy table, its means, and rank tests on any part of it."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from nodewise.errors import InputError, did_you_mean
from nodewise.evaluation.metrics import METRICS, Metric
from nodewise.evaluation.rank_tests import RankTest
from nodewise.evaluation.standings import Standings

CELL = ["dataset", "features", "method"]
_REQUIRED = [*CELL, "run", "fold", "labelled", "seconds", "parameters"]
_SHOWN_PARAMETERS = 3


class Comparison:
    """Built from tidy tables as ``to_frame`` gives them, so results saved apart can be judged together."""

    def __init__(self, *frames: pd.DataFrame, warnings: Sequence[str] = ()) -> None:
        if missing := [name for frame in frames for name in _REQUIRED if name not in frame]:
            raise InputError(f"This is not a table of compared methods: it has no column {missing[0]!r}.")
        # Tables without this column were ranked by accuracy.
        runs = pd.concat(
            [frame.assign(ranked_by=frame.get("ranked_by", "accuracy")) for frame in frames],
            ignore_index=True,
        )
        self.warnings = list(warnings)
        self.metrics = [name for name in METRICS if name in runs and runs[name].notna().any()]
        self.metric, *others = runs["ranked_by"].unique()
        """The one that ranks the methods."""
        if others or self.metric not in self.metrics:
            raise InputError(
                "These results have no one measure to be ranked by. "
                "Compare like targets, with the same class as positive or none."
            )
        kinds = dict.fromkeys(CELL, str) | dict.fromkeys(["run", "fold", "labelled"], int)
        try:
            columns = [*_REQUIRED[:-2], *self.metrics, *_REQUIRED[-2:], "ranked_by"]
            self._runs = runs[columns].astype(kinds | dict.fromkeys([*self.metrics, "seconds"], float))
        except ValueError as error:
            raise InputError(f"A table of compared methods has a cell that is no number: {error}.") from None
        if len(twice := self._runs[self._runs.duplicated([*CELL, "run", "fold"])]):
            method, dataset = twice.iloc[0][["method", "dataset"]]
            raise InputError(f"{method} on {dataset!r} appears twice. Give each data set a name of its own.")

    def to_frame(self) -> pd.DataFrame:
        """One row for each data set, feature set, method, run and fold."""
        return self._runs.copy()

    def select(
        self,
        methods: Iterable[str] | None = None,
        datasets: Iterable[str] | None = None,
        features: Iterable[int | str] | None = None,
    ) -> "Comparison":
        """The part with these methods, data sets and feature counts."""
        runs = self._runs
        for column, wanted in (("method", methods), ("dataset", datasets), ("features", features)):
            if wanted is not None:
                names = [str(name) for name in ([wanted] if isinstance(wanted, str | int) else wanted)]
                known = runs[column].unique().tolist()
                if unknown := [name for name in names if name not in known]:
                    raise InputError(
                        f"There is no {column} {unknown[0]!r}. {did_you_mean(unknown[0], known)}"
                    )
                runs = runs[runs[column].isin(names)]
        return Comparison(runs, warnings=self.warnings)

    def table(self) -> pd.DataFrame:
        """Means and standard deviations over the splits, with the most-chosen parameters."""
        spread = {f"{m}{end}": (m, how) for m in self.metrics for end, how in (("", "mean"), ("_sd", "std"))}
        cells = self._runs.groupby(CELL, sort=False)
        means = cells.agg(**spread, seconds=("seconds", "mean"), parameters=("parameters", _most_chosen))
        return means.reset_index()

    def rank_test(
        self, metric: str | None = None, by: Sequence[str] | None = None, level: float = 0.05
    ) -> RankTest | None:
        """Friedman's and Nemenyi's tests, or None with fewer than two methods or blocks.

        Args:
            by: the columns that make a block. By default the data sets, which are independent. With
                one data set it is the splits, which share nodes, so the test is then too bold.
        """
        if (metric := metric or self.metric) not in self.metrics:
            raise InputError(f"There is no metric {metric!r}. {did_you_mean(metric, self.metrics)}")
        scores, unit = self._blocks(metric, by)
        scores = -scores if METRICS[metric].is_error else scores
        return RankTest.of(scores, unit, level) if min(scores.shape) > 1 else None

    def _blocks(self, metric: str, by: Sequence[str] | None = None) -> tuple[pd.DataFrame, str]:
        """Blocks x the methods that were tried on every data set and feature set; and what a block is."""
        by = by or (["dataset"] if self._runs["dataset"].nunique() > 1 else ["run", "fold"])
        unit = {("dataset",): "data sets", ("run", "fold"): "splits"}.get(tuple(by), "blocks")
        scores = self._runs.pivot(index=[*CELL[:2], "run", "fold"], columns="method", values=metric)
        scores = scores[self._runs["method"].unique()].dropna(how="all")
        everywhere = scores.notna().groupby(CELL[:2]).any().all()
        return scores.loc[:, everywhere].dropna().groupby(list(by)).mean(), unit

    @cached_property
    def standings(self) -> Standings:
        """Which method did best, and how clearly."""
        scores = self._blocks(self.metric)[0].dropna(axis=1, how="all")
        left_out = [name for name in self._runs["method"].unique() if name not in scores]
        return Standings(scores, METRICS[self.metric], self.rank_test(), left_out)

    def summary(self) -> dict[str, Any]:
        test = self.rank_test()
        cells = json.loads(self.table().to_json(orient="records"))
        return {
            "headline": str(self.standings),
            "results": cells,
            "rank_test": None if test is None else test.summary(),
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        titles = [
            (METRICS[m].name + " %" * METRICS[m].is_share).rjust(12 + 3 * (m == "r2")) for m in self.metrics
        ]
        lines, width = list(self.warnings), max(6, *map(len, self._runs["method"].unique()))
        runs = self._runs.groupby(["dataset", "features"], sort=False)
        for (dataset, features), cells in self.table().groupby(["dataset", "features"], sort=False):
            part = runs.get_group((dataset, features))
            count = len(part[["run", "fold"]].drop_duplicates())
            splits = f"{count} split{'s' * (count > 1)}"
            lines += [
                f"{dataset}, {features} features, {part['labelled'].mean():,.0f} labels, {splits}",
                f"  {'method':{width}}  {'  '.join(titles)}  seconds  most chosen",
            ]
            for cell in cells.sort_values(self.metric, ascending=False, kind="stable").to_dict("records"):
                scores = "  ".join(
                    _with_spread(METRICS[metric], cell[metric], cell[f"{metric}_sd"]).rjust(len(title))
                    for metric, title in zip(self.metrics, titles, strict=True)
                )
                line = f"  {cell['method']:{width}}  {scores}  {cell['seconds']:7.2f}  {cell['parameters']}"
                lines.append(line.rstrip())
        lines += [str(self.standings), *[str(self.standings.test)] * self.standings.over_data_sets]
        return "\n".join(lines)


def _with_spread(metric: Metric, mean: float, spread: float) -> str:
    if not metric.is_share:
        return metric.shown(mean) + ("" if pd.isna(spread) else f" ± {metric.shown(spread)}")
    return f"{100 * mean:.1f}" + ("" if pd.isna(spread) else f" ± {100 * spread:4.1f}")


def _most_chosen(settings: Iterable[str]) -> str:
    """Each parameter's commonest value; among equally common ones, the middle."""
    values = defaultdict(list)
    for setting in settings:
        for name, value in json.loads(setting).items():
            if isinstance(value, str | int | float):
                values[name].append(f"{value:.3g}" if isinstance(value, float) else str(value))
    modes = {name: statistics.multimode(found) for name, found in list(values.items())[:_SHOWN_PARAMETERS]}
    return ", ".join(f"{name}={sorted(tied)[len(tied) // 2]}" for name, tied in modes.items())
