"""A folder whose files are tables."""

import os
import re
from pathlib import Path
from typing import Any

from nodewise.errors import InputError
from nodewise.io.databases.address import Address
from nodewise.io.formats import format_of, split_sheet
from nodewise.io.object_stores import ObjectUrl

_TABLE_FORMATS = ("csv", "tsv", "excel", "parquet")
_PART = re.compile(r"part[-._]?\d")
_TEXT_TABLE = re.compile(r"(?i)(?!readme|licen[cs]e|notes?\b|change).*\.(txt|tab|dat)(\.gz)?")


def table_files(folder: Path) -> dict[str, Path]:
    """Each table's file, by its name without the extension. Empty if the folder is one Parquet table."""
    paths = [path for path in sorted(folder.iterdir()) if _is_table(path)]
    if _are_parts(paths):
        return {}
    found: dict[str, Path] = {}
    for path in paths:
        name = path.name if path.is_dir() and "." not in path.name else _stem(path)
        if name in found:
            raise InputError(
                f"{folder} has two tables called {name!r}: {found[name].name} and {path.name}. "
                "Move one away, or rename it."
            )
        found[name] = path
    return found


def files_of(source: Any) -> list[Path]:
    """The file behind a source, which no output may replace. A folder of tables says once it is read."""
    if ObjectUrl.of(source):
        return []
    if (address := Address.of(source)) is not None:
        return [] if address.path is None else [address.path.resolve()]
    if not isinstance(source, str | os.PathLike):
        return []
    path = split_sheet(Path(source).expanduser())[0].resolve()
    return [] if path.is_dir() and table_files(path) else [path]


def _stem(path: Path) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def _is_table(path: Path) -> bool:
    if path.name.startswith((".", "_", "~$")):
        return False
    if path.is_dir():
        return any(path.rglob("*.parq*")) or any(path.rglob("*.pq"))
    return format_of(path) in _TABLE_FORMATS or bool(_TEXT_TABLE.fullmatch(path.name))


def _are_parts(paths: list[Path]) -> bool:
    """Whether these are Parquet files with the same columns, or partitions such as ``year=2024``."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    if all(path.is_dir() and "=" in path.name for path in paths):
        return True
    if any(path.is_dir() or format_of(path) != "parquet" for path in paths):
        return False
    if all(_PART.match(path.name) for path in paths):  # of which some may lack a column
        return True
    try:
        return len({frozenset(pq.read_schema(path).names) for path in paths}) == 1
    except pa.ArrowException:
        return True  # the Parquet reader names the damage
