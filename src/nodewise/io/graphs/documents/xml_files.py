"""GraphML and GEXF files. The document is kept, so that results can be added to a copy of it."""

from dataclasses import replace
from pathlib import Path

from nodewise.compute.types import Array
from nodewise.errors import InputError
from nodewise.io.files import reading_as
from nodewise.io.graphs.documents.gexf import read_gexf
from nodewise.io.graphs.documents.graphml import read_graphml
from nodewise.io.graphs.documents.listing import note_on_other_graphs
from nodewise.io.graphs.graph import Document, Graph
from nodewise.io.markup import Elements, parse, read_markup
from nodewise.io.options import Options

_READERS = {"graphml": read_graphml, "gexf": read_gexf}


def graphs_in(xml: Elements) -> Array:
    return xml.children([0], "graph")[0]


def read_xml_graph(path: Path, options: Options) -> Graph:
    """The first graph in the file. Its root element says which of the two formats it is."""
    content, encoding = read_markup(path, options.encoding)
    with reading_as(path, "XML"):
        xml = parse(content, str(path))
    if (kind := xml.tag(0)) not in _READERS:
        what = "XGMML" if kind == "graph" else f"XML with the root <{kind[:40]}>"
        raise InputError(f"{path} is {what}, which nodewise does not read. Export it as GraphML or GEXF.")
    if not len(graphs := graphs_in(xml)):
        raise InputError(f"{path} has no <graph>. Export it again.")
    graph = _READERS[kind](xml, graphs[0], str(path), options)
    note_on_other_graphs(graph, len(graphs))
    edges = replace(graph.edges, encoding=encoding)
    return replace(graph, edges=edges, document=Document(kind, content, graph.ids))
