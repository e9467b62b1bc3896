"""The parts of a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from nodewise.data import Network
from nodewise.insight.sources import input_names
from nodewise.report.plots.canvas import Plot

_LONGEST_WORD = 30


def is_unbroken(text: str) -> bool:
    """Whether it has a word that no phone could show on one line. Only such words may break."""
    return any(len(word) > _LONGEST_WORD for word in text.split())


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

    @property
    def width(self) -> int:
        """About how many characters it needs, if text breaks between words alone."""

        def needs(cell: str | Swatch, is_text: bool) -> int:
            if isinstance(cell, Swatch):
                return 2 + needs(cell.text, True)
            return min(max(map(len, cell.split()), default=0), _LONGEST_WORD) if is_text else len(cell)

        return sum(
            2
            + max(
                [
                    needs(heading, True) * 5 // 6,
                    *(needs(row[at], at in self.text_columns) for row in self.rows),
                ]
            )
            for at, heading in enumerate(self.header)
        )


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
    advice: str = ""
    """What to do next."""
    network: Network | None = None

    @property
    def inputs(self) -> tuple[str, ...]:
        return () if self.network is None else input_names(self.network)

    @property
    def notes(self) -> list[str]:
        """What the terminal remarked on while reading."""
        return self.network.reading.facts["notes"] if self.network and self.network.reading else []

    @property
    def table_widths(self) -> list[int]:
        return sorted({panel.table.width for part in self.sections for panel in part.panels if panel.table})


def table_of(frame: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> PageTable:
    """A frame's ``columns``, each with its heading and format. Those whose format is empty are text."""

    def cell(value: Any, form: str) -> str:
        return "–" if pd.isna(value) else format(value, form)

    forms = [form for _, form in columns.values()]
    rows = [list(map(cell, row, forms)) for row in frame[list(columns)].itertuples(index=False)]
    return PageTable(
        [heading for heading, _ in columns.values()], rows, [at for at, form in enumerate(forms) if not form]
    )
