"""From a graph, tables and label files to a network and its labels."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.errors import InputError
from nodewise.io import given_labels, store
from nodewise.io.cells import Cells, are_integers, counted, examples, locate
from nodewise.io.edges import link
from nodewise.io.feature_files import placed, read_features
from nodewise.io.formats import split_sheet
from nodewise.io.graph import Graph, can_name
from nodewise.io.graph_files import read_graph
from nodewise.io.leaks import likely_leaks
from nodewise.io.names import fold, match_column
from nodewise.io.node_columns import Joined, NodeColumns
from nodewise.io.node_table import Keyed, keyed, merged, overlaps
from nodewise.io.options import Options
from nodewise.io.summary import Reading
from nodewise.io.table import Table
from nodewise.io.tables import as_path, read_table
from nodewise.network import GivenLabels, Network
from nodewise.network.features import Features, Matrix


@dataclass(frozen=True, eq=False)
class _Nodes:
    """All nodes: the node table's in its order, then those that only the graph has."""

    ids: Cells
    of_graph: Array
    listed: Keyed | None


def load(
    graph_source: Any,
    node_source: Any,
    label_sources: Sequence[Any],
    feature_sources: Sequence[Any],
    options: Options,
) -> tuple[Network, GivenLabels]:
    notes: list[str] = []
    node_table = None if node_source is None else read_table(node_source, "nodes", options)
    stores = [path for source in label_sources if (path := as_path(source)) and store.is_store(path)]
    sheets = [
        read_table(source, "labels", options) for source in label_sources if as_path(source) not in stores
    ]
    graph = read_graph(graph_source, options, node_table)
    naming = _naming_column(graph, node_table, sheets, options)
    graph = graph if naming is None else graph.named_by(naming)
    in_order = None if graph.nodes is None else graph.ids

    nodes = _all_nodes(
        graph, node_table and keyed(node_table, graph.ids, "nodes", options, in_order), options, notes
    )
    ids, count = nodes.ids, len(nodes.ids)
    joined = [] if nodes.listed is None else [Joined(nodes.listed, np.arange(len(nodes.listed.ids)))]
    if graph.nodes is not None:
        joined.append(Joined(Keyed(graph.nodes, graph.ids), nodes.of_graph, graph.not_features))
    matrices = [placed(matrix, nodes.of_graph, count) for matrix in graph.matrices]
    described = [_describe(graph.origin, matrix) for matrix in matrices]
    for source in feature_sources:
        found = read_features(source, ids, _orders(graph, nodes), options, notes)
        if isinstance(found, Table):
            joined.append(Joined.by_id(merged(keyed(found, ids, "features", options, in_order)), ids))
        elif found.values.shape[1]:
            matrices.append(found)
            described.append(_describe(str(as_path(source) or "features"), found))

    columns = NodeColumns(joined, count, graph.origin, options)
    label_rows = [keyed(sheet, ids, "labels", options, in_order) for sheet in sheets]
    sources = [
        given_labels.from_column(rows, given_labels.label_column(rows.table, options.target), ids, options)
        for rows in label_rows
    ]
    sources += [given_labels.from_store(path, ids, options.target) for path in stores]
    target = columns.target(ids, [source.name for source in sources])
    originals = _originals(graph, nodes)
    labels = given_labels.combine([*([target] if target else []), *sources], ids, originals, options, notes)
    if options.target and not target:
        labels.name = options.target if labels.name == "label" else labels.name
    only = columns.only()
    features = columns.features(tuple(matrices), labels.name, target, only)

    links = link(graph, nodes.of_graph, count, options)
    tables = [graph.edges, *(part.rows.table for part in joined), *(source.table for source in sources)]
    facts = {"graph": graph.origin, "format": graph.format, "end_columns": list(graph.ends)}
    del graph
    network = Network(links.adjacency, features, originals, links.directed, only=only)
    facts |= links.facts
    del links

    notes[:0] = dict.fromkeys(note for table in tables for note in table.notes)
    facts |= {
        "node_table": nodes.listed and nodes.listed.table.origin,
        "id_column": nodes.listed and nodes.listed.id_name,
        "columns": {name: str(column) for name, column in features.columns.items()},
        "matrices": described,
        "encodings": {table.origin: table.encoding for table in tables if table.encoding},
    }
    facts |= _label_facts(network, features, labels, notes) | {"notes": notes}
    paths = [as_path(source) for source in (graph_source, node_source, *label_sources, *feature_sources)]
    inputs = tuple(split_sheet(path)[0].resolve() for path in paths if path)
    path = as_path(graph_source)
    again = functools.partial(_read_again, path.resolve() if path else graph_source, options, naming)
    vars(network)["reading"] = Reading(facts, inputs, columns.target_values(), again)
    return network, labels


def _read_again(source: Any, options: Options, naming: int | None) -> Graph:
    graph = read_graph(source, options)
    return graph if naming is None else graph.named_by(naming)


def _naming_column(
    graph: Graph, node_table: Table | None, sheets: list[Table], options: Options
) -> int | None:
    """A graph file may number its nodes while the user's tables name them, or the reverse."""
    if graph.nodes is None:
        return None
    if (
        options.id is not None
        and node_table is None
        and (column := match_column(options.id, graph.nodes.names)) is not None
    ):
        return column
    table = node_table or next(iter(sheets), None)
    aliases = [at for at, name in enumerate(graph.nodes.names) if fold(name) in ("label", "name", "vertex")]
    if table is None or table.positional or not aliases:
        return None

    def matched(ids: Cells) -> int:
        columns = range(min(len(table.names), 20) if table is node_table else 1)
        return max(overlaps(table, ids, list(columns)).values(), default=0)

    for at in aliases:
        if can_name(names := graph.nodes.text(at)) and matched(names) > matched(graph.ids):
            graph.edges.note(f"nodes are matched by their {graph.nodes.names[at]}")
            return at
    return None


def _all_nodes(graph: Graph, listed: Keyed | None, options: Options, notes: list[str]) -> _Nodes:
    if listed is None:
        if not len(graph.ids):
            raise InputError(f"{graph.origin} has no nodes and no edges. Export it again.")
        return _Nodes(graph.ids, np.arange(len(graph.ids)), None)
    if not len(listed.ids):
        raise InputError(
            f"{listed.table.origin} has column names but no rows. Export it again, or leave it out."
        )
    listed = merged(listed, options.target)
    positions = locate(graph.ids, listed.ids).astype(np.intp)
    extra = np.flatnonzero(positions < 0)
    positions[extra] = len(listed.ids) + np.arange(len(extra))
    unlinked = np.setdiff1d(np.arange(len(listed.ids)), positions, assume_unique=True)
    lacking, unseen = graph.ids.take(extra), listed.ids.take(unlinked)
    if len(extra):
        notes.append(
            f"kept {counted(len(extra), 'node')} of the graph without a row in the node table ({examples(lacking)})"
        )
    if len(unlinked):
        notes.append(
            f"kept {counted(len(unlinked), 'node')} of the node table that the graph lacks ({examples(unseen)})"
        )
    if len(extra) and len(unlinked):
        loose = [
            pc.replace_substring_regex(pc.utf8_lower(text), r"^0+|\.0$|\s", "") for text in (lacking, unseen)
        ]
        if (alike := locate(*loose)).max() >= 0:
            at = int((alike >= 0).argmax())
            notes.append(
                f"{counted(int((alike >= 0).sum()), 'id')} differ between the two only in case, spacing or zeros "
                f"({lacking[at].as_py()!r} and {unseen[alike[at]].as_py()!r}); if they are the same nodes, correct the spelling"
            )
    return _Nodes(pa.concat_arrays([listed.ids, lacking]), positions, listed)


def _orders(graph: Graph, nodes: _Nodes) -> list[Array]:
    """The orders that rows without ids may follow: the node table's, the graph's, or ids that count."""
    orders = [] if nodes.listed is None else [np.arange(len(nodes.listed.ids))]
    if graph.nodes is not None:
        return [*orders, nodes.of_graph]
    for first in (0, 1):
        counting = locate(pa.array(np.arange(first, first + len(nodes.ids))).cast(pa.string()), nodes.ids)
        orders += [counting] if (counting >= 0).all() else []
    return orders


def _originals(graph: Graph, nodes: _Nodes) -> pd.Index:
    """The ids as the user holds them: text from files, and their own type from typed sources."""
    listed, typed = nodes.listed, graph.originals
    if isinstance(typed, np.ndarray):
        if listed is None or (listed.integer_ids and are_integers(nodes.ids)):
            return pd.Index(nodes.ids.cast(pa.int64()).to_numpy())
    elif typed is not None:
        ids = nodes.ids.to_numpy(zero_copy_only=False)
        if listed is not None and listed.integer_ids:
            ids[: len(listed.ids)] = [int(node) for node in ids[: len(listed.ids)]]
        ids[nodes.of_graph] = np.fromiter(typed, object, len(typed))
        return pd.Index(ids, tupleize_cols=False).infer_objects()
    return pd.Index(nodes.ids.to_pandas())


def _describe(origin: str, matrix: Matrix) -> str:
    return f"{origin}: {counted(matrix.values.shape[1], 'feature')}"


def _label_facts(
    network: Network, features: Features, labels: GivenLabels, notes: list[str]
) -> dict[str, Any]:
    leaks = []
    if labels and features.table is not None:
        codes = pd.factorize(np.fromiter(labels.values(), object, len(labels)))[0]
        leaks = likely_leaks(features, network.positions(labels), codes)
    for name in leaks[:10]:
        notes.append(
            f"likely leak: {name} nearly determines {labels.name}; if it is not known beforehand, pass --ignore '{name}'"
        )
    if network.only is not None:
        notes.append(f"--only limits the results to {counted(int(network.only.sum()), 'node')}")
    classes = {str(name): count for name, count in Counter(labels.values()).most_common()}
    return {"target": labels.name, "labelled": len(labels), "classes": classes, "likely_leaks": leaks}
