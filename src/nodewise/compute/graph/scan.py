"""One pass over a square CSR matrix that tells what must be done to make it an adjacency matrix."""

from typing import NamedTuple

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.threads import balanced_spans, in_parallel
from nodewise.compute.types import Array, Sparse


class Scan(NamedTuple):
    tidy: bool
    """Sorted, with no repeated entry and no loop."""
    symmetric: bool


@kernel
def _scan(indptr: Array, indices: Array, bits: Array, start: int, stop: int) -> tuple[int, int]:
    faults = 0
    imbalance = np.uint64(0)
    for row in range(start, stop):
        previous = -1
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = indices[entry]
            faults += (column <= previous) | (column == row)
            previous = column
            # An entry and its mirror image hash alike, so in a symmetric matrix they cancel.
            mixed = (np.uint64(min(row, column)) << np.uint64(32)) | np.uint64(max(row, column))
            mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(
                bits[entry]
            )
            mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
            mixed ^= mixed >> np.uint64(32)
            imbalance += mixed if row < column else np.uint64(0) - mixed
    return faults, imbalance  # type: ignore[return-value]


def scan(matrix: Sparse) -> Scan:
    """Check order, loops and symmetry without a transpose. Symmetry is judged by a 64-bit checksum."""
    bits = matrix.data.view(f"u{matrix.data.itemsize}")
    spans = balanced_spans(matrix.indptr, 1 + matrix.nnz // 2_000_000)
    found = list(in_parallel(lambda s: _scan(matrix.indptr, matrix.indices, bits, s.start, s.stop), spans))
    return Scan(not any(faults for faults, _ in found), sum(int(part) for _, part in found) % 2**64 == 0)
