"""The user's own GEXF or GraphML document, with attributes added to its nodes and all else as it was."""

from collections.abc import Callable
from itertools import count, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of
from nodewise.data.features import distinct_names
from nodewise.io.graphs.documents.attributes import last_of_each
from nodewise.io.graphs.documents.gexf import declarations, gexf_nodes
from nodewise.io.graphs.documents.graphml import graphml_nodes
from nodewise.io.graphs.documents.listing import is_one_of
from nodewise.io.graphs.documents.xml_files import graphs_in
from nodewise.io.graphs.graph import Document
from nodewise.io.markup import Elements, parse
from nodewise.io.tables.cells import as_text, locate
from nodewise.io.write.graphs.spelling import Attribute, Dialect, joined, spelt
from nodewise.io.write.graphs.splicing import Splices

OUR_KEY = "nodewise"
"""What the keys of added attributes start with."""

Outdated = Callable[[dict[str, bool]], set[str]]
"""Picks the attributes that give way to the new ones, from their names and whether we added them."""


def with_attributes(document: Document, ids: Cells, columns: dict[str, Cells], outdated: Outdated) -> Splices:
    """``columns`` have a row for each of ``ids``. A node that the document lacks is added to it."""
    xml = parse(document.content, "the graph")
    copy = _Gexf(xml) if document.format == "gexf" else _Graphml(xml)
    keys = {
        key: name or key
        for key, name in xml.records(
            copy.declared, "id", "title" if document.format == "gexf" else "attr.name"
        )
        if key
    }
    old = outdated({name: key.startswith(OUR_KEY) for key, name in keys.items()})
    copy.remove([key for key, name in keys.items() if name in old])

    kept = [name for name in keys.values() if name not in old]
    taken = set(xml.attribute(xml.named("key", "attribute"), "id").to_pylist()) - {
        k for k in keys if keys[k] in old
    }
    free = islice((key for number in count() if (key := f"{OUR_KEY}{number}") not in taken), len(columns))
    names = distinct_names([*dict.fromkeys(kept), *columns])[len(set(kept)) :]
    attributes = [Attribute.of(*parts) for parts in zip(free, names, columns.values(), strict=True)]
    copy.declare("".join(f"\n{copy.dialect.declaration(attribute)}" for attribute in attributes))

    values = copy.dialect.values(attributes, len(ids))
    rows = locate(as_text(xml.attribute(copy.nodes, "id")), ids)
    copy.add_values(values.take(rows))
    lacking, tag = np.setdiff1d(np.arange(len(ids)), rows), f"{copy.dialect.prefix}node"
    nodes = joined(
        f'\n<{tag} id="', spelt(ids.take(lacking)), '">', copy.dialect.held(values.take(lacking)), f"</{tag}>"
    )
    copy.add_nodes("".join(nodes.to_pylist()))
    return copy.splices


def _first_child(xml: Elements, parents: Array, *tags: str) -> list[int | None]:
    children, places = xml.children(parents, *tags)
    return [
        None if child < 0 else child
        for child in last_of_each(places[::-1], children[::-1], len(parents)).tolist()
    ]


def _remove(splices: Splices, elements: Array, their_keys: Cells, keys: list[str]) -> None:
    for element in elements[mask_of(pc.is_in(their_keys, pa.array(keys, pa.string())))].tolist():
        splices.remove(element)


class _Graphml:
    def __init__(self, xml: Elements) -> None:
        self.xml, self.splices, self.graph = xml, Splices(xml.document), graphs_in(xml)[0]
        self.dialect = Dialect("graphml", self.splices.prefix(0))
        self.nodes = graphml_nodes(xml, self.graph)
        keys = xml.children([0], "key")[0]
        self.declared = keys[is_one_of(xml.attribute(keys, "for").fill_null("all"), "node", "all")]

    def remove(self, keys: list[str]) -> None:
        data = self.xml.children(self.nodes, "data")[0]
        _remove(self.splices, data, self.xml.attribute(data, "key"), keys)
        _remove(self.splices, self.declared, self.xml.attribute(self.declared, "id"), keys)

    def declare(self, lines: str) -> None:
        self.splices.add(0, lines, *_first_child(self.xml, np.zeros(1, int), "graph", "data"))

    def add_values(self, values: Cells) -> None:
        nested = _first_child(self.xml, self.nodes, "graph", "locator")  # these must come last
        for node, lines, before in zip(self.nodes.tolist(), values.to_pylist(), nested, strict=True):
            self.splices.add(node, lines, before)

    def add_nodes(self, lines: str) -> None:
        self.splices.add(self.graph, lines, *_first_child(self.xml, np.array([self.graph]), "edge"))


class _Gexf:
    def __init__(self, xml: Elements) -> None:
        self.xml, self.splices, self.graph = xml, Splices(xml.document), graphs_in(xml)[0]
        self.nodes = gexf_nodes(xml, self.graph)
        self.blocks, self.declared = declarations(xml, self.graph, "node")
        self.values = xml.below(self.nodes, "attvalues", "attvalue")[0]
        is_oldest = len(self.values) and not xml.attribute(self.values[:1], "for")[0].is_valid
        self.dialect = Dialect("gexf", self.splices.prefix(0), "id" if is_oldest else "for")

    def remove(self, keys: list[str]) -> None:
        _remove(self.splices, self.values, self.xml.attribute(self.values, self.dialect.refers_by), keys)
        _remove(self.splices, self.declared, self.xml.attribute(self.declared, "id"), keys)

    def declare(self, lines: str) -> None:
        static = self.blocks[~is_one_of(self.xml.attribute(self.blocks, "mode", "type"), "dynamic")]
        if len(static):
            self.splices.add(static[0], lines)
        else:
            self._add_block("attributes", ' class="node" mode="static"', lines)

    def add_values(self, values: Cells) -> None:
        holders = _first_child(self.xml, self.nodes, "attvalues")
        rows = zip(
            self.nodes.tolist(),
            holders,
            values.to_pylist(),
            self.dialect.held(values).to_pylist(),
            strict=True,
        )
        for node, holder, lines, held in rows:
            self.splices.add(*((node, held) if holder is None else (holder, lines)))

    def add_nodes(self, lines: str) -> None:
        (block,) = _first_child(self.xml, np.array([self.graph]), "nodes")
        if block is None:
            self._add_block("nodes", "", lines)
        else:
            self.splices.add(block, lines)

    def _add_block(self, tag: str, attributes: str, lines: str) -> None:
        tag, later = (
            self.dialect.prefix + tag,
            _first_child(self.xml, np.array([self.graph]), "nodes", "edges"),
        )
        self.splices.add(self.graph, lines and f"\n<{tag}{attributes}>{lines}\n</{tag}>", *later)
