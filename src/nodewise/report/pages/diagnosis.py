"""The report of ``diagnose``."""

from typing import Any

import pandas as pd

from nodewise.evaluation.groups import NOUNS
from nodewise.insight.diagnosis import Diagnosis
from nodewise.insight.sources import other_tables
from nodewise.report import plots
from nodewise.report.pages.parts import Figure, Page, PageTable, Panel, Section
from nodewise.report.plots.diagnosis import INDICES, measure_title

_HEADLINES = {
    "graph": "The links carry the signal",
    "features": "The features carry the signal",
    "both": "The links and the features both carry signal",
    "neither": "Neither the links nor the features predict the {}",
    "unsure": "It is too early to tell what predicts the {}",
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
    scores, metric = diagnosis.accuracies.iloc[:, 0].dropna(), diagnosis.metric
    figures = [
        Figure(metric.rounded(scores[source]), f"{metric.name} from {name}")
        for source, name in reversed(diagnosis.source_names.items())
        if source in scores
    ]
    headline = _HEADLINES[diagnosis.verdict].format(diagnosis.kind)
    if diagnosis.likely_leaks and diagnosis.verdict in ("features", "both"):
        headline = "The features' signal may come from a leak"
    sections = [signal_section(diagnosis), _likeness(diagnosis)]
    sections += [_shape(diagnosis), _positions(diagnosis)] if diagnosis.network.edge_count else []
    lead = f"{diagnosis.explanation} {diagnosis.on_tables}".strip()
    return Page("Diagnosis", headline, lead, figures, diagnosis.warnings, sections, network=diagnosis.network)


def signal_section(diagnosis: Diagnosis, lead: str = "") -> Section:
    panels, (noun, nouns), metric = [], NOUNS[diagnosis.kind], diagnosis.metric
    if len(diagnosis.accuracies):
        others = ", and what other tables add to them" * bool(other_tables(diagnosis.network))
        reading = (
            f"Features are the nodes' own columns{others}. "
            "A source helps when its bar clearly passes the first; the thin lines show the uncertainty."
        )
        panels.append(Panel("Links against features", reading, plots.graph_against_features(diagnosis)))
    if len(diagnosis.tables):
        rows = [
            [table, metric.rounded(without), "yes" if helps else "not clearly"]
            for table, without, _, helps in diagnosis.tables.itertuples(index=False)
        ]
        reading = "The model was fitted again without each table, and without all that is reached through it."
        table = PageTable(["Table", f"{metric.title} without it", "Helps"], rows)
        panels.append(Panel("Which tables help?", reading, table=table))
    if len(diagnosis.mixing) > 1 and diagnosis.link_counts.any():
        reading = f"Among labelled nodes. A dark diagonal means that linked nodes are of one {noun}."
        panels.append(Panel(f"Which {nouns} link to which?", reading, plots.mixing(diagnosis)))
    return Section(f"What predicts the {diagnosis.kind}", panels, lead)


def _likeness(diagnosis: Diagnosis) -> Section:
    indices, (noun, nouns) = diagnosis.indices.dropna(subset="value"), NOUNS[diagnosis.kind]
    similar = "Right of the dashed line, linked nodes have similar values."
    readings = {
        noun: (
            f"By {noun}",
            f"Right of the dashed line, a {noun}'s nodes link to each other. Left, they avoid it.",
        ),
        "target": ("The number to predict", similar),
        "column": ("By numeric column", similar),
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
        if 0 < (measured := indices[indices["kind"] == noun]["variable"].nunique()) < len(diagnosis.mixing):
            reading += f" These are {measured} of {len(diagnosis.mixing):,} {nouns}, the largest."
        table = PageTable(["Variable", *INDICES.values()], rows)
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
    noun = NOUNS[diagnosis.kind][0]
    repeats = () if diagnosis.network.directed else ("outdegree", "authority")
    panels = [
        Panel(measure_title(diagnosis, name), _MEANINGS[name], plots.measure_by_class(diagnosis, name))
        for name in diagnosis.measures["measure"].unique()
        if name not in repeats
    ]
    lead = f"The dot is a {noun}'s median, and the bar its middle half."
    return Section(f"Where each {noun} sits in the network", panels, lead)


def _index_cell(row: "pd.Series[Any]") -> str:
    interval = "" if pd.isna(row["low"]) else f" ({row['low']:.2f} to {row['high']:.2f})"
    return f"{row['value']:.2f}{'*' * bool(row['p_value'] < 0.05)}{interval}"
