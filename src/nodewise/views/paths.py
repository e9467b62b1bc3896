"""A network's shortest paths: from every node if that is cheap, or else from a sample."""

import numpy as np

from nodewise.compute.graph.paths import Paths, shortest_paths
from nodewise.data import Network, per_network
from nodewise.views.components import components

_ENTRIES_TO_VISIT = 500_000_000
_FEWEST_SOURCES = 32


def affordable_sources(network: Network) -> int:
    """How many nodes of each component to search from. Results are exact if no component is larger."""
    return max(_FEWEST_SOURCES, _ENTRIES_TO_VISIT // (int(network.adjacency.nnz) + len(network)))


@per_network
def paths(network: Network, sources: int) -> Paths:
    """Unbiased totals over all pairs, from up to ``sources`` random nodes of each component."""
    component = components(network)
    sizes = np.bincount(component)
    order = np.lexsort((np.random.default_rng(0).random(len(network)), component))
    place = np.arange(len(network)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    chosen = order[place < sources]
    return shortest_paths(network.adjacency, chosen, np.maximum(sizes / sources, 1)[component[chosen]])
