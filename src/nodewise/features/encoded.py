"""Features as numbers, in named blocks."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from nodewise.compute.rows.partitions import Rows
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data.columns import Role
from nodewise.data.mask import Mask


class FeatureBlock(NamedTuple):
    """Encoded columns that belong together: a table's measurements, one of its other columns, or a matrix."""

    name: str
    role: Role
    numbers: range
    terms: range
    path: str = ""
    """The keys that lead to the rows that it describes. Empty for a node's own columns."""
    text: str = ""
    """The column whose meaning it holds, if it does."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """Two float32 arrays with one row a node. Either may have no columns."""

    numbers: Block
    """Dense: measurements with mean 0 and variance 1 and their tails tamed. A gap is exactly 0."""
    terms: Block
    """CSR, not negative: categories, words and tokens, weighted by rarity. Rows have a norm near 1."""
    number_names: tuple[str, ...]
    term_names: tuple[str, ...]
    blocks: tuple[FeatureBlock, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.number_names + self.term_names

    @cached_property
    def term_blocks(self) -> Array:
        """The position in ``blocks`` of each term's block."""
        return np.repeat(np.arange(len(self.blocks)), [len(block.terms) for block in self.blocks])

    def masked(self, mask: Mask, rows: Rows) -> "Encoded":
        """The features as they would be had the masked parts never been there."""
        numbers, terms = np.ones(len(self.number_names), bool), np.ones(len(self.term_names), bool)
        numbers[list(mask.numbers)] = terms[list(mask.terms)] = False
        owners = self.term_blocks

        def of_numbers(span: range, part: Array) -> Array:
            part = part.copy()
            for column, low, high, ordinary in mask.ranges:
                hit = np.flatnonzero((low <= part[:, column]) & (part[:, column] <= high))
                golden_turns = (hit + span.start) * 0.6180339887 % 1  # even, and unrelated to the values
                part[hit, column] = np.array(ordinary)[(golden_turns * len(ordinary)).astype(int)]
            return np.ascontiguousarray(part[:, numbers])

        def of_terms(span: range, part: Sparse) -> Sparse:
            # A row that lost words is scaled back to its length, or the loss itself would tell.
            part = part.copy()
            cells = part.tocoo(copy=False).row.astype(np.int64) * (owners[-1] + 1) + owners[part.indices]
            cells, squares = np.unique(cells, return_inverse=True)[1], part.data**2
            before, after = np.bincount(cells, squares), np.bincount(cells, squares * terms[part.indices])
            part.data *= np.sqrt(before / np.maximum(after, 1e-12))[cells]
            part.data = part.data.round(4)  # trees would find what rounding leaves of it
            return part[:, terms]

        def renumbered(places: range, kept: Array) -> range:
            return range(kept[: places.start].sum(), kept[: places.stop].sum())

        blocks = (
            block._replace(numbers=renumbered(block.numbers, numbers), terms=renumbered(block.terms, terms))
            for block in self.blocks
        )
        return Encoded(
            rows.map(of_numbers, self.numbers) if mask.numbers or mask.ranges else self.numbers,
            rows.map(of_terms, self.terms) if mask.terms else self.terms,
            tuple(compress(self.number_names, numbers)),
            tuple(compress(self.term_names, terms)),
            tuple(block for block in blocks if block.numbers or block.terms),
        )
