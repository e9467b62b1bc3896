"""Where the signal lies."""

import numpy as np

from nodewise.errors import InputError, did_you_mean
from nodewise.evaluation.groups import NOUNS
from nodewise.insight.diagnosis import Diagnosis
from nodewise.report.palette import ACCENT, FAINT, INK, SOFT
from nodewise.report.plots.canvas import (
    MOST_ROWS,
    Plot,
    largest,
    row_canvas,
    say_cut,
    score_axis,
    share_matrix,
)
from nodewise.views.measures import MEASURES

INDICES = {"moran": "Moran's I", "geary": "Geary's c", "contiguity": "Contiguity ratio"}


def graph_against_features(diagnosis: Diagnosis) -> Plot:
    """The cross-validated score from the links, the columns and both, with intervals."""
    names, metric = diagnosis.source_names, diagnosis.metric
    rows = diagnosis.accuracies.reindex(list(names)).dropna(how="all")
    places, scores = np.arange(len(rows)), rows.iloc[:, 0]
    with row_canvas([names[source].capitalize() for source in rows.index], pitch=0.58) as (figure, axes):
        axes.barh(
            places, scores, 0.56, color=[FAINT if name == "baseline" else ACCENT for name in rows.index]
        )
        axes.hlines(places, rows["low"], rows["high"], color=INK, linewidth=1.4)
        for place, (score, end) in enumerate(zip(scores, rows.max(axis=1), strict=True)):
            axes.text(max(end, 0) + 0.02, place, metric.rounded(score), va="center", weight="bold")
        axes.set_xlim(np.clip(np.nanmin(rows.to_numpy(float)), -0.5, 0), 1)
        score_axis(axes.xaxis, metric)
        axes.set_xlabel(f"{metric.title} on held-out labels")
    return figure


def mixing(diagnosis: Diagnosis) -> Plot:
    """For each of the most linked classes, tags or ranges, the shares of its links that lead to each."""
    shares = diagnosis.mixing.fillna(0)
    shown = largest(diagnosis.link_counts.to_numpy())
    figure = share_matrix(
        shares.to_numpy()[np.ix_(shown, shown)], shares.index[shown], "Links from", "Lead to"
    )
    say_cut(figure.axes[0], len(shown), len(shares), NOUNS[diagnosis.kind][1], "the most linked")
    return figure


def autocorrelation(diagnosis: Diagnosis, index: str = "moran", kind: str | None = None) -> Plot:
    """An ``index`` (moran, geary or contiguity) of each class, tag or ``column``, beside chance's."""
    if index not in INDICES:
        raise InputError(f"There is no index {index!r}. {did_you_mean(index, INDICES)}")
    rows, of_columns = diagnosis.indices.dropna(subset="value"), kind == "column"
    rows = rows[(rows["index"] == index) & ((rows["kind"] == "column") == of_columns)]
    total = len(rows) if of_columns or diagnosis.kind == "numbers" else len(diagnosis.mixing)
    rows = rows.iloc[largest((rows["value"] - rows["expected"]).abs().to_numpy())]
    places = np.arange(len(rows))
    with row_canvas(rows["variable"].tolist(), pitch=0.32 if len(rows) > 5 else 0.5) as (figure, axes):
        axes.hlines(places, rows["low"], rows["high"], color=ACCENT, alpha=0.35, linewidth=3)
        axes.plot(rows["value"], places, "o", color=ACCENT)
        axes.vlines(rows["expected"], places - 0.5, places + 0.5, color=SOFT, linestyle="--", linewidth=1)
        axes.set_xlabel(f"{INDICES[index]} (dashed: by chance)")
        nouns = "columns" if of_columns else NOUNS[diagnosis.kind][1]
        say_cut(axes, len(rows), total, nouns, "the farthest from chance")
    return figure


def measure_by_class(diagnosis: Diagnosis, measure: str = "pagerank") -> Plot:
    """The median and middle half of a structural measure in each of the largest classes."""
    if diagnosis.measures is None:
        raise InputError("Measures by class need labels.")
    if measure not in (known := diagnosis.measures["measure"].unique().tolist()):
        raise InputError(f"There is no measure {measure!r}. {did_you_mean(measure, known)}")
    rows = diagnosis.measures.query("measure == @measure")
    rows = rows.iloc[largest(rows["count"].to_numpy(), MOST_ROWS)]
    places = np.arange(len(rows))
    with row_canvas(rows["class"].tolist()) as (figure, axes):
        axes.hlines(places, rows["q1"], rows["q3"], color=ACCENT, alpha=0.3, linewidth=8)
        axes.plot(rows["median"], places, "o", color=ACCENT)
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel(measure_title(diagnosis, measure))
        say_cut(
            axes, len(rows), len(diagnosis.mixing), NOUNS[diagnosis.kind][1], "those with the most labels"
        )
    return figure


def measure_title(diagnosis: Diagnosis, measure: str) -> str:
    title = MEASURES[measure].title
    title = title if diagnosis.network.directed else title.removeprefix("in-").removeprefix("out-")
    return title[0].upper() + title[1:]
