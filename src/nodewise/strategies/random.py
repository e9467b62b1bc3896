"""Uniformly random selection: the baseline."""

from dataclasses import dataclass

import numpy as np

from nodewise.network import Network
from nodewise.strategies.base import Picks, Request, Strategy


@dataclass(frozen=True)
class Random(Strategy):
    """Every candidate is equally likely. With one seed, a larger batch extends a smaller one."""

    def choose(self, network: Network, request: Request) -> Picks:
        nodes = np.random.default_rng(request.seed).permutation(request.candidates)[: request.count]
        return Picks(nodes, ["drawn at random"] * request.count)
