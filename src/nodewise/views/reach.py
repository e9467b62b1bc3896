"""Which nodes anything is known about."""

import numpy as np

from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.features.encoding import encoded
from nodewise.views.components import components


def has_features(network: Network) -> Block:
    """A mask of the nodes with any feature value."""

    def any_value(span: range, numbers: Array, terms: Sparse) -> Array:
        # A standardised 0 is the mean, not a gap, so any numeric column counts.
        return np.asarray(np.diff(terms.indptr) + numbers.shape[1] > 0)

    features = encoded(network)
    return network.rows.map(any_value, features.numbers, features.terms)


def connected_to(network: Network, sources: Block) -> Block:
    """A mask of the nodes whose component holds a node of the mask ``sources``."""
    mask = np.concatenate(list(network.rows.collect(lambda _, part: part, sources)))
    if mask.all():
        return sources
    component = components(network.bare)
    reached = (np.bincount(component, mask) > 0)[component]
    return network.rows.map(lambda span: reached[span.start : span.stop])
