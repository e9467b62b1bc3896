"""The network, coloured by the prediction."""

import numpy as np
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.lines import Line2D

from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.compute.types import Array
from nodewise.insight.sources import with_all_links
from nodewise.report import layout
from nodewise.report.estimate import AnyPrediction
from nodewise.report.palette import FAINT, INK, SOFT
from nodewise.report.plots.canvas import Plot, canvas, captions, class_colours, scale_colours
from nodewise.validation.estimates.of_numbers import amount

_MOST_EDGES = 3500
_INCHES = 6.4
_RANGES = 5


def colouring(prediction: AnyPrediction) -> tuple[Array, list[str]]:
    """Each node's class, likeliest tag or range of values, as a number; and the colour of each number."""
    if isinstance(prediction, NumberPrediction):
        cuts = np.unique(np.quantile(prediction.values, np.arange(1, _RANGES) / _RANGES))
        codes = np.unique(np.searchsorted(cuts, prediction.values), return_inverse=True)[1]
        return codes, scale_colours(codes.max() + 1)
    if not isinstance(prediction, ClassPrediction):
        return prediction.probabilities.argmax(axis=1), class_colours(prediction.given.counts)
    codes, count = prediction.decisions.codes(prediction.probabilities), len(prediction.classes)
    if prediction.given.ordered:
        return codes, scale_colours(count)
    return codes, class_colours(np.bincount(codes, minlength=count))


def _names(prediction: AnyPrediction, codes: Array) -> list[str]:
    if not isinstance(prediction, NumberPrediction):
        return list(map(str, prediction.classes))
    parts = (prediction.values[codes == code] for code in range(codes.max() + 1))
    return [f"{amount(part.min())} to {amount(part.max())}" for part in parts]


def network(prediction: AnyPrediction, legend: bool = True) -> Plot:
    """The network, or a linked part of a large one. Nodes with a given label have a dark ring."""
    nodes, places, edges, spacing = layout.drawing(with_all_links(prediction.network))
    codes, colours = colouring(prediction)
    is_given = np.isin(nodes, prediction.given.nodes)
    edges = np.random.default_rng(0).permutation(edges)[:_MOST_EDGES]
    with canvas(_INCHES / layout.WIDTH + 0.7 * legend, _INCHES) as (figure, axes):
        # Long links cross the whole picture, and would fog it.
        lengths = np.linalg.norm(places[edges[:, 0]] - places[edges[:, 1]], axis=1)
        opacities = np.clip(12 / np.sqrt(len(edges) + 1) * 0.1 / (lengths + 0.02), 0.04, 0.45).round(2)
        strokes = [(SOFT, opacity) for opacity in opacities]
        axes.add_collection(LineCollection(list(places[edges]), colors=strokes, linewidth=0.4 + 8 * spacing))
        size = 0.92 * spacing
        dots = EllipseCollection(
            size,
            size,
            0,
            units="x",
            offsets=places,
            offset_transform=axes.transData,
            facecolors=[colours[code] for code in codes[nodes]],
            edgecolors=[INK if given else "white" for given in is_given],
            linewidths=np.where(is_given, 0.7 + 20 * spacing, 0.3).tolist(),
            zorder=3,
        )
        axes.add_collection(dots)
        (left, bottom), (right, top) = places.min(axis=0) - spacing, places.max(axis=0) + spacing
        axes.set(xlim=(min(left, -0.6), max(right, 0.6)), ylim=(min(bottom, -0.4), max(top, 0.4)), aspect=1)
        axes.set_axis_off()
        if legend:
            named = {
                name: c for name, c in zip(_names(prediction, codes), colours, strict=True) if c != FAINT
            }
            keys = [(name, c, c) for name, c in zip(captions(named), named.values(), strict=True)]
            keys += [(f"{len(colours) - len(named):,} others", FAINT, FAINT)] * (FAINT in colours)
            keys.append(("given label", "white", INK))
            marks = [Line2D([], [], marker="o", ls="", mfc=fill, mec=ring) for _, fill, ring in keys]
            figure.legend(marks, [name for name, *_ in keys], loc="outside lower center", ncols=4)
    return figure
