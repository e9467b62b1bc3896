"""The node table's columns on the workers: their roles are judged on a sample, and each partition follows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nodewise.cluster.reading.nodes import as_table
from nodewise.cluster.rows import ClusterRows, Partitions
from nodewise.cluster.shuffle import ID
from nodewise.compute.types import Array
from nodewise.data.arrow import whole
from nodewise.data.columns import sample_rows
from nodewise.data.features import Features
from nodewise.data.values import as_series
from nodewise.errors import InputError, option
from nodewise.io.assemble.node_columns import Joined, NodeColumns
from nodewise.io.assemble.node_table import Keyed
from nodewise.io.options import Options
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.schema import Schema
from nodewise.io.schema.shared import shared_columns
from nodewise.io.tables.cells import is_text
from nodewise.io.tables.conditions import Condition, require_rows, rows_meeting
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import typed

_SAMPLE = 20_000


def columns_of(rows: Keyed | None, origin: str, options: Options) -> NodeColumns:
    count = len(rows.ids) if rows else 0
    return NodeColumns([Joined(rows, np.arange(count))] if rows else [], count, origin, options)


def read_columns(
    rows: ClusterRows, tables: Partitions, empty: Keyed, label_name: str, options: Options
) -> tuple[Features, Partitions, str | None, list[str]]:
    """The sample, each partition's frame, the column of groups, and the notes."""
    nodes = np.arange(rows.count)[sample_rows(rows.count, _SAMPLE)]
    arrow = rows.fetch(tables, nodes, lambda part, some: part.take(some), _stacked)
    table, ids = as_table(arrow, empty.table), whole(arrow[ID])
    as_text: set[str] = set()
    while True:
        # A dictionary is never taken for numbers or dates.
        pairs = zip(table.names, table.columns, strict=True)
        cells = [whole(column).dictionary_encode() if name in as_text else column for name, column in pairs]
        columns = columns_of(
            replace(empty, table=replace(table, columns=cells, notes=[]), ids=ids), "", options
        )
        columns.target(ids, [label_name])
        sample = columns.features((), label_name)
        typed_parts = _typed(rows, tables, empty.table, sample, as_text, options)
        found = list(rows.by_machine(lambda _, part: part[1:], typed_parts))
        if not (misfits := {name for names, _ in found for name in names}):
            break
        as_text |= misfits
    frames = rows.each("columns", lambda _, part: part[0], typed_parts)
    notes = [note for _, notes in found for note in notes]
    entity = Entity(
        "nodes",
        table.without(*map(table.names.index, set(table.names) - set(sample.columns))),
        options,
        sample.columns,
    )
    for _, name in shared_columns(Schema("nodes", {"nodes": entity}), ()):
        notes.append(f"a cluster does not link the nodes that share a value of {name}, as one machine would")
    return sample, frames, columns.group(), notes


def _stacked(tables: list[Any]) -> Any:
    return pa.concat_tables(tables, promote_options="permissive")


def _typed(
    rows: ClusterRows, tables: Partitions, like: Table, sample: Features, as_text: set[str], options: Options
) -> Partitions:
    """Each partition's frame, its columns that turn out not to be what the sample's are, and its notes."""
    roles, model = dict(sample.columns), pd.DataFrame() if sample.table is None else sample.table.iloc[:0]

    def of_partition(span: range, arrow: Any) -> tuple[pd.DataFrame, list[str], list[str]]:
        table, values, misfits = as_table(arrow, like), {}, []
        for name, kind in model.dtypes.items():
            at, role = table.names.index(str(name)), roles[str(name)]
            if table.columns[at].null_count == len(table):
                values[name] = model[name].reindex(range(len(table)))
                continue
            if name in as_text or kind == "str":
                cells = table.text(at)
            elif is_text(cells := typed(table, at, options, role.role if role.chosen else None)):
                misfits.append(str(name))
            values[name] = as_series(cells)
        return pd.DataFrame(values, index=range(len(table)), copy=False), misfits, table.notes

    return rows.each("columns", of_partition, tables)


def chosen_nodes(
    rows: ClusterRows, tables: Partitions, like: Table, targets: tuple[str, ...], options: Options
) -> Array:
    """The mask for ``only``."""
    for text in options.only:
        if like.names[like.find(Condition.parse(text, like.names, "only").column, "only")] in targets:
            raise InputError(f"On a cluster, {option('only')} cannot take the target. Name another column.")
    found = rows.by_machine(
        lambda _, part: rows_meeting(as_table(part, like), options.only, "only", options), tables
    )
    masks, misses = zip(*found, strict=True)
    chosen: Array = np.concatenate(masks)
    require_rows(like.origin, options.only, "only", int(chosen.sum()), misses)
    return chosen
