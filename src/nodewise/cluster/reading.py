"""Parquet files to a ``ClusterNetwork`` and its labels.

The workers move the data. What it means (column roles, classes) is decided by the
one-machine reader, on a sample of the rows and on the labels.
"""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nodewise.cluster.network import ClusterNetwork
from nodewise.cluster.partitioning import deal_edges, deal_nodes, index_nodes
from nodewise.cluster.rows import ClusterRows, Workers
from nodewise.cluster.shuffle import ID, Buckets, Piece, pieces_of
from nodewise.data import GivenLabels, Network
from nodewise.data.arrow import Cells
from nodewise.errors import InputError, option
from nodewise.io import store
from nodewise.io.assemble.bipartite import Sides
from nodewise.io.assemble.load import load
from nodewise.io.assemble.summary import Reading, label_facts
from nodewise.io.graphs.edge_list import end_columns, from_table
from nodewise.io.graphs.end_names import Ends
from nodewise.io.graphs.lone_table import is_node_table
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, counted
from nodewise.io.tables.names import find_column, match_column, weight_column
from nodewise.io.tables.read import as_path, read_table
from nodewise.io.tables.table import Table
from nodewise.views.components import components
from nodewise.views.samples import sample_of

_EDGES_A_PARTITION = 4_000_000
_TABLE_BYTES_A_PARTITION = 200e6
_SAMPLE = 20_000
_ENDS_SAMPLED = 1000


def read_on_cluster(
    client: Any, graph: Any, nodes: Any, label_sources: Sequence[Any], options: Options, scratch: Any
) -> tuple[Network, GivenLabels]:
    edge_pieces, node_pieces = pieces_of(graph), [] if nodes is None else pieces_of(nodes)
    head = edge_pieces[0].read().slice(0, 50_000)
    first_rows = Table.of(str(graph), dict(zip(head.column_names, head.columns, strict=True)), len(head))
    if nodes is None and is_node_table(first_rows, options, bool(label_sources)):
        raise InputError(
            f"{graph} is a table without links, which runs on one machine. Leave out {option('cluster')}."
        )
    columns = _edge_columns(first_rows, options)
    _refuse_two_kinds(first_rows, columns[:2], options)

    folder = Path(tempfile.mkdtemp(prefix=".nodewise-", dir=scratch or Path.cwd())).resolve()
    workers = Workers(client, folder)
    weakref.finalize(workers, shutil.rmtree, folder, ignore_errors=True)
    needed = max(
        sum(piece.rows for piece in edge_pieces) / _EDGES_A_PARTITION,
        sum(piece.size for piece in node_pieces) / _TABLE_BYTES_A_PARTITION,
    )
    machines = len(workers.addresses)
    buckets = Buckets(folder, max(2, machines * int(np.ceil(needed / machines))))
    id_column = node_pieces and _id_column(
        workers, node_pieces, as_text(head[columns[0]]), str(nodes), options
    )

    loops = workers.results(lambda at, piece: deal_edges(buckets, at, piece, columns, options), edge_pieces)
    if id_column:
        workers.results(lambda at, piece: deal_nodes(buckets, at, piece, id_column), node_pieces)
    sizes = workers.results(lambda at, _: index_nodes(buckets, at, bool(id_column)), range(buckets.count))
    network = ClusterNetwork(ClusterRows(workers, sizes), buckets, bool(options.directed))

    labels, facts = _interpret(network, label_sources, options)
    component_sizes = np.bincount(components(network))
    facts |= {
        "graph": str(graph),
        "format": f"Parquet, in {buckets.count} partitions on {counted(machines, 'worker')}",
        "end_columns": columns[:2],
        "weight_column": columns[2] if len(columns) > 2 else None,
        "directed": network.directed,
        "node_table": nodes and str(nodes),
        "id_column": id_column or None,
        "nodes": len(network),
        "edges": int(network.rows.sum(lambda _, part: part.nnz, network.links)) // 2,
        "arcs": network.edge_count if network.directed else None,
        "components": len(component_sizes),
        "isolated": int(np.sum(component_sizes == 1)),
        "self_loops": sum(loops),
    }
    facts["notes"] += [f"dropped {counted(sum(loops), 'self-loop')}"] * any(loops)
    paths = (as_path(source) for source in (graph, nodes, *label_sources))
    network.reading = Reading(facts, tuple(path.resolve() for path in paths if path))
    return network, labels


def _edge_columns(head: Table, options: Options) -> list[str]:
    """The source, the target and, if there is one, the weight."""
    if len(head.names) < 2:
        raise InputError(f"{head.origin} has one column, but an edge needs two ends.")
    ends = [head.names[at] for at in end_columns(head, options)]
    others = [name for name in head.names if name not in ends]
    weight = weight_column(others, options.weight, head.origin)
    return ends if weight is None else [*ends, others[weight]]


def _refuse_two_kinds(head: Table, ends: list[str], options: Options) -> None:
    """The workers know a node by its id alone, and predict every one."""
    pair = Table.of(head.origin, {name: head.columns[head.names.index(name)] for name in ends}, len(head))
    sides = Sides.of(from_table(pair, Options(source_column=ends[0], target_column=ends[1])))
    kinds = sides.kinds(options)
    if kinds != Ends.ONE_KIND and (sides.shared.any() or options.bipartite):
        raise InputError(
            f"{head.origin}: {ends[0]!r} and {ends[1]!r} may be different kinds of thing, which only one "
            f"machine keeps apart. Leave out {option('cluster')}; or, if an id is the same node at either "
            f"end, pass {option('bipartite', 'none')}."
        )


def _id_column(workers: Workers, pieces: list[Piece], ends: Cells, origin: str, options: Options) -> str:
    """The column that holds most of a sample of the edges' ends."""
    schema = pq.read_schema(pieces[0].path)
    names = [f.name for f in schema if not pa.types.is_floating(f.type) and not pa.types.is_nested(f.type)]
    if options.id is not None:
        names = [schema.names[find_column(options.id, schema.names, origin, "id")]]
    wanted = pc.unique(ends.drop_null())[:_ENDS_SAMPLED]

    def found(_: int, piece: Piece) -> Any:
        return np.array([pc.is_in(wanted, as_text(piece.read([name])[name])) for name in names], bool)

    covered = np.any(workers.results(found, pieces), axis=0).reshape(len(names), len(wanted)).mean(axis=1)
    if covered.max(initial=0) < (0.5 if options.id is None else 1e-9):
        raise InputError(
            f"{origin}: no column holds half of the edges' ends, such as {wanted[0].as_py()!r}. "
            f"Name the id column with {option('id')}, and check that the files belong together."
        )
    return str(names[int(covered.argmax())])


def _read_rows(
    rows: pd.DataFrame, label_sources: Sequence[Any], options: Options
) -> tuple[Network, GivenLabels]:
    """Some rows of the node table, read on this machine as a network without edges."""
    options = replace(options, id=ID, weight=None, bipartite=None)
    return load(None, rows, label_sources, [], options, own_columns_only=True)


def _interpret(
    network: ClusterNetwork, label_sources: Sequence[Any], options: Options
) -> tuple[GivenLabels, dict[str, Any]]:
    """Find the labels, and what each column holds."""
    buckets, sample = network.buckets, sample_of(network, _SAMPLE)
    names = list(network.table_rows(sample[:0]).columns.drop(ID))
    at = None if options.target is None else match_column(options.target, names)
    if at is None and options.target is not None and not label_sources:
        at = find_column(options.target, names, "The node table", "target")
    target = None if at is None else names[at]
    options = replace(options, targets=(target,) if target else options.targets)

    def labelled(partition: int) -> Any:
        table = buckets.gather("table", partition)
        return np.flatnonzero(as_text(table[target]).is_valid()) if target else np.empty(0, int)

    found = (future.result() for future in network.rows.each(labelled).futures)
    given = np.concatenate([part + span.start for part, span in zip(found, network.rows.spans, strict=True)])
    named = [network.find(ids) for source in label_sources for ids in _possible_ids(source, options)]
    with_labels = np.setdiff1d(np.concatenate([given, sample[:1], *named]), [-1])
    labelled_rows = network.table_rows(with_labels, [ID, target] if target else [ID])
    label_reader, labels = _read_rows(
        labelled_rows, label_sources, replace(options, ignore=(), roles=(), group=None)
    )

    sample_reader, _ = _read_rows(
        network.table_rows(sample), [], replace(options, targets=(target,) if target else (), as_classes=True)
    )
    network.read_features_as(sample_reader.features, options)
    network.group = sample_reader.group
    of_labels, of_sample = (reader.reading.facts for reader in (label_reader, sample_reader))
    notes = [*of_labels["notes"], *of_sample["notes"]]
    kept = {name: of_labels[name] for name in (*label_facts(GivenLabels(), "classes"), "encodings")}
    return labels, of_sample | kept | {"notes": list(dict.fromkeys(notes))}


def _possible_ids(source: Any, options: Options) -> list[list[str]]:
    if (path := as_path(source)) and store.is_store(path):
        return [list(store.read_labels(path))]
    table = read_table(source, "labels", options)
    return [table.text(column).drop_null().to_pylist() for column in range(min(len(table.names), 8))]
