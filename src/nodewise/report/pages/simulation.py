"""The report of ``simulate``."""

from nodewise.evaluation.groups import NOUNS
from nodewise.evaluation.metrics import MAIN_METRIC, METRICS
from nodewise.evaluation.simulation import Simulation
from nodewise.io.tables.cells import counted
from nodewise.report import plots
from nodewise.report.pages.parts import Figure, Page, Panel, Section, table_of
from nodewise.report.plots.simulation import mean_gains

_NEEDED = {
    "strategy": ("Strategy", ""),
    "labels": ("Labels needed", ",.0f"),
    "saving": ("Saving", ".1f"),
}
_SAMPLES = {
    "strategy": ("Strategy", ""),
    "divergence": ("Divergence", ".2f"),
    "kept": ("Kept", ".0%"),
}
_WINS = {"family": ("Family", ""), "wins": ("Wins", ","), "comparisons": ("Out of", ",")}
_ENDS = {"measure": ("Measure", ""), "top": ("Top", ","), "bottom": ("Bottom", ","), "ties": ("Ties", ",")}
_MOST_STRATEGIES_LISTED = 10


def simulation_page(simulation: Simulation) -> Page:
    headline, _, lead = simulation.headline.partition(". ")
    lead += (
        " Known labels were hidden, each strategy asked for some back, and a model was tested on the others."
    )
    page = Page(
        "Which nodes to label", headline.removesuffix("."), lead.strip(), warnings=simulation.warnings
    )
    gains, metric = mean_gains(simulation, simulation.curves()), METRICS[simulation.metric]
    page.figures = [
        Figure("+" * (gain > 0) + metric.gap(gain), f"{metric.name} of {name}, against random")
        for name, gain in gains.head(4).items()
    ]
    page.sections = [_curves(simulation), _overall(simulation), _samples(simulation)]
    return page


def _curves(simulation: Simulation) -> Section:
    panels, needed, metric = [], simulation.labels_needed(), METRICS[simulation.metric]
    for (network, method), rows in needed.groupby(["network", "method"], sort=False):
        where = f" on {network}" * (needed["network"].nunique() > 1) + f" with {method}"
        reading = (
            "Above the dashed line, a strategy gets more from the same number of labels than chance does."
        )
        plot = plots.learning_curves(simulation, str(network), str(method))
        fewest = rows.sort_values("labels", kind="stable").head(_MOST_STRATEGIES_LISTED)
        reach = "The target is random selection's score at its last budget. " * (simulation.reach is None)
        reach += "A saving of 2 means half of random's labels. A dash means that the target was not reached."
        reach += f" These are the best {len(fewest)} of {len(rows)}." * (len(fewest) < len(rows))
        panels += [
            Panel(f"{metric.title}{where}", reading, plot),
            Panel(
                f"Labels needed to reach {metric.shown(rows['target'].iloc[0])}",
                reach,
                table=table_of(fewest, _NEEDED),
            ),
        ]
    return Section("Learning curves", panels)


def _overall(simulation: Simulation) -> Section:
    wins, ends = simulation.wins(), simulation.top_against_bottom()
    if wins.empty:
        return Section("", [])
    families = wins.groupby("family", sort=False)[["wins", "comparisons"]].sum().reset_index()
    panels = [
        Panel(
            "Gain over random", "The mean over all budgets, networks and methods.", plots.gains(simulation)
        ),
        Panel(
            "How often was random beaten?",
            "Each strategy counts once a budget, and a tie is no win. "
            "Direct strategies pick the nodes that a measure ranks; "
            "neighbour strategies pick nodes next to them.",
            table=table_of(families, _WINS),
        ),
    ]
    if len(ends):
        by_measure = ends.groupby("measure", sort=False)[["top", "bottom", "ties"]].sum().reset_index()
        reading = "How often each end of a measure's ranking gave the better model."
        panels.append(Panel("Top or bottom of the ranking?", reading, table=table_of(by_measure, _ENDS)))
    lines = simulation.regression()
    for method, against in lines[["method", "against"]].drop_duplicates().itertuples(index=False):
        reading = f"Each mark is a network, classified with {method}. The lines discount outliers."
        title = f"Do wins depend on {against.replace('_', ' ')}?"
        panels.append(Panel(title, reading, plots.wins_by_structure(simulation, against, method)))
    return Section("Against random selection", panels)


def _samples(simulation: Simulation) -> Section:
    panels, samples = [], simulation.samples()
    groups = next(NOUNS[kind][1] for kind, metric in MAIN_METRIC.items() if metric == simulation.metric)
    for network, rows in samples.groupby("network", sort=False):
        first = rows[rows["labels"] == rows["labels"].min()].sort_values("divergence", kind="stable")
        title, alone = f"The first {counted(first['labels'].iloc[0], 'pick')}", len(rows) == len(samples)
        found = {"classes_found": (f"{groups.capitalize()} found", ".0%")}
        table = table_of(first, {"strategy": _SAMPLES["strategy"]} | found | _SAMPLES)
        panels.append(Panel(title if alone else f"{title} on {network}", "", table=table, wide=alone))
    lead = (
        f"Divergence is 0 when the picks have the same mix of {groups} as the whole network. Kept is the "
        "share of a neighbour strategy's draws that found a new node."
    )
    return Section("What the picked nodes were like", panels, lead)
