"""Any graph file or object, as a ``Graph``."""

import io
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nodewise.errors import InputError, did_you_mean
from nodewise.io import edge_list
from nodewise.io.adjacency_list import read_adjacency_list, read_sif
from nodewise.io.cells import as_text, cells_of, locate, spell
from nodewise.io.files import read_bytes, read_text, reading_as
from nodewise.io.formats import GRAPH_FORMATS, format_of
from nodewise.io.graph import Graph, can_name, numbers_as_ids
from nodewise.io.graph_objects import from_networkx, from_object, ids_as_text, records_table
from nodewise.io.matrix_files import MATRIX_FORMATS, read_matrix_graph
from nodewise.io.names import named_ends
from nodewise.io.options import Options
from nodewise.io.pajek import read_pajek
from nodewise.io.table import Table
from nodewise.io.tables import as_path, read_table

_GEXF_NAMESPACE = re.compile(rb"""(xmlns(?::\w+)?\s*=\s*["'])https?:/+(?:www\.)?gexf\.net/1\.\d(?:draft)?""")


def read_graph(source: Any, options: Options, nodes: Table | None = None) -> Graph:
    if (path := as_path(source)) is None:
        return from_object(source) or edge_list.from_table(
            read_table(source, "edges", options), options, nodes
        )
    if options.format is not None and options.format not in GRAPH_FORMATS:
        raise InputError(
            f"There is no format {options.format!r}. {did_you_mean(options.format, GRAPH_FORMATS, 20)}"
        )
    kind = options.format or format_of(path)
    if kind == "edgelist" and format_of(path) in ("csv", "tsv", "excel", "parquet"):
        kind = format_of(path)
    if kind in MATRIX_FORMATS:
        return read_matrix_graph(path, kind)
    match kind:
        case "graphml" | "gexf":
            return _read_xml(path, kind)
        case "gml":
            return _read_gml(path, options)
        case "json":
            return _read_node_link(path, options)
        case "pajek":
            return read_pajek(path, options.encoding)
        case "sif":
            return read_sif(path, options)
        case "adjlist":
            return read_adjacency_list(path, options)
    table = read_table(path, "edges", options, kind)
    _refuse_other_formats(table)
    return edge_list.from_table(table, options, nodes)


def read_json(path: Path, encoding: str | None) -> Any:
    text = read_text(path, encoding)
    with reading_as(path, "JSON"):
        return json.loads(text)


def _refuse_other_formats(table: Table) -> None:
    opening = " ".join(table.row(0)).lower() if table.separator else ""
    signs = {
        r"<\?xml|<graphml|<gexf": "graphml or gexf",
        r"\*(vertices|network)": "pajek",
        r'graph *\[|creator "?\w+ ': "gml",
        r'[{\[] *"?(nodes|directed|links)': "json",
    }
    for sign, kind in signs.items():
        if re.match(sign, opening):
            raise InputError(
                f"{table.origin} is not an edge list. Pass --format {kind}, or give it that extension."
            )


def _read_xml(path: Path, kind: str) -> Graph:
    import networkx as nx

    data, name = read_bytes(path), {"graphml": "GraphML", "gexf": "GEXF"}[kind]
    with reading_as(path, name):
        if kind == "graphml":
            graph = nx.read_graphml(io.BytesIO(data.lstrip()))
        else:
            # Gephi has spelt its namespaces in several ways, and NetworkX drops the positions under most.
            graph = nx.read_gexf(
                io.BytesIO(_GEXF_NAMESPACE.sub(rb"\1http://www.gexf.net/1.2draft", data.lstrip()))
            )
        found = from_networkx(graph, str(path), name)
    bookkeeping = [at for at, column in enumerate(found.edges.names) if column in ("id", "networkx_key")]
    return replace(found, edges=found.edges.without(*bookkeeping))


def _read_gml(path: Path, options: Options) -> Graph:
    import networkx as nx

    text = read_text(path, options.encoding).encode("ascii", "xmlcharrefreplace").decode()
    if not re.search(r"\bmultigraph\s+1", text):  # real files repeat edges without saying so
        text = re.sub(
            r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", re.sub(r"\bmultigraph\s+0", "", text), count=1
        )
    with reading_as(path, "GML"):
        return replace(
            from_networkx(nx.parse_gml(text, label=None), str(path), "GML"), weight_names=("value",)
        )


def _read_node_link(path: Path, options: Options) -> Graph:
    """As D3, NetworkX, Graphology and Cytoscape write it."""
    document = read_json(path, options.encoding)
    document = document if isinstance(document, dict) else {}
    lists = document["elements"] if isinstance(document.get("elements"), dict) else document
    nodes, links = lists.get("nodes"), lists.get("links", lists.get("edges"))
    if not all(
        isinstance(items, list) and all(isinstance(item, dict) for item in items) for items in (nodes, links)
    ):
        raise InputError(
            f'{path} is not node-link JSON, which has lists of objects under "nodes" and under "links" or "edges". '
            "If it holds node features, pass it with --features."
        )
    nodes, links = ([_flattened(item) for item in items] for items in (nodes, links))
    key = next((key for key in ("id", "key", "name") if any(key in node for node in nodes)), None)
    table = records_table(
        str(path), [{k: v for k, v in node.items() if k != key or k == "name"} for node in nodes], "node"
    )
    numbers = numbers_as_ids(str(path), len(nodes), 0)
    if key is None or (
        key == "name" and not can_name(as_text(cells_of(spell(node.get(key)) for node in nodes)))
    ):
        ids = numbers
    else:
        ids = ids_as_text(str(path), (node.get(key) for node in nodes))
    edges = records_table(str(path), links, "link")
    if not links:
        found, ends = [np.zeros(0, np.int32)] * 2, ()
    elif not (ends := named_ends(edges.names)):
        raise InputError(f'{path}: its links have no "source" and "target". Add them.')
    else:
        texts = [as_text(cells_of(spell(link.get(edges.names[end])) for link in links)) for end in ends]
        found = [locate(text, ids) for text in texts]
        # D3's older files give the ends as positions in the list of nodes.
        if all(type(link.get(edges.names[end])) is int for link in links for end in ends) and all(
            (part < 0).all() for part in found
        ):
            found = [locate(text, numbers) for text in texts]
        for text, part in zip(texts, found, strict=True):
            if (part < 0).any():
                at = int(part.argmin())
                raise InputError(
                    f"{edges.place(at)}: the end {text[at].as_py()!r} is not among the nodes. Add that node."
                )
    directed = document.get("directed") is True
    return Graph(
        "node-link JSON", ids, *found, edges.without(*ends), directed, table, weight_names=("value",)
    )


def _flattened(item: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in item.items():
        if isinstance(value, dict):
            flat |= (
                value
                if name in ("data", "attributes", "position")
                else {name: value.get("id", json.dumps(value))}
            )
        else:
            flat[name] = value
    return flat
