"""A network whose rows live on a cluster's workers."""

import functools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from nodewise.cluster.rows import ClusterRows, Partitions
from nodewise.cluster.shuffle import owners
from nodewise.cluster.storage import Location
from nodewise.compute.rows.partitions import LocalRows, ranks
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.data.adjacency import raised, with_unit_weights
from nodewise.data.arrow import Cells, whole
from nodewise.data.features import Features
from nodewise.data.relations import Relation
from nodewise.io.tables.cells import as_text, cells_of, group, locate


class ClusterNetwork(Network):
    """Offers what the algorithms that are written on ``Rows`` need.

    Args:
        rows: the partitions.
        id_parts: each one's ids, as text.
        filled: which of the buckets that ids are hashed to have a node. Those are the partitions.
        integer_ids: whether the user holds the ids as integers.
    """

    rows: ClusterRows
    on_one_machine = False
    sources: tuple[Location, ...] = ()
    """The files and folders that it was read from."""

    def __init__(
        self, rows: ClusterRows, id_parts: Partitions, filled: Sequence[bool], integer_ids: bool
    ) -> None:
        self.id_parts, self.integer_ids, self._filled = id_parts, integer_ids, filled
        self._sample, self._frames = Features(), None
        self._set_up(rows, False, Features())

    def link_by(
        self, matrix: Block, reverse: Block, directed: bool, relations: Mapping[str, Relation]
    ) -> None:
        self._matrix, self._reverse, self.directed, self.other_relations = (
            matrix,
            reverse,
            directed,
            relations,
        )

    def describe_by(self, sample: Features, frames: Block) -> None:
        """``frames`` holds the node table, whose columns have the roles and types of those in ``sample``."""
        self._sample, self._frames, self.features = sample, frames, sample.take(slice(0, 0))

    def __len__(self) -> int:
        return self.rows.count

    @functools.cached_property
    def edge_count(self) -> int:
        entries = int(sum(self.rows.by_machine(lambda _, part: part.nnz, self._matrix)))
        return entries if self.directed else entries // 2

    @property
    def is_weighted(self) -> bool:
        return _mean_weight(self.rows, self._matrix) is not None

    @functools.cached_property
    def arcs(self) -> Block:
        return in_units(self.rows, self._matrix)

    @functools.cached_property
    def reversed_arcs(self) -> Block:
        return in_units(self.rows, self._reverse) if self.directed else self.arcs

    @functools.cached_property
    def links(self) -> Block:
        if not self.directed:
            return self.arcs
        return in_units(
            self.rows, self.rows.each("link", lambda _, a, b: a + b, self.arcs, self.reversed_arcs)
        )

    def _raise_weights(self, power: int) -> None:
        medians = self.rows.by_machine(
            lambda _, part: [np.median(part.data)] if part.nnz else [], self._matrix
        )
        median = float(np.median(np.concatenate(list(medians))))  # near enough, as partitions are random

        def of(matrix: Block) -> Block:
            return self.rows.each("link", lambda _, part: raised(part, power, median), matrix)

        self._matrix = of(self._matrix)
        self._reverse = of(self._reverse) if self.directed else self._matrix

    @property
    def feature_sample(self) -> Features:
        return self._sample if self.features else self.features

    def with_features_as(self, change: Callable[[Features], Features]) -> Network:
        other = cast(ClusterNetwork, self._sibling())
        sample, columns = change(self._sample), dict(self._sample.columns)

        def of_partition(span: range, frame: pd.DataFrame) -> pd.DataFrame | None:
            return change(Features(frame, (), columns)).table

        other.unmasked = None
        other.describe_by(
            sample, None if sample.table is None else self.rows.each("columns", of_partition, self._frames)
        )
        return other

    def map_features(self, encode: Callable[[Features], Any]) -> Block:
        columns = dict(self.features.columns)

        def of_partition(span: range, frame: pd.DataFrame) -> Any:
            features = Features(frame, (), columns)
            return LocalRows(len(span)).map(lambda some: encode(features.take(slice(some.start, some.stop))))

        return self.rows.each("encode", of_partition, self._frames)

    def find(self, ids: Iterable[Hashable]) -> Array:
        text = as_text(cells_of(ids)).fill_null("")
        codes, first = group(text)
        distinct, found = text.take(first), np.full(len(first), -1, np.intp)
        buckets = owners(distinct, len(self._filled))
        asked = [np.flatnonzero(buckets == bucket) for bucket in np.flatnonzero(self._filled)]

        def matches(_: int, own: Cells, wanted: Cells) -> tuple[Array, Array]:
            places = locate(whole(own), wanted)  # this way round, the hash table is the small one
            return np.flatnonzero(places >= 0), places[places >= 0]

        workers = self.rows.workers
        futures = workers.each(
            "find", matches, self.id_parts.futures, [distinct.take(some) for some in asked]
        )
        for span, some, (nodes, places) in zip(self.rows.spans, asked, workers.results(futures), strict=True):
            found[some[places]] = span.start + nodes
        return found[codes]

    def id_text(self, nodes: Array) -> Cells:
        def join(parts: list[Cells]) -> Cells:
            return pa.concat_arrays([whole(part) for part in parts])

        return self.rows.fetch(self.id_parts, nodes, lambda part, some: part.take(some), join).take(
            ranks(nodes)
        )

    def ids_at(self, nodes: Array) -> Array:
        ids: Array = as_given(self.id_text(nodes), self.integer_ids).to_numpy()
        return ids

    def _first_ids(self) -> pd.Index:
        return pd.Index(self.ids_at(np.arange(min(4, len(self)))))

    def describe(self, nodes: Array) -> pd.DataFrame:
        index = pd.Index(self.ids_at(nodes))
        if self._frames is None:
            return pd.DataFrame(index=index)
        frame: pd.DataFrame = self.rows.fetch(
            self._frames, nodes, lambda part, some: part.iloc[some], pd.concat
        )
        return frame.iloc[ranks(nodes)].set_axis(index)

    def __getattr__(self, name: str) -> Any:
        if name in ("adjacency", "_index"):
            self.require_one_machine("This")
        raise AttributeError(name)


def as_given(ids: Cells, integers: bool) -> "pd.Series[Any]":
    series: pd.Series[Any] = (ids.cast(pa.int64()) if integers else ids).to_pandas()
    return series


def in_units(rows: ClusterRows, matrix: Block) -> Block:
    """With a mean weight of 1 over all partitions."""
    mean = _mean_weight(rows, matrix)
    return rows.each("link", lambda _, part: with_unit_weights(part, mean), matrix)


def _mean_weight(rows: ClusterRows, matrix: Block) -> float | None:
    """None if all weights are equal."""

    def measure(span: range, part: Sparse) -> list[float]:
        weights = part.data
        return [weights.min(initial=np.inf), weights.max(initial=0), weights.sum(dtype=float), len(weights)]

    least, most, total, count = np.array(list(rows.by_machine(measure, matrix))).T
    return float(total.sum() / count.sum()) if least.min() < most.max() else None
