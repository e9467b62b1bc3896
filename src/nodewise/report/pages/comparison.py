"""The report of ``compare``."""

from nodewise.evaluation.comparison import Comparison
from nodewise.methods.registry import METHODS
from nodewise.report import plots
from nodewise.report.pages.parts import Figure, Page, PageTable, Panel, Section, counted, table_of
from nodewise.report.plots.comparison import mean_accuracies

_COLUMNS = {
    "method": ("Method", ""),
    "accuracy": ("Accuracy", ".1%"),
    "accuracy_sd": ("±", ".1%"),
    "macro_f1": ("Macro-F1", ".1%"),
    "seconds": ("Seconds", ",.2f"),
    "parameters": ("Most chosen settings", ""),
}


def comparison_page(comparison: Comparison) -> Page:
    means, test, table = mean_accuracies(comparison), comparison.rank_test(), comparison.table()
    best, datasets = means.index[0], counted(table["dataset"].nunique(), "data set")
    page = Page(
        "Comparison of methods",
        f"{best} was right {'most often, ' * (len(means) > 1)}{means.iloc[0]:.1%} of the time",
        f"{counted(len(means), 'method')} on {datasets}, tested on labels that were hidden from them.",
        [Figure(f"{mean:.1%}", f"accuracy of {method}") for method, mean in means.head(4).items()],
    )
    single = "one split of the labels" if len(table) == len(means) else "one of the tables below"
    reading = f"The large dot is the mean. Each small dot is {single}."
    panels = [Panel("Accuracy", reading, plots.method_accuracies(comparison))]
    if test is not None:
        if rivals := {other for group in test.groups if best in group for other in group} - {best}:
            page.headline = f"{best} was right most often, but its lead could be chance"
            page.lead += f" Too close to it to call: {', '.join(m for m in means.index if m in rivals)}."
        reading = f"Left is better. Methods that a blue bar joins are too close to tell apart. {test}"
        if test.unit == "splits":
            reading += " Splits of one data set share nodes, so small differences look surer than they are."
        panels.append(Panel("Which differences are real?", reading, plots.critical_difference(comparison)))
    page.sections = [Section("", panels), _numbers(comparison)]
    return page


def _numbers(comparison: Comparison) -> Section:
    table, panels = comparison.table(), []
    for (dataset, features), rows in table.groupby(["dataset", "features"], sort=False):
        ranked = table_of(rows.sort_values("accuracy", ascending=False, kind="stable"), _COLUMNS)
        panels.append(Panel(f"{dataset}, {features} features", "", table=ranked, wide=True))
    if known := [(name, METHODS[name].summary) for name in table["method"].unique() if name in METHODS]:
        panels.append(
            Panel("The methods", "", table=PageTable(["Method", "What it does"], known, (0, 1)), wide=True)
        )
    lead = "± is the standard deviation over the splits. Macro-F1 counts small classes as much as large ones."
    return Section("The numbers", panels, lead)
