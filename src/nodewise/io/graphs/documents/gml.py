"""GML: nested lists of keys and values."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from nodewise.data.arrow import Cells
from nodewise.errors import InputError
from nodewise.io.files import read_utf8, reading_as
from nodewise.io.graphs.documents.attributes import spread
from nodewise.io.graphs.documents.listing import Listing, note_on_other_graphs
from nodewise.io.graphs.drawing import nested_drawing, with_drawing_apart
from nodewise.io.graphs.graph import Graph
from nodewise.io.graphs.objects import ids_as_text, record_columns
from nodewise.io.options import Options
from nodewise.io.tables.cells import spell

_ENTRY = re.compile(
    r"""(?:\s|\#[^\n]*)*+
    (?: (?P<key>[^\W\d][\w.-]*+) \s*+ (?: (?P<list>\[) | "(?P<text>[^"]*)" | (?P<word>[^\s\[\]"]+) )
      | (?P<close>\]) | (?P<end>\Z) | (?P<other>.) )""",
    re.VERBOSE,
)
_ENTITY = re.compile(r"&#?\w+;")
_LIST_MARK = "_networkx_list_start"
_EMPTY_LISTS = ("[]", "()")


def read_gml(path: Path, options: Options) -> Graph:
    data, encoding = read_utf8(path, options.encoding)
    with reading_as(path, "GML"):
        graphs = _lists(_entries(_ENTRY.finditer(data.decode()), path, nested=False), "graph")
    if not graphs:
        raise InputError(f"{path} has no graph [ ... ], as GML does. Export it again.")
    nodes, edges = _lists(graphs[0], "node"), _lists(graphs[0], "edge")

    def ends(key: str) -> Cells:
        return pa.array([spell(edge.pop(key, None)) for edge in edges], pa.string())

    listing = Listing.of(
        str(path),
        ids_as_text(str(path), (node.pop("id", None) for node in nodes)),
        ends("source"),
        ends("target"),
    )
    of_nodes, drawing = (
        {name: spread(listing.rows, cells, len(listing.ids)) for name, cells in columns.items()}
        for columns in (record_columns(nodes), nested_drawing(nodes))
    )
    graph = listing.graph("GML", of_nodes, record_columns(edges), drawing)
    note_on_other_graphs(graph, len(graphs))
    directed = str(graphs[0].get("directed")).lower() in ("1", "true")
    graph = replace(
        graph, edges=replace(graph.edges, encoding=encoding), directed=directed, weight_names=("value",)
    )
    return with_drawing_apart(graph, options)


def _lists(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = record.get(key)
    return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, dict)]


def _entries(matches: Iterator[re.Match[str]], path: Path, nested: bool = True) -> dict[str, Any]:
    """One list, up to its end. The values of a key that repeats become a Python list."""
    found: dict[str, list[Any]] = {}
    for match in matches:
        kind = match.lastgroup or "other"
        if kind == ("close" if nested else "end"):
            break
        if match["key"] is None:
            line = match.string.count("\n", 0, match.start(kind)) + 1
            seen = match.string[match.start(kind) :][:30].partition("\n")[0]
            cause = "the file ends inside a list" if kind == "end" else f"{seen!r} is not a key and a value"
            raise InputError(f"{path}, line {line}: {cause}. Correct it, or export the file again.")
        value = (
            _entries(matches, path) if kind == "list" else (_text if kind == "text" else _number)(match[kind])
        )
        found.setdefault(match["key"], []).append(value)
    return {
        key: values[0] if len(values) == 1 else values[values[0] == _LIST_MARK :]
        for key, values in found.items()
    }


def _text(quoted: str) -> str | list[str]:
    if quoted in _EMPTY_LISTS:
        return []
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), quoted) if "&" in quoted else quoted


def _number(word: str) -> int | float | str:
    try:
        return int(word) if word.lstrip("+-").isdecimal() else float(word)
    except ValueError:  # some programs leave the quotes off a single word
        return word
