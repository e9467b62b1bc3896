"""The parts of a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from nodewise.report.plots.canvas import Plot


class Figure(NamedTuple):
    """A headline number."""

    value: str
    meaning: str


class Swatch(NamedTuple):
    text: str
    colour: str


class PageTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str | Swatch]]
    text_columns: Sequence[int] = (0,)
    """The others hold numbers."""


class Panel(NamedTuple):
    title: str
    reading: str
    """How to read it, for someone who has never seen such a picture."""
    plot: Plot | None = None
    table: PageTable | None = None
    wide: bool = False


class Section(NamedTuple):
    title: str
    panels: Sequence[Panel]
    lead: str = ""


@dataclass
class Page:
    subject: str
    headline: str
    lead: str
    figures: list[Figure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)


def table_of(frame: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> PageTable:
    """A frame's ``columns``, each with its heading and format. Those whose format is empty are text."""

    def cell(value: Any, form: str) -> str:
        return "–" if pd.isna(value) else format(value, form)

    forms = [form for _, form in columns.values()]
    rows = [list(map(cell, row, forms)) for row in frame[list(columns)].itertuples(index=False)]
    return PageTable(
        [heading for heading, _ in columns.values()], rows, [at for at, form in enumerate(forms) if not form]
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
