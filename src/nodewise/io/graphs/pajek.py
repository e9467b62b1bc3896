"""Pajek's networks (.net), projects (.paj) and partitions (.clu)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from nodewise.data.arrow import Cells
from nodewise.data.features import distinct_names
from nodewise.data.spelling import is_number
from nodewise.errors import InputError, option
from nodewise.io.files import read_text
from nodewise.io.graphs.graph import Graph, can_name, numbers_as_ids
from nodewise.io.tables.cells import as_text
from nodewise.io.tables.table import Table

_VERTEX = re.compile(r'(\S+)\s*(?:"(.*?)"(?=\s|$)|([^"\s]\S*)|$)\s*(.*)')
_LINKS = ("edges", "arcs", "edgeslist", "arcslist", "matrix")
_COLUMNS = ("partition", "vector", "permutation")


@dataclass
class _Section:
    path: Path
    line: int
    keyword: str
    argument: str
    lines: list[tuple[int, str]] = field(default_factory=list)

    def refuse(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}. Correct the line, or export the file again.")

    def counts(self) -> list[int]:
        """The number of vertices and, in a two-mode network, of those in the first mode."""
        words = self.argument.split()[:2]
        if not words or not re.fullmatch(r"\d{1,18}", words[0]):
            raise self.refuse(self.line, "*Vertices must be followed by their number")
        return [int(word) for word in words if re.fullmatch(r"\d{1,18}", word)]

    def vertex(self, line: int, word: str, count: int) -> int:
        if not (word.isdecimal() and len(word) < 19 and 1 <= int(word) <= count):
            raise self.refuse(line, f"{word[:30]!r} is not a vertex number from 1 to {count}")
        return int(word) - 1


def read_pajek(path: Path, encoding: str | None) -> Graph:
    """The file's first network, with its partitions and vectors as node columns."""
    sections = _sections(path, encoding)
    start = next((at for at, section in enumerate(sections) if section.keyword == "vertices"), None)
    if start is None or any(section.keyword in (*_LINKS, *_COLUMNS) for section in sections[:start]):
        raise InputError(
            f"{path} does not open with *Vertices, as a Pajek network does. Name its {option('format')}."
        )
    count, *first_mode = sections[start].counts()
    numbers = numbers_as_ids(str(path), count, 1)
    columns = _vertices(sections[start], count)
    end = next(
        (at for at in range(start + 1, len(sections)) if sections[at].keyword not in _LINKS), len(sections)
    )
    blocks = sections[start + 1 : end]
    if not blocks and len(sections[start].lines) < count:
        raise sections[start].refuse(
            sections[start].line, f"{count:,} vertices are declared, but the file ends before their links"
        )

    links = [(section, list(_links(section, count, first_mode))) for section in blocks]
    directed = any(_has_arcs(section, found, first_mode) for section, found in links)
    rows = []
    for section, found in links:
        relation = (
            re.findall(r'"(.*)"', section.argument) or re.findall(r":(\d+)", section.argument) or [None]
        )[0]
        rows += [(*link, relation) for link in found]
        if directed and section.keyword.startswith("edges"):
            rows += [(line, b, a, weight, relation) for line, a, b, weight in found if a != b]
    lines, sources, targets, weights, relations = zip(*rows, strict=True) if rows else [()] * 5
    given = {"weight": pa.array(weights, pa.string()), "relation": pa.array(relations, pa.string())}
    given = {name: cells for name, cells in given.items() if cells.null_count < len(cells)}
    edges = Table(str(path), list(given), list(given.values()), np.array(lines, int), unit="line")

    named = "label" in columns and can_name(columns["label"])
    ids = columns.pop("label") if named else numbers
    pairs = [*([("vertex", numbers)] if named else []), *columns.items()]
    pairs += [(name, cells) for name, cells in _columns(sections[end:]) if len(cells) == count]
    nodes = Table(
        str(path),
        distinct_names(n for n, _ in pairs),
        [c for _, c in pairs],
        range(1, count + 1),
        unit="vertex",
    )
    if any(section.keyword == "network" for section in sections[end:]):
        edges.note("only the first of its networks is read")
    elif len(pairs) - named - len(columns) < sum(section.keyword in _COLUMNS for section in sections[end:]):
        raise sections[-1].refuse(sections[-1].line, f"a partition or vector does not have {count:,} values")
    ends = np.array(sources, np.int32), np.array(targets, np.int32)
    return Graph("Pajek", ids, *ends, edges, directed, nodes, not_features=("vertex",))


def read_partition(path: Path, encoding: str | None) -> Table:
    sections = _sections(path, encoding)
    if sections and sections[0].keyword == "vertices":
        sections.insert(0, _Section(path, 0, "partition", path.name.partition(".")[0]))
    if not (found := list(_columns(sections))):
        raise InputError(f"{path} has no *Vertices line, as a Pajek partition does. Export it again.")
    name, cells = found[0]
    return Table.of(str(path), {name: cells}, len(cells), positional=True, unit="vertex")


def _sections(path: Path, encoding: str | None) -> list[_Section]:
    sections: list[_Section] = []
    for number, raw in enumerate(read_text(path, encoding).split("\n"), 1):
        line = raw.strip(" \t\x1a")
        if line.startswith("*") and (opening := re.match(r"\*\s*([A-Za-z]*)\s*(.*)", line)):
            sections.append(_Section(path, number, opening[1].lower(), opening[2].strip()))
            if sections[-1].keyword not in (
                *_LINKS,
                *_COLUMNS,
                "network",
                "vertices",
                "cluster",
                "hierarchy",
                "description",
                "date",
            ):
                raise sections[-1].refuse(number, f"{line[:30]!r} is not a Pajek section")
        elif line.strip() and not line.startswith(("%", "#", "```")) and sections:
            sections[-1].lines.append((number, line.strip()))
    return sections


def _vertices(section: _Section, count: int) -> dict[str, Cells]:
    columns: dict[str, dict[int, str]] = {"label": {}, "x": {}, "y": {}, "z": {}}
    seen = set()
    for line, text in section.lines:
        if not (parts := _VERTEX.fullmatch(text)):
            raise section.refuse(line, "the quote around the vertex's name is not closed")
        if (vertex := section.vertex(line, parts[1], count)) in seen:
            raise section.refuse(line, f"vertex {vertex + 1} is listed twice")
        seen.add(vertex)
        if name := parts[2] or parts[3]:
            columns["label"][vertex] = name
        for axis, word in zip("xyz", parts[4].split(), strict=False):
            if not is_number(word):
                break
            columns[axis][vertex] = word
    spread = {
        name: pa.array(map(cells.get, range(count)), pa.string()) for name, cells in columns.items() if cells
    }
    return {name: as_text(cells) for name, cells in spread.items()}


def _links(
    section: _Section, count: int, first_mode: list[int]
) -> Iterator[tuple[int, int, int, str | None]]:
    if section.keyword == "matrix":
        cells = [(line, word) for line, text in section.lines for word in text.split()]
        height, left = (first_mode[0], first_mode[0]) if first_mode else (count, 0)
        if len(cells) != height * (count - left):
            raise section.refuse(
                section.line, f"the matrix has {len(cells):,} entries, not {height} x {count - left}"
            )
        for at, (line, word) in enumerate(cells):
            if word.strip("0."):
                yield line, at // (count - left), left + at % (count - left), word
        return
    for line, text in section.lines:
        words = re.sub(r"^\d+:\s*", "", text).split() or [text]  # a line may open with its relation's number
        source = section.vertex(line, words[0], count)
        if section.keyword.endswith("list"):
            yield from (
                (line, source, section.vertex(line, word.lstrip("-"), count), None) for word in words[1:]
            )
        elif len(words) < 2:
            raise section.refuse(line, "a link needs two vertices")
        else:
            weight = words[2] if len(words) > 2 and not words[2][0].isalpha() else None
            yield line, source, section.vertex(line, words[1], count), weight


def _has_arcs(
    section: _Section, links: list[tuple[int, int, int, str | None]], first_mode: list[int]
) -> bool:
    if section.keyword == "matrix":
        return not first_mode and {link[1:] for link in links} != {
            (b, a, weight) for _, a, b, weight in links
        }
    return section.keyword.startswith("arcs") and bool(links)


def _columns(sections: list[_Section]) -> Iterator[tuple[str, Cells]]:
    for title, values in pairwise(sections):
        if title.keyword in _COLUMNS and values.keyword == "vertices":
            words = [word for _, text in values.lines for word in text.split()]
            if len(words) != (count := values.counts()[0]):
                raise values.refuse(values.line, f"{count:,} values are declared, but {len(words):,} follow")
            name = re.sub(r"(?i)\.(clu|vec|per)$", "", title.argument.strip('"')) or title.keyword
            cells = pa.array(words, pa.string())
            yield name, cells.dictionary_encode() if title.keyword == "partition" else cells
