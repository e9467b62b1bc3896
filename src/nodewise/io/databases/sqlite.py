"""SQLite files."""

import sqlite3
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from nodewise.data.arrow import Cells
from nodewise.io.databases.address import Address
from nodewise.io.databases.engine import RESULT_MARK, Declared, Engine, Listed, quoted
from nodewise.io.tables.cells import as_text, cells_of, spell

_ROWS_AT_ONCE = 100_000
_COMMENT = f"/* {RESULT_MARK} */"


class SQLite(Engine):
    def __init__(self, address: Address, writing: bool) -> None:
        uri = f"{Path(address.location).resolve().as_uri()}?mode={'rwc' if writing else 'ro'}"
        self.connection = sqlite3.connect(uri, uri=True, isolation_level=None)
        try:
            self.connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        except sqlite3.Error:
            self.close()
            raise

    def tables(self) -> list[Listed]:
        found = self.query(
            "SELECT name, type, sql FROM sqlite_master "
            r"WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"
        )
        # A search index is a virtual table, with tables of its own that start with its name.
        indexes = tuple(f"{name}_" for name, _, sql in found if sql.upper().startswith("CREATE VIRTUAL"))
        return [
            Listed(name, kind == "view" or f"{name}_".startswith(indexes), _COMMENT in sql)
            for name, kind, sql in found
        ]

    def keys(self) -> list[Declared]:
        keys = []
        for table in (listed.name for listed in self.tables() if not listed.is_view):
            if primary := self.query("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table]):
                keys.append(Declared(table, tuple(name for (name,) in primary)))
            pairs = defaultdict(list)
            for number, parent, *pair in self.query(
                'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq', [table]
            ):
                pairs[number, parent].append(pair)
            for (_, parent), found in pairs.items():
                columns, targets = zip(*found, strict=True)
                keys.append(Declared(table, columns, parent, tuple(filter(None, targets))))
        return keys

    def read(self, name: str) -> Any:
        cursor = self.connection.execute(f"SELECT * FROM {quoted(name)}")
        names = [column[0] for column in cursor.description]
        chunks: list[list[Cells]] = [[] for _ in names]
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            for parts, values in zip(chunks, zip(*rows, strict=True), strict=True):
                parts.append(cells_of(values))
        return pa.table([_of_one_type(parts) for parts in chunks], names)

    def create(self, name: str, rows: Any) -> None:
        columns = ", ".join(f"{quoted(column.name)} {_sql_type(column.type)}" for column in rows.schema)
        self.connection.execute(f"CREATE TABLE {quoted(name)} ({_COMMENT} {columns})")
        insert = f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * rows.num_columns)})"
        for batch in rows.to_batches(_ROWS_AT_ONCE):
            values = [
                list(map(spell, cells.to_pylist())) if _sql_type(cells.type) == "TEXT" else cells.to_pylist()
                for cells in batch.columns
            ]
            self.connection.executemany(insert, zip(*values, strict=True))


def _of_one_type(parts: list[Cells]) -> Cells:
    """SQLite lets each cell have a type of its own."""
    kinds = {part.type for part in parts} - {pa.null()}
    if len(kinds) == 1 or kinds == {pa.int64(), pa.float64()}:
        kind = kinds.pop() if len(kinds) == 1 else pa.float64()
        return pa.chunked_array([part.cast(kind, safe=False) for part in parts], kind)
    return pa.chunked_array(list(map(as_text, parts)), pa.string())


def _sql_type(kind: Any) -> str:
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return "INTEGER"
    return "REAL" if pa.types.is_floating(kind) else "TEXT"
