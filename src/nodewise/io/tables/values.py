"""Numbers, dates and truth values in the spellings that people use."""

import itertools
import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.errors import InputError
from nodewise.io.options import Options
from nodewise.io.tables.cells import (
    NO_TEXT,
    Cells,
    as_text,
    counted,
    is_list,
    is_text,
    mask_of,
    whole,
    whole_if_exact,
)
from nodewise.io.tables.layout import MISSING
from nodewise.io.tables.table import Table

GAPS = pa.array([*MISSING, "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "<na>", "nat"])
_TRUE, _FALSE = pa.array(["true", "yes", "wahr", "vrai"]), pa.array(["false", "no", "falsch", "faux"])
_WITH_POINT = (
    r"^[-+]?(([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$|(?i)^[-+]?inf(inity)?$"
)
_WITH_COMMA = r"^[-+]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?|,\d+)([eE][-+]?\d+)?$"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY_AND_MONTH = r"^(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})[-/.](?:\d{4}|\d\d)(?:$|[ T,])"
_DATE = (
    rf"(?i)^(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{{4}}|\d\d\.\d\d\.\d\d"
    rf"|(\w{{3,9}}, )?(\d\d?[-. ]+{_MONTH}[-, ]+|{_MONTH} \d\d?(st|nd|rd|th)?,? )\d\d(\d\d)?)([ "
    r"T,]+\d\d?:.*)?$"
)
_SAMPLE = 500
_WIDE = 200
"""With more columns, a table is likely a bag of words, whose digits are read straight from the bytes."""


def typed(table: Table, column: int, options: Options) -> Cells:
    """A column as numbers, dates, truth values or lists where its cells are such, and otherwise as text."""
    cells = whole(table.columns[column])
    if not is_text(cells):
        return _plain(cells)
    if (numbers := _plain_numbers(table, cells, options)) is not None:
        return numbers
    text = table.text(column)
    folded = pc.utf8_lower(text)
    known = pc.if_else(pc.is_in(folded, GAPS), NO_TEXT, text)
    filled = known.drop_null()
    sample = filled.take(np.arange(0, len(filled), max(1, len(filled) // _SAMPLE)))
    if not len(sample) or _has_leading_zeros(sample):
        return text
    if pc.is_in(pc.utf8_lower(sample[:1]), pa.concat_arrays([_TRUE, _FALSE]))[0].as_py():
        truth, untruth = pc.is_in(folded, _TRUE), pc.is_in(folded, _FALSE)
        if pc.sum(truth).as_py() + pc.sum(untruth).as_py() == len(filled):
            return pc.if_else(pc.is_valid(known), truth, None)
    if _share(sample, _DATE) >= 0.9:
        return _mostly(table, column, known, _dates(table, column, known, options), "date") or text
    if _share(_bare(sample), f"{_WITH_COMMA}|{_WITH_POINT}") >= 0.7:
        values = _numbers(table, column, known, options)
        found = _mostly(table, column, known, pa.array(values, from_pandas=True), "number")
        return text if found is None else whole_if_exact(found)
    return text


def as_numbers(table: Table, column: int, options: Options) -> Array:
    """A column that must hold numbers. Gaps are NaN."""
    cells = whole(table.columns[column])
    numbers = _plain_numbers(table, cells, options) if is_text(cells) else _plain(cells)
    if numbers is not None and (pa.types.is_integer(numbers.type) or pa.types.is_floating(numbers.type)):
        return np.asarray(numbers.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    text = table.text(column)
    known = pc.if_else(pc.is_in(pc.utf8_lower(text), GAPS), NO_TEXT, text)
    values = _numbers(table, column, known, options)
    if len(bad := np.flatnonzero(np.isnan(values) & mask_of(pc.is_valid(known)))):
        raise InputError(
            f"{table.place(bad[0])}: {table.names[column]} is {text[bad[0]].as_py()!r}, which is not a "
            "number. "
            "Correct it, or pass --weight none."
        )
    return values


def as_series(cells: Cells) -> Any:
    """Typed cells as a column for pandas."""
    numeric = pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)
    if cells.type == pa.int8() and cells.null_count:  # thousands of masked columns would be slow
        cells = cells.cast(pa.float32())
    if pa.types.is_floating(cells.type) or (numeric and not cells.null_count):
        return cells.to_numpy(zero_copy_only=False)
    if numeric:
        kind: Any = pd.BooleanDtype() if pa.types.is_boolean(cells.type) else pd.Int64Dtype()
        kind = pd.UInt64Dtype() if cells.type == pa.uint64() else kind
        return cells.to_pandas(types_mapper=lambda _: kind)
    return cells.to_pandas()


def _plain(cells: Cells) -> Cells:
    kind = cells.type
    if pa.types.is_decimal(kind):
        return cells.cast(pa.float64())
    if pa.types.is_date(kind):
        return cells.cast(pa.timestamp("ms"))
    if pa.types.is_dictionary(kind):
        return pc.dictionary_encode(as_text(cells))
    return (
        cells
        if is_list(cells) or (pa.types.is_primitive(kind) and not pa.types.is_time(kind))
        else as_text(cells)
    )


def _plain_numbers(table: Table, cells: Cells, options: Options) -> Cells | None:
    """The quick way, for numbers as a program writes them."""
    may_be_thousands = options.decimal == "," or (table.separator == ";" and options.decimal is None)
    if cells.type != pa.string():
        cells = cells.cast(pa.string())
    if len(table.names) > _WIDE and len(cells) and not cells.null_count:
        _, offsets, data = cells.buffers()
        places = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
        digits = np.frombuffer(data, np.uint8)[places[0] : places[-1]] - ord("0")
        if len(digits) == len(cells) and digits.max() <= 9 and (places[1:] > places[:-1]).all():
            return pa.array(digits.view(np.int8))
    for kind in (pa.int64(),) if may_be_thousands else (pa.int64(), pa.float64()):
        try:
            numbers = cells[:20].cast(kind) and cells.cast(kind)
        except pa.ArrowInvalid:
            continue
        return None if _has_leading_zeros(cells) else whole_if_exact(numbers)
    return None


def _has_leading_zeros(text: Cells) -> bool:
    """Such as postal codes, which are names and not amounts."""
    return bool(pc.any(pc.match_substring_regex(text, r"^0(\d+|[xX]\w+)$")).as_py())


def _share(text: Cells, pattern: str) -> float:
    return float(pc.mean(pc.match_substring_regex(text, pattern)).as_py() or 0)


def _bare(text: Cells) -> Cells:
    """Without currency and percent signs, and without spaces or apostrophes between thousands."""
    text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    for pattern, replacement in (
        (r" ?(\p{Sc}|%|\b(USD|EUR|GBP|CHF)\b) ?", ""),
        (r"[ '’](\d{3})", r"\1"),
        (r"^\((.*)\)$", r"-\1"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _readings(text: Cells) -> tuple[Array, Array]:
    """Which cells are numbers with a decimal point, and which with a decimal comma."""
    return mask_of(pc.match_substring_regex(text, _WITH_POINT)), mask_of(
        pc.match_substring_regex(text, _WITH_COMMA)
    )


def _numbers(table: Table, column: int, text: Cells, options: Options) -> Array:
    text = _bare(text)
    point, comma = _readings(text)
    unclear = point & comma & mask_of(pc.match_substring_regex(text, "[.,]"))
    mark = options.decimal or _evident_mark(point, comma)
    if unclear.any() and mark is None:
        mark = _mark_of_table(table, column, text, unclear)
    comma = comma & (~point | (mark == ","))
    swapped = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
    spelt = pc.if_else(pa.array(comma), swapped, pc.replace_substring(text, ",", ""))
    values: Array = (
        pc.if_else(pa.array(point | comma), spelt, NO_TEXT).cast(pa.float64()).to_numpy(zero_copy_only=False)
    )
    return values


def _evident_mark(point: Array, comma: Array) -> str | None:
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return "." if points > commas else "," if commas > points else None


def _mark_of_table(table: Table, column: int, text: Cells, unclear: Array) -> str:
    """The decimal mark for cells such as 1,234, from the table's other columns or its separator."""
    others = [table.text(at, slice(0, _SAMPLE)) for at in range(min(len(table.names), 100))]
    if mark := _evident_mark(*_readings(_bare(pa.concat_arrays(others)))):
        return mark
    example = text[int(unclear.argmax())].as_py()
    if table.separator in ("", ",") or (table.separator != ";" and "." in example):
        return "."
    if unclear.sum() == len(text) - text.null_count:  # the readings differ by a unit, which never matters
        return "," if table.separator == ";" else "."
    raise InputError(
        f"{table.place(int(unclear.argmax()))}: {example} in the column {table.names[column]!r} may have a "
        "decimal mark or a thousands separator. Say which mark is decimal: --decimal , or --decimal ."
    )


def _dates(table: Table, column: int, text: Cells, options: Options) -> Cells:
    coded = pc.dictionary_encode(pc.if_else(pc.match_substring_regex(text, _DATE), text, NO_TEXT))
    spelt = coded.dictionary.to_pandas()
    day_first = _is_day_first(table, column, text, options)
    with warnings.catch_warnings(action="ignore"):  # pandas warns when it cannot guess one format for all
        dates = pd.to_datetime(spelt, errors="coerce", utc=True, dayfirst=day_first).dt.as_unit("us")
        if (odd := dates.isna()).any():
            rest = pd.to_datetime(spelt[odd], errors="coerce", utc=True, dayfirst=day_first, format="mixed")
            dates[odd] = rest.dt.as_unit("us")
    return pa.array(dates.dt.tz_localize(None)).take(coded.indices)


def _is_day_first(table: Table, column: int, text: Cells, options: Options) -> bool:
    if not (numeric := mask_of(pc.match_substring_regex(text, _DAY_AND_MONTH))).any():
        return False
    if options.day_first is not None:
        return options.day_first
    others = (table.text(at) for at in range(min(len(table.names), 100)) if is_text(table.columns[at]))
    for cells in itertools.chain([text], others):
        parts = pc.extract_regex(cells, _DAY_AND_MONTH).drop_null()
        first, second = (
            pc.max(parts.field(name).cast(pa.int8())).as_py() or 0 for name in ("first", "second")
        )
        if (first > 12) != (second > 12):
            return bool(first > 12)
    row = int(numeric.argmax())
    if re.match(r"\d+\.", example := text[row].as_py()):
        return True
    raise InputError(
        f"{table.place(row)}: the date {example} in the column {table.names[column]!r} may have the day or "
        "the "
        "month first, and the other dates do not settle it. Pass --day-first or --month-first."
    )


def _mostly(table: Table, column: int, text: Cells, parsed: Cells, kind: str) -> Cells | None:
    """``parsed``, if the cells that failed are stray ones and not categories such as "4+"."""
    failed = np.flatnonzero(mask_of(pc.is_valid(text)) & mask_of(pc.is_null(parsed)))
    if len(failed):
        share, distinct = len(failed) / (len(text) - text.null_count), pc.count_distinct(parsed).as_py()
        if share > (0.2 if distinct > 10 else 0.02):
            return None
        table.note(
            f"{table.names[column]} has {counted(len(failed), 'cell')} without a {kind}, taken as missing "
            f"({table.unit} {table.rows[failed[0]]}: {text[failed[0]].as_py()[:40]!r})"
        )
    return parsed
