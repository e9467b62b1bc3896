"""Two stray quotes make valid CSV, in which the rows between them are one cell."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow.compute as pc

from nodewise.data.arrow import Cells
from nodewise.errors import InputError

_BEYOND_CHANCE = 10
"""Prose does not have a row's number of separators in this many lines running."""


def refuse_stray_quotes(
    path: Path, columns: Sequence[Cells], body: bytes, separator: str, start: int
) -> None:
    """Stop at a cell whose lines are rows of the table. ``start`` lines of the file precede ``body``."""
    for at, cells in enumerate(columns):
        spanning = cells.filter(pc.match_substring(cells, "\n"))
        # Such a cell reaches from its own column round to the same column of a later row.
        suspects = spanning.filter(
            pc.greater_equal(pc.count_substring(spanning, separator), len(columns) - 1)
        ).to_pylist()
        found = [cell for cell in suspects if _holds_rows(cell, at, len(columns), separator)]
        # In a column of paragraphs, a few will look like rows by chance.
        usual = len(found) > len(spanning) / 2
        found = [
            cell
            for cell in found
            if cell.count("\n") >= _BEYOND_CHANCE or (usual and _fits(cell, at, columns, separator))
        ]
        if found:
            line = start + 1 + body.count(b"\n", 0, body.find(found[0].replace('"', '""').encode()))
            last = line + found[0].count("\n")
            raise InputError(
                f"{path}, line {line}: a quote opens a cell that runs to line {last}, and takes in the rows "
                'between. Remove the two quotes, or put each of their cells in quotes with "" for the quote. '
                "If it is one cell, save the table as Excel or Parquet."
            )


def _rows_in(cell: str, column: int, width: int, separator: str) -> list[list[str]]:
    text = separator * column + cell + separator * (width - 1 - column)
    return [line.split(separator) for line in text.split("\n") if line.strip()]


def _holds_rows(cell: str, column: int, width: int, separator: str) -> bool:
    rows = _rows_in(cell, column, width, separator)
    return len(rows) > 1 and sum(len(row) == width for row in rows) >= 0.9 * len(rows)


def _fits(cell: str, column: int, columns: Sequence[Cells], separator: str) -> bool:
    """Whether what would be another column's cells are shaped like those that it has."""
    rows = _rows_in(cell, column, len(columns), separator)
    other, rows = (0, rows[1:]) if column else (len(columns) - 1, rows[:-1])
    shapes = {_shape(text or "") for text in columns[other][:1000].to_pylist()} | ({""} if other else set())
    return all(_shape(row[other]) in shapes for row in rows if other < len(row))


def _shape(text: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text.strip()))
