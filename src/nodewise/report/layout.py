"""A drawable part of a network, and places for its nodes. Labels play no part in either."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from nodewise.compute.types import Array, Sparse
from nodewise.data import Network, per_network

MOST_NODES = 1500
WIDTH = 1.4
"""Of a drawing whose height is 1."""
_STEPS = 200


class Drawing(NamedTuple):
    nodes: Array
    places: Array
    edges: Array
    """Pairs of rows of ``places``."""
    spacing: float
    """About the least distance between two places."""


@per_network
def drawing(network: Network) -> Drawing:
    rng = np.random.default_rng(0)
    nodes = np.arange(len(network)) if len(network) <= MOST_NODES else _explored(network.links, rng)
    links = network.links[nodes][:, nodes]
    spacing = min(0.62 / np.sqrt(len(nodes)), 0.06)
    places = _parted(_framed(_placed(links, rng)), spacing, rng)
    return Drawing(nodes, places, np.column_stack(sp.triu(links).nonzero()), spacing)


def _explored(links: Sparse, rng: np.random.Generator) -> Array:
    """The nodes met by a random walk that often goes back. Unlike a uniform sample, they stay linked."""
    met: list[int] = []
    seen: set[int] = set()
    fruitless = patience = 30
    while len(met) < MOST_NODES:
        if fruitless >= patience:
            node = int(rng.integers(links.shape[0]))
        elif rng.random() < 0.05 or links.indptr[node] == links.indptr[node + 1]:
            node = met[rng.integers(len(met))]
        else:
            node = int(links.indices[rng.integers(links.indptr[node], links.indptr[node + 1])])
        fruitless = fruitless + 1 if node in seen else 0
        if node not in seen:
            seen.add(node)
            met.append(node)
    return np.sort(met)


def _placed(links: Sparse, rng: np.random.Generator) -> Array:
    """Links pull and all pairs push, with the forces of t-SNE, which keep communities apart."""
    count = links.shape[0]
    sources, targets = links.nonzero()
    degrees = np.maximum(np.bincount(sources, minlength=count), 1)
    strengths = (1 / degrees[sources] + 1 / degrees[targets]) / 2
    pull = sp.csr_array((strengths, (sources, targets)), shape=links.shape, dtype=np.float32)
    inertia = np.maximum(pull.sum(axis=1), 1)[:, None]
    places = _smooth_start(pull / inertia, rng)
    velocity = np.zeros_like(places)
    for step in range(_STEPS):
        squares = (places**2).sum(axis=1, keepdims=True)
        ones = np.ones_like(squares)
        nearness = np.hstack([places, squares + 1, ones]) @ np.hstack([-2 * places, ones, squares]).T
        np.reciprocal(nearness, out=nearness)
        pull.data = (strengths * nearness[sources, targets]).astype(np.float32)
        push = count / nearness.sum()
        nearness *= nearness
        eagerness = 4 if step < _STEPS // 3 else 1.3
        force = eagerness * _towards(pull, places) - push * _towards(nearness, places) - 0.001 * places
        velocity = 0.8 * velocity + force / (eagerness * inertia)
        places = (places + velocity).astype(np.float32)
    return places


def _towards(weights: Array | Sparse, places: Array) -> Array:
    sums = weights @ np.hstack([places, np.ones((len(places), 1), np.float32)])
    offsets: Array = sums[:, :2] - sums[:, 2:] * places
    return offsets


def _smooth_start(averaging: Sparse, rng: np.random.Generator) -> Array:
    places = rng.standard_normal((averaging.shape[0], 2))
    for _ in range(30):
        places = (places + averaging @ places) / 2
    ranks = places.argsort(axis=0).argsort(axis=0) / len(places)
    start: Array = (4 * ranks - 2).astype(np.float32)
    return start


def _framed(places: Array) -> Array:
    """Turned to lie lengthwise, with stragglers drawn in, and stretched over the frame."""
    centred = places - places.mean(axis=0)
    turned = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    spread = np.maximum(turned.std(axis=0), 0.3 * turned.std() + 1e-9)
    radii = np.linalg.norm(turned / spread, axis=1, keepdims=True) / 2.5 + 1e-9
    rounded = turned / spread * np.tanh(radii) / radii
    framed: Array = rounded / max(np.abs(rounded).max(), 1e-9) * [WIDTH / 2, 1 / 2]
    return framed


def _parted(places: Array, spacing: float, rng: np.random.Generator) -> Array:
    """Nudged apart, so that no dot hides another."""
    places = places + rng.normal(scale=spacing / 100, size=places.shape)
    for _ in range(80):
        first, second = KDTree(places).query_pairs(spacing, output_type="ndarray").T
        gaps = places[first] - places[second]
        nudges = 0.4 * gaps * (spacing / np.linalg.norm(gaps, axis=1, keepdims=True) - 1)
        np.add.at(places, first, nudges)
        np.add.at(places, second, -nudges)
    return places
