"""Weighted degrees, as one-column blocks."""

import numpy as np

from nodewise.compute.types import Block
from nodewise.data import Network, per_network


@per_network
def degrees(network: Network) -> Block:
    """The total weight of each node's links."""
    return network.rows.multiply(network.links, network.rows.map(lambda span: np.ones((len(span), 1), "f4")))


@per_network
def inverse_root_degrees(network: Network) -> Block:
    """D^-½, with 1 for a node without links."""
    return network.rows.map(lambda _, degree: np.where(degree > 0, degree, 1) ** -0.5, degrees(network))
