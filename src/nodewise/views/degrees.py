"""Weighted degrees, as one-column blocks."""

import numpy as np

from nodewise.compute.types import Block
from nodewise.data import Network, per_network
from nodewise.data.relations import LINKS, MAIN


def degrees(network: Network, relation: str = MAIN) -> Block:
    """The total weight of each node's links."""
    return _degrees(network.bare, LINKS if relation == MAIN and network.edge_count else relation)


@per_network
def _degrees(network: Network, relation: str) -> Block:
    ones = network.rows.map(lambda span: np.ones((len(span), 1), np.float32))
    return network.relation(relation).multiply(network.rows, ones)


@per_network
def inverse_root_degrees(network: Network) -> Block:
    """D^-½, with 1 for a node without links."""
    return network.rows.map(lambda _, degree: np.where(degree > 0, degree, 1) ** -0.5, degrees(network))
