"""Several named tables, wherever they come from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nodewise.data.features import distinct_names
from nodewise.errors import InputError, option
from nodewise.io.databases.address import Address
from nodewise.io.databases.connection import as_table, transaction
from nodewise.io.databases.engine import Declared
from nodewise.io.databases.folder import files_of, table_files
from nodewise.io.formats import format_of, split_sheet
from nodewise.io.options import Options
from nodewise.io.tables.read import as_path, read_table
from nodewise.io.tables.table import Table
from nodewise.io.tables.workbook import table_sheets
from nodewise.progress import track


@dataclass(frozen=True, eq=False)
class Source:
    origin: str
    format: str
    tables: dict[str, Table]
    declared: list[Declared] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)
    """Where each table lies, if in a file."""
    ignored: tuple[str, ...] = ()
    """The tables that were left out on request."""


def open_source(source: Any, beside: Any, options: Options, used: set[Path]) -> Source | None:
    """None if ``source`` is a graph or the node table. Files that are ``used`` in another way are left out.

    ``beside`` is what stands where a graph's node table would.
    """
    if (found := _several(source, options, used)) is not None:
        if beside is not None:
            raise InputError(
                f"{found.origin} holds several tables, so no node table may follow it. Put that one in with "
                f"the others, or pass it with {option('features')} or {option('labels')}."
            )
        return found
    if options.table is None:
        return None
    tables = [read_table(part, "nodes", options) for part in (source, beside) if part is not None]
    names = distinct_names("rows" if table.in_memory else table_name(table.origin) for table in tables)
    return Source(", ".join(table.origin for table in tables), "table", dict(zip(names, tables, strict=True)))


def table_name(origin: str) -> str:
    """Of a table that was given on its own: its sheet's name, or its file's."""
    file, _, part = origin.rpartition("#")
    return part if file else Path(part).name.partition(".")[0]


def _several(source: Any, options: Options, used: set[Path]) -> Source | None:
    if (address := Address.of(source)) is not None:
        return None if address.table else _from_database(address, options)
    path = as_path(source)
    if isinstance(source, Mapping) and source and all(map(_is_table, source.values())):
        origin, kind, parts = "the dict", "frames", {str(name): part for name, part in source.items()}
    elif path is not None and path.is_dir() and (files := table_files(path)):
        origin, kind = str(path), "folder"
        parts = {name: file for name, file in files.items() if file.resolve() not in used}
    elif path is not None and (sheets := _sheets(path, options)):
        origin, kind = str(path), "workbook"
        parts = {sheet: path.with_name(f"{path.name}#{sheet}") for sheet in sheets}
    else:
        return None
    ignored = tuple(name for name in parts if _is_ignored(name, options))
    tables = {}
    for name in track([name for name in parts if name not in ignored], "Reading tables"):
        table = read_table(parts[name], "nodes", options)
        tables[name] = replace(table, origin=f"the frame {name}") if table.in_memory else table
    paths = {name: file for name, part in parts.items() for file in files_of(part)}
    return Source(origin, kind, tables, files=paths, ignored=ignored)


def _is_table(part: Any) -> bool:
    return as_path(part) is not None or hasattr(part, "__arrow_c_stream__") or hasattr(part, "collect")


def _is_ignored(name: str, options: Options) -> bool:
    given = (pattern.casefold() for pattern in options.ignore)
    return any(
        fnmatchcase(f"{name.casefold()}.*", pattern) for pattern in given if pattern.endswith(".*")
    ) or (name.casefold() in map(str.casefold, options.ignore) and name != options.table)


def _sheets(path: Path, options: Options) -> list[str]:
    """A workbook is one table or an edge list, unless the options speak of its sheets as tables."""
    if format_of(path) != "excel" or split_sheet(path)[1] is not None:
        return []
    if not (options.table or options.key or "." in (options.target or "")):
        return []
    sheets = table_sheets(path)
    named = any((options.target or "").casefold().startswith(f"{sheet.casefold()}.") for sheet in sheets)
    return sheets if named or options.table or options.key else []


def _from_database(address: Address, options: Options) -> Source:
    spoken_of = [f"{options.table}.", *options.targets, *options.key, *options.time]
    with transaction(address) as engine:
        names = [
            listed.name
            for listed in engine.tables()
            if not (listed.is_view or listed.is_result)
            or any(text.casefold().startswith(f"{listed.name.casefold()}.") for text in spoken_of)
        ]
        ignored = tuple(name for name in names if _is_ignored(name, options))
        wanted = track([name for name in names if name not in ignored], "Reading tables")
        tables = {name: as_table(address, name, engine.read(name)) for name in wanted}
        declared = engine.keys()
    if not names:
        raise InputError(f"{address} has no tables that you may read. Check its name and your rights.")
    return Source(str(address), address.engine, tables, declared, ignored=ignored)
