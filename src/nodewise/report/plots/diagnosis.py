"""Where the signal lies."""

import numpy as np

from nodewise.errors import InputError, did_you_mean
from nodewise.insight.diagnosis import Diagnosis
from nodewise.report.palette import ACCENT, FAINT, INK, SOFT
from nodewise.report.plots.canvas import MOST_ROWS, Plot, in_percent, largest, row_canvas, share_matrix
from nodewise.views.measures import MEASURES

_SOURCES = {
    "baseline": "Commonest class",
    "features": "Features alone",
    "graph": "Links alone",
    "both": "Both",
}
INDICES = {"moran": "Moran's I", "geary": "Geary's c", "contiguity": "Contiguity ratio"}


def graph_against_features(diagnosis: Diagnosis) -> Plot:
    """Cross-validated accuracy from the links, the columns and both, with intervals."""
    rows = diagnosis.accuracies.reindex(list(_SOURCES)).dropna(subset="accuracy")
    places = np.arange(len(rows))
    with row_canvas([_SOURCES[source] for source in rows.index], pitch=0.58) as (figure, axes):
        colours = [FAINT if source == "baseline" else ACCENT for source in rows.index]
        axes.barh(places, rows["accuracy"], 0.56, color=colours)
        axes.hlines(places, rows["low"], rows["high"], color=INK, linewidth=1.4)
        for place, (accuracy, end) in enumerate(zip(rows["accuracy"], rows.max(axis=1), strict=True)):
            axes.text(end + 0.02, place, f"{accuracy:.0%}", va="center", weight="bold")
        axes.set(xlim=(0, 1), xlabel="Accuracy on held-out labels")
        in_percent(axes.xaxis)
    return figure


def mixing(diagnosis: Diagnosis) -> Plot:
    """For each class, the shares of its links that lead to each class."""
    shares = diagnosis.mixing.fillna(0)
    shown = largest(shares.sum().to_numpy())
    return share_matrix(shares.to_numpy()[np.ix_(shown, shown)], shares.index[shown], "Links from", "Lead to")


def autocorrelation(diagnosis: Diagnosis, index: str = "moran", kind: str = "class") -> Plot:
    """An ``index`` (moran, geary or contiguity) of each class or column, beside its value by chance."""
    if index not in INDICES:
        raise InputError(f"There is no index {index!r}. {did_you_mean(index, INDICES)}")
    rows = diagnosis.indices.query("kind == @kind").dropna(subset="value")
    rows = rows[rows["index"] == index]
    rows = rows.iloc[largest((rows["value"] - rows["expected"]).abs().to_numpy())]
    places = np.arange(len(rows))
    with row_canvas(rows["variable"].tolist(), pitch=0.32 if len(rows) > 5 else 0.5) as (figure, axes):
        axes.hlines(places, rows["low"], rows["high"], color=ACCENT, alpha=0.35, linewidth=3)
        axes.plot(rows["value"], places, "o", color=ACCENT)
        axes.vlines(rows["expected"], places - 0.5, places + 0.5, color=SOFT, linestyle="--", linewidth=1)
        axes.set_xlabel(f"{INDICES[index]} (dashed: by chance)")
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
    return figure


def measure_title(diagnosis: Diagnosis, measure: str) -> str:
    title = MEASURES[measure].title
    title = title if diagnosis.profile.directed else title.removeprefix("in-").removeprefix("out-")
    return title[0].upper() + title[1:]
