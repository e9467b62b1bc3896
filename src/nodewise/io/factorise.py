"""Numbering the distinct cells of long columns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.io.cells import Cells, whole


def factorise(parts: list[Cells]) -> tuple[Cells, Array]:
    """The distinct cells of columns of one type, and each cell's position among them (-1 for null)."""
    chunks = [chunk for part in parts for chunk in getattr(part, "chunks", [part])]
    coded = whole(pc.dictionary_encode(pa.chunked_array(chunks, parts[0].type)))
    return coded.dictionary, np.asarray(coded.indices.fill_null(-1).to_numpy())
