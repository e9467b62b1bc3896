"""From a graph, tables and label files to a network and its labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.data import GivenLabels, Network
from nodewise.data.features import Matrix
from nodewise.data.meaning import with_meanings
from nodewise.errors import InputError
from nodewise.io import store
from nodewise.io.assemble import given_labels, label_columns
from nodewise.io.assemble.bipartite import with_kinds_apart
from nodewise.io.assemble.edges import link
from nodewise.io.assemble.feature_files import placed, read_features
from nodewise.io.assemble.node_columns import Joined, NodeColumns
from nodewise.io.assemble.node_table import Keyed, keyed, merged
from nodewise.io.assemble.nodes import Nodes, all_nodes, naming_column, original_ids, row_orders, to_predict
from nodewise.io.assemble.other_tables import Extended, extend
from nodewise.io.assemble.summary import Reading, label_facts, text_facts
from nodewise.io.databases.folder import files_of
from nodewise.io.databases.source import open_source
from nodewise.io.graphs.graph import Graph
from nodewise.io.graphs.read import read_graph
from nodewise.io.options import Options
from nodewise.io.reduce.recipe import Recipe
from nodewise.io.schema.column_options import apply_to_others
from nodewise.io.schema.forecast import by_case
from nodewise.io.schema.root import around_graph, arrange
from nodewise.io.tables.cells import counted
from nodewise.io.tables.read import as_path, read_table
from nodewise.io.tables.table import Table
from nodewise.text.model import TextModel


def load(
    graph_source: Any,
    node_source: Any,
    label_sources: Sequence[Any],
    feature_sources: Sequence[Any],
    options: Options,
    *,
    test_sources: Sequence[Any] = (),
    recipe: Recipe | None = None,
    own_columns_only: bool = False,
) -> tuple[Network, GivenLabels]:
    """With the ``recipe`` of an earlier reading, other tables give the same blocks and columns as then."""
    notes: list[str] = []
    text_model = TextModel.of(None if own_columns_only else options.text_model)
    stores = [path for source in label_sources if (path := as_path(source)) and store.is_store(path)]
    sheets = [
        read_table(source, "labels", options) for source in label_sources if as_path(source) not in stores
    ]
    tests = [read_table(source, "labels", options) for source in test_sources]
    used = {
        file
        for source in (*label_sources, *test_sources, *feature_sources)
        if _is_whole(source)
        for file in files_of(source)
    }
    node_table: Table | None
    if (several := open_source(graph_source, node_source, options, used)) is not None:
        arranged, node_table, sheets, options = arrange(several, sheets, options, tests)
        graph = Graph.empty()
    else:
        node_table = None if node_source is None else read_table(node_source, "nodes", options)
        found = read_graph(graph_source, options, node_table, has_labels=bool(label_sources))
        if found is None and (graph_source is None) == (node_table is None):
            raise InputError("Give a graph, a graph and its node table, or one table alone.")
        if found is None:
            node_table = node_table or read_table(graph_source, "nodes", options)
        graph = found or Graph.empty()
        arranged, options = around_graph(found, node_table, options)
    graph = with_kinds_apart(graph, node_table, sheets, options)
    naming = naming_column(graph, node_table, sheets, options)
    inferred = _inferred(graph, None if node_table is not None else naming)
    graph = graph if naming is None else graph.named_by(naming)
    nodes = all_nodes(graph, node_table, options, notes)
    ids, originals = nodes.ids, original_ids(graph, nodes)

    joined, matrices = _gather(graph, nodes, feature_sources, options, notes)
    own = [name for part in joined for name in part.rows.table.names]
    columns = NodeColumns(joined, len(ids), graph.origin, apply_to_others(arranged, own, options))
    sources = [label_columns.from_sheet(sheet, ids, options, graph.order) for sheet in sheets]
    root = None if several is None else arranged.root
    sources += [label_columns.from_store(path, ids, root, options) for path in stores]
    target = columns.target(ids, [source.name for source in sources])
    tried = [
        label_columns.from_sheet(by_case(sheet, ids, options), ids, options, graph.order) for sheet in tests
    ]
    seen = given_labels.without([target, *sources] if target else sources, tried, notes)
    labels, kind = given_labels.combine(seen, ids, originals, options, notes)
    only = to_predict(graph, nodes, columns.only())
    features = columns.features(tuple(matrix for _, matrix in matrices), labels.name)
    # Of several tables, the options about edges are for those that turn out to hold some.
    links = link(graph, nodes.of_graph, len(ids), options if several is None else Options())
    if own_columns_only:
        extended = Extended(features, links)
    else:
        node_rows = columns.as_table(ids, nodes.listed)
        extended = extend(arranged, node_rows, features, links, labels.name, options, recipe, text_model)
    features, links = with_meanings(extended.features, text_model), extended.links

    tables = [graph.edges, *(part.rows.table for part in joined), *(source.table for source in sources)]
    tables += [entity.table for entity in arranged.others.values()]
    notes[:] = dict.fromkeys([*(note for table in tables for note in table.notes), *notes, *extended.notes])
    facts = {
        "source": several and f"{several.origin}: {several.format}",
        "table": root,
        **links.facts,
        **extended.facts,
        "node_table": nodes.listed and nodes.listed.table.origin,
        "id_column": nodes.listed and nodes.listed.id_name,
        "columns": {name: str(column) for name, column in features.columns.items()},
        "matrices": [
            f"{origin}: {counted(matrix.values.shape[1], 'feature')}" for origin, matrix in matrices
        ],
        **text_facts(features, extended.recipe, text_model),
        "encodings": {table.origin: table.encoding for table in tables if table.encoding},
        "notes": notes,
    }
    given = (graph_source, node_source, *label_sources, *test_sources, *feature_sources)
    inputs = (*(file for one in given for file in files_of(one)), *arranged.files)
    # Plain edges are all in the adjacency, so only a graph with more to say is worth its memory.
    kept = graph if graph.drawing is not None or graph.edges.names else None
    reading = Reading(
        facts,
        inputs,
        columns.target_values(),
        kept,
        options,
        extended.recipe,
        extended.reduction.related,
        columns.names_in(graph.nodes, graph.drawing),
        given_labels.combine(tried, ids, originals, options, notes)[0] if tried else None,
        inferred=inferred,
        other_kind=None if graph.other_kind is None else nodes.of_graph[graph.other_kind],
        other_prefix=graph.other_prefix,
    )
    network = Network(
        links.adjacency if extended.times is None else sp.csr_array(links.adjacency.shape),
        features,
        originals,
        links.directed and extended.times is None,
        only=only,
        group=columns.group(),
        relations=extended.reduction.relations,
        times=extended.times,
        reading=reading,
    )
    if network.only is not None:
        notes.append(f"the results are limited to {counted(int(network.only.sum()), 'node')}")
    facts |= label_facts(labels, kind)
    return network, labels


def _inferred(graph: Graph, naming: int | None) -> dict[str, str]:
    ends = {"bipartite": graph.predicted_end or "none"} if graph.ends else {}
    return ends if naming is None or graph.nodes is None else ends | {"id": graph.nodes.names[naming]}


def _is_whole(source: Any) -> bool:
    """Whether this is a file, and not one sheet or table in it."""
    return (path := as_path(source)) is not None and path.exists()


def _gather(
    graph: Graph, nodes: Nodes, sources: Sequence[Any], options: Options, notes: list[str]
) -> tuple[list[Joined], list[tuple[str, Matrix]]]:
    """Every table about the nodes, and every matrix of features with its origin."""
    joined = [] if nodes.listed is None else [Joined(nodes.listed, np.arange(len(nodes.listed.ids)))]
    if graph.nodes is not None:
        joined.append(Joined(Keyed(graph.nodes, graph.ids), nodes.of_graph, graph.not_features))
    if graph.drawing is not None:
        joined.append(Joined(Keyed(graph.drawing, graph.ids), nodes.of_graph, is_layout=True))
    matrices = [(graph.origin, placed(matrix, nodes.of_graph, len(nodes.ids))) for matrix in graph.matrices]
    for source in sources:
        found = read_features(source, nodes.ids, row_orders(graph, nodes), options, notes)
        if isinstance(found, Table):
            rows = merged(keyed(found, nodes.ids, "features", options, graph.order), options)
            joined.append(Joined.by_id(rows, nodes.ids))
        elif found.values.shape[1]:
            matrices.append((str(as_path(source) or "features"), found))
    return joined, matrices
