"""The classes, as a user lists them: in an argument, or in a file with a phrase for each."""

import csv
import os
import re
from pathlib import Path
from typing import Any

from nodewise.data.targets.phrases import Classes, described
from nodewise.errors import InputError, option
from nodewise.io.files import read_json, read_text
from nodewise.io.formats import format_of
from nodewise.io.options import Options
from nodewise.io.tables.layout import is_comment
from nodewise.io.tables.names import fold
from nodewise.io.tables.read import read_table

_NAMES = ("class", "classes", "label", "labels", "category", "tag", "code", "id", "classname", "name")
_PHRASES = ("description", "phrase", "meaning", "definition")
_SEPARATOR = re.compile(r"[\t,;]|:(?=\s)")


def read_classes(source: "Classes | str | os.PathLike[str]") -> dict[Any, str]:
    """Each class with its phrase, or with an empty one. Text is a file's name, or else ``a,b,c``."""
    if not isinstance(source, str | os.PathLike):
        return described(source)
    if (path := class_file(source)) is None:
        return described(listed(str(source)))
    if (kind := format_of(path)) == "json":
        if not isinstance(found := read_json(path, None), dict | list):
            raise InputError(f"{path} must hold a list of classes, or a phrase for each class.")
        return described(found)
    pairs = _pairs(
        *(_text_rows(read_text(path, None)) if kind in ("text", "csv", "tsv") else _table_rows(path))
    )
    described(name for name, _ in pairs)  # a dict would hide a repeat
    return described(dict(pairs))


def class_file(source: Any) -> Path | None:
    """The file that ``source`` names, if it is no list of classes."""
    is_file = isinstance(source, os.PathLike) or (
        isinstance(source, str) and ("," not in source or os.path.isfile(source))  # noqa: PTH113 (any length)
    )
    if is_file and not (path := Path(source).expanduser()).exists() and format_of(path) == "text":
        raise InputError(
            f"{option('classes')} takes a file or a list such as a,b,c, and there is no file {str(source)!r}."
        )
    return path if is_file else None


def listed(text: str) -> list[str]:
    """As a row of CSV, so that a name with a comma can be quoted."""
    return [name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row if name.strip()]


def _pairs(rows: list[list[str]], separator: str) -> list[tuple[str, str]]:
    """Each row's name and phrase: by the header, if there is one, and else the first cell and the rest."""
    rows = [[" ".join(cell.split()) for cell in row] for row in rows if "".join(row).strip()]
    at = next((at for at, row in enumerate(rows) if _is_header(row, is_first=not at)), None)
    if at is None:
        return [(row[0], _joined(row[1:], separator)) for row in rows]
    header = [fold(cell) for cell in rows[at]]
    name = next(header.index(word) for word in _NAMES if word in header)
    preferred = [header.index(word) for word in (*_PHRASES, *_NAMES) if word in header]
    phrase = next(column for column in (*preferred, *range(len(header) + 1)) if column != name)
    cells = slice(phrase, None if phrase >= len(header) - 1 else phrase + 1)
    return [("".join(row[name : name + 1]), _joined(row[cells], separator)) for row in rows[at + 1 :]]


def _is_header(row: list[str], is_first: bool) -> bool:
    names, phrases = ([fold(cell) for cell in row if fold(cell) in words] for words in (_NAMES, _PHRASES))
    # Alone, "code" may well be a class.
    return bool(names) and (len(names + phrases) > 1 or (is_first and names != ["code"]))


def _joined(cells: list[str], separator: str) -> str:
    """A last phrase may hold the separator without quotes."""
    return f"{separator} ".join(filter(None, cells))


def _text_rows(text: str) -> tuple[list[list[str]], str]:
    lines = [line for line in text.strip().splitlines(keepends=True) if not is_comment(line)]
    if len(lines) == 1:
        return [[name] for name in listed(lines[0].strip())], ""
    marks = (_SEPARATOR.search(line) for line in re.sub(r'"[^"]*"', "", "".join(lines)).splitlines())
    separator = max(found := [mark[0] for mark in marks if mark], key=found.count, default="\t")
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True)), separator


def _table_rows(path: Path) -> tuple[list[list[str]], str]:
    table = read_table(path, "labels", Options())
    return [list(table.names)] * (not table.undecided) + [table.row(at) for at in range(len(table))], ","
