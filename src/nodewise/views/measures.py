"""The seven structural measures of a node. They agree with NetworkX's functions of the same names.

Degrees, betweenness and clustering count links; PageRank, hub and authority scores also use their weights.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nodewise.compute.graph import stationary
from nodewise.compute.graph.triangles import triangles
from nodewise.compute.types import Array, Sparse
from nodewise.data import Network, per_network
from nodewise.views.paths import affordable_sources, paths


@per_network
def _reversed_arcs(network: Network) -> Sparse:
    return network.arcs.T.tocsr() if network.directed else network.arcs


def indegree(network: Network) -> Array:
    """The number of arcs that end at each node; its number of edges if undirected."""
    counts: Array = np.diff(_reversed_arcs(network).indptr)
    return counts


def outdegree(network: Network) -> Array:
    """The number of arcs that start at each node; its number of edges if undirected."""
    counts: Array = np.diff(network.adjacency.indptr)
    return counts


def betweenness(network: Network, sources: int | None = None) -> Array:
    """The mean over pairs of other nodes of the share of their shortest paths that pass through a node.

    It is exact where no component has more than ``sources`` nodes, and otherwise estimated from
    that many. The default is as many as a few seconds allow.
    """
    through = paths(network, sources or affordable_sources(network)).through
    return through / max((len(network) - 1) * (len(network) - 2), 1)


@per_network
def clustering(network: Network) -> Array:
    """The share of a node's possible triangles that exist; Fagiolo's form if directed."""
    degree = outdegree(network).astype(np.float64)
    if network.directed:
        present = network.adjacency.astype(bool).astype(np.int8)
        both_ways = present + present.T
        degree += indegree(network)
        mutual = degree - np.diff(both_ways.indptr)
        found, possible = triangles(both_ways, both_ways.data == 2), degree * (degree - 1) - 2 * mutual
    else:
        found, possible = triangles(network.adjacency), degree * (degree - 1) / 2
    shares: Array = found / np.maximum(possible, 1)
    return shares


@per_network
def _hits(network: Network) -> tuple[Array, Array]:
    return stationary.hubs_and_authorities(network.arcs, _reversed_arcs(network))


def hub(network: Network) -> Array:
    """High for a node that points to good authorities."""
    return _hits(network)[0]


def authority(network: Network) -> Array:
    """High for a node that good hubs point to."""
    return _hits(network)[1]


@per_network
def pagerank(network: Network) -> Array:
    """The share of time that a walk spends at each node, if it jumps anywhere on 15% of its steps."""
    return stationary.pagerank(network.arcs, _reversed_arcs(network))


class Measure(NamedTuple):
    title: str
    compute: Callable[[Network], Array]


MEASURES = {
    "indegree": Measure("in-degree", indegree),
    "outdegree": Measure("out-degree", outdegree),
    "betweenness": Measure("betweenness", betweenness),
    "clustering": Measure("clustering", clustering),
    "hub": Measure("hub score", hub),
    "authority": Measure("authority score", authority),
    "pagerank": Measure("PageRank", pagerank),
}


def measure(network: Network, name: str) -> Array:
    """One of ``MEASURES`` to about five digits, so that rounding noise does not tell equal nodes apart."""
    values = MEASURES[name].compute(network.bare)
    if values.dtype.kind != "f":
        return values
    mantissa, exponent = np.frexp(values)
    rounded: Array = np.ldexp(np.round(mantissa * 2**17), exponent - 17)
    return rounded
