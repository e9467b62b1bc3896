"""CSV, TSV and whitespace-separated text. Arrow parses tidy files; a strict pass explains the others."""

import csv
import io
import itertools
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nodewise.data.arrow import Cells, mask_of
from nodewise.data.spelling import is_number
from nodewise.errors import InputError, option
from nodewise.io.files import read_utf8
from nodewise.io.tables import layout
from nodewise.io.tables.cells import counted
from nodewise.io.tables.layout import HeaderTest, Row
from nodewise.io.tables.stray_quotes import refuse_stray_quotes
from nodewise.io.tables.table import MAX_COLUMNS, Table, numbered
from nodewise.progress import track

MAX_CELL = 2**24
_HEAD = re.compile(rb"(?:[^\n]*\n?){1,20}(?:[^\n]{0,300}\n){0,280}")
"""The lines that the layout is judged by: fewer if they are long."""
_CSV_MODULE = threading.RLock()


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module has one limit for the whole process, so it is raised only while a file is read."""
    with _CSV_MODULE:
        before = csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
        try:
            yield
        finally:
            csv.field_size_limit(before)


@_long_cells()
def read_delimited(path: Path, kind: str, encoding: str | None, expected: HeaderTest) -> Table:
    """Every cell as text, from the first row of the table proper."""
    data, encoding = read_utf8(path, encoding)
    head = _HEAD.match(data, 0, 2**21)
    lines = (head[0] if head else b"").decode(errors="ignore").split("\n")
    if len(lines) > 1 and head and head.end() < len(data):
        lines.pop()
    declared = re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE)
    plain = [
        "" if layout.is_comment(line) or (declared and not at) else line for at, line in enumerate(lines)
    ]
    separator = declared[1] if declared and declared[1] in ",;\t|: " else _separator(plain, kind)
    rows = _rows(plain, separator)
    if not any(map(layout.filled, rows)):
        raise InputError(f"{path} has no rows, only blank lines and comments. Export it again.")
    start = layout.first_row(rows, expected)
    # `# ,name` and `% share,name` are headers, though they open like comments.
    above = _rows([lines[start - 1]], separator)[0] if start and not declared else []
    if separator != " " and len(above) == len(rows[start]) and expected(above) and not expected(rows[start]):
        start, rows[start - 1] = start - 1, above
    width, share = layout.usual_width(rows[start:])
    if width > MAX_COLUMNS:
        raise InputError(f"{path} has over {MAX_COLUMNS:,} columns, the limit. Use a sparse matrix (.npz).")

    body = data[sum(len(line.encode()) + 1 for line in lines[:start]) :] if start else data
    del data
    table = Table(
        str(path),
        [],
        [],
        range(0),
        undecided=True,
        separator=separator,
        encoding=encoding,
        preamble=lines[:start],
    )
    if skipped := [line.strip(' ,;\t"') for line in plain[:start] if line.strip(' ,;\t"')]:
        table.note(f"skipped {counted(len(skipped), 'line')} above the table ({skipped[0][:40]!r})")
    if start and lines[start - 1].startswith("#"):
        table = replace(table, comment=_rows([lines[start - 1].lstrip("# ")], separator)[0])
    titled = (expected(rows[start]) and len(rows[start]) > 2) or lines[start].startswith('"')
    if separator == " " and share < (0.9 if width > 3 else 1) and not titled:
        return _ragged(table, body, start)
    if separator == " " and any(gap in body for gap in (b"  ", b"\t", b" \n", b"\n ")):
        body = re.sub(rb"(?m)^[ \t]+|[ \t]+$", b"", re.sub(rb"[ \t]+", b" ", body))
    columns = _tidy(body, separator, width) or _strict(path, body, separator, start, width)
    if b'"' in body:
        refuse_stray_quotes(path, columns, body, separator, start)
    numbers = range(start + 1, start + 1 + len(columns[0]))
    return replace(table, names=numbered(len(columns)), columns=columns, rows=numbers)


def split_lines(data: bytes, first_number: int = 1) -> tuple[Cells, Any]:
    """The trimmed lines that are neither blank nor comments, and their numbers."""
    lines = pc.utf8_trim_whitespace(pc.split_pattern(_as_one_cell(data), "\n").flatten())
    kept = np.flatnonzero(~mask_of(pc.match_substring_regex(lines, r"^($|```|[#%]+(\s|$))")))
    return lines.take(kept).cast(pa.string()), kept + first_number


def columns_of(rows: Sequence[Row], width: int) -> list[Cells]:
    cells = pa.array([cell or None for row in rows for cell in (row or [""] * width)], pa.string())
    return [cells.take(np.arange(column, len(cells), width)) for column in range(width)]


def _rows(lines: Sequence[str], separator: str) -> list[Row]:
    """A lenient parse, with one row for each line. A cell that runs on leaves the next rows empty."""
    if separator == " ":
        return [[cell.strip('"') for cell in re.findall(r'"[^"]*"(?!\S)|\S+', line)] for line in lines]
    rows: list[Row] = []
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        rows += [[cell.strip() for cell in row], *[[]] * (reader.line_num - len(rows) - 1)]
    return rows


def _separator(lines: Sequence[str], kind: str) -> str:
    """The mark that cuts the most lines into the same number of cells."""
    shares = {}
    for mark in ("\t", ";", ",", "|"):
        if any(mark in line for line in lines):
            # Quotes are dropped for a second opinion, since an unclosed one swallows the lines after it.
            tries = [lines, [line.replace('"', "") for line in lines]][
                : 1 + any('"' in line for line in lines)
            ]
            shares[mark] = max(
                share * (width > 1) for width, share in (layout.usual_width(_rows(t, mark)) for t in tries)
            )
    best = max(shares, key=shares.__getitem__, default=",")
    if kind in ("csv", "tsv") and shares.get(best, 0) > 0:
        return best
    width, share = layout.usual_width(_rows(lines, " "))
    if kind == "csv" and share < 0.7 and lines[0].strip().isidentifier():
        return ","  # one column of texts under its name
    if shares.get(best, 0) >= 0.7 and not (best == "\t" and width > 1 and share > shares[best]):
        return best
    return " " if width > 1 or share < 1 else ","


def _as_one_cell(data: bytes) -> Cells:
    return pa.LargeStringArray.from_buffers(1, pa.py_buffer(np.array([0, len(data)])), pa.py_buffer(data))


def _tidy(body: bytes, separator: str, width: int) -> list[Cells] | None:
    """The columns, if every row is well formed."""
    quoted = b'"' in body
    if quoted:  # Arrow would take the rows after an unclosed quote for one cell
        mark, pad = f"\\x{ord(separator):02x}", "" if separator == " " else " *"
        cell = rf'("([^"]|"")*"|{pad}([^" \n{mark}][^\n{mark}]*)?)'
        if not pc.match_substring_regex(_as_one_cell(body), rf"\A{cell}([\n{mark}]{cell})*\z")[0].as_py():
            return None
    if b"#" in body and re.search(rb"\n#+ ", body) and separator == " ":
        return None
    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**22 if width < 100 else 2**24),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _strict(path: Path, body: bytes, separator: str, start: int, width: int) -> list[Cells]:
    records = _records(path, body.decode(), separator, start)
    (line, first), *top = itertools.islice(records, 50)
    data, worded = [row for _, row in top if row], not any(map(is_number, first))
    # R leaves its row names' column unnamed; some programs end every row but the header with a separator.
    if len(first) == width - 1 and worded and len(data) > 2 and all(len(row) == width for row in data):
        first = ["", *first] if any(row[-1].strip() for row in data) else [*first, ""]
    if first and (worded or len(data) < 3):
        width = len(first)
    records = itertools.chain([(line, first)], top, records)
    rows = iter(
        track((_checked(path, *record, separator, width) for record in records), f"Reading {path.name}")
    )
    batches = []
    while batch := list(itertools.islice(rows, 1 + 1_000_000 // width)):
        batches.append(columns_of(batch, width))
    return [pa.chunked_array(chunks) for chunks in zip(*batches, strict=True)]


def _checked(path: Path, line: int, row: list[str], separator: str, width: int) -> Row:
    if not row or ((len(row) != width or separator == " ") and layout.is_comment(" ".join(row))):
        return []
    if len(row) == width:
        return row
    remedy = "Fill in the missing cells, or export the file again if it was cut short."
    remedy = "Put quotes around a cell that holds the separator." if len(row) > width else remedy
    raise InputError(
        f"{path}, line {line}: {counted(len(row), 'cell')} where the table has {counted(width, 'column')} "
        f"({separator.join(row)[:60]!r}). {remedy}"
        + (f" For an adjacency list, pass {option('format', 'adjlist')}." if separator == " " else "")
    )


def _records(path: Path, text: str, separator: str, start: int) -> Iterator[tuple[int, list[str]]]:
    # Tab-separated text is often written without any quoting, so that a cell may open with a quotation.
    literal = separator == "\t" and re.search(r'(?m)(^|\t)"[^"\t\n]*"[^"\t\n]', text)
    quoting: Any = csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting
    )
    line = start + 1
    try:
        for row in reader:
            yield line, row if "".join(row).strip() else []
            line = start + reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"a cell is longer than {MAX_CELL:,} characters, the limit, or " if "limit" in str(error) else ""
        )
        raise InputError(
            f"{path}, line {line}: {cause}a quote opens a cell and is not closed at its end. "
            'Close it, and write a quote inside a cell as "".'
        ) from None


def _ragged(table: Table, body: bytes, start: int) -> Table:
    lines, numbers = split_lines(body, start + 1)
    parts = pc.extract_regex(lines, r"(?s)^(?P<first>\S+)\s*(?P<rest>.*)")
    return replace(
        table,
        names=["id", "text"],
        columns=parts.flatten(),
        rows=numbers,
        ragged=True,
        comment=(),
        unit="line",
    )
