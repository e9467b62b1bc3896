"""Small operations on Arrow arrays."""

from typing import Any, TypeAlias

import pyarrow as pa

from nodewise.compute.types import Array

Cells: TypeAlias = Any
"""An Arrow array, whole or in chunks."""

NO_TEXT = pa.scalar(None, pa.string())


def whole(cells: Cells) -> Cells:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def whole_if_exact(numbers: Cells) -> Cells:
    try:
        return numbers.cast(pa.int64())
    except pa.ArrowException:
        return numbers


def mask_of(flags: Cells) -> Array:
    mask: Array = whole(flags).fill_null(False).to_numpy(zero_copy_only=False)
    return mask
