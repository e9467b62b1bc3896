"""The node table's way to the workers, where each bucket's rows meet its share of the graph's ids."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.cluster.reading.batches import Batch, ParquetTable, joined
from nodewise.cluster.reading.edges import EdgeRoute
from nodewise.cluster.shuffle import ID, Shuffle, owners
from nodewise.cluster.storage import Location
from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of, whole, whole_if_exact
from nodewise.data.columns import sample_rows
from nodewise.errors import InputError
from nodewise.io.assemble.bipartite import Sides
from nodewise.io.assemble.label_columns import without_markers
from nodewise.io.assemble.node_table import Keyed, id_column, keyed_by
from nodewise.io.assemble.nodes import Nodes, joined_nodes
from nodewise.io.graphs.graph import Graph
from nodewise.io.options import Options
from nodewise.io.tables.cells import are_integers, locate, take
from nodewise.io.tables.factorise import number_ids
from nodewise.io.tables.names import fold
from nodewise.io.tables.read import without_empty_rows
from nodewise.io.tables.table import Table

_IDS_SAMPLED = 1000
_ROW, _MAY_BE_TOTAL = "nodewise row", "nodewise total"
_ABOUT_A_LABEL = ("source", "origin", "reason", "corrects")


def find_id_column(nodes: ParquetTable, head: Table, first: Graph, options: Options) -> int:
    """By the rows that hold a sample of the graph's ids."""
    if options.id is not None:
        return head.find(options.id, "id")
    chosen = np.arange(len(first.ids))[sample_rows(len(first.ids), _IDS_SAMPLED)]
    known, sides = first.ids.take(chosen), Sides.of(first)
    names = [name for name, cells in zip(head.names, head.columns, strict=True) if _may_hold_ids(cells)]
    names = names or list(head.names[:1])

    def holding(batch: Batch) -> Table:
        table = batch.read(names)
        places = np.concatenate([[0], *(locate(known, table.text(at)) for at in range(len(names)))])
        return table.take(np.unique(places[places >= 0]))

    table = joined(nodes.start("find ids", holding)())
    try:
        return head.names.index(names[id_column(table, known, "nodes", options)])
    except InputError:
        if sides.shared.any():
            raise
        # The table may describe only the nodes at one end.
        listed = [
            max((locate(known.filter(end[chosen]), table.text(at)) >= 0).sum() for at in range(len(names)))
            for end in sides.holds
        ]
        at_end = known.filter(sides.holds[int(np.argmax(listed))][chosen])
        return head.names.index(names[id_column(table, at_end, "nodes", options)])


def _may_hold_ids(cells: Cells) -> bool:
    kind = whole_if_exact(whole(cells)).type if pa.types.is_floating(cells.type) else cells.type
    return not (pa.types.is_floating(kind) or pa.types.is_nested(kind))


def only_columns(table: Table, names: Any) -> Table:
    """The others are emptied, and stay, so that options still find them by name or place."""
    pairs = zip(table.names, table.columns, strict=True)
    return replace(table, columns=[cells if name in names else pa.nulls(len(table)) for name, cells in pairs])


@dataclass(frozen=True)
class NodeRoute:
    scratch: Location
    batches: int
    buckets: int
    column: int
    """Of the ids."""
    empty: Keyed
    """The table's other columns, without rows."""
    targets: tuple[str, ...]
    options: Options

    @property
    def _rows(self) -> Shuffle:
        return Shuffle(self.scratch, "nodes", self.batches, self.buckets)

    def send_rows(self, batch: Batch) -> tuple[Table, list[str]]:
        """Returns the labelled rows and the notes. The labels go to the client, and to no worker."""
        table = without_empty_rows(batch.read())
        may_be_total = np.zeros(len(table), bool)
        if batch.is_last and table.total_word():
            has_id = table.text(self.column, slice(len(table) - 1, None))[0].is_valid
            table, may_be_total[-1] = table if has_id else table.without_last(), has_id
        rows = keyed_by(table, self.column, "nodes", self.options)
        features = only_columns(rows.table, set(table.names) - set(self.targets))
        extras = {ID: rows.ids, _ROW: np.asarray(features.rows, np.int64)}
        extras[_MAY_BE_TOTAL] = may_be_total[len(may_be_total) - len(features) :] & (
            len(table) == len(may_be_total)
        )
        sent = pa.table(dict(zip(features.names, features.columns, strict=True)) | extras)
        self._rows.send(batch.number, sent, owners(rows.ids, self.buckets))

        labelled = np.zeros(len(table), bool)
        for name in self.targets:
            labelled |= mask_of(without_markers(table.text(table.names.index(name)), self.options).is_valid())
        about = [name for name in table.names if fold(name) in _ABOUT_A_LABEL]
        wanted = {table.names[self.column], *self.targets, *about}
        return replace(only_columns(table, wanted).take(np.flatnonzero(labelled)), notes=[]), table.notes

    def received(self, bucket: int, known: Cells) -> Keyed:
        arrow = pa.concat_tables(self._rows.received(bucket), promote_options="permissive")
        columns, rows = arrow.select(self.empty.table.names).columns, arrow[_ROW].to_numpy()
        table, ids = replace(self.empty.table, columns=columns, rows=rows, notes=[]), whole(arrow[ID])
        if pc.any(arrow[_MAY_BE_TOTAL]).as_py() and locate(ids[-1:], known)[0] < 0:
            table, ids = table.without_last(), ids[:-1]
        return replace(self.empty, table=table, ids=ids)


class Bucket(NamedTuple):
    """What the client learns of the nodes that one worker owns."""

    size: int
    listed: int
    """The first so many have a row in the node table."""
    matched: int
    """Those of them that the graph has."""
    are_integers: bool
    overlap: tuple[bool, float]
    holds: Array | None
    """Which nodes stand at either end of an edge, if none stands at both."""
    notes: list[str]


def index_nodes(bucket: int, edges: EdgeRoute, nodes: NodeRoute | None, integers: bool) -> tuple[Any, Bucket]:
    """The bucket's table: its ids, the node table's columns, and its rows' numbers in the file."""
    asked = edges.ids.received(bucket)
    every = pa.concat_tables(asked)
    ids, codes = number_ids([every[ID]])
    graph, found = replace(Graph.empty(), ids=ids), Nodes(ids, np.arange(len(ids)), None)
    notes: list[str] = []
    columns: dict[str, Any] = {}
    if nodes is not None:
        found = joined_nodes(graph, nodes.received(bucket, ids), nodes.options, notes)
        assert found.listed is not None
        table, rows = found.listed.table, np.arange(len(found.ids))
        rows[len(table) :] = -1
        given = [*table.columns, pa.array(np.asarray(table.rows, np.int64))]
        columns = {
            name: cells if len(table) == len(rows) else take(cells, rows)
            for name, cells in zip([*table.names, _ROW], given, strict=True)
        }
        notes[:0] = table.notes
    places = found.of_graph[codes].astype(np.int32)
    senders = np.repeat(np.arange(len(asked)), [len(part) for part in asked])
    edges.places.send(bucket, pa.table({"code": every["code"], "place": places}), senders)

    degrees = [np.bincount(places, every[end].to_numpy(), len(found.ids)) for end in ("out", "in")]
    sides = Sides(replace(graph, ids=found.ids), np.array(degrees))
    listed = len(found.listed.ids) if found.listed else 0
    summary = Bucket(
        len(found.ids),
        listed,
        int((found.of_graph < listed).sum()),
        integers and (not len(found.ids) or are_integers(found.ids)),
        sides.overlap(),
        None if sides.shared.any() else sides.holds,
        notes,
    )
    return pa.table({ID: found.ids} | columns), summary


def as_table(arrow: Any, like: Table) -> Table:
    """Rows of a bucket's table, as the rules for columns take them."""
    rows = arrow[_ROW].fill_null(0).to_numpy()
    return replace(like, columns=[arrow[name] for name in like.names], rows=rows, notes=[])
