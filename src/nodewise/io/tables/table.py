"""A table as it was read: raw cells, and enough about their source to name a place in a message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.data.features import distinct_names
from nodewise.io.tables.cells import FORMULA_START, as_text, spell
from nodewise.io.tables.names import find_column, is_place, match_column

MAX_COLUMNS = 200_000
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal)( ?\(.*\))?:?")


@dataclass(frozen=True, eq=False)
class Table:
    origin: str
    names: Sequence[str]
    columns: Sequence[Cells]
    rows: Any
    """Each row's number in the source, as a range or an array."""
    undecided: bool = False
    """Whether the first row may still be a header."""
    separator: str = ""
    """Set for delimited text."""
    encoding: str = ""
    comment: Sequence[str] = ()
    """The cells of a comment just above the table, which name its columns if no header does."""
    preamble: Sequence[str] = ()
    """The lines above the table."""
    ragged: bool = False
    """Lines of any length, held as their first word and the rest."""
    positional: bool = False
    """Rows follow the graph's nodes and have no ids."""
    in_memory: bool = False
    unit: str = "row"
    all_names: Sequence[str] = ()
    """The columns as the user sees them, once the ids or the edges' ends are taken out."""
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(origin: str, columns: dict[str, Cells], count: int, **facts: Any) -> "Table":
        return Table(origin, list(columns), list(columns.values()), range(1, count + 1), **facts)

    def __len__(self) -> int:
        return len(self.rows)

    def __bool__(self) -> bool:
        return True

    def text(self, column: int, rows: slice = slice(None)) -> Cells:
        return as_text(self.columns[column][rows], unescape=bool(self.separator))

    def row(self, at: int, most: int = 60) -> list[str]:
        """One row's cells; of a very wide table, the first and the last few."""
        columns = (
            self.columns if len(self.columns) <= most else [*self.columns[: most - 5], *self.columns[-5:]]
        )
        return [(spell(column[at].as_py()) or "").strip() for column in columns]

    def place(self, *rows: int) -> str:
        numbers = " and ".join(f"{self.rows[row]}" for row in rows)
        return f"{self.origin}, {self.unit}{'s' * (len(rows) > 1)} {numbers}"

    def note(self, text: str) -> None:
        self.notes.append(f"{self.origin}: {text}")

    def find(self, name: str, keyword: str) -> int:
        return find_column(self.resolve(name), self.names, self.origin, keyword)

    def resolve(self, name: str) -> str:
        """The name of a column that may be given by its place in the file."""
        at = match_column(name, self.all_names) if is_place(name) else None
        return name if at is None else self.all_names[at]

    def take(self, rows: Array | slice) -> "Table":
        if isinstance(rows, slice):
            return replace(self, columns=[column[rows] for column in self.columns], rows=self.rows[rows])
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, rows=np.asarray(self.rows)[rows])

    def without(self, *columns: int) -> "Table":
        kept = [at for at in range(len(self.names)) if at not in columns]
        return replace(self, names=[self.names[at] for at in kept], columns=[self.columns[at] for at in kept])

    def decided(self, header: bool) -> "Table":
        """The table with its first row as the column names, or as data."""
        if not self.undecided:
            return self
        if not header:
            named = len(self.comment) == len(self.names)
            return replace(self, names=_names(self.comment) if named else self.names, undecided=False)
        names = _names(self.row(0, most=MAX_COLUMNS))
        return replace(self.take(slice(1, None)), names=names, undecided=False)

    def total_word(self) -> str | None:
        """The word, if the last row opens like a row of totals."""
        words = (
            [cell for cell in self.row(len(self) - 1) if re.search(r"[^\W\d]", cell)] if len(self) > 1 else []
        )
        return words[0] if len(words) == 1 and _TOTAL.fullmatch(words[0]) else None

    def without_last(self) -> "Table":
        self.note(f"{self.unit} {self.rows[-1]} holds totals and is left out")
        return self.take(slice(0, len(self) - 1))


def numbered(count: int) -> list[str]:
    return [f"column {number}" for number in range(1, count + 1)]


def _names(cells: Sequence[str]) -> list[str]:
    cleaned = (re.sub(f"^'(?={FORMULA_START})", "", " ".join(cell.split())) for cell in cells)
    return distinct_names(name or f"unnamed {number}" for number, name in enumerate(cleaned, 1))
