"""An XML document as columns, with one row an element, so that large ones are queried without a tree.

Expat parses it. Nothing outside the document is ever fetched, and no entity can grow.
"""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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


@dataclass(frozen=True, eq=False)
class _Names:
    """The names of many elements or attributes, without their namespaces' prefixes."""

    distinct: list[str]
    codes: Array

    @staticmethod
    def of(names: Cells) -> "_Names":
        coded = pc.dictionary_encode(names)
        return _Names(
            [name.rpartition(":")[2] for name in coded.dictionary.to_pylist()], coded.indices.to_numpy()
        )

    def where(self, *wanted: str) -> Array:
        return np.flatnonzero(np.array([name in wanted for name in self.distinct], bool)[self.codes])


@dataclass(frozen=True, eq=False)
class Elements:
    """An element is its number in the document's order, and the root is 0."""

    document: bytes
    parents: Array
    starts: Array
    """Where in the document each start tag begins."""
    ends: Array
    """Where each end tag begins."""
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
        return found.compress((found > inside) & (self.starts[found] < self.ends[inside]))

    def children(self, parents: Array | list[int], *tags: str) -> tuple[Array, Array]:
        """The children with one of these names, and the position of each one's parent in ``parents``."""
        found = self._tags.where(*tags)
        found = found[found > 0]
        places = self._places(parents)[self.parents[found]]
        return found[places >= 0], places[places >= 0]

    def below(self, owners: Array, *path: str) -> tuple[Array, Array]:
        """Like ``children``, down a path of names."""
        places = np.arange(len(owners))
        for tag in path:
            owners, among = self.children(owners, tag)
            places = places[among]
        return owners, places

    def text(self, elements: Array) -> Cells:
        """What stands in each element before its first child."""
        return self._texts.take(elements).cast(pa.string())

    def attribute(self, elements: Array, *names: str) -> Cells:
        """Each element's attribute of one of these names, or null."""
        found = self._keys.where(*names)
        places, rows = self._places(elements)[self._owners[found]], np.full(len(elements), -1)
        rows[places[places >= 0]] = found[places >= 0]
        return take(self._values, rows).cast(pa.string())

    def records(self, elements: Array, *names: str) -> list[tuple[Any, ...]]:
        """Some attributes of a few elements, as Python values."""
        return list(zip(*(self.attribute(elements, name).to_pylist() for name in names), strict=True))

    def line(self, element: int) -> int:
        return self.document.count(b"\n", 0, self.starts[element]) + 1

    def _places(self, elements: Array | list[int]) -> Array:
        places = np.full(len(self.parents), -1, np.int32)
        places[elements] = np.arange(len(elements))
        return places


def parse(document: bytes, origin: str) -> Elements:
    """The elements of a document in UTF-8. Raises ``ExpatError`` unless it is well formed."""
    memory.require(2 * len(document) + 150 * document.count(b"<"), f"Reading {origin}")
    parser = _safe_parser(origin)
    # The handlers run millions of times, so they only append. Arrow and NumPy take over after each chunk.
    tags: list[str] = []
    pairs: list[str] = []
    pieces: list[str] = []
    opened: list[int] = []
    closed: list[int] = []

    def on_start(tag: str, attributes: list[str]) -> None:
        tags.append(tag)
        pairs.extend(attributes)
        opened.extend((parser.CurrentByteIndex, len(pieces), len(attributes)))

    def on_end(tag: str) -> None:
        closed.extend((parser.CurrentByteIndex, len(pieces)))

    parser.StartElementHandler, parser.EndElementHandler = on_start, on_end
    parser.CharacterDataHandler = pieces.append
    chunks, earlier = [], 0
    for at in track(range(0, len(document) + 1, _BYTES_AT_ONCE), f"Reading {Path(origin).name}"):
        parser.Parse(document[at : at + _BYTES_AT_ONCE], at + _BYTES_AT_ONCE > len(document))
        opens, closes = (np.array(part, np.int64).reshape(-1, n) for part, n in ((opened, 3), (closed, 2)))
        opens[:, 1] += earlier
        closes[:, 1] += earlier
        earlier += len(pieces)
        texts = (pa.array(part, pa.large_string()) for part in (tags, pairs[::2], pairs[1::2], pieces))
        chunks.append((opens, closes, *texts))
        for part in (tags, pairs, pieces, opened, closed):
            part.clear()
    columns = list(zip(*chunks, strict=True))
    return _assembled(document, *map(np.concatenate, columns[:2]), *map(pa.concat_arrays, columns[2:]))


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
    document: bytes, opens: Array, closes: Array, tags: Cells, keys: Cells, values: Cells, pieces: Cells
) -> Elements:
    """``opens`` and ``closes`` hold each tag's place in the document and among the ``pieces`` of text."""
    count, numbers = len(opens), np.arange(len(opens))
    next_close = np.searchsorted(closes[:, 0], opens[:, 0], "right")
    depths = numbers - next_close
    closing_depths = np.searchsorted(opens[:, 0], closes[:, 0]) - numbers - 1
    # At one depth, elements close in the order in which they open.
    by_depth, ends = np.argsort(depths, kind="stable"), np.empty(count, np.int64)
    ends[by_depth] = closes[np.argsort(closing_depths, kind="stable"), 0]
    # The parent is the last element before, one level up.
    ranks, parents = (depths * count + numbers)[by_depth], np.empty(count, np.int64)
    parents[by_depth] = by_depth[np.searchsorted(ranks, ranks - count) - 1]
    parents[0] = -1

    last = np.minimum(closes[next_close, 1], np.r_[opens[1:, 1], len(pieces)])
    _, offsets, letters = pieces.buffers()
    bounds = np.frombuffer(offsets, np.int64)[np.column_stack([opens[:, 1], last]).ravel()]
    texts = pa.LargeStringArray.from_buffers(2 * count - 1, pa.py_buffer(bounds), letters).take(2 * numbers)
    owners = np.repeat(numbers, opens[:, 2] // 2)
    return Elements(
        document, parents, opens[:, 0].copy(), ends, _Names.of(tags), texts, owners, _Names.of(keys), values
    )
