"""Uniformly random selection: the baseline."""

from dataclasses import dataclass

import numpy as np

from nodewise.data import Network
from nodewise.strategies.base import Picks, Request, Strategy


def request_rng(request: Request) -> np.random.Generator:
    """Not the seed's plain stream: data generated with the same seed would line up with the picks."""
    return np.random.default_rng([request.seed, 29])


@dataclass(frozen=True)
class Random(Strategy):
    """Every candidate is equally likely. With one seed, a second batch continues the first."""

    def choose(self, network: Network, request: Request) -> Picks:
        order = request_rng(request).permutation(np.union1d(request.candidates, request.labels.nodes))
        nodes = order[~np.isin(order, request.labels.nodes)][: request.count]
        return Picks(nodes, ["drawn at random"] * request.count)
