"""Relations: the ways in which nodes are linked, each as something to multiply a block by."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from nodewise.compute.rows.partitions import RowFunction, Rows
from nodewise.compute.types import Block

LINKS = "links"
"""The relation that every network has: all its links, without direction."""


class Relation(ABC):
    """A nodes x nodes matrix without negative entries or a diagonal. It need never be formed."""

    @abstractmethod
    def multiply(self, rows: Rows, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        """The matrix times ``block``, mapped through ``then`` as in ``Rows.multiply``."""

    @property
    @abstractmethod
    def transposed(self) -> "Relation": ...


@dataclass(frozen=True, eq=False)
class Arcs(Relation):
    """A sparse matrix, with its transpose."""

    matrix: Block
    reverse: Block

    def multiply(self, rows: Rows, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        return rows.multiply(self.matrix, block, then, *blocks)

    @property
    def transposed(self) -> Relation:
        return Arcs(self.reverse, self.matrix)
