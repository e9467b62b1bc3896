"""The report of ``compare``."""

from nodewise.evaluation.comparison import Comparison
from nodewise.evaluation.metrics import METRICS
from nodewise.evaluation.references import SUMMARIES
from nodewise.io.tables.cells import counted
from nodewise.methods.registry import METHODS
from nodewise.report import plots
from nodewise.report.pages.parts import Figure, Page, PageTable, Panel, Section, table_of

_MOST_NAMED = 4


def comparison_page(comparison: Comparison) -> Page:
    standings, table = comparison.standings, comparison.table()
    means, metric, names = standings.means, standings.metric, table["dataset"].unique()
    datasets = ", ".join(names) if len(names) <= _MOST_NAMED else counted(len(names), "data set")
    tried = (
        f"{counted(table['method'].nunique(), 'method')} on {datasets}, tested on labels hidden from them."
    )
    page = Page(
        "Comparison of methods",
        standings.headline,
        " ".join([tried, *standings.caveats]),
        [Figure(metric.shown(mean), f"{metric.name} of {method}") for method, mean in means.head(4).items()],
        comparison.warnings,
    )
    panels = []
    if len(means):
        single = "one data set" if len(names) > 1 else "one split of the labels"
        reading = f"The large dot is the mean. Each small dot is {single}."
        panels.append(Panel(metric.title, reading, plots.method_accuracies(comparison)))
    if standings.over_data_sets:
        reading = "Left is better. Methods that a blue bar joins are too close to tell apart."
        panels.append(Panel("Which differences are real?", reading, plots.critical_difference(comparison)))
    elif standings.test is not None:
        rows = [
            [str(method), metric.gap(lead), f"{wins} of {len(standings.scores)}", "yes" if clear else "no"]
            for method, lead, wins, clear in standings.leads.itertuples()
        ]
        reading = (
            f"Each method against {means.index[0]}, by a paired test that allows for splits sharing nodes."
        )
        leads = PageTable(["Method", "Behind by", "Splits lost", "Beyond chance"], rows)
        panels.append(Panel("Which differences are real?", reading, table=leads))
    page.sections = [Section("", panels), _numbers(comparison)]
    return page


def _numbers(comparison: Comparison) -> Section:
    table, panels, columns = comparison.table(), [], {"method": ("Method", "")}
    for metric in comparison.metrics:
        columns[metric] = METRICS[metric].title, METRICS[metric].form
        columns |= {f"{metric}_sd": ("±", METRICS[metric].form)} if metric == comparison.metric else {}
    columns |= {
        "seconds": ("Seconds", ",.2f"),
    }
    columns |= {"parameters": ("Most chosen settings", "")} if table["parameters"].any() else {}
    for (dataset, features), rows in table.groupby(["dataset", "features"], sort=False):
        ranked = table_of(rows.sort_values(comparison.metric, ascending=False, kind="stable"), columns)
        panels.append(Panel(f"{dataset}, {features} features", "", table=ranked, wide=True))
    summaries = {name: entry.summary for name, entry in METHODS.items()} | SUMMARIES
    if known := [(name, summaries[name]) for name in table["method"].unique() if name in summaries]:
        panels.append(
            Panel("The methods", "", table=PageTable(["Method", "What it does"], known, (0, 1)), wide=True)
        )
    lead = "± is the standard deviation over the splits."
    lead += " Macro-F1 counts the rare as much as the common." * ("macro_f1" in comparison.metrics)
    return Section("The numbers", panels, lead)
