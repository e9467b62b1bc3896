"""What a workbook's XML tells before its sheets are loaded: how far their cells reach, and merged cells.

A loaded sheet takes memory for every cell of the rectangle around its values, so one stray value
in a tiny file could take it all.
"""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute import memory
from nodewise.compute.types import Array
from nodewise.data.arrow import mask_of
from nodewise.errors import InputError
from nodewise.io.markup import Elements, parse

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column from 0."""

MOST_EMPTY_CELLS = 20_000_000
_BYTES_A_CELL = 40
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^>]*(?<!/)>(?!</)""")


class SheetMarkup:
    """Of .xlsx and .ods. The binary formats have none, and nothing is checked."""

    def __init__(self, path: Path, content: bytes) -> None:
        self._path = path
        self._parts: dict[str, str] = {}
        self.merges: dict[str, list[Merge]] = {}
        self.is_open_document = False
        if not zipfile.is_zipfile(io.BytesIO(content)):
            return
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        if "content.xml" in (names := self._archive.namelist()):
            self.is_open_document = True
            self._check_open_document(self._xml("content.xml"))  # all its sheets are loaded at once
        elif {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(names):
            book, links = self._xml("xl/workbook.xml"), self._xml("xl/_rels/workbook.xml.rels")
            targets = dict(links.records(links.named("Relationship"), "Id", "Target"))
            for name, link in book.records(book.named("sheet"), "name", "id"):
                part = "xl/" + targets.get(link, "").removeprefix("/").removeprefix("xl/")
                self._parts |= {name: part} if part in names else {}

    def check_extent(self, sheet: str) -> None:
        if sheet not in self._parts:
            return
        if found := _FILLED_CELL.findall(self._archive.read(self._parts[sheet])):
            letters, rows = (pa.array([cell[part] for cell in found]).cast(pa.string()) for part in (0, 1))
            coded = pc.dictionary_encode(letters)
            columns = np.array([_column_number(name) for name in coded.dictionary.to_pylist()])
            self._check(sheet, rows.cast(pa.int64()).to_numpy() - 1, columns[coded.indices.to_numpy()])

    def _xml(self, part: str) -> Elements:
        return parse(self._archive.read(part), str(self._path))

    def _check_open_document(self, xml: Elements) -> None:
        tables = xml.named("table")
        for table, name in zip(tables, xml.attribute(tables, "name").to_pylist(), strict=True):
            lines = xml.named("table-row", inside=table)
            cells, of_line = xml.children(lines, "table-cell", "covered-table-cell")
            heights, widths = (
                _counts(xml, lines, "number-rows-repeated"),
                _counts(xml, cells, "number-columns-repeated"),
            )
            rows, before = (np.cumsum(heights) - heights)[of_line], np.cumsum(widths) - widths
            columns = before - before[np.searchsorted(of_line, of_line)]
            filled = mask_of(pc.is_valid(xml.attribute(cells, "value-type")))
            last_rows, last_columns = rows + heights[of_line] - 1, columns + widths - 1
            if filled.any():
                self._check(
                    name, np.r_[rows[filled], last_rows[filled]], np.r_[columns[filled], last_columns[filled]]
                )
            spans = _counts(xml, cells, "number-rows-spanned")
            merged = np.column_stack([rows, columns, rows + spans - 1])[spans > 1].tolist()
            self.merges[name] = [((top, left), (bottom, left)) for top, left, bottom in merged]

    def _check(self, sheet: str, rows: Array, columns: Array) -> None:
        area = (int(np.ptp(rows)) + 1) * (int(np.ptp(columns)) + 1)
        if area - len(np.unique(rows)) * len(np.unique(columns)) > MOST_EMPTY_CELLS:
            far = int(((rows - rows.min() + 1.0) * (columns - columns.min() + 1.0)).argmax())
            raise InputError(
                f"{self._path}: the sheet {sheet!r} has a cell in row {rows[far] + 1:,}, column "
                f"{columns[far] + 1:,}, with over {MOST_EMPTY_CELLS:,} cells of empty rows and columns "
                "before it, which is the limit. Delete that cell (Ctrl-End goes there), and save again."
            )
        memory.require(_BYTES_A_CELL * area, f"The sheet {sheet!r} of {self._path}", "Save it as CSV.")


def _counts(xml: Elements, elements: Array, name: str) -> Array:
    return np.asarray(xml.attribute(elements, name).fill_null("1").cast(pa.int32()), np.int64)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1
