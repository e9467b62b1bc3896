"""How far a prediction can be trusted."""

import numpy as np
import pandas as pd

from nodewise.api.classify import classify
from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.compute.types import Array
from nodewise.data import Labels, Origin
from nodewise.methods.base import Method
from nodewise.methods.model import Source
from nodewise.progress import track
from nodewise.report.palette import ACCENT, FAINT, SOFT, WARN
from nodewise.report.plots.canvas import (
    Plot,
    by_labels,
    canvas,
    caption,
    in_percent,
    largest,
    row_canvas,
    share_matrix,
)
from nodewise.validation.metrics import wilson_interval

_LABELS_A_BIN = 20
_SHARES_OF_LABELS = (1 / 8, 1 / 4, 1 / 2)
_FEWEST_LABELS = 4


def to_predict(prediction: ClassPrediction) -> Array:
    """The positions of the nodes that were asked for."""
    only = prediction.network.only
    return np.flatnonzero((prediction.answers.sources != Source.GIVEN) & (True if only is None else only))


def confusion(prediction: ClassPrediction) -> Plot:
    """What the held-out labels of each of the largest classes were taken for."""
    counts = prediction.assessment.confusion
    shown = largest(counts.sum(axis=1))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return share_matrix(shares[np.ix_(shown, shown)], prediction.classes[shown], "True class", "Predicted as")


def reliability(prediction: ClassPrediction) -> Plot:
    """Stated confidence against the share that was right, on held-out labels, with 90% intervals."""
    assessment = prediction.assessment
    stated, right, sizes = assessment.reliability(int(np.clip(len(assessment.labels) // _LABELS_A_BIN, 1, 8)))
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


def learning_curve(prediction: ClassPrediction, method: str | Method | None = None, seed: int = 0) -> Plot:
    """The accuracy from an eighth, a quarter, half and all of the labels. It refits three times.

    A prediction that was made with a configured ``method`` needs it again here.
    """
    given, points = prediction.given, []
    turn = np.random.default_rng([seed, len(given)]).permutation(len(given))
    for share in track(_SHARES_OF_LABELS, "Learning curve"):
        seen = turn < int(share * len(given))
        if seen.sum() >= _FEWEST_LABELS and np.count_nonzero(given[seen].counts) > 1:
            fewer = classify(prediction.question.network, given[seen], method or prediction.method, seed)
            points.append(_tested(fewer, given[~seen & (given.origins != Origin.SUGGESTED)]))
    points.append((len(given), prediction.assessment.accuracy, *prediction.assessment.interval))
    counts, accuracies, low, high = zip(*points, strict=True)
    with canvas() as (figure, axes):
        axes.fill_between(counts, low, high, color=ACCENT, alpha=0.13, linewidth=0)
        axes.plot(counts, accuracies, "o-", color=ACCENT, markeredgecolor="white", markersize=7)
        axes.axhline(baseline := prediction.assessment.baseline, color=FAINT, linestyle="--")
        axes.annotate(
            "always the commonest class",
            (counts[-1], baseline),
            (0, 4),
            textcoords="offset points",
            ha="right",
            color=SOFT,
        )
        by_labels(axes, counts)
        axes.set(ylabel="Accuracy", ylim=(None, 1.02))
        axes.grid(axis="y")
        in_percent(axes.yaxis)
    return figure


def _tested(prediction: ClassPrediction, unseen: Labels) -> tuple[int, float, float, float]:
    """Labels used, and the accuracy with its interval: on the unseen labels, if there are enough."""
    if len(unseen) < _LABELS_A_BIN:
        return len(prediction.given), prediction.assessment.accuracy, *prediction.assessment.interval
    right = float(np.mean(prediction.probabilities[unseen.nodes].argmax(axis=1) == unseen.codes))
    low, high = wilson_interval(right, len(unseen))
    return len(prediction.given), right, float(low), float(high)


def doubtful(audit: pd.DataFrame, count: int = 10) -> Plot:
    """The first rows of ``audit``'s table: the probability of the given label, and of the likelier one."""
    rows = audit.head(count)
    places = np.arange(len(rows))
    with row_canvas(rows["id"].tolist(), pitch=0.44) as (figure, axes):
        if "name" in rows:
            lines = zip(rows["name"], map(str, rows["id"]), strict=True)
            axes.set_yticklabels(["\n".join(map(caption, dict.fromkeys(pair))) for pair in lines], size=9.5)
        axes.hlines(places, rows["p_label"], rows["p_likelier"], color=FAINT)
        for column, colour, side, wording in (
            ("label", WARN, "left", "given"),
            ("likelier", ACCENT, "right", "likelier"),
        ):
            axes.plot(rows[f"p_{column}"], places, "o", color=colour)
            for place, name in enumerate(rows[column]):
                text = f"{wording}: {caption(name, 12)}"
                axes.text(side == "right", place - 0.2, text, ha=side, size=9, color=colour)
        axes.set(xlim=(-0.03, 1.03), xlabel="Probability, with the label hidden")
        in_percent(axes.xaxis)
    return figure
