"""A result as a table of a database."""

import os
from collections.abc import Callable
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from nodewise.errors import InputError, option
from nodewise.io.databases.address import Address
from nodewise.io.databases.connection import as_table, find_listed, transaction
from nodewise.io.databases.engine import Engine
from nodewise.io.tables.cells import as_text, cells_of, is_list
from nodewise.io.tables.table import Table
from nodewise.io.write.atomic import atomic_path

HoldsWork = Callable[[Table], bool]
"""Whether a person has filled in or confirmed labels in an earlier result."""


def check_table(address: Address, holds_work: HoldsWork) -> None:
    """Refuse now what could not be written after the work is done."""
    if address.table is None:
        raise InputError(f"{address} is a database. Name a table for the output: {address}#predictions")
    if (path := address.path) and not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
        raise InputError(f"{path}: you may not write there, or its folder does not exist. Choose another.")
    if path is None or path.exists():
        with transaction(address) as engine:
            _earlier_result(engine, address, holds_work)


def write_table(frame: pd.DataFrame, address: Address, holds_work: HoldsWork) -> None:
    """Create the table, or replace an earlier result of ours, in one transaction."""
    check_table(address, holds_work)
    if address.path is not None and not address.path.exists():
        with atomic_path(address.path) as temporary:
            temporary.unlink()  # DuckDB refuses an empty file
            _write(frame, replace(address, location=str(temporary)), holds_work)
    else:
        _write(frame, address, holds_work)


def _write(frame: pd.DataFrame, address: Address, holds_work: HoldsWork) -> None:
    columns = []
    for _, values in frame.items():
        cells = cells_of(values)
        if is_list(cells):
            cells = pa.array(["; ".join(map(str, cell or ())) for cell in cells.to_pylist()], pa.string())
        plain = pa.types.is_primitive(cells.type) and not pa.types.is_null(cells.type)
        columns.append(cells if plain else as_text(cells))
    with transaction(address, writing=True) as engine:
        if earlier := _earlier_result(engine, address, holds_work):
            engine.drop(earlier)
        engine.create(earlier or str(address.table), pa.table(columns, [str(name) for name in frame]))


def _earlier_result(engine: Engine, address: Address, holds_work: HoldsWork) -> str | None:
    if (listed := find_listed(str(address.table), engine.tables())) is None:
        return None
    if not listed.is_result:
        raise InputError(
            f"{address} was not written by nodewise, and is left as it is. "
            "Choose another name for the output."
        )
    if holds_work(as_table(address, listed.name, engine.read(listed.name))):
        raise InputError(
            f"{address} holds labels that someone filled in or confirmed, and is left as it is. "
            f"Choose another name for the output, and pass this one with {option('labels')} to use them."
        )
    return listed.name
