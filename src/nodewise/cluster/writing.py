"""A table with one row a node, written as a folder of Parquet files that appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nodewise.cluster.network import ClusterNetwork, as_given
from nodewise.cluster.outputs import check_folder, part_name, uploaded
from nodewise.cluster.rows import Partitions
from nodewise.cluster.shuffle import Shuffle
from nodewise.cluster.storage import Location, Scratch
from nodewise.compute.types import Array, Block

_PLACE = "nodewise place"


def write_folder(
    network: ClusterNetwork,
    path: Any,
    table: Callable[..., pd.DataFrame],
    *blocks: Block,
    order: Array | None = None,
) -> None:
    """Write ``table(ids, *parts)`` for every node, or for those in ``order``."""
    folder, rows, integers = Location.of(path), network.rows, network.integer_ids
    check_folder(folder, network.sources)

    def tabulate(span: range, ids: Any, *parts: Any) -> Any:
        return pa.Table.from_pandas(table(as_given(ids, integers), *parts), preserve_index=False)

    tables = rows.each("tabulate", tabulate, network.id_parts, *blocks)
    if order is not None:
        tables, _keep = _in_order(network, tables, order)
    # A column that is empty in one partition has no type there.
    schemas = list(rows.by_machine(lambda _, part: part.schema, tables))
    schema = pa.unify_schemas(schemas, promote_options="permissive").remove_metadata()
    tables = rows.each("tabulate", lambda _, part: part.cast(schema), tables)
    if folder.store is None:
        _to_disk(network, tables, folder)
    else:
        _to_store(network, tables, schema, folder)


def _in_order(network: ClusterNetwork, tables: Partitions, order: Array) -> tuple[Partitions, Scratch]:
    """The first partition gets the first rows, and so on. They are read from the folder that is returned."""
    rows, spans, scratch = network.rows, network.rows.spans, Scratch(network.rows.scratch.folder)
    shuffle, size = Shuffle(scratch.folder, "rows", len(spans), len(spans)), -(-len(order) // len(spans))
    places = np.full(len(network), -1, np.int32)
    places[order] = np.arange(len(order))

    def send(span: range, part: Any, place: Array) -> None:
        placed = part.append_column(_PLACE, [place]).filter(place >= 0)
        shuffle.send(spans.index(span), placed, place[place >= 0] // size)

    def receive(span: range) -> Any:
        parts = pa.concat_tables(shuffle.received(spans.index(span)), promote_options="permissive")
        return parts.sort_by(_PLACE).drop_columns(_PLACE)

    list(rows.by_machine(send, tables, places))
    return rows.each("sort", receive), scratch


def _to_disk(network: ClusterNetwork, tables: Partitions, folder: Location) -> None:
    """The workers write a hidden folder, which then takes the name."""
    final, spans = Path(folder.name), network.rows.spans
    with tempfile.TemporaryDirectory(prefix=".nodewise-", dir=final.parent) as staging:
        (parts := Path(staging, "new")).mkdir()

        def write(span: range, part: Any) -> None:
            with (Location.of(parts) / part_name(spans.index(span))).created() as file:
                pq.write_table(part, file)

        list(network.rows.by_machine(write, tables))
        if final.exists():
            shutil.copymode(final, parts)
            final.rename(Path(staging, "old"))
        parts.rename(final)


def _to_store(network: ClusterNetwork, tables: Partitions, schema: Any, folder: Location) -> None:
    """A store cannot rename a folder, and shows only a single object at once. So there is one part."""
    with uploaded(folder / part_name(0)) as file, pq.ParquetWriter(file, schema) as writer:
        for future in tables.futures:
            writer.write_table(*network.rows.workers.results([future]))
