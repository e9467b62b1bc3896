"""A GEXF or GraphML document for a graph that came in another form."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.data.features import distinct_names
from nodewise.io.graphs.graph import can_name
from nodewise.io.tables.cells import as_text
from nodewise.io.write.graphs.spelling import Attribute, Dialect, joined, spelt
from nodewise.progress import track

Columns = dict[str, Cells]

_ROWS_AT_ONCE = 50_000
_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_GEXF = (
    '<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">'
)
_GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
_RESERVED = ("id", "key", "type", "start", "end")
"""Programs that read GEXF give an edge's attributes of these names a meaning of their own."""


@dataclass(frozen=True, eq=False)
class Contents:
    ids: Cells
    nodes: Columns
    drawing: Columns
    sources: Array
    targets: Array
    edges: Columns
    directed: bool


def new_document(contents: Contents, kind: str) -> Iterator[bytes]:
    dialect, is_gexf, ids = Dialect(kind), kind == "gexf", spelt(contents.ids)
    nodes, drawing, edges = dict(contents.nodes), dict(contents.drawing), dict(contents.edges)
    node_tags = joined('\n<node id="', ids, '"')
    edge_tags = joined(
        '\n<edge source="', ids.take(contents.sources), '" target="', ids.take(contents.targets), '"'
    )
    if "id" in edges and can_name(as_text(edges["id"])):
        edge_tags = _with_attribute(edge_tags, "id", edges.pop("id"))
    elif is_gexf:
        edge_tags = _with_attribute(edge_tags, "id", pa.array(range(len(edge_tags)), pa.int64()))
    viz = ""
    if is_gexf:
        node_tags = _with_attribute(node_tags, "label", nodes.pop("label", contents.ids))
        if "weight" in edges and _is_numeric(edges["weight"]):
            edge_tags = _with_attribute(edge_tags, "weight", edges.pop("weight"))
        viz = _take_viz(drawing if drawing else {axis: nodes[axis] for axis in "xyz" if axis in nodes})
    of_nodes = _attributes("n", [*nodes.items(), *drawing.items()])
    of_edges = _attributes(
        "e", [(f"edge {name}" if name in _RESERVED else name, c) for name, c in edges.items()]
    )

    def declared(attributes: list[Attribute], domain: str) -> str:
        lines = "".join(f"\n{dialect.declaration(attribute, domain)}" for attribute in attributes)
        return (
            f'\n<attributes class="{domain}" mode="static">{lines}\n</attributes>'
            if is_gexf and lines
            else lines
        )

    declarations = declared(of_nodes, "node") + declared(of_edges, "edge")
    direction = "directed" if contents.directed else "undirected"
    opening, between, closing = (
        (
            f'{_GEXF}\n<graph defaultedgetype="{direction}">{declarations}\n<nodes>',
            "\n</nodes>\n<edges>",
            "\n</edges>",
        )
        if is_gexf
        else (f'{_GRAPHML}{declarations}\n<graph edgedefault="{direction}">', "", "")
    )
    yield (_XML + opening).encode()
    yield from _lines(
        joined(node_tags, ">", dialect.held(dialect.values(of_nodes, len(ids))), viz, "</node>")
    )
    yield between.encode()
    yield from _lines(
        joined(edge_tags, ">", dialect.held(dialect.values(of_edges, len(edge_tags))), "</edge>")
    )
    yield f"{closing}\n</graph>\n</{kind}>\n".encode()


def _attributes(prefix: str, columns: list[tuple[str, Cells]]) -> list[Attribute]:
    names = distinct_names(name for name, _ in columns)
    return [Attribute.of(f"{prefix}{at}", names[at], cells) for at, (_, cells) in enumerate(columns)]


def _with_attribute(tags: Cells, name: str, cells: Cells) -> Cells:
    return joined(tags, joined(f' {name}="', spelt(cells), '"').fill_null(""))


def _is_numeric(cells: Cells) -> bool:
    return bool(pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type))


def _take_viz(drawing: Columns) -> Cells:
    """GEXF's own elements for position, colour and size, where Gephi looks for them."""

    def element(tag: str, **parts: str) -> Cells:
        if not all(name in drawing and _is_numeric(drawing[name]) for name in parts.values()):
            return ""
        values = [joined(f' {part}="', spelt(drawing.pop(name)), '"') for part, name in parts.items()]
        if tag == "position":
            depth = drawing.pop("z") if "z" in drawing and _is_numeric(drawing["z"]) else None
            values += [' z="', "0.0" if depth is None else pc.fill_null(spelt(depth), "0.0"), '"']
        return joined(f"\n<viz:{tag}", *values, "/>").fill_null("")

    return joined(
        element("position", x="x", y="y"),
        element("color", r="r", g="g", b="b"),
        element("size", value="size"),
    )


def _lines(rows: Cells) -> Iterator[bytes]:
    for start in track(range(0, len(rows), _ROWS_AT_ONCE), "Writing"):
        yield "".join(rows[start : start + _ROWS_AT_ONCE].to_pylist()).encode()
