"""Sparse matrix times a block of columns, in float32: the operation that everything else waits for."""

import math

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows import disk
from nodewise.compute.rows.simd import row_sum
from nodewise.compute.rows.threads import balanced_spans, in_parallel, thread_count
from nodewise.compute.types import Array, Sparse

_sum_64, _sum_32, _sum_16 = row_sum(64, ahead=12), row_sum(32, ahead=16), row_sum(16, ahead=24)
_sum_8, _sum_4, _sum_2, _sum_1 = (row_sum(lanes, ahead=48) for lanes in (8, 4, 2, 1))
_ONES = np.empty(0, np.float32)
_WORK_A_TASK = 500_000
BFLOAT16 = np.dtype([("bfloat16", np.uint16)])
"""The upper half of a float32: its whole range, with 8 significant bits. A product may take such a block."""


@kernel
def _multiply(indptr: Array, indices: Array, weights: Array, block: Array, out: Array) -> None:
    width = block.shape[1]
    for row in range(len(out)):
        first, last = indptr[row], indptr[row + 1]
        # The last tile overlaps the one before it, so one kernel serves every width.
        if width >= 64:
            for column in range(0, width, 64):
                _sum_64(indices, weights, first, last, block, min(column, width - 64), out, row)
        elif width >= 32:
            for column in range(0, width, 32):
                _sum_32(indices, weights, first, last, block, min(column, width - 32), out, row)
        elif width >= 16:
            for column in range(0, width, 16):
                _sum_16(indices, weights, first, last, block, min(column, width - 16), out, row)
        elif width >= 8:
            for column in range(0, width, 8):
                _sum_8(indices, weights, first, last, block, min(column, width - 8), out, row)
        elif width >= 4:
            for column in range(0, width, 4):
                _sum_4(indices, weights, first, last, block, min(column, width - 4), out, row)
        elif width >= 2:
            for column in range(0, width, 2):
                _sum_2(indices, weights, first, last, block, min(column, width - 2), out, row)
        elif width == 1:
            _sum_1(indices, weights, first, last, block, 0, out, row)


def as_operand(block: Array) -> Array:
    """The block as a product reads it."""
    return np.ascontiguousarray(block, BFLOAT16 if block.dtype == BFLOAT16 else np.float32)


def _read_only(array: Array) -> Array:
    # Numba compiles writable and read-only arrays apart: always pass the same kind.
    view = array.view()
    view.flags.writeable = False
    return view


def product_of_rows(matrix: Sparse, block: Array, span: range, out: Array | None = None) -> Array:
    """``matrix[span] @ block`` on the calling thread. ``block`` may have any number of axes."""
    if matrix.shape[1] != len(block):
        raise ValueError(f"cannot multiply a {matrix.shape} matrix by {len(block)} rows")
    if out is None:
        out = np.empty((len(span), *block.shape[1:]), np.float32)
    width = math.prod(block.shape[1:])
    weights = _ONES if matrix.data.strides == (0,) and (matrix.data[:1] == 1).all() else matrix.data
    block = as_operand(block).reshape(len(block), width)
    _multiply(
        _read_only(matrix.indptr[span.start : span.stop + 1]),
        _read_only(matrix.indices),
        _read_only(np.ascontiguousarray(weights, np.float32)),
        _read_only(block.view(np.uint16) if block.dtype == BFLOAT16 else block),
        out.reshape(len(span), width),
    )
    return out


def product(matrix: Sparse, block: Array) -> Array:
    """``matrix @ block`` in float32, on all threads."""
    if matrix.dtype != np.float32:
        matrix = matrix.astype(np.float32)
    work = matrix.nnz * max(1, math.prod(block.shape[1:]) // 8)
    parts = min(8 * thread_count(), work // _WORK_A_TASK) if work > _WORK_A_TASK else 1
    spans = balanced_spans(matrix.indptr, parts) if parts > 1 else [range(matrix.shape[0])]
    with disk.in_memory(as_operand(block)) as held:
        out = disk.new_block((matrix.shape[0], *block.shape[1:]))
        list(
            in_parallel(lambda span: product_of_rows(matrix, held, span, out[span.start : span.stop]), spans)
        )
    return disk.filled(out)
