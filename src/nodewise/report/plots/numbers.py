"""Predicted numbers."""

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.compute.types import Array
from nodewise.data.columns import sample_rows
from nodewise.report.estimate import to_predict
from nodewise.report.palette import ACCENT, FAINT, INK
from nodewise.report.plots.canvas import Plot, canvas, caption, in_percent

_MOST_DOTS, _BINS = 1500, 24


def errors(prediction: NumberPrediction) -> Plot:
    """Each held-out label's true value against the predicted one."""
    tried = prediction.assessment
    shown = sample_rows(len(tried.labels), _MOST_DOTS)
    truth, predicted = tried.labels.values[shown], tried.answers[shown, 0]
    both = np.r_[truth, predicted]
    scale = "log" if _has_long_tail(both) else "linear"
    with canvas() as (figure, axes):
        axes.plot(*[[both.min(), both.max()]] * 2, color=FAINT, linestyle="--")
        axes.plot(predicted, truth, "o", color=ACCENT, ms=4, mew=0, alpha=0.6 if len(truth) < 300 else 0.3)
        axes.set(
            xscale=scale, yscale=scale, xlabel="Predicted", ylabel=f"True {caption(tried.labels.name, 30)}"
        )
        axes.grid(axis="y")
        for axis in (axes.xaxis, axes.yaxis):
            _in_amounts(axis)
    return figure


def values(prediction: NumberPrediction) -> Plot:
    """How the predicted values are spread, beside the given ones."""
    given, predicted = prediction.given.values, prediction.values[to_predict(prediction)]
    both = np.r_[given, predicted]
    is_log = _has_long_tail(both)
    edges = (np.geomspace if is_log else np.linspace)(both.min(), both.max(), _BINS + 1)
    with canvas(3.0, 4.0) as (figure, axes):
        for found, look in (
            (predicted, {"color": ACCENT, "fill": True, "alpha": 0.8, "label": "predicted"}),
            (given, {"color": INK, "label": "given"}),
        ):
            axes.stairs(np.histogram(found, edges)[0] / max(len(found), 1), edges, **look)
        axes.set(xscale="log" if is_log else "linear", xlabel=caption(prediction.given.name, 40))
        axes.set_ylabel("Share of nodes")
        axes.grid(axis="y")
        figure.legend(loc="outside upper center", ncols=2)
        _in_amounts(axes.xaxis)
        in_percent(axes.yaxis)
    return figure


def _has_long_tail(found: Array) -> bool:
    return bool(found.min() > 0 and found.max() > 30 * found.min() and found.max() > 5 * np.median(found))


def _in_amounts(axis: Axis) -> None:
    axis.set_major_locator(LogLocator(numticks=5) if axis.get_scale() == "log" else MaxNLocator(4))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: f"{value + 0:,.10g}")
