"""The three operations on row partitions: map over rows, sum over rows, multiply by the graph.

An algorithm that touches its n-row data only through ``Rows`` runs unchanged on local threads and
on a cluster. The functions it passes get a ``range`` of nodes and those nodes' rows of each block.
"""

import functools
import operator
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows import disk
from nodewise.compute.rows.product import as_operand, product, product_of_rows
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array, Block
from nodewise.errors import option

RowFunction = Callable[..., Any]


class Rows(ABC):
    """Runs row-wise work on data with one row for each of ``count`` nodes."""

    count: int

    @abstractmethod
    def map(self, function: RowFunction, *blocks: Block) -> Block:
        """The block whose rows are ``function(span, *parts)``."""

    @abstractmethod
    def collect(self, function: RowFunction, *blocks: Block) -> Iterator[Any]:
        """``function(span, *parts)`` for each partition, in order. The results should be small."""

    @abstractmethod
    def multiply(self, graph: Block, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        """``graph @ block``, mapped through ``then(span, product, *parts)`` while it is in the cache."""

    @abstractmethod
    def require_memory(self, size: float, what: str) -> None:
        """Refuse a job whose blocks would take ``size`` bytes, if they cannot be had."""

    @abstractmethod
    def by_machine(self, function: RowFunction, *blocks: Block) -> Iterator[Any]:
        """Like ``collect``, with all the rows that one machine holds as one partition."""

    def column(self, block: Block, at: int | None = None) -> Array:
        """One column of a block, or a block with one axis, as an array on this machine."""
        return np.concatenate(
            list(self.by_machine(lambda _, part: part if at is None else part[:, at], block))
        )

    def update(self, change: RowFunction, block: Block, *blocks: Block) -> Block:
        """``map``, where ``change`` writes over its first part. The dense ``block`` is used up."""

        def changed(span: range, part: Array, *parts: Any) -> Array:
            change(span, part := part.copy(), *parts)
            return part

        return self.map(changed, block, *blocks)

    def sum(self, function: RowFunction, *blocks: Block) -> Any:
        """The sum of ``function(span, *parts)`` over the partitions, always in the same order."""
        return functools.reduce(operator.add, self.collect(function, *blocks))

    @abstractmethod
    def take(self, block: Block, nodes: Array) -> Any:
        """The rows of some nodes, as a local array or sparse matrix."""


class LocalRows(Rows):
    """Blocks are arrays in this process; threads work through them a slice at a time. See also ``disk``.

    On a cluster's worker they are one partition, whose ``first`` node is not 0.
    """

    def __init__(self, count: int, first: int = 0) -> None:
        self.count, self._first = count, first
        # The slices depend on the size alone, so results do not depend on the number of threads.
        slices = max(-(-count // 16_384), min(2 * -(-count // 8192), 1 + count // 1500, 16))
        size = max(1, -(-count // slices))
        self.spans = [range(start, min(start + size, count)) for start in range(0, max(count, 1), size)]

    def map(self, function: RowFunction, *blocks: Block) -> Block:
        if len(self.spans) == 1:
            return function(self._nodes(self.spans[0]), *blocks)
        whole: list[Array] = []
        lock, caller = threading.Lock(), threading.get_ident()
        disk.touch(*blocks)

        def fill(span: range) -> Any:
            part = self._call(function, blocks, span)
            if sp.issparse(part):
                return part
            with lock:
                if not whole:
                    whole.append(disk.new_block((self.count, *part.shape[1:]), part.dtype, caller))
            whole[0][span.start : span.stop] = part
            return None

        sparse_parts = list(in_parallel(fill, self.spans))
        return disk.filled(whole.pop()) if whole else stacked(sparse_parts)

    def collect(self, function: RowFunction, *blocks: Block) -> Iterator[Any]:
        disk.touch(*blocks)
        return in_parallel(functools.partial(self._call, function, blocks), self.spans)

    def update(self, change: RowFunction, block: Block, *blocks: Block) -> Block:
        list(self.collect(change, block, *blocks))
        return block

    def multiply(self, graph: Block, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        if then is None:
            return product(graph, block)

        def of_rows(nodes: range, *parts: Any) -> Any:
            span = range(nodes.start - self._first, nodes.stop - self._first)
            return then(nodes, product_of_rows(graph, held, span), *parts)

        with disk.in_memory(as_operand(block)) as held:
            return self.map(of_rows, *blocks)

    def by_machine(self, function: RowFunction, *blocks: Block) -> Iterator[Any]:
        yield function(self._nodes(range(self.count)), *blocks)

    def take(self, block: Block, nodes: Array) -> Any:
        if not (disk.is_on_disk(block) and np.ndim(nodes) == 1 and np.asarray(nodes).dtype.kind == "i"):
            return block[nodes]
        nodes = np.mod(nodes, self.count)
        ascending = np.sort(nodes) + self._first  # in order, so that little of the file is mapped at a time
        parts = self.collect(lambda span, part: part[ascending[within(ascending, span)] - span.start], block)
        return stacked(list(parts))[ranks(nodes)]

    def require_memory(self, size: float, what: str) -> None:
        remedy = f"Use a larger machine or a cluster ({option('cluster')}), or fewer classes."
        disk.require(size, what, remedy)

    def _nodes(self, span: range) -> range:
        return range(self._first + span.start, self._first + span.stop)

    def _call(self, function: RowFunction, blocks: Sequence[Block], span: range) -> Any:
        disk.release()
        return function(self._nodes(span), *(_cut(block, span) for block in blocks))


def _cut(block: Any, span: range) -> Any:
    if not sp.issparse(block):
        return block[span.start : span.stop]
    indptr = block.indptr[span.start : span.stop + 1]
    part = sp.csr_array((len(span), block.shape[1]), dtype=block.dtype)
    # Set directly: slicing and the constructor would both copy the entries.
    entries = slice(indptr[0], indptr[-1])
    part.data, part.indices, part.indptr = block.data[entries], block.indices[entries], indptr - indptr[0]
    return part


def stacked(parts: list[Any]) -> Any:
    """Dense or sparse parts, one under the other."""
    return sp.vstack(parts, format="csr") if sp.issparse(parts[0]) else np.concatenate(parts)


def ranks(nodes: Array) -> Array:
    """What puts rows that were fetched in ascending order back into the order of ``nodes``."""
    return np.argsort(np.argsort(nodes, kind="stable"))


def within(sorted_nodes: Array, span: range) -> slice:
    """Where in ``sorted_nodes`` the nodes of ``span`` stand."""
    return slice(*np.searchsorted(sorted_nodes, (span.start, span.stop)))


def random_signs(span: range, width: int, seed: int) -> Array:
    """Rows of ±1 that depend on the node and the seed, not on how the nodes are partitioned."""
    return as_signs(random_bits(span, width, seed), width)


def random_bits(span: range, width: int, seed: int) -> Array:
    words = -(-width // 64)
    return np.random.PCG64(seed).advance(span.start * words).random_raw((len(span), words))


def as_signs(bits: Array, width: int) -> Array:
    return np.unpackbits(bits.view(np.uint8), axis=1, count=width).astype(np.float32) * 2 - 1


def scatter(span: range, nodes: Array, values: Array) -> Array:
    """Rows for ``span`` that hold ``values`` at the ascending ``nodes``, and zero elsewhere."""
    here = within(nodes, span)
    part = np.zeros((len(span), *values.shape[1:]), np.float32)
    part[nodes[here] - span.start] = values[here]
    return part
