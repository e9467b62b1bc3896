"""Conditions on a table's rows, such as ``kind=road`` and ``score>=700``."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import mask_of
from nodewise.errors import InputError, did_you_mean, option
from nodewise.io.options import Options
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import as_numbers, typed

_SIGN = re.compile(r"<=|>=|!=|<>|==|[=<>]")
_SYNONYMS = {"==": "=", "<>": "!="}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Condition(NamedTuple):
    column: str
    sign: str
    value: str

    @staticmethod
    def parse(text: str, names: Sequence[str], keyword: str) -> "Condition":
        """Split at the first sign, unless that is part of one of the columns' ``names``."""
        readings = [
            Condition(
                text[: sign.start()].strip(), _SYNONYMS.get(sign[0], sign[0]), text[sign.end() :].strip()
            )
            for sign in _SIGN.finditer(text)
        ]
        if not readings:
            raise InputError(
                f"{option(keyword)} takes a column, one of = != < <= > >=, and a value, not {text!r}."
            )
        known = {name.casefold() for name in names}
        return next((one for one in reversed(readings) if one.column.casefold() in known), readings[0])


def rows_where(table: Table, conditions: Sequence[str], keyword: str, options: Options) -> Array:
    """The rows that meet the conditions. Those with ``=`` on one column are alternatives; others all hold."""
    chosen, misses = rows_meeting(table, conditions, keyword, options)
    require_rows(table.origin, conditions, keyword, int(chosen.sum()), [misses])
    return chosen


def require_rows(
    origin: str, conditions: Sequence[str], keyword: str, count: int, misses: Sequence[Mapping[str, str]]
) -> None:
    """``count`` rows meet the conditions. ``misses`` has those of each part of the table."""
    for text, message in misses[0].items():
        if all(text in part for part in misses):
            raise InputError(message)
    if not count:
        raise InputError(f"{origin}: no row meets {' and '.join(conditions)}. Change {option(keyword)}.")


def rows_meeting(
    table: Table, conditions: Sequence[str], keyword: str, options: Options
) -> tuple[Array, dict[str, str]]:
    """A mask as in ``rows_where``, and a message for each condition whose value no row has."""
    alternatives: dict[int, Array] = {}
    required, misses = [], {}
    for text in conditions:
        name, sign, value = Condition.parse(text, table.names, keyword)
        column = table.find(name, keyword)
        if sign in _ORDER:
            required.append(_ORDER[sign](*_measured(table, column, value, options, option(keyword, text))))
            continue
        equal, is_measured = _equal(table, column, value, options)
        # A misspelt word after != would keep the very rows that were to go.
        if not equal.any() and (sign == "=" or (value and not is_measured)):
            hint = did_you_mean(value, pc.unique(table.text(column).drop_null())[:1000].to_pylist())
            misses[text] = (
                f"{table.origin}: no row has {table.names[column]}={value} ({option(keyword)}). {hint}"
            )
        if sign == "=":
            alternatives[column] = equal | alternatives.get(column, False)
        else:
            required.append(~equal)
    return np.logical_and.reduce([*alternatives.values(), *required]), misses


def _equal(table: Table, column: int, value: str, options: Options) -> tuple[Array, bool]:
    """The cells that equal the value, as text or else as a number or date, and whether it was the latter."""
    equal = mask_of(pc.equal(pc.utf8_lower(table.text(column).fill_null("")), pc.utf8_lower(value)))
    try:
        # Codes such as 007 are text, and long whole numbers would lose digits.
        if re.fullmatch(r".{0,15}\d.{0,14}", value) and not re.fullmatch(r"-?\d{16,}", value):
            kind = typed(table.take(slice(1000)), column, options).type
            if not pa.types.is_string(kind):
                return equal | operator.eq(*_measured(table, column, value, options, "")), True
    except InputError:
        pass
    return equal, False


def _measured(table: Table, column: int, value: str, options: Options, given: str) -> tuple[Array, Any]:
    """The column and the value as numbers, or as dates. Gaps compare false."""
    table = replace(table, notes=[])
    # The value stands beside the column's cells, so that they settle its decimal mark or order of days.
    cells, spelt = typed(table, column, options), table.text(column)
    beside = Table(
        given,
        [table.names[column], ""],
        [pa.array([value], pa.string()), spelt],
        range(1, 2),
        separator=table.separator,
    )
    if not pa.types.is_timestamp(cells.type):
        values = as_numbers(table, column, options, f"{given} compares numbers or dates.")
        try:
            bound = as_numbers(beside, 0, options)[0]
        except InputError:
            bound = np.nan
        if np.isnan(bound):
            raise InputError(f"{given}: {table.names[column]} holds numbers. Give one, such as 1234.5.")
        return values, bound
    if not pa.types.is_timestamp((moment := typed(beside, 0, options)).type):
        raise InputError(f"{given}: {table.names[column]} holds dates. Give one, such as 2024-01-31.")
    unit = "datetime64[us]" if ":" in value else "datetime64[D]"  # a date stands for its whole day
    dates, bounds = (part.to_numpy(zero_copy_only=False).astype(unit) for part in (cells, moment))
    return dates, bounds[0]
