"""GraphML, with its nested graphs and what yEd and Neo4j add."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of
from nodewise.errors import InputError
from nodewise.io.graphs.documents.attributes import Declared, attribute_columns, in_type, spread
from nodewise.io.graphs.documents.listing import Listing, filled, is_one_of, with_directions
from nodewise.io.graphs.drawing import colour_parts, with_drawing_apart
from nodewise.io.graphs.graph import Graph
from nodewise.io.markup import Elements
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text


def graphml_nodes(xml: Elements, graph: int) -> Array:
    """The nodes of a graph and of those nested in it."""
    return _members(xml, graph, "node")


def read_graphml(xml: Elements, graph: int, origin: str, options: Options) -> Graph:
    if len(_members(xml, graph, "hyperedge")):
        raise InputError(
            f"{origin} has hyperedges, which nodewise does not read. "
            "Make each a node, with an edge to each of its members."
        )
    nodes, edges = graphml_nodes(xml, graph), _members(xml, graph, "edge")
    names = xml.attribute(nodes, "id")
    listing = Listing.of(origin, names, xml.attribute(edges, "source"), xml.attribute(edges, "target"))
    count, rows = len(listing.ids), listing.rows

    def of_nodes(places: Array, cells: Cells) -> Cells:
        return spread(rows[places], as_text(cells), count)

    members, groups = xml.below(nodes, "graph", "node")
    labels, labelled = _drawn(xml, nodes, "NodeLabel", "Label.Text")
    own = {
        "label": of_nodes(*_written(xml, labels, labelled)),
        "labels": spread(rows, xml.attribute(nodes, "labels"), count),
        "parent": of_nodes(np.searchsorted(nodes, members), names.take(groups)).dictionary_encode(),
    }
    shapes, shaped = _drawn(xml, nodes, "Geometry", "RectD")
    fills, painted = _drawn(xml, nodes, "Fill")
    drawing = {
        axis: in_type(of_nodes(shaped, xml.attribute(shapes, axis, axis.upper())), "double") for axis in "xy"
    }
    drawing |= colour_parts(of_nodes(painted, xml.attribute(fills, "color")))
    of_edges = {
        "id": xml.attribute(edges, "id"),
        "label": pc.coalesce(
            xml.attribute(edges, "label"),
            spread(*_written(xml, *_drawn(xml, edges, "EdgeLabel", "Label.Text")), len(edges)),
        ),
    }
    found = listing.graph(
        "GraphML",
        filled(own) | _data(xml, nodes, "node", rows, count),
        of_edges | filled(_data(xml, edges, "edge", np.arange(len(edges)), len(edges))),
        drawing,
    )
    graphs = np.r_[graph, xml.named("graph", inside=graph)]
    by_default = is_one_of(xml.attribute(graphs, "edgedefault"), "directed")
    stated = xml.attribute(edges, "directed")
    inherited = by_default[np.searchsorted(graphs, xml.parents[edges])]
    is_arc = np.where(mask_of(pc.is_valid(stated)), is_one_of(stated, "true", "1"), inherited)
    # A street map says in which system its x and y are coordinates on the ground.
    is_map = "crs" in filled(_data(xml, graphs[:1], "graph", np.zeros(1, int), 1))
    found = with_drawing_apart(replace(found, directed=bool(by_default[0])), options, by_name=not is_map)
    return with_directions(found, is_arc, options)


def _members(xml: Elements, graph: int, tag: str) -> Array:
    nested = xml.named("graph", inside=graph)
    holders = xml.named("node", "edge", inside=graph) if len(nested) else nested
    return xml.children(np.r_[graph, nested[np.isin(xml.parents[nested], holders)]], tag)[0]


def _data(xml: Elements, owners: Array, domain: str, rows: Array, count: int) -> dict[str, Cells]:
    keys = xml.children([0], "key")[0]
    defaults, of_keys = xml.children(keys, "default")
    declared, drawn = {}, []
    for (key, scope, name, kind, items, graphics, source), default in zip(
        xml.records(keys, "id", "for", "attr.name", "attr.type", "attr.list", "yfiles.type", "attr.uri"),
        as_text(spread(of_keys, xml.text(defaults), len(keys))).to_pylist(),
        strict=True,
    ):
        if graphics or "yworks.com" in (source or ""):
            drawn.append(key)
        elif key is not None and scope in (None, "all", domain):
            declared[key] = Declared(name or key, f"list{items}" if items else kind or "string", default)
    data, places = xml.children(owners, "data")
    used = xml.attribute(data, "key")
    kept = np.flatnonzero(~mask_of(pc.is_in(used, pa.array(drawn, pa.string()))))
    return attribute_columns(declared, rows[places[kept]], used.take(kept), xml.text(data[kept]), count)


def _drawn(xml: Elements, owners: Array, *tags: str) -> tuple[Array, Array]:
    """yEd's elements anywhere in the owners' own data, and the position of each one's owner."""
    if not len(found := xml.named(*tags)):
        return found, found
    data, places = xml.children(owners, "data")
    around = np.searchsorted(data, found) - 1
    found, around = found[around >= 0], around[around >= 0]
    inside = found < xml.stops[data[around]]
    return found[inside], places[around[inside]]


def _written(xml: Elements, labels: Array, places: Array) -> tuple[Array, Cells]:
    """The labels that have a text."""
    text = as_text(xml.text(labels))
    return places[mask_of(pc.is_valid(text))], text.drop_null()
