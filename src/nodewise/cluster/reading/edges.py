"""The edge list's way to the workers: its ids go to their owners, and then its edges to both their ends'."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nodewise.cluster.reading.batches import Batch, ParquetTable, joined
from nodewise.cluster.shuffle import ID, Shuffle, owners
from nodewise.cluster.storage import Location
from nodewise.compute.types import Array
from nodewise.data.columns import sample_rows
from nodewise.errors import InputError, option
from nodewise.io.assemble.bipartite import Sides
from nodewise.io.assemble.edges import linking_rows, weight_name, weights_of
from nodewise.io.graphs.edge_list import from_ends, from_table, without_total
from nodewise.io.graphs.graph import Graph
from nodewise.io.graphs.lone_table import is_node_table
from nodewise.io.options import Options
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.root import EDGES
from nodewise.io.tables.conditions import rows_meeting
from nodewise.io.tables.read import without_empty_rows
from nodewise.io.tables.table import Table

_HEAD, _SAMPLE = 100_000, 20_000


def first_edges(edges: ParquetTable, options: Options, alone: bool, has_labels: bool) -> Graph:
    """The first rows, which say what the columns are. ``alone`` means without a node table."""
    head = edges.head(_HEAD)
    if options.format == "table" or (alone and is_node_table(head, options, has_labels)):
        what = "a table without links"
    elif (graph := from_table(head, options)).is_matrix:
        what = "an adjacency matrix"
    else:
        return replace(graph, edges=replace(graph.edges, notes=[]))
    raise InputError(f"{edges.origin} is {what}, which runs on one machine. Leave out {option('cluster')}.")


def sampled_columns(edges: ParquetTable, first: Graph, options: Options) -> Entity:
    """The edges' other columns, from all over the table: it may be sorted by its types."""
    table, weight, share = first.edges, weight_name(first, options), _SAMPLE / edges.rows
    if set(names := table.names) - {weight}:

        def some(batch: Batch) -> Table:
            rows = batch.read(names)
            return rows.take(np.arange(len(rows))[sample_rows(len(rows), int(np.ceil(share * len(rows))))])

        table = replace(joined(edges.start("sample", some)()), all_names=table.all_names)
    if options.edges_where:
        table = table.take(
            np.flatnonzero(rows_meeting(table, options.edges_where, "edges_where", options)[0])
        )
    sample = Entity(EDGES, replace(table, notes=[]), options)
    sample.unused |= {weight} if weight else set()
    return sample


class EdgeBatch(NamedTuple):
    """What a worker found in a batch."""

    rows: int
    """With both ends."""
    kept: int
    """By ``edges_where``."""
    misses: dict[str, str]
    loops: int
    says_directed: bool
    integer_ids: bool
    has_negative: bool
    types: list[str]
    notes: list[str]


@dataclass(frozen=True)
class EdgeRoute:
    scratch: Location
    batches: int
    buckets: int
    ends: tuple[str, ...]
    type_column: str | None
    options: Options

    @property
    def ids(self) -> Shuffle:
        """Each batch's distinct ids, with their codes there and how often they stand at either end."""
        return Shuffle(self.scratch, "ids", self.batches, self.buckets)

    @property
    def places(self) -> Shuffle:
        """The owners' answers: each code's place in its bucket."""
        return Shuffle(self.scratch, "places", self.buckets, self.batches)

    @property
    def _coded(self) -> Shuffle:
        return Shuffle(self.scratch, "edges", self.batches, 1)

    def arcs(self, backwards: bool) -> Shuffle:
        """The edges as ``own`` and ``other`` positions, by the partition of the source or of the target."""
        return Shuffle(self.scratch, "incoming" if backwards else "outgoing", self.batches, self.buckets)

    def send_ids(self, batch: Batch) -> EdgeBatch:
        table, options = without_empty_rows(batch.read()), self.options
        ends = table.names.index(self.ends[0]), table.names.index(self.ends[1])
        whole = graph = from_ends(without_total(table, ends) if batch.is_last else table, ends)
        out, into = Sides.of(graph).degrees.astype(np.int32)
        ids = pa.table({ID: graph.ids, "code": np.arange(len(out), dtype=np.int32), "out": out, "in": into})
        self.ids.send(batch.number, ids, owners(graph.ids, self.buckets))

        misses: dict[str, str] = {}
        if options.edges_where:
            chosen, misses = rows_meeting(graph.edges, options.edges_where, "edges_where", options)
            graph = graph.with_edges(chosen)
        weights, types = weights_of(graph, options), []
        linking, loops = linking_rows(graph, weights)
        columns = {"source": graph.sources, "target": graph.targets}
        if weights is not None:
            columns["weight"] = weights
            linking |= (weights < 0) & (graph.sources != graph.targets)
        if self.type_column is not None:
            distinct, columns["type"] = Entity(EDGES, graph.edges, options).numbered(self.type_column)
            types = distinct.to_pylist()
        self._coded.send(
            batch.number, pa.table(columns) if linking.all() else pa.table(columns).filter(linking)
        )
        return EdgeBatch(
            len(whole.sources),
            len(graph.sources),
            misses,
            loops,
            whole.directed,
            whole.originals is not None or not len(whole.ids),
            weights is not None and bool((weights[linking] < 0).any()),
            types,
            graph.edges.notes,
        )

    def send_arcs(self, batch: Batch, sizes: Array, kinds: list[Array]) -> None:
        """``sizes`` are the buckets'. ``kinds`` numbers each batch's types, and last the lack of one."""
        answers, edges = self.places.received(batch.number), self._coded.received_from(batch.number)
        positions, homes = np.empty((2, sum(map(len, answers))), np.int32)
        for answer, first, home in zip(
            answers, np.cumsum(sizes) - sizes, np.cumsum(sizes > 0) - 1, strict=True
        ):
            codes = answer["code"].to_numpy()
            positions[codes], homes[codes] = answer["place"].to_numpy() + first, home
        homes = homes.astype(np.min_scalar_type(self.buckets))
        coded = [edges[end].to_numpy() for end in ("source", "target")]
        placed = [positions.take(end) for end in coded]
        rest: dict[str, Any] = {"weight": edges["weight"]} if "weight" in edges.column_names else {}
        if self.type_column is not None:
            rest["kind"] = kinds[batch.number][edges["type"].to_numpy()]
        for way in (0, 1):
            arcs = pa.table({"own": placed[way], "other": placed[1 - way], **rest})
            self.arcs(bool(way)).send(batch.number, arcs, homes.take(coded[way]))
