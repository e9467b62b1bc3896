"""The report of ``compare``."""

from nodewise.evaluation.comparison import METRICS, Comparison
from nodewise.methods.registry import METHODS
from nodewise.report import plots
from nodewise.report.pages.parts import Figure, Page, PageTable, Panel, Section, counted, table_of
from nodewise.report.plots.comparison import mean_accuracies, title_of


def comparison_page(comparison: Comparison) -> Page:
    means, test, table = mean_accuracies(comparison), comparison.rank_test(), comparison.table()
    best, datasets = means.index[0], counted(table["dataset"].nunique(), "data set")
    measure = METRICS[comparison.metric]
    page = Page(
        "Comparison of methods",
        f"{best} had {'the best' if len(means) > 1 else 'a mean'} {measure}: {means.iloc[0]:.1%}",
        f"{counted(len(means), 'method')} on {datasets}, tested on labels that were hidden from them.",
        [Figure(f"{mean:.1%}", f"{measure} of {method}") for method, mean in means.head(4).items()],
        comparison.warnings,
    )
    single = "one split of the labels" if len(table) == len(means) else "one of the tables below"
    reading = f"The large dot is the mean. Each small dot is {single}."
    panels = [Panel(title_of(comparison.metric), reading, plots.method_accuracies(comparison))]
    if test is not None:
        if rivals := {other for group in test.groups if best in group for other in group} - {best}:
            page.headline = f"{best} had the best {measure}, but its lead could be chance"
            page.lead += f" Too close to it to call: {', '.join(m for m in means.index if m in rivals)}."
        reading = f"Left is better. Methods that a blue bar joins are too close to tell apart. {test}"
        if test.unit == "splits":
            reading += " Splits of one data set share nodes, so small differences look surer than they are."
        panels.append(Panel("Which differences are real?", reading, plots.critical_difference(comparison)))
    page.sections = [Section("", panels), _numbers(comparison)]
    return page


def _numbers(comparison: Comparison) -> Section:
    table, panels, columns = comparison.table(), [], {"method": ("Method", "")}
    for metric in comparison.metrics:
        columns[metric] = title_of(metric), ".1%"
        columns |= {f"{metric}_sd": ("±", ".1%")} if metric == comparison.metric else {}
    columns |= {"seconds": ("Seconds", ",.2f"), "parameters": ("Most chosen settings", "")}
    for (dataset, features), rows in table.groupby(["dataset", "features"], sort=False):
        ranked = table_of(rows.sort_values(comparison.metric, ascending=False, kind="stable"), columns)
        panels.append(Panel(f"{dataset}, {features} features", "", table=ranked, wide=True))
    if known := [(name, METHODS[name].summary) for name in table["method"].unique() if name in METHODS]:
        panels.append(
            Panel("The methods", "", table=PageTable(["Method", "What it does"], known, (0, 1)), wide=True)
        )
    lead = "± is the standard deviation over the splits. Macro-F1 counts small classes as much as large ones."
    return Section("The numbers", panels, lead)
