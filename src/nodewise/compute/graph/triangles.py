"""Triangles through each node, each found once from its corner of lowest degree."""

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.simd import prefetch
from nodewise.compute.rows.threads import balanced_spans, in_parallel, thread_count
from nodewise.compute.types import Array, Sparse

_AHEAD = 16


@kernel
def _orient(
    indptr: Array,
    indices: Array,
    doubled: Array,
    rank: Array,
    start: int,
    stop: int,
    bounds: Array,
    up: Array,
) -> None:
    """Keep the links that lead to a higher rank, as 2 x node + doubled, packed from the span's start."""
    kept = np.uint64(indptr[start])
    for node in range(start, stop):
        bounds[node, 0] = kept
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            other = np.uint32(indices[entry])
            up[kept] = 2 * other + (doubled[entry] if len(doubled) else 0)
            kept += np.uint64((rank[other] > rank[node]) | ((rank[other] == rank[node]) & (other > node)))
        bounds[node, 1] = kept


@kernel
def _count(bounds: Array, up: Array, first: int, stride: int) -> Array:
    one = np.uint32(1)
    found, marks = np.zeros(len(bounds), np.int64), np.zeros(len(bounds), np.uint8)
    for block in range(256 * first, len(bounds), 256 * stride):
        for node in range(block, min(block + 256, len(bounds))):
            mine = range(np.uint64(bounds[node, 0]), np.uint64(bounds[node, 1]))
            for entry in mine:
                marks[up[entry] >> one] = 1 + (up[entry] & one)
            for entry in mine:
                prefetch(bounds, 2 * (up[entry + np.uint64(2 * _AHEAD)] >> one))
                coming = up[entry + np.uint64(_AHEAD)] >> one
                prefetch(up, bounds[coming, 0])
                prefetch(up, bounds[coming, 1])
                second = up[entry] >> one
                for onward in range(np.uint64(bounds[second, 0]), np.uint64(bounds[second, 1])):
                    third = up[onward] >> one
                    if marks[third]:
                        ways = np.int64(marks[third]) << np.int64((up[entry] & one) + (up[onward] & one))
                        found[node] += ways
                        found[second] += ways
                        found[third] += ways
            for entry in mine:
                marks[up[entry] >> one] = 0
    return found


def triangles(links: Sparse, doubled: Array | None = None) -> Array:
    """The number of triangles at each node of a symmetric matrix.

    ``doubled`` marks the entries that stand for two arcs; a triangle counts once for each choice of arcs.
    """
    flags = np.zeros(0, np.uint8) if doubled is None else doubled.view(np.uint8)
    # Degrees on a log scale order the nodes well enough, and a byte a node stays in the cache.
    rank = (8 * np.log2(1 + np.diff(links.indptr), dtype=np.float32)).astype(np.uint8)
    bounds = np.empty((len(rank), 2), links.indptr.dtype)
    up = np.zeros(links.nnz + 2 * _AHEAD + 1, np.uint32)
    tasks = thread_count() if links.nnz > 100_000 else 1

    def orient(span: range) -> None:
        _orient(links.indptr, links.indices, flags, rank, span.start, span.stop, bounds, up)

    list(in_parallel(orient, balanced_spans(links.indptr, tasks)))
    found: Array = np.sum(list(in_parallel(lambda task: _count(bounds, up, task, tasks), range(tasks))), 0)
    return found
