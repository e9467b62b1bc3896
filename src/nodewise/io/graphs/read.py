"""Any graph file or object, as a ``Graph``."""

import re
from dataclasses import replace
from typing import Any

from nodewise.errors import InputError, did_you_mean
from nodewise.io.formats import GRAPH_FORMATS, format_of
from nodewise.io.graphs import edge_list
from nodewise.io.graphs.adjacency_list import read_adjacency_list, read_sif
from nodewise.io.graphs.attribute_list import is_attribute_list, read_attribute_list
from nodewise.io.graphs.documents.gml import read_gml
from nodewise.io.graphs.documents.node_link import read_node_link
from nodewise.io.graphs.documents.xml_files import read_xml_graph
from nodewise.io.graphs.drawing import with_drawing_apart
from nodewise.io.graphs.graph import Graph
from nodewise.io.graphs.lone_table import is_node_table
from nodewise.io.graphs.matrix_files import MATRIX_FORMATS, read_matrix_graph
from nodewise.io.graphs.objects import from_object
from nodewise.io.graphs.pajek import read_pajek
from nodewise.io.graphs.signatures import format_by_content
from nodewise.io.options import Options
from nodewise.io.tables.read import as_path, read_table
from nodewise.io.tables.table import Table

_KONECT_BIPARTITE = re.compile(r"%\s*bip\b")


def read_graph(
    source: Any, options: Options, nodes: Table | None = None, has_labels: bool = False
) -> Graph | None:
    """None if there are no links, and ``source``, if any, is the node table.

    The node table, and whether label files were given, help to tell what a table is.
    """

    def from_table(table: Table) -> Graph | None:
        if nodes is None and is_node_table(table, options, has_labels):
            return None
        graph = edge_list.from_table(table, options, nodes)
        is_konect = any(map(_KONECT_BIPARTITE.match, table.preamble))
        return replace(graph, declared_bipartite=True) if is_konect else graph

    if source is None or options.format == "table":
        return None
    if (path := as_path(source)) is None:
        return from_object(source) or from_table(read_table(source, "edges", options))
    if options.format is not None and options.format not in GRAPH_FORMATS:
        raise InputError(
            f"There is no format {options.format!r}. {did_you_mean(options.format, GRAPH_FORMATS, 20)}"
        )
    kind = options.format or format_of(path)
    if kind == "edgelist" and format_of(path) in ("csv", "tsv", "excel", "parquet"):
        kind = format_of(path)
    if options.format is None and kind in ("csv", "tsv", "text"):
        kind = format_by_content(path) or kind
    if kind in ("csv", "tsv", "text", "edgelist") and is_attribute_list(path):
        return from_table(read_attribute_list(path, options))
    if kind in MATRIX_FORMATS:
        return read_matrix_graph(path, kind)
    match kind:
        case "graphml" | "gexf":
            return read_xml_graph(path, options)
        case "gml":
            return read_gml(path, options)
        case "json":
            return read_node_link(path, options)
        case "pajek":
            return with_drawing_apart(read_pajek(path, options.encoding), options)
        case "sif":
            return read_sif(path, options)
        case "adjlist":
            return read_adjacency_list(path, options)
    return from_table(read_table(path, "edges", options, kind))
