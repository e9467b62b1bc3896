"""Each partition's rows of the adjacency matrix, and of the relation of each type of edge."""

import operator
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nodewise.cluster.network import in_units
from nodewise.cluster.reading.edges import EdgeRoute
from nodewise.cluster.rows import ClusterRows, Partitions
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data.relations import Arcs, Relation
from nodewise.io.assemble.edges import Tally, summed
from nodewise.io.reduce.reduction import MAX_RELATIONS
from nodewise.io.reduce.typed_edges import commonest_first, shows_direction, signed_names, ways_of


class Listed(NamedTuple):
    """The edges that start at a partition's nodes, or those that end there."""

    own: Array
    other: Array
    weights: Array | None
    types: Array | None

    def kinds(self, signed: bool) -> Array:
        kinds = np.zeros(len(self.own), np.int32) if self.types is None else self.types
        return 2 * kinds + (self.weights < 0) if signed and self.weights is not None else kinds

    def matrix(self, shape: tuple[int, int], kept: Any = slice(None)) -> Sparse:
        weights = None if self.weights is None else np.abs(self.weights[kept])
        return summed(self.own[kept], self.other[kept], weights, shape)


def listed_edges(rows: ClusterRows, route: EdgeRoute) -> Partitions:
    """For each partition, its outgoing and its incoming edges."""
    spans = rows.spans

    def received(span: range, backwards: bool) -> Listed:
        arcs = pa.concat_tables(route.arcs(backwards).received(spans.index(span)))
        columns = {name: arcs[name].to_numpy() for name in arcs.column_names}
        own = columns["own"] - np.int32(span.start)
        return Listed(own, columns["other"], columns.get("weight"), columns.get("kind"))

    return rows.each("edges", lambda span: [received(span, False), received(span, True)])


def adjacency(rows: ClusterRows, listed: Partitions, directed: bool) -> tuple[Block, Block, Tally]:
    """The matrix, its transpose, and what was counted."""
    count = rows.count

    def build(span: range, ways: list[Listed]) -> tuple[Sparse, Sparse | None, Tally]:
        kept: list[Any] = [slice(None) if way.weights is None else way.weights > 0 for way in ways]
        arcs, reverse = (way.matrix((len(span), count), k) for way, k in zip(ways, kept, strict=True))
        both = arcs + reverse
        tally = Tally.of(len(ways[0].own[kept[0]]), arcs, reverse, both)
        return (arcs, reverse, tally) if directed else (both, None, tally)

    built = rows.each("link", build, listed)
    matrix = rows.each("link", lambda _, parts: parts[0], built)
    reverse = rows.each("link", lambda _, parts: parts[1], built) if directed else matrix
    tallies = rows.by_machine(lambda _, parts: parts[2], built)
    return matrix, reverse, Tally(*map(sum, zip(*tallies, strict=True)))


def typed_relations(
    rows: ClusterRows, listed: Partitions, names: list[str], signed: bool, directed: bool | None
) -> dict[str, Relation]:
    """``names`` are the types'. ``directed`` is None if nothing has said."""
    names, count = signed_names(names) if signed else names, rows.count
    if len(names) == 1:
        return {}
    sizes: Any = sum(
        rows.by_machine(lambda _, ways: np.bincount(ways[0].kinds(signed), None, len(names)), listed)
    )

    def has_direction(kind: int) -> bool:
        def ends(span: range, ways: list[Listed]) -> tuple[int, int]:
            degrees = [np.bincount(way.own[way.kinds(signed) == kind], minlength=len(span)) for way in ways]
            return int(np.minimum(*degrees).sum()), int(np.max(degrees))

        shared, busiest = zip(*rows.by_machine(ends, listed), strict=True)
        return shows_direction(sizes[kind], sum(shared), max(busiest))

    def matrix(kind: int, followed: tuple[bool, ...]) -> Block:
        def build(span: range, ways: list[Listed]) -> Sparse:
            parts = [ways[at].matrix((len(span), count), ways[at].kinds(signed) == kind) for at in followed]
            return operator.add(*parts) if len(parts) > 1 else parts[0]

        return in_units(rows, rows.each("link", build, listed))

    def relations() -> Iterator[tuple[str, Relation]]:
        for kind in commonest_first(names, sizes):
            ways = ways_of(names[kind], has_direction(kind) if directed is None else directed)
            matrices = [matrix(kind, followed) for followed in ways.values()]
            yield from zip(ways, map(Arcs, matrices, reversed(matrices)), strict=True)

    return dict(islice(relations(), MAX_RELATIONS - 1)) if np.count_nonzero(sizes) > 1 else {}
