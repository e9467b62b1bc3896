"""The bag-of-paths model: random walks that survive a link of weight a with probability exp(−θ/a).

Its fundamental matrix is Z = (I − P ∘ exp(−θ/A))⁻¹ = KD, with K = (D − A ∘ exp(−θ/A))⁻¹ symmetric.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse


class Walks(NamedTuple):
    """K⁻¹ = D^½ (I − steps) D^½. The vectors are float64 columns."""

    steps: Sparse
    degrees: Array
    """1 for a node without links."""
    leaks: Array
    """The row sums of K⁻¹, without the rounding that subtracting would bring."""


def killed_walks(links: Sparse, theta: float) -> Walks:
    """The walks on ``links``, whose weights are first divided by the largest."""

    def like_links(values: Array) -> Sparse:
        return sp.csr_array((values, links.indices, links.indptr), links.shape)

    weights = links.data.astype(np.float64) / links.data.max(initial=0)
    degrees = like_links(weights).sum(axis=1)
    leaks = like_links(-weights * np.expm1(-theta / weights)).sum(axis=1)
    leaks[degrees == 0] = degrees[degrees == 0] = 1
    root = degrees**-0.5
    scale = np.repeat(root, np.diff(links.indptr)) * root[links.indices]
    return Walks(like_links(weights * np.exp(-theta / weights) * scale), degrees[:, None], leaks[:, None])


def typical_weight(links: Sparse) -> float:
    """The mean weight as a share of the largest: θ must shrink with it to mean the same."""
    return float(f"{links.data.mean(dtype=np.float64) / links.data.max():.2g}") if links.nnz else 1.0
