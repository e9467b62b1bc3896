"""Connected components, ignoring direction."""

from scipy.sparse.csgraph import connected_components

from nodewise.compute.types import Array
from nodewise.network import Network, per_network


@per_network
def components(network: Network) -> Array:
    """The number of each node's component."""
    # On a symmetric matrix the strong components are the same, and need no transpose.
    found: Array = connected_components(network.links, connection="strong")[1]
    return found
