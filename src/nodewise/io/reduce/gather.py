"""The rows that a path reaches from each node, as ranges of sorted rows. The one place where time is kept."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from nodewise.compute import segments
from nodewise.compute.types import Array, Sparse
from nodewise.io.reduce.paths import Path, Step, is_nested, split
from nodewise.io.schema.clock import NEVER, Clock
from nodewise.io.schema.entity import follow
from nodewise.io.schema.schema import Schema

LATEST_ROWS = 20
"""Under time, a node's terms and shared values are those of its latest rows along a path."""
_NO_TIMES = np.empty(0)


@dataclass(frozen=True, eq=False)
class Sorted:
    """The far rows of a path's tail, by the row that the tail starts from and then by time."""

    rows: Array
    starts: Array
    times: Array
    """Empty if they have none."""


@dataclass(frozen=True, eq=False)
class Gathered:
    """Node i reaches ``rows[starts[i] : stops[i]]``."""

    rows: Array
    times: Array
    starts: Array
    stops: Array

    @property
    def counts(self) -> Array:
        return np.asarray(self.stops - self.starts)

    @property
    def order(self) -> Array:
        """As ``segments.summarise`` needs it. Ranges that hold rows and do not overlap stop apart."""
        return np.argsort(self.stops, kind="stable")

    def reach(self, width: int) -> Sparse:
        """Nodes x far rows: how often each is reached."""
        starts = self._kept_from
        indptr = np.r_[0, np.cumsum(self.stops - starts)].astype(np.int32)
        columns = segments.concatenate_ranges(self.rows, starts, self.stops)
        counts = sp.csr_array((np.ones(len(columns), np.float32), columns, indptr), (len(starts), width))
        counts.sum_duplicates()
        return counts

    @property
    def reach_size(self) -> int:
        return int((self.stops - self._kept_from).sum())

    @property
    def _kept_from(self) -> Array:
        return np.maximum(self.starts, self.stops - LATEST_ROWS) if len(self.times) else self.starts


class Gatherer:
    def __init__(self, schema: Schema, clock: Clock | None) -> None:
        self.schema, self.clock = schema, clock
        self._sorted: dict[Path, Sorted] = {}
        self._over: dict[str, Array | None] = {}

    def gather(self, path: Path) -> Gathered:
        """For each node; of a nested path, for each row at the start of its last run of steps down."""
        head, downs, ups = split(path)
        if is_nested(path):
            found = self._tail(downs, ups)
            return Gathered(found.rows, found.times, found.starts[:-1], found.starts[1:])
        anchors = self._anchors(head)
        if downs:
            return self._before_each(self._tail(downs, ups), anchors)
        stops = np.cumsum(anchors >= 0)
        return Gathered(anchors[anchors >= 0], _NO_TIMES, stops - (anchors >= 0), stops)

    def _before_each(self, found: Sorted, anchors: Array) -> Gathered:
        starts, stops = follow(found.starts[:-1], anchors, 0), follow(found.starts[1:], anchors, 0)
        if self.clock is not None and len(found.times):
            stops = segments.first_not_before(found.times, starts, stops, self._limits)
        return Gathered(found.rows, found.times, starts, stops)

    @property
    def _limits(self) -> Array:
        assert self.clock is not None
        return self.clock.times[self.schema.root]

    def _anchors(self, head: Path) -> Array:
        """The one row that each node reaches by steps up and to latest rows, or -1."""
        rows = np.arange(len(self.schema.entities[self.schema.root]), dtype=np.int32)
        for step in head:
            if step.way == "latest":
                earlier = self._before_each(self._tail((Step(step.key, "down"),), ()), rows)
                rows = follow(earlier.rows, np.where(earlier.counts > 0, earlier.stops - 1, -1))
                continue
            rows = follow(self.schema.pointers(step.key), rows)
            if self.clock is not None and step.end in self.clock.times:
                # What a row points at may be as old as the row itself, as an order's basket is.
                limits = self._times_over(self.schema.root)
                rows = np.where(follow(self.clock.times[step.end], rows, NEVER) <= limits, rows, -1)
        return rows

    def _times_over(self, table: str) -> Array | None:
        if table not in self._over:
            self._over[table] = None if self.clock is None else self.clock.over(table)
        return self._over[table]

    def _tail(self, downs: Path, ups: Path) -> Sorted:
        """A far row counts from the latest time of any row on the way to it."""
        if downs not in self._sorted:
            owners, times = self._owners(downs)
            self._sorted[downs] = self._sort(downs, owners, times)
        found = self._sorted[downs]
        rows, times, delayed = found.rows, found.times, False
        for step in ups:
            rows = follow(self.schema.pointers(step.key), rows)
            if self.clock is not None and step.end in self.clock.times:
                theirs = follow(self.clock.times[step.end], rows, -NEVER)
                if not len(times) or (theirs > times).any():
                    times, delayed = _later(times if len(times) else None, theirs), True
        if not delayed and (rows >= 0).all():
            return Sorted(rows, found.starts, times)
        owners = np.repeat(np.arange(len(found.starts) - 1, dtype=np.int32), np.diff(found.starts))
        again = self._sort(downs, np.where(rows >= 0, owners, -1), times if len(times) else None)
        return Sorted(rows[again.rows], again.starts, again.times)

    def _owners(self, downs: Path) -> tuple[Array, Array | None]:
        """For each row at the end of ``downs``: the row at their start that it belongs to, and its time."""
        owners, times = self.schema.pointers(downs[-1].key), self._times_over(downs[-1].end)
        for step in reversed(downs[:-1]):
            if (theirs := self._times_over(step.end)) is not None:
                times = _later(times, follow(theirs, owners, NEVER))
            owners = follow(self.schema.pointers(step.key), owners)
        return owners, times

    def _sort(self, downs: Path, owners: Array, times: Array | None) -> Sorted:
        count = len(self.schema.entities[downs[0].key.parent])
        rows, starts = segments.sort_by_key(owners, np.arange(len(owners), dtype=np.int32), count)
        if times is None:
            return Sorted(rows, starts, _NO_TIMES)
        times = times[rows]
        segments.sort_by_time(rows, times, starts)
        return Sorted(rows, starts, times)


def _later(times: Array | None, others: Array) -> Array:
    return others if times is None else np.maximum(times, others)
