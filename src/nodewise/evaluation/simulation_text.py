"""A simulation in words and plain tables."""

from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from nodewise.evaluation.simulation import Simulation


def headline(simulation: "Simulation") -> str:
    curves = simulation.curves()
    random = simulation.to_frame().query("family == 'random'")["strategy"]
    gains = curves[~curves["strategy"].isin(random)].groupby("strategy")["gain"].mean()
    if gains.empty:
        return "Only random selection was simulated."
    best, points = gains.idxmax(), f"{100 * gains.max():.1f}"
    if float(points) <= 0:
        return "No strategy did better than choosing nodes at random."
    sentence = f"{best} did best: {points} points more accurate than random selection, on average."
    needed = simulation.labels_needed().query("strategy == @best")
    if len(needed) == 1 and (row := needed.iloc[0])["saving"] > 1:
        sentence += (
            f" It reached {row['target']:.1%} with {row['labels']:,.0f} labels, "
            f"where random selection needed {row['labels'] * row['saving']:,.0f}."
        )
    if not _beyond_chance(simulation.to_frame(), str(best), len(gains)):
        sentence += " With this few repeats, that lead may be luck."
    return sentence


def _beyond_chance(runs: pd.DataFrame, best: str, rivals: int) -> bool:
    """A paired t test over the test sets, allowing for ``best`` being the best of several."""
    from scipy.special import stdtrit

    def by_test_set(some: pd.DataFrame) -> "pd.Series[float]":
        return some.groupby(["network", "repeat"])["accuracy"].mean()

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
    for network, of_network in simulation.curves().groupby("network", sort=False):
        for method, curves in of_network.groupby("method", sort=False):
            table = 100 * curves.pivot(index="strategy", columns="labels", values="accuracy")
            table = table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]
            reach = needed.xs((network, method))
            table[f"labels to reach {reach['target'].iloc[0]:.1%}"] = reach["labels"].map(_count)
            parts.append(
                _titled(f"{network}, {method}: accuracy (%) by number of labels", table.reset_index(), 1)
            )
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
