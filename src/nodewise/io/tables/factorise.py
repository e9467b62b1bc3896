"""Numbering the distinct cells of long columns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.factorise import number_texts
from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, whole
from nodewise.io.tables.cells import as_text, group, is_text, keys_of

WORTH_COMPILING = 2_000_000


def number_ids(parts: list[Cells], unescape: bool = False) -> tuple[Cells, Array]:
    """The distinct ids, and each cell's position among them. Only the distinct cells need cleaning."""
    distinct, codes = factorise(parts)
    text = as_text(distinct, unescape)
    if is_text(distinct) and text.equals(distinct.cast(text.type)) and keys_of(text) is text:
        return text, codes
    merged, first = group(text)
    return text.take(first), np.r_[merged, -1].astype(np.int32)[codes]


def factorise(parts: list[Cells]) -> tuple[Cells, Array]:
    """The distinct cells of columns of one type, and each cell's position among them.

    A null cell gets -1, or the position of an empty text.
    """
    cells = pa.chunked_array(
        [chunk for part in parts for chunk in getattr(part, "chunks", [part])], parts[0].type
    )
    if len(cells) >= WORTH_COMPILING and cells.type in (pa.string(), pa.large_string()):
        offsets, data, codes = number_texts([_buffers(chunk) for chunk in cells.chunks if len(chunk)])
        return pa.LargeStringArray.from_buffers(
            len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data)
        ), codes
    coded = whole(pc.dictionary_encode(cells))
    return coded.dictionary, np.asarray(coded.indices.fill_null(-1).to_numpy())


def _buffers(chunk: Cells) -> tuple[Array, Array]:
    chunk = (chunk.fill_null("") if chunk.null_count else chunk).cast(pa.string())
    _, offsets, data = chunk.buffers()
    return np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset), np.frombuffer(
        data or b"", np.uint8
    )
