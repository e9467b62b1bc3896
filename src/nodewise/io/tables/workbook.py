"""The sheets of Excel and OpenDocument workbooks."""

import datetime
import io
import itertools
from pathlib import Path
from typing import Any

import numpy as np

from nodewise.errors import InputError, did_you_mean
from nodewise.io.files import read_archive, reading_as
from nodewise.io.formats import split_sheet
from nodewise.io.tables import layout
from nodewise.io.tables.cells import counted, spell
from nodewise.io.tables.delimited import columns_of
from nodewise.io.tables.layout import HeaderTest
from nodewise.io.tables.names import fold
from nodewise.io.tables.sheet_markup import Merge, SheetMarkup
from nodewise.io.tables.table import Table, numbered


class _Workbook:
    def __init__(self, path: Path) -> None:
        from python_calamine import CalamineWorkbook

        content = read_archive(path).getvalue()
        self._markup = SheetMarkup(path, content)
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.names: list[str] = self._book.sheet_names
        self.hidden = {found.name for found in self._book.sheets_metadata if "Hidden" in str(found.visible)}

    def sheet(self, name: str) -> Any:
        self._markup.check_extent(name)
        return self._book.get_sheet_by_name(name, load_merged_cells=not self._markup.is_open_document)

    def merges(self, sheet: Any) -> list[Merge]:
        return self._markup.merges[sheet.name] if self._markup.is_open_document else sheet.merged_cell_ranges


def read_sheet(given: Path, usual_names: tuple[str, ...], expected: HeaderTest) -> Table:
    """The sheet that the path names, or one with a usual name, or else the first that holds a table."""
    path, name = split_sheet(given)
    with reading_as(path, "a workbook"):
        book = _Workbook(path)
        if name is not None and name not in book.names:
            raise InputError(f"{path} has no sheet {name!r}. {did_you_mean(name, book.names)}")
        order = (
            [name]
            if name
            else sorted(book.names, key=lambda n: (fold(n) not in usual_names, n in book.hidden))
        )
        # A cover sheet has less than a table's two rows and two columns.
        sheets = map(book.sheet, order)
        first = next(sheets)
        sheet = next((s for s in itertools.chain([first], sheets) if s.width > 1 and s.height > 1), first)
        rows = _filled_rows(sheet)
        merged = _fill_down(rows, book.merges(sheet), (sheet.start or (0, 0))[1])
    if not rows:
        raise InputError(f"{path}: the sheet {sheet.name!r} is empty. Name another as {path.name}#SHEET.")
    top, width = min(rows), len(next(iter(rows.values())))
    start = top + layout.first_row(
        [rows.get(at, []) for at in range(top, min(top + 300, max(rows) + 1))], expected
    )
    kept = sorted(at for at in rows if at >= start)
    origin = f"{path}#{sheet.name}" if len(book.names) > 1 else str(path)
    columns = columns_of([rows[at] for at in kept], width)
    table = Table(origin, numbered(width), columns, np.array(kept) + 1, undecided=True)
    if start > top:
        table.note(f"skipped {counted(start - top, 'row')} above the table")
    if merged:
        table.note(f"each of {counted(merged, 'merged cell')} counts for all the rows that it spans")
    return table


def table_sheets(path: Path) -> list[str]:
    """A workbook's visible sheets that are large enough to hold a table."""
    with reading_as(path, "a workbook"):
        book = _Workbook(path)
        return [name for name in book.names if name not in book.hidden and book.sheet(name).height > 1]


def _filled_rows(sheet: Any) -> dict[int, list[str]]:
    """By their number from 0."""
    if not sheet.height:
        return {}
    rows = {}
    for at, row in enumerate(sheet.iter_rows()):
        if row.count("") < len(row) and any(cells := [_spell_cell(cell) for cell in row]):
            rows[at] = cells
    return rows


def _fill_down(rows: dict[int, list[str]], merges: list[Merge], first_column: int) -> int:
    """A cell that spans several rows speaks of each. One that spans several columns is a heading."""
    count, filled = 0, np.array(list(rows))
    for (top, column), (bottom, _) in merges:
        if top in rows and 0 <= (left := column - first_column) < len(rows[top]) and rows[top][left]:
            below = filled[np.searchsorted(filled, top, "right") : np.searchsorted(filled, bottom, "right")]
            for at in below.tolist():
                rows[at][left] = rows[top][left]
            count += bool(len(below))
    return count


def _spell_cell(cell: Any) -> str:
    return cell.isoformat() if isinstance(cell, datetime.date) else (spell(cell) or "").strip()
