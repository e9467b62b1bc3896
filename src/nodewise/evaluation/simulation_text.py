"""A simulation in words and plain tables."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from nodewise.evaluation.metrics import METRICS

if TYPE_CHECKING:
    from nodewise.evaluation.simulation import Simulation


def headline(simulation: "Simulation") -> str:
    """The labels needed, and then the gain over random selection."""
    curves, runs = simulation.curves(), simulation.to_frame()
    random = runs.query("family == 'random'")["strategy"]
    gains = curves[~curves["strategy"].isin(random)].groupby("strategy", sort=False)["gain"].mean()
    gains = gains.sort_values(ascending=False, kind="stable")
    return f"{_on_labels_needed(simulation, list(gains.index))} {_on_gains(simulation, gains)}"


def _on_labels_needed(simulation: "Simulation", strategies: list[str]) -> str:
    """``strategies`` are those other than random selection, the best first."""
    needed, metric = simulation.labels_needed(), METRICS[simulation.metric]
    labels = needed.pivot(index=["network", "method"], columns="strategy", values="labels").fillna(np.inf)
    by_chance, chosen = labels.drop(columns=strategies).min(axis=1).fillna(np.inf), labels[strategies]
    if len(labels) > 1:
        cases = f"of {len(labels)} pairs of network and method"
        if not strategies or np.isinf(chosen).all(axis=None):
            reached = np.isfinite(by_chance).sum()
            return f"No strategy reached the target; random selection did in {reached} {cases}."
        wins = chosen.lt(by_chance, axis=0).sum()
        missed = np.isinf(chosen[wins.idxmax()]).sum()
        return (
            f"{wins.idxmax()} needed fewer labels than random selection in {wins.max()} {cases}"
            + f", and did not reach the target in {missed}" * bool(missed)
            + "."
        )
    goal = metric.shown(needed["target"].iloc[0])
    goal = goal if simulation.metric == "accuracy" else f"an {metric.name} of {goal}"
    curves, random, fewest = (
        simulation.curves(),
        by_chance.iloc[0],
        chosen.iloc[0].min() if strategies else np.inf,
    )
    most, least = curves["labels"].max(), curves["labels"].min()

    def count(found: float) -> str:
        return f"{found:,.0f} labels" + " or fewer" * bool(found == least)

    if np.isinf(fewest):
        if np.isinf(random):
            return f"The target of {goal} was not reached with {most:,} labels."
        return (
            f"Random selection reached {goal} with {count(random)}"
            + ", and no strategy did" * bool(strategies)
            + "."
        )
    opening = f"{chosen.iloc[0].idxmin()} reached {goal} with {count(fewest)}"
    if np.isinf(random):
        return f"{opening}, where random selection did not with {most:,}."
    if random == fewest:
        return f"{opening}, and so did random selection."
    return f"{opening}, where random selection needed {'only ' * bool(random < fewest)}{random:,.0f}."


def _on_gains(simulation: "Simulation", gains: "pd.Series[float]") -> str:
    if gains.empty:
        return "Only random selection was simulated."
    metric, shown = METRICS[simulation.metric], gains.round(3)
    if not shown.iloc[0] > 0:
        return "On average, no strategy did better than choosing nodes at random."
    best = gains.index[shown == shown.iloc[0]]
    who = f"{best[0]} did best" if len(best) == 1 else f"{' and '.join(best)} tied for the best"
    sentence = f"On average {who}: {metric.gap(gains.iloc[0])} more {metric.name} than random selection."
    if not _beyond_chance(simulation, str(best[0]), len(gains)):
        sentence += " With this few repeats, that lead may be luck."
    return sentence


def _beyond_chance(simulation: "Simulation", best: str, rivals: int) -> bool:
    """A paired t test over the test sets, allowing for ``best`` being the best of several."""
    from scipy.special import stdtrit

    runs = simulation.to_frame()

    def by_test_set(some: pd.DataFrame) -> "pd.Series[float]":
        return some.groupby(["network", "repeat"])[simulation.metric].mean()

    leads = (
        by_test_set(runs[runs["strategy"] == best]) - by_test_set(runs[runs["family"] == "random"])
    ).dropna()
    return (
        len(leads) > 1
        and leads.mean() > stdtrit(len(leads) - 1, 1 - 0.05 / rivals) * leads.std() / len(leads) ** 0.5
    )


def describe(simulation: "Simulation") -> str:
    """Every analysis that applies."""
    needed = simulation.labels_needed().set_index(["network", "method", "strategy"]).sort_index()
    samples, wins, parts = simulation.samples(), simulation.wins(), [simulation.headline]
    metric = METRICS[simulation.metric]
    for network, of_network in simulation.curves().groupby("network", sort=False):
        for method, curves in of_network.groupby("method", sort=False):
            table = (100 if metric.is_share else 1) * curves.pivot(
                index="strategy", columns="labels", values=simulation.metric
            )
            table = table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]
            reach = needed.xs((network, method))
            table[f"labels to reach {metric.shown(reach['target'].iloc[0])}"] = reach["labels"].map(_count)
            title = f"{network}, {method}: {metric.name}{' (%)' * metric.is_share} by number of labels"
            parts.append(_titled(title, table.reset_index(), 1 if metric.is_share else 3))
        smallest = samples[
            (samples["network"] == network) & (samples["labels"] == of_network["labels"].min())
        ]
        shown = smallest.drop(columns=["network", "labels"]).dropna(axis=1, how="all")
        parts.append(_titled(f"{network}: the first {smallest['labels'].iloc[0]:,} picks", shown, 2))
    counts = wins[["network", "method", "family", "wins", "comparisons"]]
    parts += [
        _titled("Wins over random selection, by strategy and budget", counts, 0),
        _titled("Which end of the ranking was better", simulation.top_against_bottom(), 0),
        _titled("Share of wins against the networks' structure", simulation.regression(), 2),
    ]
    return "\n\n".join(filter(None, parts))


def _count(labels: float) -> str:
    return "not reached" if pd.isna(labels) else f"{labels:,.0f}"


def _titled(title: str, table: pd.DataFrame, decimals: int) -> str:
    if table.empty:
        return ""
    table = table.rename_axis(columns=None).rename(columns=lambda name: str(name).replace("_", " "))
    text = table.to_string(index=False, na_rep="-", float_format=lambda value: f"{value:.{decimals}f}")
    return "\n  ".join([title, *text.splitlines()])
