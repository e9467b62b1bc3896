"""Relations: the ways in which nodes are linked, each as something to multiply a block by."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from nodewise.compute.rows.partitions import RowFunction, Rows
from nodewise.compute.types import Array, Block, Sparse

LINKS = "links"
"""The relation that every network has: all its links, without direction."""
MAIN = "main"
"""Stands for the direct links or, in a network without any, for all its other relations together."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Some of a node's neighbours, with its entries for them."""

    nodes: Array
    weights: Array
    via: str = ""
    """The value that they share with it, such as ``device D17``. Empty for direct links."""


class Relation(ABC):
    """A nodes x nodes matrix without negative entries or a diagonal. It need never be formed."""

    @abstractmethod
    def multiply(self, rows: Rows, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        """The matrix times ``block``, mapped through ``then`` as in ``Rows.multiply``."""

    @property
    @abstractmethod
    def transposed(self) -> "Relation": ...

    @property
    def is_symmetric(self) -> bool:
        return self.transposed is self

    @abstractmethod
    def neighbours(self, node: int) -> list[Neighbours]:
        """A node's row, in a group for each shared value, the rarest first. On one machine only."""

    @abstractmethod
    def approximate(self, most: int) -> Sparse:
        """The matrix or, if it was never formed, about ``most`` of its entries. On one machine only."""


@dataclass(frozen=True, eq=False)
class Arcs(Relation):
    """A sparse matrix, with its transpose."""

    matrix: Block
    reverse: Block

    def multiply(self, rows: Rows, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        return rows.multiply(self.matrix, block, then, *blocks)

    @property
    def transposed(self) -> Relation:
        return self if self.reverse is self.matrix else Arcs(self.reverse, self.matrix)

    def neighbours(self, node: int) -> list[Neighbours]:
        row = slice(*self.matrix.indptr[node : node + 2])
        return [Neighbours(self.matrix.indices[row], self.matrix.data[row])] if row.stop > row.start else []

    def approximate(self, most: int) -> Sparse:
        return self.matrix


@dataclass(frozen=True, eq=False)
class Sum(Relation):
    parts: tuple[Relation, ...]

    def multiply(self, rows: Rows, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        total = self.parts[0].multiply(rows, block)
        for part in self.parts[1:]:
            total = part.multiply(rows, block, lambda _, more, before: more + before, total)
        return total if then is None else rows.map(then, total, *blocks)

    @property
    def transposed(self) -> Relation:
        return Sum(tuple(part.transposed for part in self.parts))

    def neighbours(self, node: int) -> list[Neighbours]:
        groups = (group for part in self.parts for group in part.neighbours(node))
        return sorted(groups, key=lambda group: len(group.nodes))

    def approximate(self, most: int) -> Sparse:
        first, *others = (part.approximate(most // len(self.parts)) for part in self.parts)
        return sum(others, first)
