"""Where and how a program drew the nodes. It is passed on to graph files, and is never a feature.

A layout follows from the links, and colours often from the very labels that are to be predicted.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.arrow import Cells
from nodewise.io.graphs.graph import Graph
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, cells_of, is_list, is_text
from nodewise.io.tables.names import fold
from nodewise.io.tables.table import Table

NESTED = ("viz", "graphics", "LabelGraphics", "pos", "position", "renderedPosition")
"""The keys under which NetworkX, GML and Cytoscape keep a node's drawing."""
_BESIDE_POSITIONS = {
    *("x", "y", "z", "size", "color", "colour", "shape", "width", "height", "radius", "hidden", "fixed"),
    *("index", "vx", "vy", "fx", "fy", "px", "py"),  # as D3's simulation leaves them
}
_BOOKKEEPING = {"suid", "selected", "sharedname", "networkxkey"}
_OF_EDGES = {"id", "key", "edgeid", "sharedinteraction"}
_COLOUR_CODE = r"(?i)^(#[0-9a-f]{3}|#[0-9a-f]{6}([0-9a-f]{2})?|(rgb|hsl)a?\(.*\))$"


def with_drawing_apart(graph: Graph, options: Options, by_name: bool = True) -> Graph:
    """The graph of a file, with what is only drawing or bookkeeping set apart from its attributes.

    ``by_name`` says that attributes called x and y may be positions, for want of another place for them.
    """
    assert graph.nodes is not None
    nodes, drawing = graph.nodes, graph.drawing or Table.of(graph.origin, {}, len(graph.ids), unit="node")
    axes = {
        name.lower() for name, cells in zip(nodes.names, nodes.columns, strict=True) if not is_list(cells)
    }
    placed = by_name and "x" not in drawing.names and {"x", "y"} <= axes - set(map(fold, options.targets))
    moved = _drawn(nodes, _BESIDE_POSITIONS if placed else set())
    moved = [at for at in moved if nodes.names[at] not in drawing.names]
    drawing = replace(
        drawing,
        names=[*drawing.names, *(nodes.names[at] for at in moved)],
        columns=[*drawing.columns, *(nodes.columns[at] for at in moved)],
    )
    of_edges = [
        graph.edges.names[at] for at in _drawn(graph.edges, {"size", "color", "colour"} if placed else set())
    ]
    of_edges += [name for name in graph.edges.names if fold(name) in _BOOKKEEPING | _OF_EDGES]
    if "SUID" in graph.edges.names:  # Cytoscape names each edge after its ends
        of_edges.append("name")
    return replace(
        graph,
        nodes=nodes.without(*moved),
        drawing=drawing,
        not_features=(*graph.not_features, *(name for name in nodes.names if fold(name) in _BOOKKEEPING)),
        not_edge_features=tuple(of_edges),
    )


def _drawn(table: Table, names: set[str]) -> list[int]:
    """The columns that have one of these names, or hold colours."""
    names = names | ({*"rgb", "a"} if set("rgb") <= {name.lower() for name in table.names} else set())

    def holds_colours(cells: Cells) -> bool:
        return is_text(cells) and bool(
            pc.all(pc.match_substring_regex(cells.drop_null()[:200], _COLOUR_CODE)).as_py()
        )

    return [
        at
        for at, (name, cells) in enumerate(zip(table.names, table.columns, strict=True))
        if name.lower() in names
        or (name == "pos" and is_list(cells) and pa.types.is_floating(cells.type.value_type))
        or (("colo" in name.lower() or "fill" in name.lower()) and holds_colours(cells))
    ]


def colour_parts(codes: Cells) -> dict[str, Cells]:
    """The columns r, g and b of colours such as #FFCC00."""
    coded = pc.dictionary_encode(pc.extract_regex(as_text(codes), "^#(?P<hex>[0-9a-fA-F]{6})").flatten()[0])
    parts = np.frombuffer(bytes.fromhex("".join(coded.dictionary.to_pylist())), np.uint8).reshape(-1, 3)
    return {name: pa.array(parts[:, at], pa.int64()).take(coded.indices) for at, name in enumerate("rgb")}


def is_nested_drawing(key: Any, value: Any) -> bool:
    """A ``position`` or ``pos`` may as well be a job or a part of speech."""
    return key in NESTED and (isinstance(value, Mapping) or (key == "pos" and _is_point(value)))


def nested_drawing(nodes: Sequence[Mapping[Any, Any]]) -> dict[str, Cells]:
    """The columns x, y, z, size, r, g and b, as far as the nodes have them under a key for drawings."""
    found = [_flat_drawing(node) for node in nodes]
    present = {name for parts in found for name in parts}
    wanted = [name for name in (*"xyzrgb", "size", "fill") if name in present]
    columns = {name: cells_of(parts.get(name) for parts in found) for name in wanted}
    return (colour_parts(columns.pop("fill")) if "fill" in columns else {}) | columns


def _flat_drawing(node: Mapping[Any, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key in reversed(NESTED):
        if key != "LabelGraphics" and is_nested_drawing(key, node.get(key)):
            value = node[key]
            parts: Any = (
                value if isinstance(value, Mapping) else dict(zip("xyz", map(float, value), strict=False))
            )
            flat |= parts
            for inner in ("position", "color", "center"):
                flat |= parts[inner] if isinstance(parts.get(inner), Mapping) else {}
    return flat


def _is_point(value: Any) -> bool:
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)
    return (
        is_sequence
        and len(value) in (2, 3)
        and all(isinstance(part, int | float | np.number) for part in value)
    )
