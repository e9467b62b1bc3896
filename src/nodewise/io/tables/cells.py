"""Columns of cells as text: ids and labels as typed, and how they are matched."""

import datetime
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import NO_TEXT, Cells, mask_of, whole, whole_if_exact
from nodewise.data.columns import as_arrow

FORMULA_START = r"'*[=+\-@\t\r]"
_AS_FLOAT = r"^-?\d+\.0+$"


def is_text(cells: Cells) -> bool:
    return bool(cells.type in (pa.string(), pa.large_string(), pa.string_view()))


def is_list(cells: Cells) -> bool:
    return hasattr(cells.type, "value_field")


def cells_of(values: Iterable[Any]) -> Cells:
    """Python or pandas values as one array. Values of mixed types become text."""
    series = values if isinstance(values, pd.Series) else pd.Series(list(values), dtype=object)
    try:
        return without_extension(whole(pa.array(series, from_pandas=True)))
    except (pa.ArrowException, OverflowError, TypeError):
        return as_arrow(series.astype(object))


def without_extension(cells: Cells) -> Cells:
    """UUIDs as text, and Arrow's other extension types as what stores them."""
    if isinstance(cells.type, pa.BaseExtensionType):
        cells = whole(cells).storage
    if cells.type != pa.binary(16):  # as which older versions of Arrow read Parquet's UUIDs
        return cells
    cells = whole(cells)
    digits = np.frombuffer(b"".join(cells.fill_null(bytes(16)).to_pylist()).hex().encode(), np.uint8)
    spelt = np.insert(digits.reshape(-1, 32), [8, 12, 16, 20], ord("-"), axis=1)
    return pa.array(np.ascontiguousarray(spelt).view("S36").ravel(), mask=mask_of(cells.is_null())).cast(
        pa.string()
    )


def as_text(cells: Cells, unescape: bool = False) -> Cells:
    """Trimmed text, null where empty. ``unescape`` removes the apostrophe that disarms a formula."""
    cells = whole(cells)
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.dictionary, unescape).take(cells.indices)
    cells = (
        whole_if_exact(cells)
        if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)
        else cells
    )
    if is_text(cells) or pa.types.is_integer(cells.type) or pa.types.is_null(cells.type):
        cells = cells.cast(pa.string())
    else:
        cells = pa.array([spell(value) for value in cells.to_pylist()], pa.string())
    cells = pc.utf8_trim_whitespace(cells)
    if unescape and pc.any(pc.starts_with(cells, "'")).as_py():
        cells = pc.replace_substring_regex(cells, f"^'({FORMULA_START})", r"\1")
    return pc.if_else(pc.equal(cells, ""), NO_TEXT, cells)


def spell(value: Any) -> str | None:
    """A value as it would be typed: 7.0 is 7, which a spreadsheet or a gap turned into a float."""
    if isinstance(value, float | np.floating):
        return None if value != value else str(value).removesuffix(".0")
    if isinstance(value, Decimal):
        return f"{value:f}".rstrip("0").removesuffix(".") if "." in f"{value:f}" else f"{value:f}"
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else str(value)


def spell_for_output(value: Any) -> str | None:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "; ".join(map(str, value)) if isinstance(value, list) else spell(value)


def spelt_like(text: Cells, known: Cells) -> Cells:
    """Ids that all end in .0 where the ``known`` ones are whole numbers, or the reverse, in the known way.

    pandas writes 7.0 for 7 throughout a column that has a gap.
    """

    def are_all(cells: Cells, pattern: str) -> bool:
        return all(pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in (cells[:1000], cells))

    if are_all(text, _AS_FLOAT) and not pc.any(pc.match_substring_regex(known, _AS_FLOAT)).as_py():
        return pc.replace_substring_regex(text, r"\.0+$", "")
    if are_all(known, r"^-?\d+\.0$") and are_all(text, r"^-?\d+$"):
        return pc.binary_join_element_wise(text, ".0", "")
    return text


def are_integers(text: Cells) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, r"^-?\d{1,18}$")).as_py())


def keys_of(text: Cells) -> Cells:
    """What ids are compared by. An accent is the same whether or not it is stored as its own character."""
    return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFD")


def locate(wanted: Cells, among: Cells) -> Array:
    """The first position of each wanted text, or -1."""
    found: Array = pc.index_in(keys_of(wanted), keys_of(among), skip_nulls=True).fill_null(-1).to_numpy()
    return found


def group(text: Cells) -> tuple[Array, Array]:
    """A number for each distinct text (-1 for none), in order of appearance, and where each first stands."""
    coded = pc.dictionary_encode(keys_of(text))
    codes = coded.indices.fill_null(-1).to_numpy()
    first = np.empty(len(coded.dictionary) + 1, np.intp)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return codes, first[:-1]


def take(cells: Cells, rows: Array) -> Cells:
    """``cells[rows]``, null where a row is -1."""
    return cells.take(pa.array(rows, mask=rows < 0))


def examples(text: Cells, count: int = 3) -> str:
    shown = [repr(value[:40]) for value in text[: count + 1].to_pylist() if value is not None]
    return ", ".join(shown[:count]) + (", ..." if len(text) > count else "")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
