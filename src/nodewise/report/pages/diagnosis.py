"""The report of ``diagnose``."""

from nodewise.insight.diagnosis import Diagnosis
from nodewise.report import plots
from nodewise.report.pages.parts import Figure, Page, Panel, Section, Table, table_of
from nodewise.report.plots.canvas import MOST_ROWS
from nodewise.views.measures import MEASURES

_HEADLINES = {
    "graph": "The links carry the signal",
    "features": "The columns carry the signal",
    "both": "The links and the columns both carry signal",
    "neither": "Neither the links nor the columns predict the classes",
    "unsure": "It is too early to tell what predicts the classes",
}
_ACCURACIES = {
    "both": "accuracy from links and columns",
    "graph": "from the links alone",
    "features": "from the columns alone",
    "baseline": "from always answering the commonest class",
}
_INDEX_COLUMNS = {
    "variable": ("Class or column", ""),
    "index": ("Index", ""),
    "value": ("Value", ".3f"),
    "low": ("From", ".3f"),
    "high": ("To", ".3f"),
    "expected": ("By chance", ".3f"),
    "p_value": ("p", ".3f"),
}


def diagnosis_page(diagnosis: Diagnosis) -> Page:
    found = diagnosis.accuracies["accuracy"].dropna()
    figures = [
        Figure(f"{found[source]:.0%}", meaning) for source, meaning in _ACCURACIES.items() if source in found
    ]
    sections = [signal_section(diagnosis)._replace(lead=""), _likeness(diagnosis), _shape(diagnosis)]
    return Page("Diagnosis", _HEADLINES[diagnosis.verdict], diagnosis.explanation, figures, sections=sections)


def signal_section(diagnosis: Diagnosis) -> Section:
    panels = []
    if len(diagnosis.accuracies):
        reading = (
            "A source helps when its bar clearly passes the grey one. The thin lines show the uncertainty."
        )
        panels.append(Panel("Links against columns", reading, plots.graph_against_features(diagnosis)))
    if len(diagnosis.mixing) > 1 and diagnosis.mixing.sum().sum() > 0:
        reading = "Among labelled nodes. A dark diagonal means that linked nodes are alike."
        reading += f" These are the {MOST_ROWS} most linked classes." * (len(diagnosis.mixing) > MOST_ROWS)
        panels.append(Panel("Which classes link to which?", reading, plots.mixing(diagnosis)))
    return Section("What the classes depend on", panels, diagnosis.explanation)


def _likeness(diagnosis: Diagnosis) -> Section:
    indices = diagnosis.indices.dropna(subset="value")
    readings = {
        "class": (
            "By class",
            "Right of the dashed line, a class's nodes link to each other. Left, they avoid it.",
        ),
        "column": ("By numeric column", "Right of the dashed line, linked nodes have similar values."),
    }
    panels = [
        Panel(title, reading, plots.autocorrelation(diagnosis, kind=kind))
        for kind, (title, reading) in readings.items()
        if (indices["kind"] == kind).any()
    ]
    if len(indices):
        reading = "Linked nodes are alike when Moran's I is above chance, and the other two are below."
        panels.append(
            Panel(
                "The indices in full", reading, table=table_of(indices, _INDEX_COLUMNS), wide=len(panels) != 1
            )
        )
    return Section("Are linked nodes alike?", panels)


def _shape(diagnosis: Diagnosis) -> Section:
    profile = diagnosis.profile
    about, at_least = ("", "") if profile.exact_paths else ("about ", "at least ")
    rows = [
        ("Nodes", f"{profile.nodes:,}"),
        ("Links", f"{profile.edges:,}"),
        ("Links at an average node", f"{profile.mean_degree:,.1f}"),
        ("Share of pairs that are linked (density)", f"{profile.density:.2g}"),
        ("Separate parts (components)", f"{profile.components:,}"),
        ("Nodes in the largest part", f"{profile.largest_component:.0%}"),
        ("Steps between two nodes, on average", f"{about}{profile.path_length:,.1f}"),
        ("Steps between the farthest (diameter)", f"{at_least}{profile.diameter:,}"),
        ("Neighbours that link (clustering)", f"{profile.clustering:.2f}"),
        ("Strength of communities (modularity)", f"{profile.modularity:.2f}"),
    ]
    panels = [Panel(f"It is {profile.group_name}", profile.advice, table=Table(["Measure", "Value"], rows))]
    if diagnosis.measures is not None and diagnosis.measures["class"].nunique() > 1:
        reading = "The dot is a class's median, and the bar its middle half."
        repeats = () if profile.directed else ("outdegree", "authority")
        panels += [
            Panel(
                f"{_capital(MEASURES[name].title)} by class", reading, plots.measure_by_class(diagnosis, name)
            )
            for name in diagnosis.measures["measure"].unique()
            if name not in repeats
        ]
    return Section("The shape of the network", panels)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
