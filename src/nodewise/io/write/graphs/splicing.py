"""Small changes to an XML document that leave every other byte as it was."""

import re
from collections.abc import Iterator

from nodewise.io.markup import tag_places

_START_TAG = re.compile(rb"""<([^\s/>]+)(?:[^"'/>]+|"[^"]*"|'[^']*')*+(/?)>(\s*)""")


class Splices:
    def __init__(self, document: bytes) -> None:
        self._document = document
        self._starts, self._ends = tag_places(document)
        self._changes: list[tuple[int, int, bytes]] = []

    def prefix(self, element: int) -> str:
        """Of the element's namespace, with its colon."""
        name = self._start_tag(element)[1].decode()
        return name[: name.find(":") + 1]

    def add(self, parent: int, lines: str, before: int | None = None) -> None:
        """Add children, last or ``before`` another. Each line break becomes the parent's own indentation."""
        if not lines:
            return
        tag = self._start_tag(parent)
        if tag[2]:
            self._changes.append(
                (tag.start(2), tag.start(3), b">%s</%s>" % (lines.replace("\n", "").encode(), tag[1]))
            )
            return
        gap = re.sub(rb"\A\s*?(?=\r?\n[ \t]*\Z)", b"", tag[3])
        place = self._before_space(self._ends[parent] if before is None else self._starts[before])
        self._changes.append((place, place, lines.encode().replace(b"\n", gap)))

    def remove(self, element: int) -> None:
        tag = self._start_tag(element)
        end = tag.start(3) if tag[2] else self._document.index(b">", self._ends[element]) + 1
        self._changes.append((self._before_space(tag.start()), end, b""))

    def __iter__(self) -> Iterator[bytes | memoryview]:
        document, done = memoryview(self._document), 0
        for start, end, text in sorted(self._changes, key=lambda change: change[:2]):
            yield document[done:start]
            yield text
            done = end
        yield document[done:]

    def _start_tag(self, element: int) -> re.Match[bytes]:
        found = _START_TAG.match(self._document, self._starts[element])
        assert found is not None
        return found

    def _before_space(self, place: int) -> int:
        while self._document[place - 1] in b" \t\r\n":
            place -= 1
        return place
