"""The network, coloured by class."""

import numpy as np
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.lines import Line2D

from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.report import layout
from nodewise.report.palette import FAINT, INK, SOFT
from nodewise.report.plots.canvas import Plot, canvas, caption, class_colours

_MOST_EDGES = 3500
_INCHES = 6.4


def network(prediction: ClassPrediction, legend: bool = True) -> Plot:
    """The network, or a linked part of a large one. Nodes with a given label have a dark ring."""
    nodes, places, edges, spacing = layout.drawing(prediction.network)
    codes = prediction.decisions.codes(prediction.probabilities)
    colours = class_colours(np.bincount(codes, minlength=len(prediction.classes)))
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
            keys = [
                (caption(name), c, c)
                for name, c in zip(prediction.classes, colours, strict=True)
                if c != FAINT
            ]
            keys += [("other classes", FAINT, FAINT)] * (FAINT in colours) + [("given label", "white", INK)]
            marks = [Line2D([], [], marker="o", ls="", mfc=fill, mec=ring) for _, fill, ring in keys]
            figure.legend(marks, [name for name, *_ in keys], loc="outside lower center", ncols=4)
    return figure
