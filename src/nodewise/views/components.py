"""Connected components, ignoring direction."""

import numpy as np

from nodewise.compute.graph.union_find import join_rows, number_sets
from nodewise.compute.types import Array
from nodewise.data import Network, per_network


@per_network
def components(network: Network) -> Array:
    """The number of each node's component. The links pass through here one partition at a time."""
    parent = np.arange(len(network), dtype=np.int32)
    links = network.approximate_adjacency if network.other_relations else network.links
    for batch in network.rows.collect(lambda span, part: (span.start, part.indptr, part.indices), links):
        join_rows(parent, *batch)
    number_sets(parent)
    return parent
