"""Which nodes anything is known about."""

import numpy as np

from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.features.encoding import encoded
from nodewise.views.components import components


def has_features(network: Network) -> Block:
    """A mask of the nodes with any feature value."""

    features = encoded(network)
    # A standardised 0 may be the mean and no gap, so any numeric column counts. Not so a text's meaning.
    measured = any(block.numbers and not block.text for block in features.blocks)

    def any_value(span: range, numbers: Array, terms: Sparse) -> Array:
        return np.asarray((np.diff(terms.indptr) > 0) | (measured or numbers.any(axis=1)))

    return network.rows.map(any_value, features.numbers, features.terms)


def connected_to(network: Network, sources: Block) -> Block:
    """A mask of the nodes whose component holds a node of the mask ``sources``."""
    mask = network.rows.column(sources)
    if mask.all():
        return sources
    component = components(network.bare)
    reached = (np.bincount(component, mask) > 0)[component]
    return network.rows.map(lambda span: reached[span.start : span.stop])
