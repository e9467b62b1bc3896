"""Edges between the nodes, told apart: by type, sign and direction, and with or without their weights."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data.arrow import Cells
from nodewise.data.columns import Role
from nodewise.data.features import Matrix
from nodewise.data.relations import Arcs
from nodewise.io.reduce.terms import MAX_ENTRIES
from nodewise.io.schema.clock import Clock
from nodewise.io.schema.entity import Entity
from nodewise.io.tables.names import fold, is_relation_name

_TYPE_NAME = re.compile(r"(edge|link|tie)?(type|kind|label|category|layer|class)|sign|polarity")
_MOST_TYPES, _MOST_UNNAMED_TYPES = 2000, 12


@dataclass(frozen=True, eq=False)
class Edges:
    """A table's rows as edges. An end is a node's position, or -1."""

    name: str
    sources: Array
    targets: Array
    weights: Array | None
    directed: bool | None
    """None if nothing has said."""
    described_by: Entity | None
    """The table with the edges' other columns."""
    links: Sparse | None = None
    """Those of positive weight as a symmetric matrix, if it is at hand."""


def type_column(edges: Edges) -> str | None:
    """The column that is named as a type, or else the first category with a few values."""
    if (table := edges.described_by) is None:
        return None
    for column in table.columns:
        named = is_relation_name(column) or _TYPE_NAME.fullmatch(fold(column))
        if named and 1 < len(table.sample(column).unique()) <= min(_MOST_TYPES, len(table) / 2):
            return column
    few = (c for c in table.named(Role.CATEGORY) if 1 < len(table.sample(c).unique()) <= _MOST_UNNAMED_TYPES)
    return next(few, None)


def type_names(table: str, column: str, values: Iterable[str]) -> list[str]:
    """The last is for edges without a type."""
    return [f"{table}.{column}={value}" for value in [*values, ""]]


def signed_names(names: list[str]) -> list[str]:
    return [f"{sign} {name}" for name in names for sign in ("positive", "negative")]


def commonest_first(names: list[str], sizes: Array) -> list[int]:
    return sorted(np.flatnonzero(sizes).tolist(), key=lambda kind: (-sizes[kind], names[kind]))


def ways_of(name: str, has_direction: bool) -> dict[str, tuple[bool, ...]]:
    """A kind's relations, each with whether it follows the edges backwards, forwards or both."""
    if has_direction:
        return {f"{name} (outgoing)": (False,), f"{name} (incoming)": (True,)}
    return {name: (False, True)}


def shows_direction(edges: int, at_both_ends: int, busiest: int) -> bool:
    """If nothing has said, a type has a direction where its sources are other nodes than its targets."""
    return bool(at_both_ends < 0.05 * edges and busiest > 3)


class TypedEdges:
    """``kinds`` numbers the edges, and ``names`` holds a name for each number."""

    def __init__(self, edges: Edges, column: str | None, count: int, root: str, clock: Clock | None) -> None:
        self.edges, self.count, self._root, self._clock = edges, count, root, clock
        self.kinds, self.names = np.zeros(len(edges.sources), np.int32), [edges.name]
        if column is not None and edges.described_by is not None:
            distinct, codes = edges.described_by.numbered(column)
            self.names = type_names(edges.name, column, distinct.to_pylist())
            self.kinds = np.where(codes < 0, len(distinct), codes)
        self._kept = (edges.sources >= 0) & (edges.targets >= 0) & (edges.sources != edges.targets)
        if edges.weights is not None:
            self._kept &= edges.weights != 0
            if (edges.weights < 0).any():
                self.names = signed_names(self.names)
                self.kinds = 2 * self.kinds + (edges.weights < 0)
        self.sizes = np.bincount(self.kinds[self._kept], minlength=len(self.names))
        self.are_several = np.count_nonzero(self.sizes) > 1

    def relations(self) -> Iterator[tuple[str, Arcs]]:
        """The commonest kinds first."""
        for kind in commonest_first(self.names, self.sizes):
            rows = np.flatnonzero(self._kept & (self.kinds == kind))
            for name, ways in ways_of(self.names[kind], self._has_direction(rows)).items():
                yield name, self._arcs(rows, ways)

    def unweighted(self) -> Arcs | None:
        """None if the weights say nothing."""
        if self.edges.weights is None:
            return None
        rows = np.flatnonzero(self._kept & (self.edges.weights > 0))
        if not len(rows) or np.ptp(self.edges.weights[rows]) == 0:
            return None
        if self._clock is None and (links := self.edges.links) is not None:
            links = sp.csr_array((np.ones(links.nnz, np.float32), links.indices, links.indptr), links.shape)
            return Arcs(links, links)
        arcs = self._arcs(rows, (False, True))
        arcs.matrix.data[:], arcs.reverse.data[:] = 1, 1
        return arcs

    def pairs(self, ids: Cells) -> Matrix | None:
        """Which (type, neighbour) pairs each node has."""
        if not self.are_several or 2 * self.sizes.sum() > MAX_ENTRIES:
            return None
        rows = np.flatnonzero(self._kept)
        arrows = ("->", "<-") if self.edges.directed is not False else ("--", "--")
        nodes, pairs = [], []
        for backwards in (False, True):
            own, other, seen = self._seen(rows, backwards)
            way = 2 * self.kinds[seen].astype(np.int64) + (backwards and arrows[0] != arrows[1])
            nodes.append(own)
            pairs.append(way * self.count + other)
        distinct, columns = np.unique(np.concatenate(pairs), return_inverse=True)
        places = np.concatenate(nodes).astype(np.int32), columns.astype(np.int32)
        counts = sp.csr_array((np.ones(len(columns), np.float32), places), (self.count, len(distinct)))
        ways, others = np.divmod(distinct, self.count)
        spelt = zip(ways.tolist(), ids.take(pa.array(others)).to_pylist(), strict=True)
        names = tuple(f"{self.names[way // 2]} {arrows[way % 2]} {other}" for way, other in spelt)
        return (
            Matrix(
                counts, names, block=f"{self.edges.name} (type and neighbour)", kind="terms", names_nodes=True
            )
            if names
            else None
        )

    def _has_direction(self, rows: Array) -> bool:
        if self.edges.directed is not None or self._clock is not None:
            return bool(self.edges.directed)
        sources, targets = (
            np.bincount(end[rows], minlength=self.count) for end in (self.edges.sources, self.edges.targets)
        )
        return shows_direction(
            len(rows), np.minimum(sources, targets).sum(), max(sources.max(), targets.max())
        )

    def _seen(self, rows: Array, backwards: bool) -> tuple[Array, Array, Array]:
        """The near end, the far end and the row of those edges that the near end may see."""
        own, other = self.edges.sources[rows], self.edges.targets[rows]
        own, other = (other, own) if backwards else (own, other)
        if (clock := self._clock) is None:
            return own, other, rows
        times = clock.times[self._root]
        seen = times[other] < times[own]
        table = self.edges.described_by
        happened = (
            None if table is None or clock.inherited.get(table.name) == self._root else clock.over(table.name)
        )
        if happened is not None:
            seen &= happened[rows] < times[own]
        return own[seen], other[seen], rows[seen]

    def _arcs(self, rows: Array, ways: tuple[bool, ...]) -> Arcs:
        own, other, seen = (
            np.concatenate(part) for part in zip(*(self._seen(rows, way) for way in ways), strict=True)
        )
        weights = np.ones(len(seen)) if self.edges.weights is None else np.abs(self.edges.weights[seen])
        matrix = sp.csr_array(
            (weights, (own.astype(np.int32), other.astype(np.int32))), (self.count, self.count)
        )
        if self._clock is None:
            matrix.data /= matrix.data.mean()
        else:  # a mean over all edges would let later ones change a row
            sizes = np.diff(matrix.indptr)
            matrix.data *= np.repeat(sizes, sizes) / np.repeat(matrix.sum(axis=1), sizes)
        matrix = matrix.astype(np.float32)
        return Arcs(matrix, matrix if len(ways) == 2 and self._clock is None else matrix.T.tocsr())
