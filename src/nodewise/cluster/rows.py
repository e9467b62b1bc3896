"""``Rows`` on Dask: each partition of a block is a future on a worker."""

import pickle
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import scipy.sparse as sp
from distributed import KilledWorker, as_completed

from nodewise.compute.rows.partitions import RowFunction, Rows
from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Block, Sparse
from nodewise.errors import InputError, at_terminal, is_at_terminal

LONGEST_CHAIN = 60
"""Operations that Dask may have to redo for a lost partition. Past this, a block is saved to disk."""


@dataclass(eq=False)
class Partitions:
    futures: list[Any]
    chain: int = 0
    tiles: tuple[list[list[Any]], list[list[Any]]] | None = None
    """For a graph, by [rows][columns]: the tile, and which of those columns it uses."""


class Workers:
    """Runs one task a partition, each on the worker that holds that partition."""

    def __init__(self, client: Any, scratch: Path) -> None:
        self.client, self.scratch = client, scratch
        self.addresses = sorted(client.nthreads())

    def submit(self, home: int, function: Callable[..., Any], *arguments: Any) -> Any:
        worker = self.addresses[home % len(self.addresses)]
        return self.client.submit(
            function, *arguments, workers=[worker], allow_other_workers=True, pure=False
        )

    def each(self, function: Callable[..., Any], *lists: Sequence[Any]) -> list[Any]:
        """Finished futures of ``function(partition, *items)``."""
        # Sent once as a task, not scattered: Dask can make a task's result again after a crash.
        sent = self.client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)
        rows = enumerate(zip(*lists, strict=True))
        return self.finished([self.submit(at, _call, sent, at, *items) for at, items in rows])

    def results(self, function: Callable[..., Any], items: Sequence[Any]) -> list[Any]:
        """``function(index, item)`` for each item."""
        names_flags = is_at_terminal()

        def run(at: int, _: int) -> Any:
            with at_terminal(names_flags):
                return function(at, items[at])

        return [future.result() for future in self.each(run, range(len(items)))]

    def finished(self, futures: list[Any]) -> list[Any]:
        """Wait, which keeps the workers from starting more than their memory holds."""
        for future in as_completed(futures, loop=self.client.loop):
            if future.status == "error":
                if isinstance(future.exception(), KilledWorker):
                    raise InputError(
                        "Workers died repeatedly on one task. Give them more memory, or add some."
                    )
                future.result()
        return futures


class ClusterRows(Rows):
    def __init__(self, workers: Workers, sizes: Sequence[int]) -> None:
        self.workers = workers
        self.bounds = np.cumsum([0, *sizes])
        self.count = int(self.bounds[-1])
        self.spans = [range(start, stop) for start, stop in pairwise(self.bounds.tolist())]

    def each(self, function: Callable[..., Any], *blocks: Partitions) -> Partitions:
        """Like ``map``, but the function gets the partition's number."""
        futures = [range(len(self.spans)), *(block.futures for block in blocks)]
        return self._block(self.workers.each(lambda at, _, *parts: function(at, *parts), *futures), blocks)

    def _run(self, function: RowFunction, blocks: Sequence[Partitions]) -> list[Any]:
        spans = self.spans
        return self.workers.each(
            lambda at, _, *parts: function(spans[at], *parts), range(len(spans)), *(b.futures for b in blocks)
        )

    def map(self, function: RowFunction, *blocks: Block) -> Block:
        return self._block(self._run(function, blocks), blocks)

    def collect(self, function: RowFunction, *blocks: Block) -> Iterator[Any]:
        return (future.result() for future in self._run(function, blocks))

    def multiply(self, graph: Block, block: Block, then: RowFunction | None = None, *blocks: Block) -> Block:
        """In turns around a ring, so that a worker holds one other partition's rows at a time."""
        tiles, used = self._tiles(graph)
        submit, count = self.workers.submit, len(self.spans)
        totals: list[Any] = [None] * count
        for turn in range(count):
            for home in range(count):
                other = (home + turn) % count
                needed = submit(other, _rows_of, block.futures[other], used[home][other])
                totals[home] = submit(home, _add_product, totals[home], tiles[home][other], needed)
            self.workers.finished(totals)
        result = self._block(totals, [graph, block])
        return result if then is None else self.map(then, result, *blocks)

    def require_memory(self, size: float, what: str) -> None:
        """Workers spill to disk, so too little memory makes a job slow rather than impossible."""

    def _tiles(self, graph: Partitions) -> tuple[list[list[Any]], list[list[Any]]]:
        if graph.tiles is None:
            submit, tiles, used = self.workers.submit, [], []
            edges = list(pairwise(self.bounds.tolist()))
            for home, part in enumerate(graph.futures):
                used.append([submit(home, _used_columns, part, *edge) for edge in edges])
                tiles.append(
                    [submit(home, _tile, part, u, e[0]) for u, e in zip(used[-1], edges, strict=True)]
                )
            self.workers.finished([tile for row in tiles for tile in row])
            graph.tiles = tiles, used
        return graph.tiles

    def _block(self, futures: list[Any], parents: Sequence[Partitions]) -> Partitions:
        chain = 1 + max((parent.chain for parent in parents), default=0)
        if chain <= LONGEST_CHAIN:
            return Partitions(futures, chain)
        stem = self.workers.scratch / f"checkpoint-{uuid.uuid4().hex}"
        self.workers.each(lambda at, part: _save(f"{stem}-{at}.npz", part), futures)
        return Partitions(self.workers.each(lambda at, _: _load(f"{stem}-{at}.npz"), range(len(futures))))


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def _used_columns(part: Sparse, start: int, stop: int) -> Array:
    used = np.zeros(stop - start, bool)
    used[part.indices[(part.indices >= start) & (part.indices < stop)] - start] = True
    return np.flatnonzero(used).astype(np.int32)


def _tile(part: Sparse, used: Array, start: int) -> Sparse:
    return part[:, used.astype(np.int64) + start]


def _rows_of(part: Array, used: Array) -> Array:
    return part[used]


def _add_product(total: Array | None, tile: Sparse, needed: Array) -> Array:
    summed = product(tile, needed)
    if total is not None:
        summed += total
    return summed


def _save(path: str, part: Any) -> None:
    if sp.issparse(part):
        sp.save_npz(path, part, compressed=False)
    else:
        np.savez(path, dense=part)


def _load(path: str) -> Any:
    with np.load(path) as saved:
        return saved["dense"] if "dense" in saved else sp.load_npz(path)
