"""Ways of spreading a block over the links. A block may have any number of axes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.rowwise import blend_rows, scale_rows
from nodewise.compute.types import Array, Block
from nodewise.data import Network
from nodewise.data.relations import MAIN, Relation
from nodewise.views.degrees import degrees


class Walk(ABC):
    """A nodes x nodes matrix that is never formed."""

    @abstractmethod
    def __call__(self, network: Network, block: Block) -> Block:
        """The matrix times ``block``."""

    @abstractmethod
    def transposed(self, network: Network, block: Block) -> Block: ...


def _divided(span: range, part: Array, totals: Array) -> Array:
    return scale_rows(part, 1 / np.maximum(totals, 1e-12))


@dataclass(frozen=True)
class Total(Walk):
    """The weighted sum over neighbours."""

    relation: str = MAIN

    def __call__(self, network: Network, block: Block) -> Block:
        return network.relation(self.relation).multiply(network.rows, block)

    def transposed(self, network: Network, block: Block) -> Block:
        return network.relation(self.relation).transposed.multiply(network.rows, block)


@dataclass(frozen=True)
class SquaredTotal(Walk):
    """The sum over direct links, by the squares of their weights."""

    def __call__(self, network: Network, block: Block) -> Block:
        rows, links = network.rows, network.links
        if not all(rows.collect(lambda _, part: (part.data == 1).all(), links)):
            links = rows.map(lambda _, part: part.power(2), links)
        return rows.multiply(links, block)

    def transposed(self, network: Network, block: Block) -> Block:
        return self(network, block)


@dataclass(frozen=True)
class Mean(Walk):
    """The weighted mean over neighbours; zero for a node without any."""

    relation: str = MAIN

    def __call__(self, network: Network, block: Block) -> Block:
        return network.relation(self.relation).multiply(
            network.rows, block, _divided, degrees(network, self.relation)
        )

    def transposed(self, network: Network, block: Block) -> Block:
        shared = network.rows.map(_divided, block, degrees(network, self.relation))
        return network.relation(self.relation).transposed.multiply(network.rows, shared)


neighbour_mean = Mean()


@dataclass(frozen=True)
class Diffusion(Walk):
    """Personalised PageRank, cut off after ``steps``, with S = (D + I)^-½ (A + I) (D + I)^-½ as a step."""

    survival: float
    steps: int
    own: bool = True
    """Whether walks that end before their first step count."""
    relation: str = MAIN

    def __call__(self, network: Network, block: Block) -> Block:
        return self._along(network.relation(self.relation), network, block)

    def transposed(self, network: Network, block: Block) -> Block:
        return self._along(network.relation(self.relation).transposed, network, block)

    def _along(self, relation: Relation, network: Network, block: Block) -> Block:
        rows, degree = network.rows, degrees(network, self.relation)
        # Horner's rule on (D + I)^-½ x, where a step is a plain mean and takes one pass.
        total = start = rows.map(lambda _, x, d: scale_rows(x, (d + 1) ** -0.5), block, degree)
        del block
        for left in reversed(range(self.steps)):
            restart = (1 - self.survival) * (self.own or left > 0)

            def step(
                span: range, summed: Array, own: Array, first: Array, d: Array, restart: float = restart
            ) -> Array:
                return blend_rows(summed + own, self.survival / (d + 1), first, restart)

            total = relation.multiply(rows, total, step, total, start, degree)
        return rows.map(lambda _, x, d: scale_rows(x, (d + 1) ** 0.5), total, degree)
