"""The features most associated with the classes, by chi-square on the known labels only."""

import numpy as np
import scipy.sparse as sp

from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.data.features import Features, Matrix
from nodewise.features.encoding import encoded


def chi_square(network: Network, labels: Labels) -> Array:
    """For each encoded column, Pearson's statistic of class against presence, or being above the mean."""
    features = encoded(network)
    present = sp.hstack([sp.csr_array(features.numbers[labels.nodes] > 0), features.terms[labels.nodes] > 0])
    by_class = sp.csr_array((np.ones(len(labels)), (labels.codes, np.arange(len(labels)))))
    observed, sizes = by_class @ present.astype(float), np.bincount(labels.codes)
    share = observed.sum(axis=0) / len(labels)
    between = (1 / np.maximum(sizes, 1)) @ observed.power(2) - len(labels) * share**2
    return np.round(between / np.maximum(share * (1 - share), 1e-12), 6)  # type: ignore[no-any-return]


def with_best_features(network: Network, labels: Labels, count: int) -> Network:
    """The network with its ``count`` best encoded columns: numbers, categories or words."""
    features = encoded(network)
    if count >= len(features.names):
        return network
    best = np.sort(np.argsort(-chi_square(network, labels), kind="stable")[:count])
    split = len(features.number_names)
    blocks = features.numbers[:, best[best < split]], features.terms[:, best[best >= split] - split]
    return network.with_features(Features(matrices=tuple(Matrix(part) for part in blocks if part.shape[1])))
