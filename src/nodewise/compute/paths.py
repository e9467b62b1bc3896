"""Shortest paths from a set of sources: Brandes' betweenness, and the paths' lengths."""

from typing import NamedTuple

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.simd import prefetch
from nodewise.compute.threads import in_parallel
from nodewise.compute.types import Array, Sparse
from nodewise.progress import track

_UNSEEN = 2**31 - 1
# Path counts overflow on a large grid. Beyond this they count as equal, which keeps the total flow.
_MOST_PATHS = 1e290
_WORK_A_TASK = 20_000_000
_MOST_TASKS = 32


class Paths(NamedTuple):
    through: Array
    """For each node, the share of each pair's shortest paths that pass through it, summed over pairs."""
    pairs: float
    """The number of ordered pairs that a path joins."""
    total_length: float
    longest: int
    farthest: int
    """A node at the end of a longest path."""


@kernel
def _brandes(
    indptr: Array, indices: Array, sources: Array, weights: Array
) -> tuple[Array, float, float, int, int]:
    count, one = len(indptr) - 1, np.uint64(1)
    through, paths, flow = np.zeros(count), np.zeros(count), np.zeros(count)
    depth = np.full(count, _UNSEEN, np.int32)
    queue, ends = np.zeros(count + 9, np.uint32), np.zeros(count + 1, np.uint64)
    onward = np.empty(len(indices) + 1, np.uint32)
    pairs, total_length, longest, farthest = 0.0, 0.0, -1, 0
    for at in range(len(sources)):
        source, weight = sources[at], weights[at]
        queue[0], depth[source], paths[source] = source, 0, 1.0
        head, tail, stored = 0, one, np.uint64(0)
        while head < np.int64(tail):
            node = queue[head]
            prefetch(indptr, queue[head + 8])
            prefetch(indices, indptr[queue[head + 4]])
            below = depth[node] + 1
            # No branches: always write, and move the cursor only if the entry counts.
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + one])):
                other = np.uint32(indices[entry])
                found = depth[other]
                depth[other] = min(found, below)
                queue[tail] = onward[stored] = other
                tail += np.uint64(found == _UNSEEN)
                stored += np.uint64(found >= below)
            head += 1
            ends[head] = stored
        for place in range(head):
            node = queue[place]
            arriving = min(paths[node], _MOST_PATHS)
            for step in range(ends[place], ends[place + 1]):
                paths[onward[step]] += arriving
        if depth[queue[head - 1]] > longest:
            longest, farthest = depth[queue[head - 1]], queue[head - 1]
        pairs += weight * (head - 1)
        for place in range(head - 1, 0, -1):
            node = queue[place]
            beyond = 0.0
            for step in range(ends[place], ends[place + 1]):
                beyond += flow[onward[step]]
            beyond *= min(paths[node], _MOST_PATHS)
            through[node] += weight * beyond
            flow[node] = (1 + beyond) / paths[node]
            total_length += weight * depth[node]
            depth[node], paths[node] = _UNSEEN, 0.0
        depth[source], paths[source] = _UNSEEN, 0.0
    return through, pairs, total_length, longest, farthest


def shortest_paths(arcs: Sparse, sources: Array, weights: Array) -> Paths:
    """Count the paths, in hops, that start at ``sources``. Each source counts ``weights`` times."""
    tasks = min(_MOST_TASKS, len(sources), 1 + len(sources) * arcs.nnz // _WORK_A_TASK)

    def search(task: int) -> Paths:
        mine = sources[task::tasks].astype(np.int64), weights[task::tasks].astype(np.float64)
        return Paths(*_brandes(arcs.indptr, arcs.indices, *mine))

    total = Paths(np.zeros(arcs.shape[0]), 0.0, 0.0, -1, 0)
    for part in track(in_parallel(search, range(tasks)), "Following shortest paths", tasks):
        total = Paths(
            total.through + part.through,
            total.pairs + part.pairs,
            total.total_length + part.total_length,
            *max(total[3:], part[3:]),
        )
    return total
