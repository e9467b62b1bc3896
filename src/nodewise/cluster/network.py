"""A network whose rows live on a cluster's workers."""

import functools
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nodewise.cluster.partitioning import arcs_of, positions_of
from nodewise.cluster.rows import ClusterRows
from nodewise.cluster.shuffle import ID, Buckets, hashed
from nodewise.compute.rows.partitions import within
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.data.features import Features
from nodewise.data.values import as_series
from nodewise.errors import InputError
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, cells_of
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import typed


class ClusterNetwork(Network):
    """Offers what the algorithms that are written on ``Rows`` need. Ids are text."""

    rows: ClusterRows
    on_one_machine = False

    def __init__(self, rows: ClusterRows, buckets: Buckets, directed: bool) -> None:
        self.buckets = buckets
        self._set_up(rows, directed, Features())

    def __len__(self) -> int:
        return self.rows.count

    @property
    def bare(self) -> Network:
        return self

    @functools.cached_property
    def edge_count(self) -> int:
        entries = int(self.rows.sum(lambda _, part: part.nnz, self.arcs))
        return entries if self.directed else entries // 2

    @functools.cached_property
    def links(self) -> Block:
        return self._matrix("out", "in")

    @functools.cached_property
    def arcs(self) -> Block:
        return self._matrix("out") if self.directed else self.links

    @functools.cached_property
    def reversed_arcs(self) -> Block:
        return self._matrix("in") if self.directed else self.links

    def _matrix(self, *kinds: str) -> Block:
        buckets, bounds = self.buckets, self.rows.bounds
        given = self.rows.each(lambda partition: arcs_of(buckets, partition, kinds, bounds))
        total, entries = self.rows.sum(lambda _, part: np.array([part.data.sum(), part.nnz]), given)

        def in_units(span: range, part: Sparse) -> Sparse:
            return (part / (total / entries if entries else 1)).astype(np.float32)

        return self.rows.map(in_units, given)

    def read_features_as(self, sample: Features, options: Options) -> None:
        """Give every partition's columns the roles and types that they have in ``sample``."""
        self._sample, self._options, self.features = sample, options, sample.take(slice(0, 0))

    @property
    def feature_sample(self) -> Features:
        return self._sample

    def map_features(self, encode: Callable[[Features], Any]) -> Block:
        buckets, options, columns = self.buckets, self._options, dict(self._sample.columns)
        kinds = {} if self._sample.table is None else dict(self._sample.table.dtypes)
        chosen = {name: column.role for name, column in columns.items() if column.chosen}

        def of_partition(partition: int) -> Any:
            stored = buckets.gather("table", partition)
            table = Table.of("The node table", {name: stored[name] for name in kinds}, len(stored))
            values = {
                name: as_series(
                    table.text(at) if kinds[name] == "str" else typed(table, at, options, chosen.get(name))
                )
                for at, name in enumerate(kinds)
            }
            return encode(Features(pd.DataFrame(values, index=range(len(stored))), (), columns))

        return self.rows.each(of_partition)

    def find(self, ids: Iterable[Hashable]) -> Array:
        text = as_text(cells_of(ids)).fill_null("")
        return positions_of(self.buckets, hashed(text), self.rows.bounds).astype(np.intp)

    def _first_ids(self) -> pd.Index:
        return self.describe(np.arange(min(4, len(self)))).index

    def table_rows(self, nodes: Array, columns: list[str] | None = None) -> pd.DataFrame:
        """The node table's rows for some ascending positions, with their ids in the column ``ID``."""
        buckets, spans = self.buckets, self.rows.spans

        def rows_of(partition: int) -> Any:
            span = spans[partition]
            table = buckets.gather("table", partition)
            return table.select(columns or table.column_names).take(nodes[within(nodes, span)] - span.start)

        return _frame(pa.concat_tables([future.result() for future in self.rows.each(rows_of).futures]))

    def describe(self, nodes: Array) -> pd.DataFrame:
        order = np.argsort(nodes)
        rows = self.table_rows(nodes[order]).iloc[np.argsort(order)].set_index(ID).rename_axis(None)
        return rows[[name for name in rows if name in self.features.columns]]

    def __getattr__(self, name: str) -> Any:
        if name in ("adjacency", "_index"):
            raise InputError("This runs on one machine. Read the network without a cluster.")
        raise AttributeError(name)


def _frame(table: Any) -> pd.DataFrame:
    # Whole numbers with gaps would turn into floats, and a class 7 into 7.0.
    whole = {kind: pd.Int64Dtype() for kind in table.schema.types if pa.types.is_integer(kind)}
    frame: pd.DataFrame = table.to_pandas(types_mapper=whole.get, ignore_metadata=True)
    return frame
