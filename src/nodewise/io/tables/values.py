"""A table's columns in their own types."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, whole, whole_if_exact
from nodewise.data.columns import Role
from nodewise.data.features import in_role
from nodewise.data.values import Context, has_leading_zeros, interpret, required_numbers
from nodewise.errors import option
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, is_list, is_text
from nodewise.io.tables.table import Table

_WIDE = 200
"""With more columns, a table is likely a bag of words, whose digits are read straight from the bytes."""


def typed(table: Table, column: int, options: Options, role: Role | None = None) -> Cells:
    """A column as numbers, dates, truth values or lists where its cells are such, and otherwise as text.

    A ``role`` that the user chose decides instead.
    """
    cells = whole(table.columns[column])
    if role is not None and not is_list(cells):
        numeric = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
        if not (role == Role.NUMBER and (numeric or pa.types.is_boolean(cells.type))):
            return in_role(table.text(column), role, context_of(table, table.names[column], options))
    if not is_text(cells):
        return _plain(cells)
    if (numbers := _plain_numbers(table, cells, options)) is not None:
        return numbers
    return interpret(table.text(column), context_of(table, table.names[column], options))


def as_numbers(table: Table, column: int, options: Options, remedy: str | None = None) -> Array:
    """A column that must hold numbers, by default as weights. Gaps are NaN."""
    cells = whole(table.columns[column])
    numbers = _plain_numbers(table, cells, options) if is_text(cells) else _plain(cells)
    if numbers is not None and (pa.types.is_integer(numbers.type) or pa.types.is_floating(numbers.type)):
        return np.asarray(numbers.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    remedy = remedy or f"Correct it, or pass {option('weight', 'none')}."
    return required_numbers(table.text(column), context_of(table, table.names[column], options), remedy)


def context_of(table: Table, name: str, options: Options) -> Context:
    def texts(rows: slice) -> Iterator[Cells]:
        """Of a wide table, some columns, chosen by name so that their order changes nothing."""
        columns = (at for at, cells in enumerate(table.columns) if is_text(cells))
        return (table.text(at, rows) for at in sorted(columns, key=table.names.__getitem__)[:100])

    return Context(
        name,
        texts,
        table.place,
        table.note,
        table.separator,
        options.decimal,
        options.day_first,
    )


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
        return None if has_leading_zeros(cells) else whole_if_exact(numbers)
    return None
