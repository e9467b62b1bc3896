"""The report of ``diagnose``."""

from typing import Any

import pandas as pd

from nodewise.insight.diagnosis import Diagnosis
from nodewise.report import plots
from nodewise.report.pages.parts import Figure, Page, PageTable, Panel, Section
from nodewise.report.plots.canvas import MOST_ROWS
from nodewise.report.plots.diagnosis import INDICES, measure_title

_HEADLINES = {
    "graph": "The links carry the signal",
    "features": "The features carry the signal",
    "both": "The links and the features both carry signal",
    "neither": "Neither the links nor the features predict the classes",
    "unsure": "It is too early to tell what predicts the classes",
}
_ACCURACIES = {
    "both": "accuracy from links and features",
    "graph": "from the links alone",
    "features": "from the features alone",
    "baseline": "from always answering the commonest class",
}
_MEANINGS = {
    "indegree": "How many links a node has, or receives.",
    "outdegree": "How many links a node sends.",
    "betweenness": "How often a node lies on the shortest way between two others.",
    "clustering": "The share of a node's neighbours that link to each other.",
    "hub": "How much a node links to much-linked nodes.",
    "authority": "How much a node is linked to by hubs.",
    "pagerank": "How often a random walk passes the node.",
}


def diagnosis_page(diagnosis: Diagnosis) -> Page:
    found = diagnosis.accuracies["accuracy"].dropna()
    figures = [
        Figure(f"{found[source]:.0%}", meaning) for source, meaning in _ACCURACIES.items() if source in found
    ]
    sections = [
        signal_section(diagnosis),
        _likeness(diagnosis),
        _shape(diagnosis),
        _positions(diagnosis),
    ]
    return Page(
        "Diagnosis",
        _HEADLINES[diagnosis.verdict],
        diagnosis.explanation,
        figures,
        diagnosis.warnings,
        sections,
    )


def signal_section(diagnosis: Diagnosis, lead: str = "") -> Section:
    panels = []
    if len(diagnosis.accuracies):
        reading = (
            "Features are the nodes' own columns. A source helps when its bar clearly passes the grey one; "
            "the thin lines show the uncertainty."
        )
        panels.append(Panel("Links against features", reading, plots.graph_against_features(diagnosis)))
    if len(diagnosis.mixing) > 1 and diagnosis.mixing.sum().sum() > 0:
        reading = "Among labelled nodes. A dark diagonal means that linked nodes are alike."
        reading += f" These are the {MOST_ROWS} most linked classes." * (len(diagnosis.mixing) > MOST_ROWS)
        panels.append(Panel("Which classes link to which?", reading, plots.mixing(diagnosis)))
    return Section("What predicts the classes", panels, lead)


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
        cells = indices.assign(text=[_index_cell(row) for _, row in indices.iterrows()])
        rows = [
            [str(variable), *found.set_index("index")["text"].reindex(list(INDICES), fill_value="–")]
            for (_, variable), found in cells.groupby(["kind", "variable"], sort=False)
        ]
        reading = (
            "Each with its 90% interval; * marks what chance gives less than once in twenty times. Linked "
            "nodes are alike when Moran's I is high and the other two are low."
        )
        table = PageTable(["Class or column", *INDICES.values()], rows)
        panels.append(Panel("The indices in full", reading, table=table, wide=True))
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
        ("Nodes in the largest part", f"{profile.largest_component:.1%}"),
        ("Steps between two nodes, on average", f"{about}{profile.path_length:,.1f}"),
        ("Steps between the farthest (diameter)", f"{at_least}{profile.diameter:,}"),
        ("Neighbours that link (clustering)", f"{profile.clustering:.2f}"),
        ("Strength of communities (modularity)", f"{profile.modularity:.2f}"),
    ]
    panel = Panel(f"It is {profile.group_name}", profile.advice, table=PageTable(["Measure", "Value"], rows))
    return Section("The shape of the network", [panel])


def _positions(diagnosis: Diagnosis) -> Section:
    if diagnosis.measures is None or diagnosis.measures["class"].nunique() < 2:
        return Section("", [])
    repeats = () if diagnosis.profile.directed else ("outdegree", "authority")
    panels = [
        Panel(measure_title(diagnosis, name), _MEANINGS[name], plots.measure_by_class(diagnosis, name))
        for name in diagnosis.measures["measure"].unique()
        if name not in repeats
    ]
    lead = "The dot is a class's median, and the bar its middle half."
    return Section("Where each class sits in the network", panels, lead)


def _index_cell(row: "pd.Series[Any]") -> str:
    interval = "" if pd.isna(row["low"]) else f" ({row['low']:.2f} to {row['high']:.2f})"
    return f"{row['value']:.2f}{'*' * bool(row['p_value'] < 0.05)}{interval}"
