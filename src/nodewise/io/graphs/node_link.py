"""Node-link JSON, as D3, NetworkX, Graphology and Cytoscape write it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.errors import InputError, option
from nodewise.io.files import read_json
from nodewise.io.graphs.graph import Graph, can_name, numbers_as_ids
from nodewise.io.graphs.objects import ids_as_text, records_table
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, cells_of, locate, spell
from nodewise.io.tables.names import named_ends
from nodewise.io.tables.table import Table


def read_node_link(path: Path, options: Options) -> Graph:
    document = read_json(path, options.encoding)
    document = document if isinstance(document, dict) else {}
    lists = document["elements"] if isinstance(document.get("elements"), dict) else document
    nodes, links = _records(path, lists.get("nodes")), _records(path, lists.get("links", lists.get("edges")))
    key = next((key for key in ("id", "key", "name") if any(key in node for node in nodes)), None)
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
    directed, table = document.get("directed") is True, records_table(str(path), nodes, "node")
    return Graph("node-link JSON", ids, sources, targets, edges, directed, table, weight_names=("value",))


def _records(path: Path, items: Any) -> list[dict[str, Any]]:
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(
            f'{path} is not node-link JSON, which has lists of objects under "nodes" and under '
            '"links" or "edges". If it holds node features, '
            f"pass it with {option('features')}."
        )
    return [_flattened(item) for item in items]


def _texts(records: list[dict[str, Any]], key: str) -> Cells:
    return as_text(cells_of(spell(record.get(key)) for record in records))


def _ends(edges: Table, links: list[dict[str, Any]], names: list[str], ids: Cells) -> list[Array]:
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
