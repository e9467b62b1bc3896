"""The features most associated with the classes, by chi-square on the known labels only."""

import numpy as np
import scipy.sparse as sp

from nodewise.compute.types import Array
from nodewise.data import Network, Tags, Target
from nodewise.data.features import Features, Matrix
from nodewise.evaluation.groups import Groups
from nodewise.features.encoding import encoded


def chi_square(network: Network, labels: Target) -> Array:
    """For each encoded column, Pearson's statistic of class against presence, or being above the mean.

    Numbers count as five ranges, and each tag is set against the nodes that lack it.
    """
    features = encoded(network)
    present = sp.hstack([sp.csr_array(features.numbers[labels.nodes] > 0), features.terms[labels.nodes] > 0])
    groups, present = Groups.of(labels), present.astype(float)
    observed, sizes = groups.members.T @ present, groups.sizes
    share = present.sum(axis=0) / len(labels)
    weights = 1 / np.maximum(sizes * (1 - sizes / len(labels)) if isinstance(labels, Tags) else sizes, 1)
    # The weighted sum of (observed - expected)², multiplied out so that the counts stay sparse.
    between = weights @ observed.power(2) - 2 * share * ((weights * sizes) @ observed)
    between += share**2 * (weights @ sizes**2)
    return np.round(between / np.maximum(share * (1 - share), 1e-12), 6)  # type: ignore[no-any-return]


def with_best_features(network: Network, labels: Target, count: int) -> Network:
    """The network with its ``count`` best encoded columns: numbers, categories or words."""
    features = encoded(network)
    if count >= len(features.names):
        return network
    best = np.sort(np.argsort(-chi_square(network, labels), kind="stable")[:count])
    split = len(features.number_names)
    blocks = features.numbers[:, best[best < split]], features.terms[:, best[best >= split] - split]
    return network.with_features(Features(matrices=tuple(Matrix(part) for part in blocks if part.shape[1])))
