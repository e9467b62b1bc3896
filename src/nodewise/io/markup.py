"""An XML document as columns, with one row an element, so that large ones are queried without a tree.

Expat parses it. Nothing outside the document is ever fetched, and no entity can grow.
"""

import codecs
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np
import pyarrow as pa

from nodewise.compute import memory
from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.errors import InputError
from nodewise.io.files import as_utf8, read_bytes
from nodewise.io.tables.cells import take
from nodewise.progress import track

_BYTES_AT_ONCE = 2**18
_LONGEST_ENTITY = 200
_DECLARED = re.compile(rb"""\A(\s*<\?xml[^>]*?encoding\s*=\s*["'])([\w.-]+)""")


def read_markup(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """An XML file's text in UTF-8, with a declaration that says so, and the encoding that it was in."""
    data = read_bytes(path)
    if (declared := _DECLARED.match(data)) and not declared[2].lower().startswith(b"utf"):
        encoding = encoding or declared[2].decode()
    text, encoding = as_utf8(path, data, encoding)
    if (declared := _DECLARED.match(text)) and declared[2].lower() != b"utf-8":
        text = _DECLARED.sub(rb"\1UTF-8", text)
    return codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + text.lstrip(), encoding


class _Names:
    """The names of many elements or attributes, without their namespaces' prefixes."""

    def __init__(self, coded: Cells) -> None:
        self.distinct: list[str] = [name.rpartition(":")[2] for name in coded.dictionary.to_pylist()]
        self.codes = coded.indices.to_numpy().astype(np.min_scalar_type(len(self.distinct)))
        self._found: dict[tuple[str, ...], Array] = {}

    def where(self, *wanted: str) -> Array:
        if wanted not in self._found:
            codes = [code for code, name in enumerate(self.distinct) if name in wanted]
            among = np.array(codes, self.codes.dtype)
            self._found[wanted] = np.flatnonzero(np.isin(self.codes, among, kind="sort"))
        return self._found[wanted]


@dataclass(frozen=True, eq=False)
class Elements:
    """An element is its number in the document's order, and the root is 0."""

    document: bytes
    parents: Array
    stops: Array
    """The first element after each one and all that it holds."""
    _tags: _Names
    _texts: Cells
    _owners: Array
    _keys: _Names
    _values: Cells

    def tag(self, element: int) -> str:
        return self._tags.distinct[int(self._tags.codes[element])]

    def named(self, *tags: str, inside: int = 0) -> Array:
        """The elements with one of these names, at any depth inside another."""
        found = self._tags.where(*tags)
        return found.compress((found > inside) & (found < self.stops[inside]))

    def children(self, parents: Array | list[int], *tags: str) -> tuple[Array, Array]:
        """The children with one of these names, and the position of each one's parent in ``parents``."""
        found = self._tags.where(*tags)
        found = found[found > 0]
        places = np.full(len(self.parents), -1, np.int32)
        places[parents] = np.arange(len(parents))
        places = places[self.parents[found]]
        return found[places >= 0], places[places >= 0]

    def below(self, owners: Array, *path: str) -> tuple[Array, Array]:
        """Like ``children``, down a path of names."""
        places = np.arange(len(owners))
        for tag in path:
            owners, among = self.children(owners, tag)
            places = places[among]
        return owners, places

    def text(self, elements: Array) -> Cells:
        """The text from each start tag to the next: its own, and the white space that follows an end tag."""
        return self._texts.take(elements).cast(pa.string())

    def attribute(self, elements: Array, *names: str) -> Cells:
        """Each element's attribute of one of these names, or null."""
        if not len(found := self._keys.where(*names)):
            return pa.nulls(len(elements), pa.string())
        owners = self._owners[found]
        nearest = np.minimum(np.searchsorted(owners, elements), len(found) - 1)
        return take(self._values, np.where(owners[nearest] == elements, found[nearest], -1)).cast(pa.string())

    def records(self, elements: Array, *names: str) -> list[tuple[Any, ...]]:
        """Some attributes of a few elements, as Python values."""
        return list(zip(*(self.attribute(elements, name).to_pylist() for name in names), strict=True))


def parse(document: bytes, origin: str) -> Elements:
    """The elements of a document in UTF-8. Raises ``ExpatError`` unless it is well formed."""
    memory.require(2 * len(document) + 150 * document.count(b"<"), f"Reading {origin}")
    parser = _safe_parser(origin)
    # The handlers run millions of times, so they only append. Arrow and NumPy take over after each chunk.
    tags: list[str] = []
    pairs: list[str] = []
    pieces: list[str] = []
    closed: list[str] = []
    counts: list[int] = []

    def on_start(tag: str, attributes: list[str]) -> None:
        tags.append(tag)
        pairs.extend(attributes)
        counts.append(len(closed))
        counts.append(len(pieces))
        counts.append(len(attributes))

    parser.StartElementHandler, parser.EndElementHandler = on_start, closed.append
    parser.CharacterDataHandler = pieces.append
    chunks, earlier = [], np.zeros(3, np.int64)
    for at in track(range(0, len(document) + 1, _BYTES_AT_ONCE), f"Reading {Path(origin).name}"):
        parser.Parse(document[at : at + _BYTES_AT_ONCE], at + _BYTES_AT_ONCE > len(document))
        names = (pa.array(part, pa.string()).dictionary_encode() for part in (tags, pairs[::2]))
        texts = (pa.array(part, pa.large_string()) for part in (pairs[1::2], pieces))
        chunks.append((np.fromiter(counts, np.int64, len(counts)).reshape(-1, 3) + earlier, *names, *texts))
        earlier += len(closed), len(pieces), 0
        for part in (tags, pairs, pieces, closed, counts):
            part.clear()
    columns: list[Any] = list(zip(*chunks, strict=True))
    del chunks  # so that each column's chunks are freed once they are joined
    for at in range(len(columns)):
        columns[at] = (pa.concat_arrays if at else np.concatenate)(columns[at])
    return _assembled(document, *columns)


def tag_places(document: bytes) -> tuple[list[int], list[int]]:
    """At which byte each element's start tag begins, and its end tag."""
    parser = _safe_parser("The document")
    starts: list[int] = []
    ends: list[int] = []
    unclosed: list[int] = []

    def on_start(*_: object) -> None:
        unclosed.append(len(starts))
        starts.append(parser.CurrentByteIndex)
        ends.append(0)

    def on_end(_: str) -> None:
        ends[unclosed.pop()] = parser.CurrentByteIndex

    parser.StartElementHandler, parser.EndElementHandler = on_start, on_end
    parser.ParseFile(io.BytesIO(document))
    return starts, ends


def _safe_parser(origin: str) -> Any:
    def refuse(name: str, *_: object) -> None:
        raise InputError(
            f"{origin} uses the XML entity {name!r}, which is never expanded, since it could fetch other "
            "files or fill the memory. Write its text out, and remove the <!DOCTYPE>."
        )

    def check_entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if is_parameter or value is None or len(value) > _LONGEST_ENTITY or re.search("[<&]", value):
            refuse(name)

    parser = expat.ParserCreate("utf-8")
    parser.ordered_attributes = parser.specified_attributes = parser.buffer_text = True
    parser.EntityDeclHandler, parser.SkippedEntityHandler = check_entity, refuse
    return parser


def _assembled(
    document: bytes, counts: Array, tags: Cells, keys: Cells, values: Cells, pieces: Cells
) -> Elements:
    """``counts`` has for each start tag the end tags and the pieces before it, and its attributes."""
    closed, count, numbers = counts[:, 0].copy(), len(counts), np.arange(len(counts))
    depths = numbers - closed
    opened = np.cumsum(np.bincount(closed, minlength=count))  # before each end tag
    # At one depth, elements close in the order in which they open.
    by_depth, stops = np.argsort(depths, kind="stable"), np.empty(count, np.int32)
    stops[by_depth] = opened[np.argsort(opened - numbers, kind="stable")]
    # The parent is the last element before, one level up.
    ranks, parents = (depths * count + numbers)[by_depth], np.empty(count, np.int32)
    parents[by_depth] = by_depth[np.searchsorted(ranks, ranks - count) - 1]
    parents[0] = -1

    _, offsets, letters = pieces.buffers()
    bounds = np.frombuffer(offsets, np.int64)[np.r_[counts[:, 1], len(pieces)]]
    texts = pa.LargeStringArray.from_buffers(count, pa.py_buffer(bounds), letters)
    owners = np.repeat(numbers.astype(np.int32), counts[:, 2] // 2)
    return Elements(document, parents, stops, _Names(tags), texts, owners, _Names(keys), values)
