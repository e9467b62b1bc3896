"""Methods against each other."""

import numpy as np

from nodewise.errors import InputError
from nodewise.evaluation.comparison import Comparison
from nodewise.report.palette import ACCENT, FAINT, INK, LINE
from nodewise.report.plots.canvas import Plot, canvas, captions, row_canvas, score_axis


def method_accuracies(comparison: Comparison) -> Plot:
    """Each method's mean score, over the splits of one data set or the means of several."""
    standings = comparison.standings
    if (means := standings.means).empty:
        raise InputError("No method has results on all these data sets. Select some that share one.")
    singles = standings.scores[means.index].to_numpy()
    place = {method: at for at, method in enumerate(means.index)}
    with row_canvas(list(place), pitch=0.3 if len(place) > 5 else 0.5) as (figure, axes):
        axes.plot(
            singles.ravel(),
            np.tile(np.arange(len(means)), len(singles)),
            "o",
            color=FAINT,
            alpha=0.6,
            ms=4.5,
            mew=0,
        )
        axes.plot(means, range(len(means)), "o", color=ACCENT, markersize=9, markeredgecolor="white")
        for at, mean in enumerate(means):
            axes.text(
                1.02,
                at,
                standings.metric.shown(mean),
                transform=axes.get_yaxis_transform(),
                va="center",
                weight="bold",
            )
        score_axis(axes.xaxis, standings.metric)
    return figure


def critical_difference(comparison: Comparison) -> Plot:
    """Mean ranks, with a bar joining methods that the Nemenyi test cannot tell apart.

    From Demšar, "Statistical comparisons of classifiers over multiple data sets".
    """
    if (test := comparison.rank_test()) is None:
        raise InputError("A rank test needs at least two methods on at least two data sets.")
    ranks, count = test.mean_ranks, len(test.mean_ranks)
    groups = [group for group in test.groups if len(group) > 1]
    first_row, better = 0.9 + 0.45 * len(groups), -(-count // 2)
    depth = first_row + better
    with canvas(1.0 + 0.26 * depth) as (figure, axes):
        for at, (method, rank) in enumerate(zip(captions(ranks.index, 16), ranks, strict=True)):
            side, edge, row = (-1, 1, at) if at < better else (1, count, count - 1 - at)
            axes.plot(
                [rank, rank, edge], [0, first_row + row, first_row + row], color=FAINT, lw=1, clip_on=False
            )
            axes.annotate(
                f"{method} ({rank:.1f})",
                (edge, first_row + row),
                (5 * side, 0),
                textcoords="offset points",
                ha="right" if side < 0 else "left",
                va="center",
            )
        axes.plot(ranks, np.zeros(count), "o", color=INK, markersize=4, clip_on=False, zorder=3)
        for at, group in enumerate(groups):
            ends = ranks[list(group)].agg(["min", "max"])
            axes.plot(ends, [0.6 + 0.45 * at] * 2, color=ACCENT, lw=4, solid_capstyle="round", clip_on=False)
        axes.set(xlim=(1, count), ylim=(depth - 0.5, 0), yticks=[])
        axes.set_xticks(range(1, count + 1, 1 + count // 9))
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
        axes.set_xlabel(f"Mean rank (1 is best); critical difference {test.critical_difference:.1f}")
        axes.spines["top"].set(visible=True, color=LINE, linewidth=2)
        axes.spines["bottom"].set_visible(False)
    return figure
