"""Ways of spreading a block over the links. A block may have any number of axes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.rowwise import blend_rows, scale_rows
from nodewise.compute.types import Array, Block
from nodewise.data import Network, per_network
from nodewise.views.degrees import degrees


class Walk(ABC):
    """A nodes x nodes matrix that is never formed."""

    @abstractmethod
    def __call__(self, network: Network, block: Block) -> Block:
        """The matrix times ``block``."""

    @abstractmethod
    def transposed(self, network: Network, block: Block) -> Block: ...


@per_network
def along(network: Network, direction: str) -> tuple[Block, Block]:
    """The ``outgoing`` or ``incoming`` arcs, or ``all`` links, and each node's total weight of them."""
    if direction == "all":
        return network.links, degrees(network)
    graph = network.arcs if direction == "outgoing" else network.reversed_arcs
    return graph, network.rows.multiply(graph, network.rows.map(lambda span: np.ones((len(span), 1), "f4")))


def directions(network: Network) -> tuple[str, ...]:
    return ("outgoing", "incoming") if network.directed else ("all",)


def _divided(span: range, part: Array, totals: Array) -> Array:
    return scale_rows(part, 1 / np.maximum(totals, 1e-12))


@dataclass(frozen=True)
class Mean(Walk):
    """The weighted mean over neighbours, ``steps`` times over; zero for a node without any."""

    steps: int = 1
    direction: str = "all"

    def __call__(self, network: Network, block: Block) -> Block:
        graph, totals = along(network, self.direction)
        for _ in range(self.steps):
            block = network.rows.multiply(graph, block, _divided, totals)
        return block

    def transposed(self, network: Network, block: Block) -> Block:
        opposite = {"all": "all", "outgoing": "incoming", "incoming": "outgoing"}[self.direction]
        for _ in range(self.steps):
            shared = network.rows.map(_divided, block, along(network, self.direction)[1])
            block = network.rows.multiply(along(network, opposite)[0], shared)
        return block


neighbour_mean = Mean()


@dataclass(frozen=True)
class Diffusion(Walk):
    """Personalised PageRank, cut off after ``steps``, with S = (D + I)^-½ (A + I) (D + I)^-½ as a step."""

    survival: float
    steps: int
    own: bool = True
    """Whether walks that end before their first step count."""

    def __call__(self, network: Network, block: Block) -> Block:
        rows, degree = network.rows, degrees(network)
        # Horner's rule on (D + I)^-½ x, where a step is a plain mean and takes one pass.
        total = start = rows.map(lambda _, x, d: scale_rows(x, (d + 1) ** -0.5), block, degree)
        del block
        for left in reversed(range(self.steps)):
            restart = (1 - self.survival) * (self.own or left > 0)

            def step(
                span: range, summed: Array, own: Array, first: Array, d: Array, restart: float = restart
            ) -> Array:
                return blend_rows(summed + own, self.survival / (d + 1), first, restart)

            total = rows.multiply(network.links, total, step, total, start, degree)
        return rows.map(lambda _, x, d: scale_rows(x, (d + 1) ** 0.5), total, degree)

    def transposed(self, network: Network, block: Block) -> Block:
        return self(network, block)
