"""GEXF 1.0 to 1.3. Of a value that changes over time, the latest counts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of
from nodewise.io.graphs.documents.attributes import Declared, attribute_columns, in_type, last_of_each, spread
from nodewise.io.graphs.documents.listing import Listing, filled, is_one_of, with_directions
from nodewise.io.graphs.drawing import colour_parts, with_drawing_apart
from nodewise.io.graphs.graph import Graph
from nodewise.io.markup import Elements
from nodewise.io.options import Options
from nodewise.io.tables.cells import as_text, group, take

_STARTS = ("start", "startopen", "datefrom", "timestamp")
_ENDS = ("end", "endopen", "dateto", "timestamp")
_ONE_WAY = ("directed", "dir")


def gexf_nodes(xml: Elements, graph: int) -> Array:
    return xml.named("node", inside=graph)


def declarations(xml: Elements, graph: int, domain: str) -> tuple[Array, Array]:
    """The ``attributes`` elements for nodes or edges, and the ``attribute`` elements in them."""
    blocks = xml.children([graph], "attributes")[0]
    blocks = blocks[is_one_of(xml.attribute(blocks, "class"), domain)]
    return blocks, xml.children(blocks, "attribute")[0]


def read_gexf(xml: Elements, graph: int, origin: str, options: Options) -> Graph:
    nodes, edges = gexf_nodes(xml, graph), xml.named("edge", inside=graph)
    names = xml.attribute(nodes, "id")
    listing = Listing.of(origin, names, xml.attribute(edges, "source"), xml.attribute(edges, "target"))
    count, rows, each_edge = len(listing.ids), listing.rows, np.arange(len(edges))

    members, groups = xml.below(nodes, "nodes", "node")
    parents, children = xml.below(nodes, "parents", "parent")
    own = {
        "label": spread(rows, xml.attribute(nodes, "label"), count),
        "pid": pc.coalesce(
            spread(rows, xml.attribute(nodes, "pid"), count),
            spread(rows[np.searchsorted(nodes, members)], names.take(groups), count),
            spread(rows[children], xml.attribute(parents, "for"), count),
        ).dictionary_encode(),
    }
    of_nodes = filled(own | _lifetimes(xml, nodes, rows, count))
    of_nodes |= _values(xml, graph, "node", nodes, rows, count, listing.notes)

    of_edges = {name: xml.attribute(edges, name) for name in ("id", "label", "kind")}
    of_edges |= _lifetimes(xml, edges, each_edge, len(edges))
    of_edges |= filled(_values(xml, graph, "edge", edges, each_edge, len(edges), listing.notes))
    stated = xml.attribute(edges, "weight", "cardinal")
    weights = pc.coalesce(as_text(of_edges.get("weight", stated)), as_text(stated))
    if weights.null_count < len(weights):
        of_edges["weight"] = in_type(weights.fill_null("1"), "double")  # Gephi leaves out a weight of 1

    found = listing.graph("GEXF", of_nodes, of_edges, _drawing(xml, nodes, rows, count))
    (default,) = xml.attribute(np.array([graph]), "defaultedgetype").fill_null("undirected").to_pylist()
    kinds = xml.attribute(edges, "type").fill_null(default)
    found = with_drawing_apart(replace(found, directed=default in _ONE_WAY), options, by_name=False)
    return with_directions(found, is_one_of(kinds, *_ONE_WAY), options)


def _values(
    xml: Elements, graph: int, domain: str, owners: Array, rows: Array, count: int, notes: list[str]
) -> dict[str, Cells]:
    attributes = declarations(xml, graph, domain)[1]
    defaults, of_attributes = xml.children(attributes, "default")
    declared = {
        key: Declared(
            "weight" if (domain, key) == ("edge", "weight") else title or key, kind or "string", default
        )
        for (key, title, kind), default in zip(
            xml.records(attributes, "id", "title", "type"),
            as_text(spread(of_attributes, xml.text(defaults), len(attributes))).to_pylist(),
            strict=True,
        )
        if key is not None
    }
    found, places = xml.below(owners, "attvalues", "attvalue")
    keys = pc.coalesce(xml.attribute(found, "for"), xml.attribute(found, "id"))  # id in version 1.0
    values, rows = xml.attribute(found, "value"), rows[places]
    starts, ends = xml.attribute(found, *_STARTS), xml.attribute(found, *_ENDS)
    if (timed := mask_of(pc.is_valid(pc.coalesce(starts, ends)))).any():
        order = np.lexsort((_instants(starts, -np.inf), _instants(ends, np.inf), timed))
        keys, values, rows = keys.take(order), values.take(order), rows[order]
        if changing := [declared.get(key, Declared(key)).name for key in _changing(rows, keys, values)]:
            notes.append(f"the latest values of {', '.join(changing[:12])} count, as they change over time")
    return attribute_columns(declared, rows, keys, values, count)


def _changing(rows: Array, keys: Cells, values: Cells) -> list[str]:
    """The keys of which some row has several values."""
    table = pa.table({"row": rows, "key": keys, "value": group(values)[0]})
    counts = table.group_by(["row", "key"]).aggregate([("value", "count_distinct")])
    return sorted(
        pc.unique(counts["key"].filter(pc.greater(counts["value_count_distinct"], 1))).drop_null().to_pylist()
    )


def _instants(times: Cells, open_end: float) -> Array:
    """Numbers, dates or times as numbers in the same order."""
    coded = pc.dictionary_encode(as_text(times))
    spelt = coded.dictionary.to_pandas()
    numbers = pd.to_numeric(spelt, errors="coerce").astype(float)
    dates = pd.to_datetime(spelt.where(numbers.isna()), errors="coerce", utc=True, format="ISO8601")
    numbers = numbers.fillna((dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()).fillna(open_end)
    return np.asarray(pa.array(numbers).take(coded.indices).fill_null(open_end))


def _lifetimes(xml: Elements, owners: Array, rows: Array, count: int) -> dict[str, Cells]:
    """When each first appears and when it is last there; null where that is open."""
    spells, places = xml.below(owners, "spells", "spell")
    slices, sliced = xml.below(owners, "slices", "slice")  # as version 1.1 calls them
    spells, places = np.r_[spells, slices], np.r_[places, sliced]
    lists = xml.attribute(owners, "timestamps", "intervals")
    found = {}
    for name, names, sign in (("start", _STARTS, -1), ("end", _ENDS, 1)):
        own = xml.attribute(owners, *names)
        if not len(spells) and own.null_count == lists.null_count == len(owners):
            continue
        listed = pc.split_pattern_regex(pc.utf8_trim(lists, "<>[]() "), r"[\])]?\s*[,;]\s*[\[(]?")
        times = pa.concat_arrays([own.drop_null(), xml.attribute(spells, *names), listed.flatten()])
        stated = np.flatnonzero(mask_of(pc.is_valid(own)))
        of_times = rows[np.r_[stated, places, pc.list_parent_indices(listed).to_numpy()]]
        instants = sign * _instants(times, sign * np.inf)
        order = np.argsort(instants, kind="stable")
        chosen = last_of_each(of_times[order], np.where(np.isfinite(instants[order]), order, -1), count)
        found[name] = take(times, chosen)
    return found


def _drawing(xml: Elements, nodes: Array, rows: Array, count: int) -> dict[str, Cells]:
    def of(tag: str, name: str) -> Cells:
        found, places = xml.children(nodes, tag)
        return spread(rows[places], xml.attribute(found, name), count)

    in_hex = colour_parts(of("color", "hex"))
    drawing = {axis: in_type(of("position", axis), "double") for axis in "xyz"}
    drawing |= {part: in_type(pc.coalesce(of("color", part), as_text(in_hex[part])), "int") for part in "rgb"}
    return drawing | {"size": in_type(of("size", "value"), "double")}
