"""The declared attributes of GraphML and GEXF, as typed columns."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute import memory
from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.io.tables.cells import as_text, locate, take

_TYPES = {
    **dict.fromkeys(["byte", "short", "int", "integer", "long", "biginteger"], pa.int64()),
    **dict.fromkeys(["float", "double", "bigdecimal"], pa.float64()),
    "boolean": pa.bool_(),
}
_ITEM = re.compile(r"""\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|([^,]*?))\s*(?:,|$)""", re.DOTALL)


@dataclass(frozen=True)
class Declared:
    name: str
    type: str = "string"
    """As GEXF spells it, such as ``double`` or ``liststring``."""
    default: str | None = None


def attribute_columns(
    declared: Mapping[str, Declared], rows: Array, keys: Cells, values: Cells, count: int
) -> dict[str, Cells]:
    """A column for each attribute, from values that each have a row and a key. Of several, the last counts.

    A key that was never declared stands for itself, as in Neo4j's exports.
    """
    declared = dict(declared)
    declared |= {key: Declared(key) for key in pc.unique(keys).drop_null().to_pylist() if key not in declared}
    # NetworkX declares a name once for each type that its values have.
    by_name: dict[str, list[Declared]] = {}
    for attribute in declared.values():
        by_name.setdefault(attribute.name, []).append(attribute)
    memory.require(16 * count * len(by_name), f"A table of {count:,} rows and {len(by_name):,} attributes")
    numbers = {name: at for at, name in enumerate(by_name)}
    column_of_key = np.array([*(numbers[attribute.name] for attribute in declared.values()), -1])
    columns = column_of_key[locate(keys, pa.array(declared, pa.string()))]
    order = np.argsort(columns, kind="stable")
    bounds = np.searchsorted(columns[order], np.arange(len(by_name) + 1))
    found = {}
    for at, (name, attributes) in enumerate(by_name.items()):
        own = order[bounds[at] : bounds[at + 1]]
        chosen = last_of_each(rows[own], own, count)
        cells = take(values, chosen)
        if default := next((attribute.default for attribute in attributes if attribute.default), None):
            cells = pc.if_else(chosen < 0, default, cells)
        kinds = {attribute.type.lower() for attribute in attributes}
        mixed = "double" if kinds <= _TYPES.keys() else "string"
        found[name] = in_type(cells, kinds.pop() if len(kinds) == 1 else mixed)
    return found


def last_of_each(rows: Array, items: Array, count: int) -> Array:
    """For each of ``count`` rows, the last of the items that belong to it, or -1."""
    chosen = np.full(count, -1)
    chosen[rows] = items
    return chosen


def spread(rows: Array, values: Cells, count: int) -> Cells:
    """A column from the values that some rows have. Of several, the first counts."""
    return take(values, last_of_each(rows[::-1], np.arange(len(rows))[::-1], count))


def in_type(cells: Cells, kind: str) -> Cells:
    """Text in its declared type. If a cell does not fit, all stay text, and are read like a table's."""
    text = as_text(cells)
    if kind.startswith(("list", "vector_")):
        lists = pa.array([cell and _items(cell) for cell in text.to_pylist()], pa.list_(pa.string()))
        items = in_type(lists.values, kind.removeprefix("list").removeprefix("vector_"))
        return pa.ListArray.from_arrays(lists.offsets, items, mask=lists.is_null())
    with suppress(ValueError):
        if _TYPES.get(kind) == pa.float64() and pc.any(pc.match_substring(text, "0x")).as_py():  # graph-tool
            return pa.array([cell and float.fromhex(cell) for cell in text.to_pylist()], pa.float64())
        return text.cast(_TYPES.get(kind, pa.string()))
    return text


def _items(cell: str) -> list[str]:
    """GEXF 1.3 writes ``[a, 'b']``; earlier versions part the items with bars, commas or semicolons."""
    if not (cell.startswith("[") and cell.endswith("]")):
        mark = next((mark for mark in "|;" if mark in cell), ",")
        return [item for item in cell.split(mark) if item.strip()]
    found = _ITEM.findall(cell[1:-1])
    items = (re.sub(r"""\\(["'\\])""", r"\1", double or single) or bare for double, single, bare in found)
    return [item for item in items if item.strip()]
