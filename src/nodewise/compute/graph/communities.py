"""Louvain communities (Blondel and others, "Fast unfolding of communities in large networks")."""

import numpy as np
import scipy.sparse as sp

from nodewise.compute.jit import kernel
from nodewise.compute.types import Array, Sparse

_SWEEPS = 8
_LEAST_GAIN = 1e-4


@kernel
def _move_nodes(indptr: Array, indices: Array, weights: Array, strength: Array) -> Array:
    """Move each node to the neighbouring community that gains most, while its neighbourhood changes."""
    count, total = len(strength), strength.sum()
    community, volume = np.arange(count).astype(np.int32), strength.copy()
    pull, met = np.zeros(count, np.float32), np.empty(count, np.int32)
    unsettled = np.ones(count, np.bool_)
    for _ in range(_SWEEPS):
        for node in range(count):
            if not unsettled[node]:
                continue
            unsettled[node] = False
            entries, seen = range(indptr[node], indptr[node + 1]), 0
            for entry in entries:
                if indices[entry] != node:
                    theirs = community[indices[entry]]
                    met[seen] = theirs
                    seen += pull[theirs] == 0
                    pull[theirs] += weights[entry]
            own, best = community[node], community[node]
            volume[own] -= strength[node]
            share = strength[node] / total
            most = pull[own] - share * volume[own]
            for at in range(seen):
                other = met[at]
                gain = pull[other] - share * volume[other]
                if gain > most:
                    best, most = other, gain
                pull[other] = 0
            community[node] = best
            volume[best] += strength[node]
            if best != own:
                for entry in entries:
                    unsettled[indices[entry]] |= community[indices[entry]] != best
    return community


def louvain(links: Sparse) -> tuple[Array, float]:
    """Each node's community in a symmetric matrix, and the modularity of that partition."""
    membership, modularity = np.arange(links.shape[0]), -np.inf
    if not links.nnz:
        return membership, 0.0
    strength = links.sum(axis=1, dtype=np.float64)
    while True:
        moved = _move_nodes(links.indptr, links.indices, links.data, strength)
        community = np.unique(moved, return_inverse=True)[1].astype(np.int32)
        ones = np.ones(len(community), np.float32)
        merge = sp.csr_array((ones, (np.arange(len(community), dtype=np.int32), community)))
        links, strength = merge.T.tocsr() @ (links @ merge), np.bincount(community, strength)
        membership, before = community[membership], modularity
        shares = strength / strength.sum()
        modularity = float(links.diagonal().sum(dtype=np.float64) / strength.sum() - shares @ shares)
        if modularity < before + _LEAST_GAIN:
            return membership, modularity
