"""The look that all plots share, and the pieces that several use."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os.path import commonprefix
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator

from nodewise.compute.types import Array
from nodewise.evaluation.metrics import Metric
from nodewise.report.naming import shortened
from nodewise.report.palette import ACCENT, CLASS_COLOURS, FAINT, INK, LINE, SOFT

# Narrow enough to stay legible on a phone, and to stand two abreast on a laptop.
WIDTH = 4.8
MOST_ROWS = 12

_STYLE: Any = {
    "font.size": 10.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": SOFT,
    "axes.labelpad": 6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": LINE,
    "xtick.color": FAINT,
    "xtick.labelcolor": SOFT,
    "ytick.labelcolor": SOFT,
    "ytick.major.size": 0,
    "ytick.major.pad": 6,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "svg.fonttype": "none",
    "svg.hashsalt": "nodewise",
}


class Plot(Figure):
    """A figure that a notebook displays without pyplot."""

    def _repr_svg_(self) -> str:
        drawn = io.StringIO()
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
            self.savefig(drawn, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return drawn.getvalue()


@contextmanager
def canvas(height: float = 3.3, width: float = WIDTH) -> Iterator[tuple[Plot, Axes]]:
    with mpl.rc_context(_STYLE):
        figure = Plot((width, height), layout="constrained")
        yield figure, figure.add_subplot()


@contextmanager
def row_canvas(names: Sequence[Any], pitch: float = 0.32, length: int = 22) -> Iterator[tuple[Plot, Axes]]:
    """One named row for each of ``names``, from the top."""
    with canvas(0.75 + pitch * max(len(names), 1)) as (figure, axes):
        axes.set_yticks(range(len(names)), captions(names, length), color=INK)
        axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
        axes.grid(axis="x")
        yield figure, axes


def caption(name: Any, length: int = 22) -> str:
    """A user's name, short, and without the control characters that SVG cannot hold."""
    return "".join(c if c.isprintable() else " " for c in shortened(name, length))


def captions(names: Iterable[Any], length: int = 22) -> list[str]:
    """Short names that still differ. Those that start alike lose what they share, or get a number."""
    whole = [caption(name, len(str(name))) for name in names]
    short = [caption(name, length) for name in whole]
    for clash in {text for text in short if short.count(text) > 1}:
        places = [at for at, text in enumerate(short) if text == clash]
        shared = commonprefix([whole[at] for at in places])  # noqa: RUF071 (these are no paths)
        start = shared.rfind(" ", max(len(shared) - length // 3, 0)) + 1 or max(len(shared) - 2, 0)
        for at in places if len(whole[places[0]]) > length else ():
            short[at] = caption(f"{shared[: length // 4]}…{whole[at][start:]}", length)
    return [
        f"{text} ({short[: at + 1].count(text)})" if short.count(text) > 1 else text
        for at, text in enumerate(short)
    ]


def score_axis(axis: Any, metric: Metric) -> None:
    axis.set_label_text(metric.title)
    if metric.is_share:
        in_percent(axis)


def in_percent(axis: Any) -> None:
    """Call it once the data are drawn: no tick is put beyond 100%."""
    ticks = np.asarray(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*(ends := axis.get_view_interval())))
    axis.set_major_locator(
        FixedLocator(ticks[(ticks >= -1e-9) & (ticks <= min(max(ends), 1) + 1e-9)].tolist())
    )
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 2) + 0:g}%")


def by_labels(axes: Axes, counts: Sequence[int]) -> None:
    """Numbers of labels on a log scale, on which accuracy rises about linearly."""
    ticks = [min(counts)]
    for count in sorted(counts):
        if count > ticks[-1] * (max(counts) / min(counts)) ** 0.12:
            ticks.append(count)
    axes.set(xscale="log", xlabel="Labels")
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()


def class_colours(sizes: Array) -> list[str]:
    """A colour for each class, from the largest down. Where they run out, the rest are grey."""
    coloured = dict(zip(np.argsort(-sizes, kind="stable").tolist(), CLASS_COLOURS, strict=False))
    return [coloured.get(code, FAINT) for code in range(len(sizes))]


def scale_colours(count: int) -> list[str]:
    """From light to dark, for steps that have an order."""
    return [to_hex(colour) for colour in mpl.colormaps["viridis_r"](np.linspace(0.04, 0.96, count))]


def say_cut(axes: Axes, shown: int, total: int, nouns: str, which: str) -> None:
    """Own up, in the plot itself, to showing only some rows."""
    if shown < total:
        axes.figure.suptitle(f"{shown} of {total:,} {nouns}: {which}", size=9.5, color=SOFT)


def largest(sizes: Array, count: int = MOST_ROWS) -> Array:
    """The positions of the largest sizes, in their own order."""
    return np.sort(np.argsort(-sizes, kind="stable")[:count])


def share_matrix(shares: Array, names: Iterable[Any], rows: str, columns: str) -> Plot:
    """A class x class table of shares, shaded."""
    texts = captions(names, 18)
    count, slanted = len(texts), len(texts) * max(map(len, texts)) > 38
    with canvas(min(1.3 + 0.55 * count, 3.9) + 0.5 * slanted) as (figure, axes):
        shades = LinearSegmentedColormap.from_list("share", ["#f3f5f8", ACCENT])
        axes.pcolormesh(shares, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=1.5)
        for (row, column), share in np.ndenumerate(shares):
            if share >= 0.005:
                text, size = (f"{share:.0%}", 10.5) if count <= 7 else (f"{100 * share:.0f}", 9)
                colour = "white" if share > 0.7 else INK
                axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=colour)
        slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        axes.set_xticks(np.arange(count) + 0.5, texts, color=INK, **slant)
        axes.set_yticks(np.arange(count) + 0.5, texts, color=INK)
        axes.set(ylim=(count, 0), ylabel=rows, xlabel=columns + " (% of the row)" * (count > 7))
        axes.tick_params(length=0)
        axes.spines["bottom"].set_visible(False)
    return figure
