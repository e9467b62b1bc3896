"""Results as node attributes: on a NetworkX graph, or in a GEXF or GraphML file."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.data import Network
from nodewise.errors import InputError
from nodewise.io.assemble.summary import Reading
from nodewise.io.tables.cells import spell
from nodewise.io.tables.names import weight_column
from nodewise.io.tables.values import as_numbers, typed

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ATTRIBUTES = ("confidence", "source", "set", "accepted", "low", "high", "likelier", "doubt", "tag")
_OF_A_TAG = re.compile(r"p_.+|(label|confidence)_\d", re.DOTALL)
_VIZ = {"position": ("x", "y", "z"), "color": ("r", "g", "b")}


def set_attributes(graph: Any, frame: pd.DataFrame, name: str = "label") -> None:
    """Add ``<name>_predicted``, ``<name>_source`` and how sure that is to a NetworkX graph's nodes."""
    by_text = {(spell(node) or "").strip(): node for node in graph}
    nodes = [node if node in graph else by_text.get(spell(node) or "") for node in frame["id"].tolist()]
    if None in nodes:
        lost = frame["id"].tolist()[nodes.index(None)]
        raise InputError(f"The graph has no node {lost!r}. Pass the graph that the network was read from.")
    names = {column: column for column in map(str, frame) if column in _ATTRIBUTES}
    if "reason" in frame:  # a sheet's other columns are the node's own
        names = {"reason": "reason", "origin": "origin"}
    elif "source" in frame:
        names = {"value" if "value" in frame else "label": "predicted"} | names
        if "confidence" not in frame:  # tags have a probability each
            names |= {column: column for column in map(str, frame) if _OF_A_TAG.fullmatch(column)}
    for column, suffix in names.items():
        for node, value in zip(nodes, frame[column].tolist(), strict=True):
            graph.nodes[node][f"{name}_{suffix}"] = value


def write_graph(network: Network, frame: pd.DataFrame, name: str, path: Path, extension: str) -> None:
    import networkx as nx

    graph = _as_networkx(network)
    set_attributes(graph, frame, name)
    for node in graph:
        if _NOT_IN_XML.search(str(node)):
            raise InputError(
                f"The id {node!r} has a control character, which XML cannot hold. Write .csv or .parquet."
            )
    for data in graph.nodes.values():
        (_gather_drawing if extension == ".gexf" else _spread_drawing)(data)
    _one_type_each(list(graph.nodes.values()), extension)
    _one_type_each([data for *_, data in graph.edges(data=True)], extension)
    with path.open("wb") as file:
        if extension == ".gexf":
            graph.graph = {
                "name": str(graph.graph.get("name", "")),
                "mode": graph.graph.get("mode", "static"),
            }
            nx.write_gexf(graph, file)
        else:
            _one_type_each([graph.graph], extension)
            nx.write_graphml_xml(
                graph,
                file,
                named_key_ids=False,
                edge_id_from_attribute="id" if _all_have_ids(graph) else None,
            )


def _all_have_ids(graph: Any) -> bool:
    return all("id" in data for *_, data in graph.edges(data=True))


def _as_networkx(network: Network) -> Any:
    """The input graph with all its attributes, and the node table's columns."""
    import networkx as nx

    reading: Reading = network.reading or Reading({})
    source = reading.graph
    ids = [spell(node) or "" for node in network.ids.tolist()]
    if source is not None and source.networkx is not None:
        graph = _with_defaults(source.networkx)
        graph = nx.relabel_nodes(graph, dict(zip(graph, source.ids.to_pylist(), strict=True)))
        graph.add_nodes_from(ids)
    else:
        graph = nx.MultiDiGraph() if network.directed else nx.MultiGraph()
        graph.add_nodes_from(ids)
        graph.add_edges_from(_edges(network, reading, ids))
    if graph.is_multigraph() and all(len(keys) == 1 for near in graph.adj.values() for keys in near.values()):
        graph = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
    columns = (
        [values for _, values in network.features.table.items()] if network.features.table is not None else []
    )
    columns += reading.targets
    for values in columns:
        known = values.notna().to_numpy()
        for at, value in zip(np.flatnonzero(known).tolist(), values[known].tolist(), strict=True):
            graph.nodes[ids[at]].setdefault(values.name, value)
    return graph


def _with_defaults(source: Any) -> Any:
    graph = source.copy()
    for part, items in (
        ("node", graph.nodes.values()),
        ("edge", (data for *_, data in graph.edges(data=True))),
    ):
        defaults = graph.graph.pop(f"{part}_default", None) or {}
        for data in items:
            data.update(defaults | data)
    return graph


def _edges(network: Network, reading: Reading, ids: list[str]) -> list[tuple[str, str, dict[str, Any]]]:
    source, options = reading.graph, reading.options
    if source is None or not source.edges.names:
        entries = sp.coo_array(network.adjacency if network.directed else sp.triu(network.adjacency))
        triples = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
        return [(ids[a], ids[b], {"weight": weight}) for a, b, weight in triples]
    table, names, known = replace(source.edges, notes=[]), source.ids.to_pylist(), set(ids)
    weight = weight_column(table.names, None, table.origin, source.weight_names)
    columns = {}
    for at, name in enumerate(table.names):
        # NetworkX gives these names a meaning of its own in GEXF.
        name = (
            "weight"
            if at == weight
            else f"edge {name}"
            if name in ("id", "key", "type", "start", "end")
            else name
        )
        try:
            columns[name] = typed(table, at, options).to_pylist()
        except InputError:  # an ambiguous date or number is passed on as it was typed
            columns[name] = table.text(at).to_pylist()
    if (used := reading.facts["weight_column"]) is not None:
        with suppress(InputError):  # a row that was filtered out may hold anything
            weights = as_numbers(table, table.names.index(used), options).tolist()
            columns |= {"weight": weights} if weight is None or table.names[weight] == used else {}
    ends = zip(source.sources.tolist(), source.targets.tolist(), strict=True)
    return [
        (names[a], names[b], {name: cells[row] for name, cells in columns.items()})
        for row, (a, b) in enumerate(ends)
        if names[a] in known and names[b] in known
    ]


def _gather_drawing(data: dict[Any, Any]) -> None:
    """GEXF keeps position, colour and size under ``viz``, where Gephi looks for them."""
    _spread_drawing(data, keep_viz=True)
    for name in ("id", "pid", "start", "end", "spells", "parents"):
        if name in data and not isinstance(data[name], list) and "viz" not in data:
            data[f"node {name}"] = data.pop(name)

    def numbers(*names: str) -> bool:
        return all(isinstance(data.get(name), int | float) for name in names)

    if "viz" not in data and numbers("x", "y"):
        data["viz"] = {"position": {"x": data["x"], "y": data["y"], "z": data["z"] if numbers("z") else 0.0}}
        if numbers("r", "g", "b"):
            data["viz"]["color"] = {"r": data["r"], "g": data["g"], "b": data["b"], "a": 1.0}
            data["viz"] |= {"size": data["size"]} if numbers("size") else {}


def _spread_drawing(data: dict[Any, Any], keep_viz: bool = False) -> None:
    """GraphML keeps them as the attributes x, y, z, r, g, b and size."""
    found = dict(data.pop("graphics")) if isinstance(data.get("graphics"), dict) else {}
    if np.shape(data.get("pos", ())) in ((2,), (3,)):
        found |= dict(zip("xyz", map(float, data.pop("pos")), strict=False))
    if not keep_viz and isinstance(data.get("viz"), dict):
        viz = data.pop("viz")
        found |= {
            axis: viz[part][axis] for part, axes in _VIZ.items() for axis in axes if axis in viz.get(part, {})
        }
        found |= {"size": viz["size"]} if "size" in viz else {}
    data.update(found | data)


def _one_type_each(items: list[dict[Any, Any]], extension: str) -> None:
    """Both formats declare one plain type for an attribute, and have no value for a gap."""
    own = ("viz", "spells", "parents") if extension == ".gexf" else ()
    kinds: dict[Any, set[type]] = {}
    for data in items:
        for name in [name for name in data if name not in own]:
            value = data.pop(name)
            value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
            if value is not None and value == value:
                data[_NOT_IN_XML.sub("", str(name))] = value
                kinds.setdefault(_NOT_IN_XML.sub("", str(name)), set()).add(type(value))
    for data in items:
        for name in kinds.keys() & data.keys():
            if kinds[name] == {int, float}:
                data[name] = float(data[name])
            elif kinds[name] not in ({int}, {float}, {bool}):
                value = data[name]
                data[name] = _NOT_IN_XML.sub(
                    "", "; ".join(map(str, value)) if isinstance(value, list) else str(value)
                )
