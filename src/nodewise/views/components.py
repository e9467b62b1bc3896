"""Connected components, ignoring direction."""

import numpy as np

from nodewise.compute.graph.union_find import join_rows, number_sets
from nodewise.compute.types import Array, Sparse
from nodewise.data import Network, per_network


@per_network
def components(network: Network) -> Array:
    """The number of each node's component. Each machine reduces its links to a forest first."""
    links = network.links
    if network.other_relations and network.on_one_machine:
        links = network.approximate_adjacency
        links = links + links.T if network.directed else links
    forests = network.rows.by_machine(_forest, links)
    parent: Array = next(forests)
    for other in forests:
        parent = np.r_[parent, np.arange(len(parent), len(other), dtype=np.int32)]
        join_rows(parent, 0, np.arange(len(other) + 1, dtype=np.int32), other)
    number_sets(parent)
    return parent


def _forest(span: range, links: Sparse) -> Array:
    parent = np.arange(span.stop, dtype=np.int32)
    join_rows(parent, span.start, links.indptr, links.indices)
    return parent
