"""Labelled nodes that are copies of each other, in their features or in their links.

A held-out label whose copy stays in sight is no test. Copies are pairs that lie closer together than
unlabelled nodes come to any label, so rows that are merely of a common kind do not count.
"""

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Sparse

_DIMENSIONS = 12
_RADII = np.array([1e-4, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4])
"""In a sketch whose rows have a mean squared length of 1, so that strangers lie 1.4 apart."""
_RADIUS_UNCOMPARED = 0.03
_QUERIES = 400
_FEWEST_COMPARED = 20
_MOST_COPIES_UNCOMPARED = 10


def sketch(rows: Array | Sparse) -> Array:
    """A few random directions of each row, which keep the distances between near copies small."""
    if sp.issparse(rows):
        sparse: Sparse = rows
        used, columns = np.unique(sparse.indices, return_inverse=True)
        rows = sp.csr_array(
            (sparse.data, columns.astype(sparse.indptr.dtype), sparse.indptr), (rows.shape[0], len(used))
        )
    directions = np.random.default_rng(0).standard_normal((rows.shape[1], _DIMENSIONS), np.float32)
    sketched: Array = product(rows, directions) if sp.issparse(rows) else rows @ directions
    return sketched / np.float32(np.sqrt(_DIMENSIONS))


def copies(labelled: Array, unlabelled: Array) -> Array:
    """Pairs of rows of the sketch ``labelled``. A row of zeros says nothing, and is no one's copy."""
    described = np.flatnonzero(labelled.any(axis=1))
    none = np.empty((0, 2), np.intp)
    if len(described) < 4:
        return none
    points, first, place, repeats = np.unique(
        labelled[described].round(5), axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    tree, unlabelled = KDTree(points, balanced_tree=False), unlabelled[unlabelled.any(axis=1)][:_QUERIES]
    asked = place[:: 1 + len(place) // _QUERIES]
    among = np.where(
        repeats[asked] > 1, 0, tree.query(points[asked], [2], distance_upper_bound=_RADII[-1])[0][:, 0]
    )
    if compared := len(unlabelled) >= _FEWEST_COMPARED:
        across = tree.query(unlabelled, distance_upper_bound=_RADII[-1])[0]
        ours, theirs = ((distances[:, None] < _RADII).mean(axis=0) for distances in (among, across))
        excess = ours - 2 * theirs - 0.05 * _RADII - 2 * np.sqrt(ours / len(among)) * (theirs > 0)
        if excess.max() <= 0:
            return none
        radius, most = _RADII[excess.argmax()], max(len(labelled) // 10, 3)
    else:
        # With nothing to compare with, a crowd is taken for a common kind.
        radius, most = min(_RADIUS_UNCOMPARED, np.median(among) / 10), _MOST_COPIES_UNCOMPARED
    near = tree.query(points, [2, 3], distance_upper_bound=radius)[1] if compared or radius else none
    point, which = np.nonzero(near < len(points))
    pairs = np.vstack(
        [np.c_[np.arange(len(place)), first[place]], np.c_[first[point], first[near[point, which]]]]
    )
    group = groups_of(pairs, len(described))
    kept: Array = described[pairs[np.bincount(group)[group[pairs[:, 0]]] <= most]]
    return kept


def groups_of(pairs: Array, count: int) -> Array:
    """The number of each item's group, when each pair belongs together."""
    from scipy.sparse.csgraph import connected_components

    joined = sp.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (count, count))
    groups: Array = connected_components(joined, directed=False)[1]
    return groups
