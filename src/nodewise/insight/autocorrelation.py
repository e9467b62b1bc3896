"""Moran's I, Geary's c and the contiguity ratio, from the nodes whose value is known."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nodewise.compute.graph.permutations import BATCH, link_sums, shuffles
from nodewise.compute.rows.product import product
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Sparse
from nodewise.data import Network
from nodewise.progress import track

INDICES = ("moran", "geary", "contiguity")
COLUMNS = ["variable", "index", "value", "low", "high", "expected", "p_value"]
_JACKKNIFE_GROUPS, _T_90 = 20, 1.729


def autocorrelation(
    network: Network, nodes: Array, variables: Mapping[str, Array], permutations: int, seed: int
) -> pd.DataFrame:
    """The three indices of each variable, which holds a number for each of the ascending ``nodes``.

    Only links between two of the nodes count. ``expected`` is the mean over the permutations, and
    ``p_value`` is two-sided. ``low`` and ``high`` bound a 90% interval, by a jackknife over nodes.
    A constant variable, or no such link, gives no row.
    """
    links = network.links if len(nodes) == len(network) else network.links[nodes][:, nodes]
    varying = {name: np.asarray(x, float) for name, x in variables.items() if links.nnz and x.min() < x.max()}
    if not varying:
        return pd.DataFrame(columns=COLUMNS)
    standard = [((x - x.mean()) / x.std()).astype(np.float32) for x in varying.values()]
    size, degrees = len(nodes), links.sum(axis=1)
    volume, linked = degrees.sum(dtype=np.float64), np.count_nonzero(degrees)

    def indices(orders: Array) -> Array:
        products, squares, gaps = np.stack([link_sums(links, degrees, z, orders) for z in standard], axis=1)
        return np.stack([products / volume, (squares - products) * (1 - 1 / size) / volume, gaps / linked], 1)

    rng = np.random.default_rng(seed)
    starts = rng.integers(2**64, size=-(-permutations // BATCH), dtype=np.uint64)
    batches = in_parallel(lambda start: indices(shuffles(size, BATCH, start)), list(starts))
    null = np.concatenate(list(track(batches, "Permuting", len(starts))), axis=2)[:, :, :permutations]
    seen = indices(np.arange(size, dtype=np.uint32)[:, None])
    slack = 1e-6 * (1 + np.abs(seen))  # a tie must count as one, whatever the rounding
    tail = np.minimum((null >= seen - slack).sum(axis=2), (null <= seen + slack).sum(axis=2))
    value, reach = seen[:, :, 0], _T_90 * _standard_errors(links, standard, rng)
    low = np.maximum(value - reach, [-np.inf, 0, 0])
    found = value, low, value + reach, null.mean(axis=2), np.minimum(2 * (1 + tail) / (1 + permutations), 1)
    names = pd.MultiIndex.from_product([list(varying), INDICES], names=COLUMNS[:2])
    return pd.DataFrame(dict(zip(COLUMNS[2:], map(np.ravel, found), strict=True)), names).reset_index()


def _standard_errors(links: Sparse, variables: list[Array], rng: np.random.Generator) -> Array:
    """Variables x indices, from leaving out each twentieth of the nodes in turn."""
    size = links.shape[0]
    count = min(size, _JACKKNIFE_GROUPS)
    kept = (rng.permutation(size)[:, None] % count != np.arange(count)).astype(np.float32)
    degrees = product(links, kept) * kept
    linked, inverse = degrees > 0, np.divide(1, degrees, out=np.zeros_like(degrees), where=degrees > 0)
    sizes, volumes, errors = kept.sum(axis=0), degrees.sum(axis=0), []
    for values in variables:
        z = (values[:, None] - values @ kept / sizes) * kept
        lags = product(links, z)
        gaps = (z - lags * inverse) * linked
        products, squares, local, variance = (
            np.einsum("ij,ij->j", *pair)
            for pair in ((z, lags), (z * z, degrees), (gaps, gaps), (z, z / sizes))
        )
        if ((volumes == 0) | (variance < 1e-9)).any():  # one node carries it all: nothing can be said
            errors.append(np.full(3, np.nan))
            continue
        left_out = (
            products / volumes,
            (squares - products) * (1 - 1 / sizes) / volumes,
            local / linked.sum(axis=0),
        )
        errors.append(np.std(left_out / variance, axis=1) * np.sqrt(count - 1))
    return np.array(errors)
