"""``Rows`` on Dask: each worker holds one partition of every block, and works on it as one machine does."""

import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from nodewise.cluster import exchange
from nodewise.cluster.checkpoints import Checkpoint, Checkpoints
from nodewise.cluster.storage import Scratch
from nodewise.cluster.workers import Job, Workers
from nodewise.compute.rows.partitions import LocalRows, RowFunction, Rows, ranks, stacked, within
from nodewise.compute.types import Array, Block, Sparse

LONGEST_CHAIN = 60
"""Operations that Dask may have to redo for a lost partition. Past this, a block is saved."""
PARTITIONS_A_TURN = 4
"""In a product, a worker holds the rows of this many partitions at a time."""


class Tiles(NamedTuple):
    """A graph, cut for products. Both are futures, by the partition that multiplies."""

    by_turn: list[list[Any]]
    needed: list[dict[int, Any]]
    """The rows that it needs of each partition."""


@dataclass(eq=False)
class Partitions:
    """A block, as a future for each partition."""

    futures: list[Any]
    chain: int = 0
    checkpoints: frozenset[Checkpoint] = frozenset()
    """Those that Dask would read to make it again."""
    tiles: Tiles | None = None


class ClusterRows(Rows):
    """A block may also be an array on the client, such as a mask."""

    def __init__(self, workers: Workers, scratch: Scratch, sizes: Sequence[int]) -> None:
        self.workers, self.scratch = workers, scratch
        self.bounds = np.cumsum([0, *sizes])
        self.count = int(self.bounds[-1])
        self.spans = [range(start, stop) for start, stop in pairwise(self.bounds.tolist())]
        self._checkpoints = Checkpoints(workers, scratch.folder)

    def each(self, name: str, function: RowFunction, *blocks: Block) -> Partitions:
        """Like ``map``, but the function gets a whole partition, and may return anything."""
        return _derived(self._submit(name, function, blocks), blocks)

    def map(self, function: RowFunction, *blocks: Block) -> Block:
        block = self.each("map", lambda span, *parts: _local(span).map(function, *parts), *blocks)
        return self._saved_if_due(block)

    def collect(self, function: RowFunction, *blocks: Block) -> Iterator[Any]:
        lists = self.by_machine(lambda span, *parts: list(_local(span).collect(function, *parts)), *blocks)
        return chain.from_iterable(lists)

    def by_machine(self, function: RowFunction, *blocks: Block) -> Iterator[Any]:
        futures = self._submit("collect", function, blocks)
        for start in range(0, len(futures), PARTITIONS_A_TURN):
            yield from self.workers.results(futures[start : start + PARTITIONS_A_TURN])

    def sum(self, function: RowFunction, *blocks: Block) -> Any:
        sums = self.by_machine(lambda span, *parts: _local(span).sum(function, *parts), *blocks)
        return functools.reduce(operator.add, sums)

    def take(self, block: Block, nodes: Array) -> Any:
        if isinstance(block, np.ndarray):
            return block[nodes]
        return self.fetch(block, nodes, operator.getitem, stacked)[ranks(nodes)]

    def fetch(
        self, block: Partitions, nodes: Array, pick: Callable[[Any, Array], Any], join: Callable[..., Any]
    ) -> Any:
        """``pick(part, rows)`` for some nodes' rows, joined in ascending order of the nodes."""
        self._checkpoints.delete_unused()
        ascending = np.sort(nodes)
        wanted = [ascending[within(ascending, span)] - span.start for span in self.spans]
        futures = self.workers.each("take", lambda _, part, rows: pick(part, rows), block.futures, wanted)
        return join(self.workers.results(futures))

    def multiply(self, graph: Block, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        """In turns around a ring. Each takes a task for every message, and one for every worker."""
        workers, parts, spans = self.workers, self._parts(block), self.spans
        tiles, extras = self._tiles(graph), [self._parts(other) for other in blocks]
        totals: list[Any] = [None] * len(spans)
        pack, turns = Job(exchange.packed), len(tiles.by_turn[0])
        for turn in range(turns):
            if turn:
                workers.wait_for(totals)  # or all the messages would be made, and held, at once
            last = turn == turns - 1
            job = workers.sent(functools.partial(_add_product, then if last else None))
            for home, span in enumerate(spans):
                needed = tiles.needed[home]
                sources = [
                    (parts[home], needed[home])
                    if source == home
                    else workers.submit(source, "pack", pack, parts[source], needed[source])
                    for source in self._turns(home)[turn]
                ]
                operands = tiles.by_turn[home][turn], sources, totals[home]
                totals[home] = workers.submit(
                    home, "multiply", job, span, *operands, *(extra[home] for extra in extras if last)
                )
        return self._saved_if_due(_derived(totals, [graph, block, *blocks]))

    def require_memory(self, size: float, what: str) -> None:
        """Workers spill to disk, so too little memory makes a job slow rather than impossible."""

    def _parts(self, block: Block) -> list[Any]:
        if isinstance(block, Partitions):
            return block.futures
        return [block[span.start : span.stop] for span in self.spans]

    def _submit(self, name: str, function: RowFunction, blocks: Sequence[Block]) -> list[Any]:
        self._checkpoints.delete_unused()
        parts = map(self._parts, blocks)
        return self.workers.each(name, lambda _, *arguments: function(*arguments), self.spans, *parts)

    def _turns(self, home: int) -> list[list[int]]:
        """The partitions whose rows a worker takes in each turn."""
        ring = [(home + step) % len(self.spans) for step in range(len(self.spans))]
        return [sorted(ring[at : at + PARTITIONS_A_TURN]) for at in range(0, len(ring), PARTITIONS_A_TURN)]

    def _tiles(self, graph: Partitions) -> Tiles:
        if graph.tiles is None:
            workers, bounds, homes = self.workers, self.bounds, range(len(self.spans))
            needed = workers.each("plan", lambda _, part: exchange.needed_rows(part, bounds), graph.futures)
            cut, pick = Job(exchange.tile), Job(operator.getitem)
            graph.tiles = Tiles(
                [
                    [
                        workers.submit(home, "tile", cut, graph.futures[home], needed[home], sources, bounds)
                        for sources in self._turns(home)
                    ]
                    for home in homes
                ],
                [
                    {at: workers.submit(home, "plan", pick, needed[home], at) for at in homes}
                    for home in homes
                ],
            )
        return graph.tiles

    def _saved_if_due(self, block: Partitions) -> Partitions:
        if block.chain <= LONGEST_CHAIN:
            return block
        futures, checkpoint = self._checkpoints.save(block.futures)
        return Partitions(futures, 0, frozenset([checkpoint]))


def _derived(futures: list[Any], blocks: Sequence[Block]) -> Partitions:
    parents = [block for block in blocks if isinstance(block, Partitions)]
    length = 1 + max((parent.chain for parent in parents), default=0)
    return Partitions(futures, length, frozenset().union(*(parent.checkpoints for parent in parents)))


def _local(span: range) -> LocalRows:
    return LocalRows(len(span), span.start)


def _add_product(
    then: RowFunction | None, span: range, tile: Sparse, sources: list[Any], total: Array | None, *parts: Any
) -> Any:
    rows, block = _local(span), exchange.stacked_rows(sources)
    if total is None:
        return rows.multiply(tile, block, then, *parts)

    def added(span: range, more: Array, before: Array, *others: Any) -> Any:
        return more + before if then is None else then(span, more + before, *others)

    return rows.multiply(tile, block, added, total, *parts)
