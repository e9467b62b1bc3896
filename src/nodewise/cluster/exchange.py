"""What passes between workers in a product: only the rows that an edge needs, in half the bytes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from nodewise.compute.jit import kernel
from nodewise.compute.rows.disk import aligned_empty
from nodewise.compute.rows.product import BFLOAT16
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Sparse

_MOST_COLUMNS_EXACT = 2
"""Such narrow blocks are degrees, counts and moments, and cost little."""
_ROWS_A_TASK = 65_536


class Message(NamedTuple):
    """Rows of a block. Labels start out as nearly all zeros, so those rows may be left out."""

    count: int  # type: ignore[assignment]
    values: Array
    places: Array | None = None


def needed_rows(graph: Sparse, bounds: Array) -> list[Array]:
    """For each partition, those of its rows that these rows of the graph lead to."""
    used = np.zeros(graph.shape[1], bool)
    used[graph.indices] = True
    return [np.flatnonzero(part).astype(np.int32) for part in np.split(used, bounds[1:-1])]


def tile(graph: Sparse, needed: list[Array], sources: Sequence[int], bounds: Array) -> Sparse:
    """The graph's columns for the needed rows of some partitions, in the order of ``stacked_rows``."""
    columns = np.concatenate([needed[source] + bounds[source] for source in sources])
    if len(columns) == graph.shape[1]:
        indices, indptr, weights = graph.indices, graph.indptr, graph.data
    else:
        places = np.full(graph.shape[1], -1, graph.indices.dtype)
        places[columns] = np.arange(len(columns))
        indices, indptr, weights = places[graph.indices], graph.indptr, graph.data
        if not (kept := indices >= 0).all():
            indptr = np.r_[0, np.cumsum(kept)][indptr].astype(indptr.dtype)
            indices, weights = indices[kept], weights[kept]
    part = sp.csr_array((graph.shape[0], len(columns)), dtype=np.float32)
    part.indices, part.indptr = indices, indptr
    part.data = np.broadcast_to(np.float32(1), weights.shape) if (weights == 1).all() else weights
    return part


def packed(part: Array, rows: Array) -> Message:
    values = _rounded(part, rows)
    some = values[:: 1 + len(values) // 1000].reshape(-1, _width(part) or 1)
    if 2 * np.count_nonzero(some.any(axis=1)) >= len(some):
        return Message(len(rows), values)
    places = np.flatnonzero(values.reshape(len(rows), -1).any(axis=1)).astype(np.int32)
    return Message(len(rows), values[places], places)


def stacked_rows(sources: Sequence[Message | tuple[Array, Array]]) -> Array:
    """The rows of other partitions' messages, and of this one's own part, as one block to multiply by.

    Its own are rounded too, so that no result depends on where a node lives.
    """
    counts = [source.count if isinstance(source, Message) else len(source[1]) for source in sources]
    like = sources[0].values if isinstance(sources[0], Message) else sources[0][0]
    block = aligned_empty((sum(counts), *like.shape[1:]), _on_the_wire(like))
    for source, out in zip(sources, np.split(block, np.cumsum(counts)[:-1]), strict=True):
        if not isinstance(source, Message):
            _rounded(*source, out)
        elif source.places is None:
            out[:] = source.values
        else:
            out[:] = 0
            out[source.places] = source.values
    return block.view(BFLOAT16) if block.dtype == np.uint16 else block


def _width(part: Array) -> int:
    return math.prod(part.shape[1:])


def _on_the_wire(part: Array) -> type:
    return np.float32 if _width(part) <= _MOST_COLUMNS_EXACT else np.uint16


def _rounded(part: Array, rows: Array, out: Array | None = None) -> Array:
    into = np.empty((len(rows), *part.shape[1:]), _on_the_wire(part)) if out is None else out
    if into.dtype == np.float32:
        into[:] = part[rows]
        return into
    bits = np.ascontiguousarray(part, np.float32).reshape(len(part), -1).view(np.uint32)
    flat, rows = into.reshape(len(rows), _width(part)), rows.view()
    bits.flags.writeable = rows.flags.writeable = False  # or Numba would compile once for each kind
    pieces = [slice(start, start + _ROWS_A_TASK) for start in range(0, len(rows), _ROWS_A_TASK)]
    list(in_parallel(lambda piece: _to_bfloat16(bits, rows[piece], flat[piece]), pieces))
    return into


@kernel
def _to_bfloat16(bits: Array, rows: Array, out: Array) -> None:
    """To the nearest, and ties to even. float16 would lose the tiny amounts that reach far nodes."""
    for at in range(len(rows)):
        row, into = bits[rows[at]], out[at]
        for column in range(len(row)):
            word = row[column]
            into[column] = (
                np.uint32(word + np.uint32(0x7FFF) + ((word >> np.uint32(16)) & np.uint32(1))) >> 16
            )
