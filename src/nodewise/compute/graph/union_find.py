"""Connected components from edges that arrive a batch of rows at a time."""

from nodewise.compute.jit import kernel
from nodewise.compute.types import Array


@kernel
def join_rows(parent: Array, start: int, indptr: Array, indices: Array) -> None:
    """Merge the sets of each edge's ends, for symmetric CSR rows from ``start`` on.

    A parent is never above its child, so a set's root is its lowest node.
    """
    for row in range(len(indptr) - 1):
        root = start + row
        while parent[root] != root:
            root = parent[root]
        for entry in range(indptr[row], indptr[row + 1]):
            other = indices[entry]
            if other > start + row:
                continue
            while parent[other] != other:
                parent[other] = parent[parent[other]]
                other = parent[other]
            parent[max(root, other)] = min(root, other)
            root = min(root, other)


@kernel
def number_sets(parent: Array) -> None:
    """Replace each parent by the number of its set, counted in order of the lowest node."""
    count = 0
    for node in range(len(parent)):
        if parent[node] == node:
            parent[node] = count
            count += 1
        else:
            parent[node] = parent[parent[node]]
