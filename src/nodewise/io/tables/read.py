"""Any file or frame that holds a table, as a ``Table``."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.arrow import mask_of
from nodewise.data.features import distinct_names
from nodewise.errors import InputError
from nodewise.io.databases.address import Address, is_url
from nodewise.io.databases.connection import read_one
from nodewise.io.formats import format_of
from nodewise.io.options import Options
from nodewise.io.tables.cells import cells_of, spell
from nodewise.io.tables.delimited import read_delimited
from nodewise.io.tables.from_arrow import from_arrow
from nodewise.io.tables.layout import HeaderTest, Row
from nodewise.io.tables.names import fold, named_ends
from nodewise.io.tables.parquet import read_parquet
from nodewise.io.tables.table import Table, numbered
from nodewise.io.tables.workbook import read_sheet

Holds = Literal["edges", "nodes", "labels", "features"]
_SHEET_NAMES = {"edges": ("edges", "links"), "nodes": ("nodes", "vertices"), "labels": ("labels",)}


def as_path(source: Any) -> Path | None:
    """None for an object, and for a URL, which may hold a password."""
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) and not is_url(source) else None


def read_table(source: Any, holds: Holds, options: Options, kind: str | None = None) -> Table:
    """The table in a file or frame, without its empty rows."""
    if isinstance(source, Table):
        return source
    if (address := Address.of(source)) is not None:
        return without_empty_rows(read_one(address))
    if (path := as_path(source)) is None:
        return without_empty_rows(_from_object(source, holds))
    kind, expected = kind or format_of(path), header_test(holds, options)
    if kind in ("csv", "tsv", "text", "edgelist"):
        table = read_delimited(path, kind, options.encoding, expected)
    elif kind == "excel":
        table = read_sheet(path, _SHEET_NAMES.get(holds, ()), expected)
    elif kind == "parquet":
        table = read_parquet(path)
    elif kind == "clu":
        from nodewise.io.graphs.pajek import read_partition

        return read_partition(path, options.encoding)
    elif kind == "pickle":
        raise InputError(
            f"{path} is a pickle, which can run code when opened, so it is never read. "
            "Load it in Python if you trust it, and pass the object to nodewise.read."
        )
    else:
        raise InputError(
            f"{path}: the {holds} must be a table (CSV, TSV, Excel, Parquet or .clu), not {kind}."
        )
    table = without_empty_rows(table)
    if table.undecided and not len(table):
        raise InputError(f"{path} has no rows. Export it again.")
    return table


def header_test(holds: Holds, options: Options) -> HeaderTest:
    """Recognises a header by the names that the options and the table's purpose lead us to expect."""
    given = (
        [options.source_column, options.target_column] if holds == "edges" else [*options.targets, options.id]
    )
    words = [] if holds == "edges" else ["id", "nodeid", "label"]
    names = {fold(name) for name in given if name and not name.isdecimal()} - {"first", "last", ""} | set(
        words
    )

    def expected(row: Row) -> bool:
        cells = [*row[:60], *row[60:][-5:]]
        return any(fold(cell) in names for cell in cells) or (holds == "edges" and bool(named_ends(cells)))

    return expected


def _from_object(source: Any, holds: Holds) -> Table:
    origin = f"the {holds} frame"
    if isinstance(source, Mapping):
        name = getattr(source, "name", "label")
        columns = {"id": cells_of(spell(node) for node in source), name: cells_of(source.values())}
        return Table.of(f"the {holds}", columns, len(source), in_memory=True, unit="item")
    if isinstance(source, pd.Series):
        source = source.rename_axis("id").to_frame("label" if source.name is None else source.name)
    elif isinstance(source, list | tuple | np.ndarray) and holds == "edges":
        source = pd.DataFrame(list(source)).rename(columns=lambda at: f"column {at + 1}")
    if isinstance(source, pd.DataFrame):
        pairs = [(str(name), cells_of(values)) for name, values in source.items()]
        index = source.index
        if any(index.names) or index.dtype.kind not in "iu":
            levels = [index.get_level_values(level) for level in range(index.nlevels)]
            pairs[:0] = [(str(level.name or "index"), cells_of(level.to_series())) for level in levels]
        elif holds != "edges":
            pairs.append((ROW_LABELS, cells_of(index.to_series())))
        names, cells = distinct_names(name for name, _ in pairs), [cells for _, cells in pairs]
        return Table(origin, names, cells, range(len(source)), in_memory=True)
    if hasattr(source, "collect") and type(source).__module__.startswith("polars"):
        source = source.collect()
    if not hasattr(source, "__arrow_c_stream__"):
        raise InputError(f"The {holds} must be a path or a data frame, not {type(source).__name__}.")
    arrow = source.to_arrow() if hasattr(source, "to_arrow") else pa.table(source)
    return from_arrow(origin, arrow, range(len(arrow)), in_memory=True)


ROW_LABELS = "(index)"
"""A frame's unnamed index of integers. It holds the ids if no column does, and is never a feature."""


def without_empty_rows(table: Table) -> Table:
    """Also drops columns that have neither a name nor a cell, as trailing separators leave."""
    if not table.columns:
        raise InputError(f"{table.origin} has no columns.")
    if table.undecided and not table.ragged:
        blank = [at for at, cells in enumerate(table.columns) if cells.null_count == len(table)]
        table = table.without(*blank) if len(blank) < len(table.names) else table.take(slice(0, 0))
        table = replace(table, names=numbered(len(table.names)))
    if any(not cells.null_count for cells in table.columns):
        return table
    empty = np.logical_and.reduce([mask_of(pc.is_null(cells)) for cells in table.columns])
    return table.take(np.flatnonzero(~empty)) if empty.any() else table
