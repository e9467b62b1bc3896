"""Accuracy against the number of labels, by selection strategy."""

from itertools import cycle

import pandas as pd

from nodewise.errors import InputError, did_you_mean
from nodewise.evaluation.metrics import METRICS
from nodewise.evaluation.simulation import STRUCTURE, Simulation
from nodewise.report.palette import ACCENT, CLASS_COLOURS, FAINT, INK, WARN
from nodewise.report.plots.canvas import Plot, by_labels, canvas, captions, in_percent, row_canvas, score_axis

_MOST_NAMED = 4


def learning_curves(simulation: Simulation, network: str | None = None, method: str | None = None) -> Plot:
    """Each strategy's score by budget, on one network with one method: the first, unless named.

    The few that are best overall are named. Random selection has a band of one standard deviation.
    """
    curves = _chosen(simulation, network, method).sort_values("labels")
    overall = mean_gains(simulation, simulation.curves()).index  # so that each keeps its colour in all plots
    score = simulation.metric
    ranked = overall[overall.isin(curves["strategy"])]
    with canvas(3.9) as (figure, axes):
        for _, curve in curves[curves["strategy"].isin(ranked[_MOST_NAMED:])].groupby("strategy"):
            axes.plot(curve["labels"], curve[score], color=FAINT, alpha=0.55, linewidth=0.8)
        keys = {f"{len(ranked) - _MOST_NAMED} others": axes.lines[0]} if axes.lines else {}
        chance = curves[curves["strategy"].isin(_random(simulation)[:1])]
        low, high = chance[score] - chance["spread"], chance[score] + chance["spread"]
        axes.fill_between(chance["labels"], low, high.clip(upper=1), color=INK, alpha=0.07, linewidth=0)
        (keys["random"],) = axes.plot(chance["labels"], chance[score], ".--", color=INK)
        for name, colour, marker in reversed(list(zip(ranked[:_MOST_NAMED], CLASS_COLOURS, cycle("osD^")))):
            curve = curves[curves["strategy"] == name]
            (keys[name],) = axes.plot(curve["labels"], curve[score], color=colour, marker=marker, ms=4.5)
        names = list(reversed(keys))
        figure.legend([keys[n] for n in names], captions(names, 30), loc="outside lower center", ncols=2)
        by_labels(axes, curves["labels"].unique().tolist())
        axes.grid(axis="y")
        score_axis(axes.yaxis, METRICS[score])
    return figure


def gains(simulation: Simulation, network: str | None = None, method: str | None = None) -> Plot:
    """Each strategy's mean gain over random selection; over all networks and methods unless named."""
    metric = METRICS[simulation.metric]
    points = (100 if metric.is_share else 1) * mean_gains(
        simulation, _chosen(simulation, network, method, first=False)
    )
    with row_canvas(list(points.index), pitch=0.22 if len(points) > 10 else 0.42, length=28) as (
        figure,
        axes,
    ):
        bars = axes.barh(range(len(points)), points, 0.62, color=[ACCENT if p > 0 else WARN for p in points])
        axes.bar_label(
            bars,
            [f"{point:+.{1 if metric.is_share else 3}f}".replace("-", "−") for point in points],
            padding=3,
            size=9,
        )
        axes.axvline(0, color=INK, linewidth=1)
        axes.use_sticky_edges = False
        axes.margins(x=0.35)
        axes.set_xlabel(f"{'Points of ' * metric.is_share}{metric.name} above random")
    return figure


def wins_by_structure(simulation: Simulation, against: str = "clustering", method: str | None = None) -> Plot:
    """Each network's share of wins over random against its ``clustering`` or ``path_length``."""
    if against not in STRUCTURE:
        raise InputError(f"There is no measure {against!r}. {did_you_mean(against, STRUCTURE)}")
    method = _chosen(simulation, None, method)["method"].iloc[0]
    wins, lines = simulation.wins().query("method == @method"), simulation.regression()
    lines = lines.query("method == @method and against == @against").set_index("family")
    with canvas(3.6) as (figure, axes):
        for (family, rows), colour, marker in zip(wins.groupby("family"), CLASS_COLOURS, cycle("osD")):
            axes.plot(rows[against], rows["share"], marker, color=colour, alpha=0.8, mew=0, label=family)
            if family in lines.index:
                ends = rows[against].agg(["min", "max"])
                axes.plot(ends, lines["intercept"][family] + lines["slope"][family] * ends, color=colour)
        figure.legend(loc="outside lower center", ncols=3)
        axes.set(xlabel=against.replace("_", " ").capitalize(), ylabel="Wins over random", ylim=(-0.05, 1.05))
        axes.grid(axis="y")
        in_percent(axes.yaxis)
    return figure


def _chosen(
    simulation: Simulation, network: str | None, method: str | None, first: bool = True
) -> pd.DataFrame:
    curves = simulation.curves()
    for column, name in (("network", network), ("method", method)):
        known = curves[column].unique().tolist()
        if name is not None and name not in known:
            raise InputError(f"The simulation has no {column} {name!r}. {did_you_mean(name, known)}")
        if name is not None or first:
            curves = curves[curves[column] == (known[0] if name is None else name)]
    return curves


def mean_gains(simulation: Simulation, curves: pd.DataFrame) -> "pd.Series[float]":
    others = curves[~curves["strategy"].isin(_random(simulation))]
    return others.groupby("strategy")["gain"].mean().sort_values(ascending=False)


def _random(simulation: Simulation) -> list[str]:
    return list(simulation.to_frame().query("family == 'random'")["strategy"].unique())
