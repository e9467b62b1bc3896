"""NetworkX's edge list, in which a Python dict of attributes follows the two ends."""

import ast
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from nodewise.data.arrow import mask_of
from nodewise.errors import InputError
from nodewise.io.files import read_opening, read_utf8
from nodewise.io.graphs.objects import record_columns
from nodewise.io.options import Options
from nodewise.io.tables.delimited import split_lines
from nodewise.io.tables.layout import is_comment
from nodewise.io.tables.table import Table

_LINE = re.compile(r"""[^{]+[ ,;\t|]"?\{('.*)?\}"?""")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")
_NOT_FINITE = re.compile(r"(?<=: )(nan|-?inf)(?=[,}])")
_AS_LITERAL = {"nan": "None", "inf": "1e999", "-inf": "-1e999"}


def is_attribute_list(path: Path) -> bool:
    first = next(
        (line for line in read_opening(path).split("\n") if line.strip() and not is_comment(line)), ""
    )
    return bool(_LINE.fullmatch(first.strip()))


def read_attribute_list(path: Path, options: Options) -> Table:
    data, encoding = read_utf8(path, options.encoding)
    lines, numbers = split_lines(data)
    table = Table(str(path), [], [], numbers, encoding=encoding, unit="line")
    before = lines[0].as_py().partition("{")[0].rstrip('"')
    mark = next((re.escape(mark) for mark in ",;\t|" if before.rstrip(" ").endswith(mark)), r"\s")
    parts = pc.extract_regex(
        lines,
        rf'^(?P<source>[^{mark}]+)[{mark}]+(?P<target>[^{mark}]+)(?:[{mark}] *"?(?P<data>\{{.*\}})"?)?$',
    )

    def refuse(at: int) -> InputError:
        return InputError(
            f"{table.place(at)}: {lines[at].as_py()[:60]!r} is not two ends and a dict of plain values. "
            "Correct the line, or save the graph as GraphML."
        )

    if parts.null_count:
        raise refuse(int(mask_of(pc.is_null(parts)).argmax()))
    sources, targets, dicts = parts.flatten()
    coded = pc.dictionary_encode(dicts)
    records = [_record(text) for text in coded.dictionary.to_pylist()]
    if None in records:
        raise refuse(pc.index(coded.indices, records.index(None)).as_py())
    columns = record_columns([record or {} for record in records])
    names = [f"edge {name}" if name in ("source", "target") else name for name in columns]
    cells = [sources, targets, *(values.take(coded.indices) for values in columns.values())]
    return replace(table, names=["source", "target", *names], columns=cells)


def _record(text: str) -> dict[Any, Any] | None:
    plain = _NOT_FINITE.sub(lambda word: _AS_LITERAL[word[0]], _NUMPY_SCALAR.sub(r"\1", text))
    try:
        record = ast.literal_eval(plain or "{}")  # which runs no code
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
