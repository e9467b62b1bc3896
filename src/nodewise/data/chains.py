"""Relations through shared values. However many nodes share one, no pair is ever made."""

import copy
import functools
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from nodewise.compute import segments
from nodewise.compute.rows.partitions import RowFunction, Rows
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data.relations import Neighbours, Relation


class _ThroughValues(Relation):
    """``holdings`` is B, nodes x values, and ``names`` says what each value is, as in ``device D17``."""

    def __init__(self, holdings: Sparse, names: Sequence[str]) -> None:
        self.holdings, self.names = holdings, names

    @functools.cached_property
    def _holders(self) -> Sparse:
        """Bᵀ."""
        return self.holdings.T.tocsr()

    @abstractmethod
    def _sharing(self, node: int, value: int, held: float) -> tuple[Array, Array]:
        """The neighbours that a node has through one value, and their entries."""

    def neighbours(self, node: int) -> list[Neighbours]:
        own = slice(*self.holdings.indptr[node : node + 2])
        found = (
            Neighbours(*self._sharing(node, value, held), self.names[value])
            for value, held in zip(self.holdings.indices[own], self.holdings.data[own], strict=True)
        )
        return sorted((group for group in found if len(group.nodes)), key=lambda group: len(group.nodes))

    def _sample(self, starts: Array, nodes: Array, most: int) -> tuple[Array, Array]:
        """Pairs of places in ``nodes``: each with the few before it under the same value."""
        sizes = np.diff(starts)
        rank = np.arange(len(nodes)) - np.repeat(starts[:-1], sizes)
        reach = int(np.clip(most // max(len(nodes), 1), 1, 16))
        later = [np.flatnonzero(rank >= lag) for lag in range(1, reach + 1)]
        if len(later[0]) > most:  # the rarest values say the most
            later = [later[0][np.argsort(np.repeat(sizes, sizes)[later[0]], kind="stable")[:most]]]
        return np.concatenate(later), np.concatenate([at - lag for lag, at in enumerate(later, 1)])

    def _pairs(self, takers: Array, givers: Array, weights: Array) -> Sparse:
        return sp.csr_array((weights, (takers, givers)), (self.holdings.shape[0],) * 2, np.float32)


class Chain(_ThroughValues):
    """B W Bᵀ without its diagonal. W divides by a value's total, so that a busy value counts less."""

    @functools.cached_property
    def _weights(self) -> Array:
        totals = np.bincount(self.holdings.indices, self.holdings.data, self.holdings.shape[1])
        return np.asarray(1 / np.maximum(totals - 1, 1), np.float32)

    def multiply(self, rows: Rows, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        flat = np.ascontiguousarray(block, np.float32).reshape(len(block), -1)
        held, weights, totals = self.holdings, self._weights, product(self._holders, flat)

        def part(span: range, *parts: Block) -> Block:
            indptr, own = held.indptr[span.start : span.stop + 1], flat[span.start : span.stop]
            found = segments.sum_over_others(indptr, held.indices, held.data, weights, totals, own)
            found = found.reshape(len(span), *block.shape[1:])
            return found if then is None else then(span, found, *parts)

        return rows.map(part, *blocks)

    @property
    def transposed(self) -> Relation:
        return self

    def _sharing(self, node: int, value: int, held: float) -> tuple[Array, Array]:
        entries = slice(*self._holders.indptr[value : value + 2])
        nodes, amounts = self._holders.indices[entries], self._holders.data[entries]
        return nodes[nodes != node], held * self._weights[value] * amounts[nodes != node]

    def approximate(self, most: int) -> Sparse:
        # Shuffled, or a file that is sorted by class would link like to like.
        holders, sizes = self._holders, np.diff(self._holders.indptr)
        values = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        order, starts = segments.sort_by_key(
            values, np.random.default_rng(0).permutation(len(values)), len(sizes)
        )
        one, other = (order[places] for places in self._sample(starts, order, most // 2))
        weights = holders.data[one] * holders.data[other] * self._weights[values[one]]
        half = self._pairs(holders.indices[one], holders.indices[other], weights)
        return sp.csr_array(half + half.T)


class EarlierChain(_ThroughValues):
    """A chain in which a node sees only strictly earlier nodes: for each of its values, their mean.

    Later nodes have no part in a node's row, not even in its weights. ``transposed`` looks at them.
    """

    _backwards = False

    def __init__(self, holdings: Sparse, names: Sequence[str], times: Array) -> None:
        super().__init__(holdings, names)
        by_time = np.argsort(times, kind="stable")
        holders = holdings[by_time].T.tocsr()
        self._starts, self._nodes, self._gives = holders.indptr, by_time[holders.indices], holders.data
        self._times, self._node_times = times[self._nodes], times
        opening = np.repeat(self._starts[:-1], np.diff(self._starts))
        new = np.r_[True, np.diff(self._times) != 0][: len(opening)] | (opening == np.arange(len(opening)))
        tied_from = np.maximum.accumulate(np.where(new, np.arange(len(new)), 0))
        sums = np.r_[0, np.cumsum(self._gives, dtype=np.float64)]
        self._takes = (self._gives / np.maximum(sums[tied_from] - sums[opening], 1)).astype(np.float32)

    def multiply(self, rows: Rows, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        flat = np.ascontiguousarray(block, np.float32).reshape(len(block), -1)
        found = segments.sum_over_earlier(
            self._starts, self._nodes, self._times, self._gives, self._takes, flat, self._backwards
        ).reshape(block.shape)
        return found if then is None else rows.map(then, found, *blocks)

    @property
    def transposed(self) -> Relation:
        other = copy.copy(self)
        other._gives, other._takes, other._backwards = self._takes, self._gives, not self._backwards
        return other

    def _sharing(self, node: int, value: int, held: float) -> tuple[Array, Array]:
        entries = slice(*self._starts[value : value + 2])
        nodes, lead = self._nodes[entries], self._node_times[node] - self._times[entries]
        seen = lead < 0 if self._backwards else lead > 0
        return nodes[seen], self._takes[entries][nodes == node] * self._gives[entries][seen]

    def approximate(self, most: int) -> Sparse:
        later, earlier = self._sample(self._starts, self._nodes, most)
        apart = self._times[earlier] < self._times[later]
        takers, givers = (earlier[apart], later[apart]) if self._backwards else (later[apart], earlier[apart])
        return self._pairs(
            self._nodes[takers], self._nodes[givers], self._takes[takers] * self._gives[givers]
        )
