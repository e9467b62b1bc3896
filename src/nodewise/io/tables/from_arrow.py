"""Arrow's richer types as plain columns: UUIDs, decimals, structs and Spark's vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute import memory
from nodewise.data.arrow import Cells, mask_of, whole, whole_if_exact
from nodewise.data.features import distinct_names
from nodewise.errors import InputError
from nodewise.io.tables.cells import without_extension
from nodewise.io.tables.table import Table

_SPARK_VECTOR = ["type", "size", "indices", "values"]
_WIDEST_VECTOR = 4096


def from_arrow(origin: str, arrow: Any, rows: Any = None, in_memory: bool = False) -> Table:
    notes: list[str] = []
    given = zip(arrow.column_names, arrow.columns, strict=True)
    pairs = [pair for name, cells in given for pair in _plain(origin, name, cells, notes)]
    rows = range(1, len(arrow) + 1) if rows is None else rows
    names, columns = distinct_names(name for name, _ in pairs), [cells for _, cells in pairs]
    return Table(origin, names, columns, rows, in_memory=in_memory, notes=notes)


def _plain(origin: str, name: str, cells: Cells, notes: list[str]) -> Iterator[tuple[str, Cells]]:
    cells = without_extension(cells)
    if not pa.types.is_struct(cells.type):
        yield name, whole_if_exact(cells) if pa.types.is_decimal(cells.type) else cells
    elif set(cells.type.names) == set(_SPARK_VECTOR):
        yield name, _spark_vectors(f"{origin}: {name}", whole(cells), notes)
    else:
        for field, inner in zip(cells.type.names, cells.flatten(), strict=True):
            yield from _plain(origin, f"{name}.{field}", inner, notes)


def _spark_vectors(place: str, cells: Cells, notes: list[str]) -> Cells:
    """Each row is dense, with all its values, or sparse, with its size and some values at their indices."""
    kinds, sizes, indices, values = (pc.struct_field(cells, name) for name in _SPARK_VECTOR)
    is_sparse, lengths = mask_of(pc.equal(kinds, 0)), pc.list_value_length(values).fill_null(0).to_numpy()
    width = int(np.where(is_sparse, sizes.fill_null(0).to_numpy(), lengths).max(initial=0))
    rows, numbers = np.repeat(np.arange(len(cells)), lengths), np.asarray(values.flatten(), float)
    columns = np.arange(len(rows)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    listed = np.asarray(indices.filter(is_sparse).flatten())
    if len(listed) != is_sparse[rows].sum() or not ((listed >= 0) & (listed < width)).all():
        raise InputError(
            f"{place} has sparse vectors whose indices do not fit their values. Export it again."
        )
    columns[is_sparse[rows]] = listed
    if width > _WIDEST_VECTOR and is_sparse.any():
        notes.append(f"{place} has sparse vectors of {width:,} places, read as the places that are not 0")
        offsets = np.searchsorted(rows[numbers != 0], np.arange(len(cells) + 1))
        return pa.LargeListArray.from_arrays(offsets, columns[numbers != 0], mask=cells.is_null())
    memory.require(16 * len(cells) * width, f"{place}, with {width:,} numbers a row,")
    dense = np.zeros((len(cells), width))
    dense[rows, columns] = numbers
    return pa.LargeListArray.from_arrays(
        np.arange(len(cells) + 1) * width, dense.ravel(), mask=cells.is_null()
    )
