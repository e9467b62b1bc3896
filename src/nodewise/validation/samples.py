"""The nodes that labelled ones are compared with."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.data.columns import sample_rows


def unlabelled_sample(network: Network, labels: Target, size: int) -> Array:
    """At most ``size`` of the nodes to predict, ascending, and the same each time."""
    wanted = np.ones(len(network), bool) if network.only is None else network.only.copy()
    wanted[labels.nodes] = False
    nodes = np.flatnonzero(wanted)
    return nodes[sample_rows(len(nodes), size)]
