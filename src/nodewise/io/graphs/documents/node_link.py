"""Node-link JSON, as D3, NetworkX, Graphology and Cytoscape write it."""

import json
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.errors import InputError, option
from nodewise.io.files import read_json
from nodewise.io.graphs.documents.listing import with_directions
from nodewise.io.graphs.drawing import NESTED, with_drawing_apart
from nodewise.io.graphs.graph import Graph, can_name, numbers_as_ids
from nodewise.io.graphs.objects import drawing_table, ids_as_text, records_table
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, cells_of, locate, spell
from nodewise.io.tables.names import named_ends
from nodewise.io.tables.table import Table

Record = dict[str, Any]


def read_node_link(path: Path, options: Options) -> Graph:
    document = read_json(path, options.encoding)
    document = document if isinstance(document, dict) else {"elements": document}
    nodes, links = _listed(path, document)
    is_arc = _directions(document, nodes, links, options)
    keys = ("key",) if _is_graphology(document, nodes) else ("id", "key", "name")
    nodes, links = [_flattened(node) for node in nodes], [_flattened(link) for link in links]
    key = next((key for key in keys if any(key in node for node in nodes)), None)
    if key is None or (key == "name" and not can_name(_texts(nodes, key))):
        ids = numbers_as_ids(str(path), len(nodes), 0)
    else:
        ids = ids_as_text(
            str(path), (node.get(key) if key == "name" else node.pop(key, None) for node in nodes)
        )
    edges = records_table(str(path), links, "link")
    sources = targets = np.zeros(0, np.int32)
    if links:
        if not (ends := named_ends(edges.names)):
            raise InputError(f'{path}: its links have no "source" and "target". Add them.')
        sources, targets = _ends(edges, links, [edges.names[end] for end in ends], ids)
        edges = edges.without(*ends)
    table, drawing = records_table(str(path), nodes, "node"), drawing_table(str(path), nodes)
    graph = Graph(
        "node-link JSON", ids, sources, targets, edges, False, table, drawing, weight_names=("value",)
    )
    return with_directions(with_drawing_apart(graph, options), is_arc, options)


def _listed(path: Path, document: Record) -> tuple[list[Record], list[Record]]:
    lists = document.get("elements", document)
    if _are_records(lists) and lists and all(isinstance(item.get("data"), dict) for item in lists):
        # Cytoscape.js may keep both in one list.
        edges = [item for item in lists if {"source", "target"} <= item["data"].keys()]
        return [item for item in lists if not {"source", "target"} <= item["data"].keys()], edges
    lists = lists if isinstance(lists, dict) else {}
    nodes, links = (
        lists.get("nodes"),
        lists.get("links", lists.get("edges", [] if lists is not document else None)),
    )
    if not (_are_records(nodes) and _are_records(links)):
        raise InputError(
            f'{path} is not node-link JSON, which has lists of objects under "nodes" and under '
            '"links" or "edges". If it holds node features, '
            f"pass it with {option('features')}."
        )
    return nodes, links


def _are_records(items: Any) -> TypeGuard[list[Record]]:
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)


def _is_graphology(document: Record, nodes: list[Record]) -> bool:
    marked = "options" in document or any("attributes" in node for node in nodes)
    return marked and all("key" in node for node in nodes)


def _directions(document: Record, nodes: list[Record], links: list[Record], options: Options) -> Array:
    """Which links are arcs. D3 and Cytoscape do not say, so there the user may."""
    if _is_graphology(document, nodes):
        settings = document.get("options")
        kind = settings.get("type") if isinstance(settings, dict) else "mixed"
        return np.array([not link.pop("undirected", False) and kind != "undirected" for link in links], bool)
    return np.full(len(links), document.get("directed", options.directed) is True)


def _texts(records: list[Record], key: str) -> Cells:
    return as_text(cells_of(spell(record.get(key)) for record in records))


def _ends(edges: Table, links: list[Record], names: list[str], ids: Cells) -> list[Array]:
    texts = [_texts(links, name) for name in names]
    found = [locate(text, ids) for text in texts]
    # D3's older files give the ends as positions in the list of nodes.
    if all(type(link.get(name)) is int for link in links for name in names) and np.max(found) < 0:
        found = [locate(text, numbers_as_ids(edges.origin, len(ids), 0)) for text in texts]
    for text, nodes in zip(texts, found, strict=True):
        if nodes[at := int(nodes.argmin())] < 0:
            raise InputError(
                f"{edges.place(at)}: the end {text[at].as_py()!r} is not among the nodes. Add that node."
            )
    return found


def _flattened(item: Record) -> Record:
    """One level of attributes, but for the drawing."""
    if isinstance(data := item.get("data"), dict) and "id" not in item and "source" not in item:
        item = {name: item[name] for name in NESTED if name in item} | data  # the rest is Cytoscape's state
    flat = {name: value for name, value in item.items() if name not in ("data", "attributes")}
    for holder in (name for name in ("data", "attributes") if name in item):
        inner = item[holder] if isinstance(item[holder], dict) else {holder: item[holder]}
        # An attribute called source is not the link's end.
        flat |= {f"{holder}.{name}" if name in flat else name: value for name, value in inner.items()}
    return {
        name: value.get("id", json.dumps(value)) if isinstance(value, dict) and name not in NESTED else value
        for name, value in flat.items()
    }
