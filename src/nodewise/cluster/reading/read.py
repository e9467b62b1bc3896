"""From Parquet files to a ``ClusterNetwork`` and its labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from nodewise.cluster.network import ClusterNetwork
from nodewise.cluster.reading import labels as label_reading
from nodewise.cluster.reading.batches import ParquetTable, joined
from nodewise.cluster.reading.columns import chosen_nodes, columns_of, read_columns
from nodewise.cluster.reading.edges import EdgeBatch, EdgeRoute, first_edges, sampled_columns
from nodewise.cluster.reading.links import adjacency, listed_edges, typed_relations
from nodewise.cluster.reading.nodes import Bucket, NodeRoute, find_id_column, index_nodes
from nodewise.cluster.reading.notes import added_up
from nodewise.cluster.rows import ClusterRows, Partitions
from nodewise.cluster.shuffle import ID
from nodewise.cluster.storage import Location, Scratch
from nodewise.cluster.workers import Workers
from nodewise.compute.types import Array
from nodewise.data import GivenLabels, Network
from nodewise.data.columns import Role
from nodewise.errors import InputError, option
from nodewise.io.assemble import bipartite
from nodewise.io.assemble.edges import component_facts, note_kept, weight_name
from nodewise.io.assemble.node_table import id_column, keyed_by
from nodewise.io.assemble.summary import Reading, text_facts
from nodewise.io.databases.folder import files_of
from nodewise.io.graphs.edge_list import no_whole_edge
from nodewise.io.graphs.end_names import Ends
from nodewise.io.options import Options
from nodewise.io.reduce.facts import table_facts
from nodewise.io.reduce.reduction import Reduction
from nodewise.io.reduce.typed_edges import Edges, type_column, type_names
from nodewise.io.schema.column_options import apply_to_others
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.root import EDGES, Arranged
from nodewise.io.schema.schema import Schema
from nodewise.io.tables.cells import counted
from nodewise.io.tables.conditions import require_rows
from nodewise.io.tables.names import match_column
from nodewise.io.tables.table import Table
from nodewise.views.components import components

_HEAD = 1000


def read_on_cluster(
    client: Any,
    graph: Any,
    nodes: Any,
    label_sources: Sequence[Any],
    test_sources: Sequence[Any],
    options: Options,
    scratch: Any,
) -> tuple[Network, GivenLabels]:
    reader = _Reader(Workers(client), graph, nodes, label_sources, options)
    tests = [label_reading.opened(source, options) for source in test_sources]
    network, labels, tested = reader.read(Scratch(Location.of(scratch or Path.cwd())), tests)
    inputs = tuple(
        file for source in (graph, nodes, *label_sources, *test_sources) for file in files_of(source)
    )
    network.reading = Reading(reader.facts, inputs, options=options, test_labels=tested)
    network.sources = tuple(table.location for table in (reader.edges, reader.nodes) if table)
    return network, labels


class _Reader:
    """First it settles, on a few rows, what the columns are. Mistakes in the options show at that point."""

    def __init__(
        self, workers: Workers, graph: Any, nodes: Any, label_sources: Sequence[Any], options: Options
    ) -> None:
        self.workers, self.edges = workers, ParquetTable(graph, workers)
        self.nodes = None if nodes is None else ParquetTable(nodes, workers)
        self.sheets = [label_reading.opened(source, options) for source in label_sources]
        self.first = first_edges(self.edges, options, nodes is None, bool(label_sources))
        self.described = sampled_columns(self.edges, self.first, options)
        self.head, self.column, self.keyed = Table.of(self.edges.origin, {ID: pa.nulls(0)}, 0), 0, None
        if self.nodes is not None:
            self.head = self.nodes.head(_HEAD)
            self.column = find_id_column(self.nodes, self.head, self.first, options)
            self.keyed = keyed_by(self.head.take(slice(0, 0)), self.column, "nodes", options)
        own = self.keyed.table.names if self.keyed else []
        self.options = apply_to_others(Arranged("nodes", {EDGES: self.described}), own, options)
        columns = columns_of(self.keyed, self.edges.origin, self.options)
        # With label files, it is for their reader to say whether a target may be missing here.
        found = (match_column(self.keyed.table.resolve(name), own) for name in options.targets if self.keyed)
        if not self.sheets or any(at is not None for at in found):
            columns.target(pa.array([], pa.string()), [])
        self.targets = tuple(str(column.name) for column in columns.target_values())
        if not self.keyed:
            columns.only(), columns.group(), columns.features((), "")
        self.facts: dict[str, Any] = {}
        self.notes: list[str] = []

    def read(
        self, scratch: Scratch, tests: list[Table | Path]
    ) -> tuple[ClusterNetwork, GivenLabels, GivenLabels | None]:
        """The network, its labels, and those to test on."""
        count, options, none = len(self.workers), self.options, np.empty(0, np.int32)
        types = type_column(Edges(EDGES, none, none, None, None, self.described))
        route = EdgeRoute(scratch.folder, len(self.edges.batches), count, self.first.ends, types, options)
        sent_ids, node_route, labelled = self.edges.start("read edges", route.send_ids), None, self.head
        if self.nodes is not None and self.keyed is not None:
            node_route = NodeRoute(
                scratch.folder, len(self.nodes.batches), count, self.column, self.keyed, self.targets, options
            )
            sent = self.nodes.start("read nodes", node_route.send_rows)()
            labelled = joined([rows for rows, _ in sent])
            self.notes += added_up(note for _, notes in sent for note in notes)
        batches = sent_ids()
        self._check_edges(batches)

        integers = all(batch.integer_ids for batch in batches) and (not self.keyed or self.keyed.integer_ids)
        rows, tables, buckets = self._index(scratch, route, node_route, integers)
        network = ClusterNetwork(
            rows,
            rows.each("ids", lambda _, table: table[ID], tables),
            [bucket.size > 0 for bucket in buckets],
            all(bucket.are_integers for bucket in buckets),
        )
        overlap = self._kinds_of_ends(batches, buckets)
        self._link(network, route, batches, buckets)
        labels, tested, label_facts, notes = label_reading.read_labels(
            network, labelled, self.column, self.sheets, tests, options
        )
        self.notes += notes
        if self.keyed is not None:
            sample, frames, network.group, notes = read_columns(
                rows, tables, self.keyed, labels.name, options
            )
            network.describe_by(sample, frames)
            self.notes += added_up(notes)
            if options.only:
                network.only = chosen_nodes(rows, tables, self.keyed.table, self.targets, options)
        if overlap is not None:
            self._predict_one_side(network, overlap, buckets, labels)
        self._sum_up(network, label_facts)
        return network, labels, tested

    def _check_edges(self, batches: list[EdgeBatch]) -> None:
        if not (rows := sum(batch.rows for batch in batches)):
            raise no_whole_edge(self.edges.origin, self.first.ends)
        if conditions := self.options.edges_where:
            kept, misses = sum(batch.kept for batch in batches), [batch.misses for batch in batches]
            require_rows(self.edges.origin, conditions, "edges_where", kept, misses)
            note_kept(self.first.edges, kept, rows)
        self.notes[:0] = added_up(note for batch in batches for note in batch.notes)

    def _index(
        self, scratch: Scratch, edges: EdgeRoute, nodes: NodeRoute | None, integers: bool
    ) -> tuple[ClusterRows, Partitions, list[Bucket]]:
        """A bucket becomes a partition, unless it is empty."""
        workers = self.workers
        indexed = workers.each("index", lambda bucket: index_nodes(bucket, edges, nodes, integers))
        buckets: list[Bucket] = workers.results(workers.each("index", lambda _, pair: pair[1], indexed))
        if nodes is not None and not any(bucket.matched for bucket in buckets):
            id_column(self.head, self.first.ids, "nodes", self.options)  # words the mismatch
        self.notes += added_up(note for bucket in buckets for note in bucket.notes)
        filled = [future for future, bucket in zip(indexed, buckets, strict=True) if bucket.size]
        rows = ClusterRows(workers, scratch, [bucket.size for bucket in buckets if bucket.size])
        return rows, rows.each("index", lambda _, pair: pair[0], Partitions(filled)), buckets

    def _kinds_of_ends(self, batches: list[EdgeBatch], buckets: list[Bucket]) -> Array | None:
        """Which nodes stand at either end, if none stands at both. Else they must be one kind."""
        if all(bucket.holds is not None for bucket in buckets):
            return np.hstack([bucket.holds for bucket in buckets if bucket.holds is not None])
        if (kinds := bipartite.stated_kinds(self.first, self.options)) == Ends.UNCLEAR:
            counters, pairs = zip(*(bucket.overlap for bucket in buckets), strict=True)
            rows, has_loops = sum(batch.rows for batch in batches), any(batch.loops for batch in batches)
            kinds = bipartite.kinds_by_ids(all(counters), sum(pairs), rows, has_loops)
        if kinds != Ends.ONE_KIND:
            source, target = self.first.ends
            raise InputError(
                f"{self.edges.origin}: {source!r} and {target!r} share ids, but may be different kinds "
                f"of thing, which only one machine keeps apart. Give one end's ids a prefix; or, if an id "
                f"is the same node at either end, pass {option('bipartite', 'none')}."
            )
        return None

    def _predict_one_side(
        self, network: ClusterNetwork, holds: Array, buckets: list[Bucket], labels: GivenLabels
    ) -> None:
        first, listed = self.first, np.concatenate([np.arange(b.size) < b.listed for b in buckets])
        kinds = bipartite.stated_kinds(first, self.options)
        if self.options.bipartite is not None:
            sides = [] if kinds == Ends.ONE_KIND else [bipartite.chosen_side(first, self.options)]
        else:
            described = listed.copy()
            described[network.positions(labels)] = True
            telling = bipartite.tables_tell_side(kinds, holds, self.nodes is not None)
            sides = np.flatnonzero((holds & described).any(axis=1) & telling).tolist()
        if len(sides) == 1:
            other = holds[1 - sides[0]]
            network.only = ~other if network.only is None else network.only & ~other
            bipartite.note_two_kinds(first, sides[0], int(other.sum()))
            if (listed | other).all():  # the other kind is not expected to have rows
                self.notes = [note for note in self.notes if "without a row in the node table" not in note]

    def _link(
        self, network: ClusterNetwork, route: EdgeRoute, batches: list[EdgeBatch], buckets: list[Bucket]
    ) -> None:
        rows, options, table = network.rows, self.options, self.first.edges
        values = {value: None for batch in batches for value in batch.types}
        numbers = {value: at for at, value in enumerate(values)}
        kinds = [np.array([*map(numbers.get, batch.types), len(numbers)], np.int32) for batch in batches]
        sizes = np.array([bucket.size for bucket in buckets])
        self.edges.start("send edges", lambda batch: route.send_arcs(batch, sizes, kinds))()

        says_directed = all(batch.says_directed for batch in batches if batch.rows)
        directed = says_directed if options.directed is None else options.directed
        listed = listed_edges(rows, route)
        matrix, reverse, tally = adjacency(rows, listed, directed)
        is_open = options.directed is None and not (directed or tally.mirrored)
        names = type_names(EDGES, route.type_column, values) if route.type_column else [EDGES]
        signed = any(batch.has_negative for batch in batches)
        relations = typed_relations(rows, listed, names, signed, None if is_open else directed)
        network.link_by(matrix, reverse, directed, relations)
        self.facts |= tally.facts(table, directed) | {"self_loops": sum(batch.loops for batch in batches)}
        if unused := _informative(self.described, route.type_column):
            table.note(f"of an edge, a cluster takes the weight and the type, and not {', '.join(unused)}")

    def _sum_up(self, network: ClusterNetwork, label_facts: dict[str, Any]) -> None:
        schema = Schema("nodes", {"nodes": Entity("nodes", self.head, self.options)})
        self.facts |= table_facts(schema, None, Reduction(relations=dict(network.other_relations)))
        self.facts |= label_facts | component_facts(components(network.bare))
        if network.only is not None:
            self.notes.append(f"the results are limited to {counted(int(network.only.sum()), 'node')}")
        self.facts |= {
            "source": None,
            "graph": self.edges.origin,
            "format": f"edge list, on {counted(len(network.rows.spans), 'worker')}",
            "end_columns": list(self.first.ends),
            "weight_column": weight_name(self.first, self.options),
            "nodes": len(network),
            "tables": {"nodes": len(network)},
            "node_table": self.nodes and self.nodes.origin,
            "id_column": self.keyed and self.keyed.id_name,
            "columns": {name: str(column) for name, column in network.features.columns.items()},
            "matrices": [],
            **text_facts(network.features, None, None),
            "notes": list(dict.fromkeys([*self.first.edges.notes, *self.notes])),
        }


def _informative(edges: Entity, type_column: str | None) -> list[str]:
    return [name for name in edges.columns if name != type_column and edges.role(name).role != Role.IGNORED]
