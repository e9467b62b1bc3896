"""Shortest paths from a set of sources: Brandes' betweenness, and the paths' lengths."""

from typing import NamedTuple

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.simd import prefetch
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Sparse
from nodewise.progress import track

_UNSEEN = np.uint32(2**32 - 1)
# Path counts overflow on a large grid. Beyond this they count as equal, which keeps the total flow.
_MOST_PATHS = 1e290
_WORK_A_TASK = 20_000_000
_MOST_TASKS = 16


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
    count, one = len(indptr) - 1, np.uint32(1)
    through, place = np.zeros(count), np.full(count, _UNSEEN, np.uint32)
    # These are indexed by a node's place in the queue, which keeps a level's entries together.
    queue, paths, beyond = np.zeros(count + 9, np.uint32), np.zeros(count), np.zeros(count)
    steps = np.empty((len(indices) + 1, 2), np.uint32)
    pairs, total_length, longest, farthest = 0.0, 0.0, -1, 0
    for at in range(len(sources)):
        weight = weights[at]
        queue[0], place[sources[at]], paths[0] = sources[at], 0, 1.0
        level_start, tail, stored, depth = np.uint64(0), np.uint64(1), np.uint64(0), -1
        while level_start < tail:
            level_end, depth = tail, depth + 1
            total_length += weight * depth * (level_end - level_start)
            for head in range(level_start, level_end):
                node = queue[head]
                prefetch(indptr, queue[head + np.uint64(8)])
                prefetch(indices, indptr[queue[head + np.uint64(4)]])
                # No branches: always write, and move the cursor only if the entry counts.
                for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + one])):
                    other = np.uint32(indices[entry])
                    found = place[other]
                    place[other] = steps[stored, 1] = min(found, np.uint32(tail))
                    steps[stored, 0], queue[tail] = head, other
                    tail += np.uint64(found == _UNSEEN)
                    stored += np.uint64(found >= level_end)
            level_start = level_end
        pairs += weight * (tail - one)
        if depth > longest:
            longest, farthest = depth, queue[tail - one]
        for step in range(stored):
            paths[steps[step, 1]] += min(paths[steps[step, 0]], _MOST_PATHS)
        for step in range(np.int64(stored) - 1, -1, -1):
            near, far = steps[np.uint64(step), 0], steps[np.uint64(step), 1]
            beyond[near] += (1 + beyond[far]) * min(paths[near], _MOST_PATHS) / paths[far]
        beyond[0] = 0
        for head in range(tail):
            through[queue[head]] += weight * beyond[head]
            place[queue[head]], paths[head], beyond[head] = _UNSEEN, 0.0, 0.0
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
