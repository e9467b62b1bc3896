"""The classes, as a user lists them: in an argument, or in a file with a phrase for each."""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nodewise.data.targets.phrases import Classes, described
from nodewise.errors import InputError, option
from nodewise.io.files import read_json, read_text
from nodewise.io.formats import format_of
from nodewise.io.options import Options
from nodewise.io.tables.names import fold
from nodewise.io.tables.read import read_table

_HEADERS = {"class", "classes", "classname", "label", "labels", "name", "category", "tag", "id", "code"}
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
    rows = _text_rows(read_text(path, None)) if kind in ("text", "csv", "tsv") else _table_rows(path)
    rows = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    rows = rows[1:] if rows and fold(rows[0][0]) in _HEADERS else rows
    described(row[0] for row in rows)  # a dict would hide a repeat
    return described({row[0]: "".join(row[1:2]) for row in rows})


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


def _text_rows(text: str) -> Iterable[list[str]]:
    """A line a class. Its phrase follows the first separator, and may hold more of them."""
    lines = text.strip().splitlines()
    if len(lines) == 1:
        return [[name] for name in listed(lines[0])]
    found = _SEPARATOR.search(re.sub(r'"[^"]*"', "", text))
    separator = found[0] if found else "\t"
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[row[0], f"{separator} ".join(filter(None, row[1:]))] for row in rows if row]


def _table_rows(path: Path) -> Iterable[list[str]]:
    table = read_table(path, "labels", Options()).decided(False)
    return [table.row(at, most=2) for at in range(len(table))]
