"""Numbers, dates and truth values in the spellings that people use, in files and frames alike."""

import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import NO_TEXT, Cells, mask_of, whole_if_exact
from nodewise.data.codes import Named, named_as
from nodewise.data.spelling import MISSING
from nodewise.errors import InputError, option

GAPS = pa.array([*MISSING, "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "<na>", "nat"])
TRUE, FALSE = pa.array(["true", "yes", "wahr", "vrai"]), pa.array(["false", "no", "falsch", "faux"])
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


class UnclearDateError(InputError):
    """Nothing tells whether the day or the month comes first."""


@dataclass(frozen=True)
class Context:
    """What surrounds a column: it settles cells that can be read in two ways, and hears of odd ones."""

    name: str
    table: Callable[[slice], Iterable[Cells]]
    """Some rows of the text columns of its table."""
    place: Callable[[int], str]
    """Where a row stands, for a message."""
    note: Callable[[str], None]
    separator: str = ""
    """Between the cells, if they come from delimited text."""
    decimal: str | None = None
    day_first: bool | None = None

    @staticmethod
    def alone(name: str, place: Callable[[int], str] = "row {}".format) -> "Context":
        """For values that stand in no table."""
        return Context(name, lambda _: (), place, lambda _: None)


def interpret(text: Cells, context: Context) -> Cells:
    """Trimmed text as numbers, dates or truth values if its cells are such, and otherwise as it is."""
    folded = pc.utf8_lower(text)
    known = without_gaps(text)
    filled = known.drop_null()
    sample = filled.take(np.arange(0, len(filled), max(1, len(filled) // _SAMPLE)))
    if not len(sample) or has_leading_zeros(sample):
        return text
    if pc.is_in(pc.utf8_lower(sample[:1]), pa.concat_arrays([TRUE, FALSE]))[0].as_py():
        truth, untruth = pc.is_in(folded, TRUE), pc.is_in(folded, FALSE)
        if pc.sum(truth).as_py() + pc.sum(untruth).as_py() == len(filled):
            return pc.if_else(pc.is_valid(known), truth, None)
    if _share(sample, _DATE) >= 0.9:
        return _mostly(known, _dates(known, context), "date", context) or text
    if _share(_bare(sample), f"{_WITH_COMMA}|{_WITH_POINT}") >= 0.7:
        values = numbers_in(known, context)
        if named_as(context.name) == Named.CODE and np.isfinite(values).sum() < len(filled):
            return text  # 98101-1234 is a postcode like the others, and no stray cell
        found = _mostly(known, pa.array(values, from_pandas=True), "number", context)
        return text if found is None else whole_if_exact(found)
    return text


def required_numbers(text: Cells, context: Context, remedy: str, finite: bool = False) -> Array:
    """Text that must be numbers. Gaps are NaN, and any other cell is an error that ends in ``remedy``."""
    known = without_gaps(text)
    values = numbers_in(known, context)
    _refuse_unread(known, ~np.isfinite(values) if finite else np.isnan(values), "number", context, remedy)
    return values


def required_dates(text: Cells, context: Context, remedy: str) -> Cells:
    """Text that must be dates, so that 2024, 2024-01 and 20240131 are such too."""
    known = spelt = without_gaps(text)
    for pattern, in_full in (
        (r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"),
        (r"^(\d{4})[-/]?(\d\d)$", r"\1-\2-01"),
        (r"^(\d{4})$", r"\1-01-01"),
    ):
        spelt = pc.replace_substring_regex(spelt, pattern, in_full)
    dates = _dates(spelt, context)
    _refuse_unread(known, mask_of(pc.is_null(dates)), "date", context, remedy)
    return dates


def _refuse_unread(text: Cells, unread: Array, kind: str, context: Context, remedy: str) -> None:
    if len(bad := np.flatnonzero(unread & mask_of(pc.is_valid(text)))):
        raise InputError(
            f"{context.place(bad[0])}: {context.name} is {text[bad[0]].as_py()[:60]!r}, which is not a "
            f"{kind}. {remedy}"
        )


def without_gaps(text: Cells) -> Cells:
    """Null for NA, #DIV/0! and the like."""
    return pc.if_else(pc.is_in(pc.utf8_lower(text), GAPS), NO_TEXT, text)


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


def has_leading_zeros(text: Cells) -> bool:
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


def numbers_in(text: Cells, context: Context) -> Array:
    """Each cell's number, or NaN."""
    text = _bare(text)
    point, comma = _readings(text)
    unclear = point & comma & mask_of(pc.match_substring_regex(text, "[.,]"))
    mark = context.decimal or _evident_mark(point, comma)
    if unclear.any() and mark is None:
        mark = _mark_of_table(text, unclear, context)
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


def _mark_of_table(text: Cells, unclear: Array, context: Context) -> str:
    """The decimal mark for cells such as 1,234, from the table's other columns or its separator."""
    others = [text[:0], *context.table(slice(0, _SAMPLE))]
    if mark := _evident_mark(*_readings(_bare(pa.concat_arrays(others)))):
        return mark
    example = text[int(unclear.argmax())].as_py()
    if context.separator in ("", ",") or (context.separator != ";" and "." in example):
        return "."
    if unclear.sum() == len(text) - text.null_count:  # the readings differ by a unit, which never matters
        return "," if context.separator == ";" else "."
    raise InputError(
        f"{context.place(int(unclear.argmax()))}: {example} in the column {context.name!r} may have a "
        "decimal mark or a thousands separator. "
        f"Say which mark is decimal: {option('decimal', ',')} or {option('decimal', '.')}"
    )


def _dates(text: Cells, context: Context) -> Cells:
    coded = pc.dictionary_encode(pc.if_else(pc.match_substring_regex(text, _DATE), text, NO_TEXT))
    spelt = coded.dictionary.to_pandas()
    day_first, year_first = _is_day_first(text, context), spelt.str.match(r"\d{4}")
    with warnings.catch_warnings(action="ignore"):  # pandas warns when it cannot guess one format for all
        # ISO dates go first, since pandas would swap their day and month too.
        dates = pd.to_datetime(
            spelt.where(year_first), errors="coerce", utc=True, format="ISO8601"
        ).dt.as_unit("us")
        for layout in (None, "mixed"):
            if (odd := dates.isna() & ~(year_first & day_first)).any():
                rest = pd.to_datetime(
                    spelt[odd], errors="coerce", utc=True, dayfirst=day_first, format=layout
                )
                dates[odd] = rest.dt.as_unit("us")
    return pa.array(dates.dt.tz_localize(None)).take(coded.indices)


def _is_day_first(text: Cells, context: Context) -> bool:
    if not (numeric := mask_of(pc.match_substring_regex(text, _DAY_AND_MONTH))).any():
        return False
    if context.day_first is not None:
        return context.day_first
    # Its own dates decide; failing that, the table's, if they agree.
    for columns in ([text], context.table(slice(None))):
        if len(orders := {_evident_order(cells) for cells in columns} - {None}) == 1:
            return bool(orders.pop())
    row = int(numeric.argmax())
    if re.match(r"\d+\.", example := text[row].as_py()):
        return True
    raise UnclearDateError(
        f"{context.place(row)}: the date {example} in the column {context.name!r} may have the day or the "
        "month first, and the other dates do not settle it. "
        f"Pass {option('day_first', True)} or {option('day_first', False)}."
    )


def _evident_order(text: Cells) -> bool | None:
    """Whether the day comes first, if a day after the 12th tells."""
    parts = pc.extract_regex(text, _DAY_AND_MONTH).drop_null()
    first, second = (pc.max(parts.field(name).cast(pa.int8())).as_py() or 0 for name in ("first", "second"))
    return bool(first > 12) if (first > 12) != (second > 12) else None


def _mostly(text: Cells, parsed: Cells, kind: str, context: Context) -> Cells | None:
    """``parsed``, if the cells that failed are stray ones and not categories such as "4+"."""
    failed = np.flatnonzero(mask_of(pc.is_valid(text)) & mask_of(pc.is_null(parsed)))
    if len(failed):
        share, distinct = len(failed) / (len(text) - text.null_count), pc.count_distinct(parsed).as_py()
        if share > (0.2 if distinct > 10 else 0.02):
            return None
        context.note(
            f"{context.name} has {len(failed):,} cell{'s' * (len(failed) > 1)} without a {kind}, "
            f"taken as missing ({context.place(failed[0]).rpartition(', ')[2]}: "
            f"{text[failed[0]].as_py()[:40]!r})"
        )
    return parsed
