"""One transaction on any database, with its driver's errors as plain messages."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pyarrow as pa

from nodewise.data.features import distinct_names
from nodewise.errors import InputError, did_you_mean
from nodewise.io import store
from nodewise.io.databases.address import Address
from nodewise.io.databases.duck import DuckDB
from nodewise.io.databases.engine import Engine, Listed
from nodewise.io.databases.postgres import PostgreSQL
from nodewise.io.databases.sqlite import SQLite
from nodewise.io.tables.table import Table

_ENGINES: dict[str, type[Engine]] = {"SQLite": SQLite, "DuckDB": DuckDB, "PostgreSQL": PostgreSQL}


@contextmanager
def transaction(address: Address, writing: bool = False) -> Iterator[Engine]:
    """All reads see one snapshot. Writes are committed together at the end, or not at all."""
    if (path := address.path) is not None:
        if not writing and not path.exists():
            raise InputError(f"{path}: there is no such file. Check the path.")
        if store.is_store(path):
            raise InputError(
                f"{path} is a labelling store, not data, and is left as it is. Name another file."
            )
    doing = "opened" if path else "reached"
    try:
        with closing(_ENGINES[address.engine](address, writing)) as engine:
            doing = "written to" if writing else "read"
            yield engine
            if writing:
                engine.commit()
        return
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each driver has a family of its own
        cause = " ".join(str(error).split()).rpartition("[libpq] ")[2].strip(" .")
    for _, secret in address.secrets:
        cause = cause.replace(secret, "***") if secret else cause
    remedy = {
        "reached": "Check the host, port, database, user and password, and that the server is running.",
        "written to": "Nothing was changed.",
    }.get(doing, "Check that it is whole, and that no other program has locked it.")
    # Raised out here, so that the driver's error, which may hold the password, does not hang on ours.
    raise InputError(f"{address.location} cannot be {doing} ({address.engine}): {cause[:400]}. {remedy}")


def find_listed(name: str, tables: list[Listed]) -> Listed | None:
    """The table of this name, in its own case or else in any."""
    exact = [listed for listed in tables if listed.name == name]
    return next(
        iter(exact or [listed for listed in tables if listed.name.casefold() == name.casefold()]), None
    )


def as_table(address: Address, name: str, arrow: Any) -> Table:
    kept = [at for at, kind in enumerate(arrow.schema.types) if not _is_binary(kind)]
    names = distinct_names(arrow.column_names[at] for at in kept)
    return Table(f"{address.location}#{name}", names, [arrow[at] for at in kept], range(1, len(arrow) + 1))


def read_one(address: Address) -> Table:
    """The table or view that ``DATABASE#table`` names."""
    with transaction(address) as engine:
        tables = engine.tables()
        names = [listed.name for listed in tables]
        if address.table is None:
            raise InputError(
                f"Name one table of {address}, as in {address}#{names[0] if names else 'TABLE'}."
            )
        if (listed := find_listed(address.table, tables)) is None:
            hint = did_you_mean(address.table, names) if names else "It has none at all."
            raise InputError(f"{address.location} has no table {address.table!r}. {hint}")
        return as_table(address, listed.name, engine.read(listed.name))


def _is_binary(kind: Any) -> bool:
    return bool(pa.types.is_binary(kind) or pa.types.is_large_binary(kind))
