"""The reports' plots, one function each. All return a Matplotlib figure that a notebook displays."""

from nodewise.report.plots.comparison import critical_difference, method_accuracies
from nodewise.report.plots.diagnosis import autocorrelation, graph_against_features, measure_by_class, mixing
from nodewise.report.plots.network import network
from nodewise.report.plots.numbers import errors, values
from nodewise.report.plots.prediction import (
    confidence,
    confusion,
    doubtful,
    learning_curve,
    reliability,
    tag_precisions,
)
from nodewise.report.plots.simulation import gains, learning_curves, wins_by_structure

__all__ = [
    "autocorrelation",
    "confidence",
    "confusion",
    "critical_difference",
    "doubtful",
    "errors",
    "gains",
    "graph_against_features",
    "learning_curve",
    "learning_curves",
    "measure_by_class",
    "method_accuracies",
    "mixing",
    "network",
    "reliability",
    "tag_precisions",
    "values",
    "wins_by_structure",
]
