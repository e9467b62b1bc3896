"""A result table as an Excel workbook."""

import io
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nodewise.errors import InputError
from nodewise.io.tables.cells import cells_of, spell_for_output
from nodewise.progress import track

EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CELL = 1_048_575, 16_384, 32_767


def check_room(path: str | Path, rows: int, columns: int = 1) -> None:
    """Refuse a result that is too large for the format that the path names."""
    for count, most, unit in ((rows, EXCEL_ROWS, "rows"), (columns, _EXCEL_COLUMNS, "columns")):
        if count > most and str(path).lower().endswith(".xlsx"):
            raise InputError(
                f"{path}: Excel holds {most:,} {unit}, and the result has {count:,}. Use .csv or .parquet."
            )


def write_workbook(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    # XlsxWriter neither closes nor deletes its files when it is stopped, so they get a folder of their own.
    with tempfile.TemporaryDirectory(prefix="nodewise-", ignore_cleanup_errors=True) as scratch:
        packed = io.BytesIO()
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        try:
            _fill(book, sheet, frame)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
    path.write_bytes(packed.getbuffer())


def _fill(book: Any, sheet: Any, frame: pd.DataFrame) -> None:
    names = [str(name) for name in frame.columns]
    columns = [cells_of(values) for _, values in frame.items()]
    as_text = [
        bool(re.fullmatch(r"id|label(_\d)?|likelier", name) and not ("low" in names and name != "id"))
        or not (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type))
        for name, cells in zip(names, columns, strict=True)
    ]
    text = book.add_format({"num_format": "@"})
    for at, name in enumerate(names):
        # The column's format also keeps what is typed into an empty label cell as text.
        sheet.set_column(
            at,
            at,
            40 if name == "reason" else min(max(len(name) + 2, 14), 40),
            text if as_text[at] else None,
        )
        sheet.write_string(0, at, name, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 1)
    rows = zip(*(cells.to_pylist() for cells in columns), strict=True)
    for number, row in enumerate(track(rows, "Writing", len(frame)), 1):
        for at, value in enumerate(row):
            if value is None or value == "":
                continue
            if as_text[at] or not np.isfinite(value) or abs(value) >= 1e15:
                sheet.write_string(number, at, (spell_for_output(value) or "")[:_EXCEL_CELL], text)
            else:
                sheet.write_number(number, at, value)
