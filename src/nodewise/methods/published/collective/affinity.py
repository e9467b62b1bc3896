"""Which classes link to which, from the few edges that join two labelled nodes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from nodewise.compute.types import Array
from nodewise.data import Labels, Network

MOST_CLASSES_PAIRED = 48
"""With more classes than this, only "same class or not" is learned."""
_ASSUMED_ASSORTATIVITY, _ASSUMED_EDGES = 0.6, 4.0


@dataclass(frozen=True, eq=False)
class Affinity:
    """ψ(c, c′) = p(c, c′) / (p(c) p(c′)) over the two ends of an edge."""

    shares: Array
    """p(c)."""
    shift: Array
    """ψ − 1; with many classes, two rows that stand for diag(first) + second."""

    def lift(self, neighbours: Array) -> Array:
        """``neighbours @ ψ``, for rows that sum to 1 (or 0, which gives ones)."""
        if len(self.shift) == len(self.shares):
            return 1 + neighbours @ self.shift  # type: ignore[no-any-return]
        anyone = neighbours.sum(axis=1, keepdims=True) * self.shift[1]
        return 1 + neighbours * self.shift[0] + anyone  # type: ignore[no-any-return]


def class_prior(labels: Labels) -> Array:
    """The classes' shares, never quite 0."""
    smoothed = np.where(labels.counts > 0, labels.counts + 0.5, 1e-3)
    return smoothed / smoothed.sum()  # type: ignore[no-any-return]


def learn_affinity(network: Network, labels: Labels) -> Affinity:
    """Counts over edges, shrunk towards "alike or not", and that in turn towards "linked nodes are alike"."""
    classes, prior = labels.class_count, class_prior(labels)
    among = network.links[labels.nodes][:, labels.nodes].tocoo()
    first, second = labels.codes[among.row], labels.codes[among.col]
    # Each class has the edge ends of its labelled nodes, and of a few average nodes besides.
    degrees = np.diff(network.links.indptr)[labels.nodes] + 1e-3
    shares = prior * (np.bincount(labels.codes, degrees, classes) + 5 * degrees.mean()) / (labels.counts + 5)
    shares /= shares.sum()

    edges, chance = among.nnz / 2, float(shares @ shares)
    assumed = chance + _ASSUMED_ASSORTATIVITY * (1 - chance)
    alike = (np.sum(first == second) / 2 + _ASSUMED_EDGES * assumed) / (edges + _ASSUMED_EDGES)
    if classes > MOST_CLASSES_PAIRED:
        assortativity = np.clip((alike - chance) / (1 - chance), 0, 0.99)
        return Affinity(shares, assortativity * np.vstack([1 / shares, -np.ones(classes)]))

    lift = np.where(np.eye(classes), alike / chance, (1 - alike) / (1 - chance))
    expected = _with_margins(np.outer(shares, shares) * lift, shares)
    counts = np.bincount(first * classes + second, minlength=classes**2).reshape(classes, classes) / 2
    joint = _with_margins(counts + _prior_weight(counts, expected) * expected, shares)
    return Affinity(shares, joint / np.outer(shares, shares) - 1)


def _prior_weight(counts: Array, expected: Array) -> float:
    """How many edges ``expected`` is worth: the Dirichlet concentration that makes the counts likeliest."""
    upper = np.triu_indices(len(counts))
    seen, shares = ((2 * matrix - np.diag(matrix.diagonal()))[upper] for matrix in (counts, expected))
    weights = len(counts) * np.logspace(0.5, 3.5, 13)
    assumed = weights[:, None] * shares
    evidence = (gammaln(seen + assumed) - gammaln(assumed)).sum(axis=1)
    return float(weights[np.argmax(evidence + gammaln(weights) - gammaln(weights + seen.sum()))])


def _with_margins(joint: Array, shares: Array) -> Array:
    """Scale a symmetric table's rows and columns alike until they sum to ``shares``."""
    scale = np.ones(len(shares))
    for _ in range(50):
        scale = np.sqrt(scale * shares / (joint @ scale))
    return joint * np.outer(scale, scale)
