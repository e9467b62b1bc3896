"""How far a prediction can be trusted."""

import numpy as np
import pandas as pd

from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.api.predictions.of_tags import TagPrediction
from nodewise.compute.types import Array
from nodewise.insight.curve import Curve
from nodewise.methods.base import Method
from nodewise.report.estimate import AnyPrediction, Estimate, curve_of, to_predict
from nodewise.report.palette import ACCENT, FAINT, SOFT, WARN
from nodewise.report.plots.canvas import (
    MOST_ROWS,
    Plot,
    by_labels,
    canvas,
    caption,
    captions,
    in_percent,
    largest,
    row_canvas,
    say_cut,
    score_axis,
    share_matrix,
)
from nodewise.validation.metrics import wilson_interval

_LABELS_A_BIN, _MOST_BINS = 20, 8


def confusion(prediction: ClassPrediction) -> Plot:
    """What the held-out labels of each of the largest classes were taken for."""
    counts = prediction.assessment.confusion
    sought = np.arange(len(counts)) == prediction.question.positive
    shown = largest(np.where(sought, np.inf, counts.sum(axis=1)))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = share_matrix(
        shares[np.ix_(shown, shown)], prediction.classes[shown], "True class", "Predicted as"
    )
    say_cut(figure.axes[0], len(shown), len(counts), "classes", "those with the most labels")
    return figure


def reliability(prediction: ClassPrediction | TagPrediction) -> Plot:
    """Stated confidence against the share that was right, on held-out labels, with 90% intervals."""
    bins = int(np.clip(len(prediction.assessment.labels) // _LABELS_A_BIN, 1, _MOST_BINS))
    if isinstance(prediction, TagPrediction):
        stated, right, sizes = _tags_by_probability(prediction, max(bins, 2))
    else:
        stated, right, sizes = prediction.assessment.reliability(bins)
    low, high = wilson_interval(right, sizes)
    start = np.floor(10 * min(stated.min(initial=0.5), np.min(low, initial=0.5))) / 10
    with canvas() as (figure, axes):
        (ideal,) = axes.plot([start, 1], [start, 1], color=FAINT, linestyle="--")
        axes.vlines(stated, low, high, color=ACCENT, alpha=0.35, linewidth=3)
        axes.plot(stated, right, "o-", color=ACCENT, markeredgecolor="white", markersize=7)
        axes.legend([ideal], ["as sure as it is right"], loc="lower right", labelcolor=SOFT)
        axes.set(xlabel="Stated confidence", ylabel="Share that was right")
        axes.grid(axis="y")
        in_percent(axes.xaxis)
        in_percent(axes.yaxis)
    return figure


def _tags_by_probability(prediction: TagPrediction, bins: int) -> tuple[Array, Array, Array]:
    """In bins of equal width, since most pairs of node and tag have a probability near 0."""
    chances, truth = prediction.assessment.answers.ravel(), prediction.assessment.labels.values.ravel()
    places = np.minimum(chances * bins, bins - 1).astype(int)
    sizes, stated, right = (np.bincount(places, weights) for weights in (None, chances, truth))
    return stated[sizes > 0] / sizes[sizes > 0], right[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]


def tag_precisions(prediction: TagPrediction) -> Plot:
    """The average precision of each of the commonest tags, beside that of a random order."""
    rows = prediction.assessment.by_tag.head(MOST_ROWS)
    places, found, chance = np.arange(len(rows)), rows["average_precision"], rows["chance_average_precision"]
    with row_canvas(rows["tag"].tolist()) as (figure, axes):
        axes.hlines(places, chance, found, color=ACCENT, alpha=0.35, linewidth=3)
        axes.plot(chance, places, "o", color=FAINT)
        axes.plot(found, places, "o", color=ACCENT)
        axes.set(xlim=(-0.03, 1.03), xlabel="Average precision (grey: by chance)")
        in_percent(axes.xaxis)
        say_cut(axes, len(rows), len(prediction.classes), "tags", "the commonest")
    return figure


def confidence(prediction: ClassPrediction) -> Plot:
    """How many predictions have each level of confidence."""
    values = np.clip(prediction.confidence[to_predict(prediction)], 0, 1)
    with canvas(2.1, 4.0) as (figure, axes):
        axes.hist(values, 20, range=(0, 1), color=ACCENT, rwidth=0.88)
        axes.set(xlabel="Confidence", ylabel="Nodes", xlim=(0, 1))
        axes.locator_params(axis="y", nbins=3, integer=True)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.grid(axis="y")
        in_percent(axes.xaxis)
    return figure


def learning_curve(prediction: AnyPrediction, method: str | Method | None = None, seed: int = 0) -> Plot:
    """The score from an eighth, a quarter, half and all of the labels. It refits up to three times.

    A prediction that was made with a configured ``method`` needs it again here.
    """
    return drawn_curve(curve_of(prediction, method, seed), Estimate.of(prediction))


def drawn_curve(curve: Curve, estimate: Estimate) -> Plot:
    counts, metric = list(curve.points), estimate.metric
    scores, low, high = np.maximum(list(curve.points.values()), 0 if metric.is_share else -np.inf).T
    with canvas() as (figure, axes):
        axes.fill_between(counts, low, high, color=ACCENT, alpha=0.13, linewidth=0)
        axes.plot(counts, scores, "o-", color=ACCENT, markeredgecolor="white", markersize=7, clip_on=False)
        axes.axhline(estimate.baseline, color=FAINT, linestyle="--")
        corner = counts[-1], estimate.baseline
        axes.annotate(
            estimate.baseline_name, corner, (0, 4), textcoords="offset points", ha="right", color=SOFT
        )
        by_labels(axes, counts)
        axes.set_ylim(top=min(axes.get_ylim()[1], 1))
        axes.grid(axis="y")
        score_axis(axes.yaxis, metric)
    return figure


def doubtful(audit: pd.DataFrame, count: int = 10) -> Plot:
    """The first rows of ``audit``'s table: the probability of the given label, and of the likelier one."""
    rows = audit.head(count)
    places = np.arange(len(rows))
    with row_canvas(rows["id"].tolist(), pitch=0.44) as (figure, axes):
        if "name" in rows:
            ids = dict(zip(rows["id"], captions(rows["id"]), strict=True))
            lines = zip(rows["name"], rows["id"], strict=True)
            names = [f"{caption(name)}\n" * (name != str(id_)) + ids[id_] for name, id_ in lines]
            axes.set_yticklabels(names, size=9.5)
        classes = pd.unique(rows[["label", "likelier"]].to_numpy().ravel())
        short = dict(zip(classes, captions(classes, 14), strict=True))
        axes.hlines(places, rows["p_label"], rows["p_likelier"], color=FAINT)
        for column, colour, side, wording in (
            ("label", WARN, "left", "given"),
            ("likelier", ACCENT, "right", "likelier"),
        ):
            axes.plot(rows[f"p_{column}"], places, "o", color=colour)
            for place, name in enumerate(rows[column]):
                text = f"{wording}: {short[name]}"
                axes.text(side == "right", place - 0.2, text, ha=side, size=9, color=colour)
        axes.set(xlim=(-0.03, 1.03), xlabel="Probability, with the label hidden")
        in_percent(axes.xaxis)
    return figure
