"""PostgreSQL servers, through Arrow's driver."""

from collections.abc import Sequence
from typing import Any

from nodewise.errors import InputError
from nodewise.io.databases.address import Address
from nodewise.io.databases.engine import RESULT_MARK, Declared, Engine, Listed, driver, quoted

_LONGEST_NAME = 63
_ON_SEARCH_PATH = (
    "pg_table_is_visible(c.oid) AND NOT c.relispartition "
    "AND c.relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)"
)
_NAMES = (
    "ARRAY(SELECT a.attname::text FROM unnest({}) WITH ORDINALITY u(number, place) "
    "JOIN pg_attribute a ON a.attrelid = {} AND a.attnum = u.number ORDER BY u.place)"
)
_NATIVE = ("bool", "int2", "int4", "int8", "float4", "float8", "date", "timestamp", "timestamptz", "bytea")
_CASTS = {
    **dict.fromkeys([*_NATIVE, "_text", "_varchar", "_int4", "_int8", "_float4", "_float8"], "{}"),
    "money": "{}::numeric::float8",
    "interval": "extract(epoch FROM {})::float8",
}
"""Any other type is read as text. That includes `numeric`, whose long ids a float would round."""


class PostgreSQL(Engine):
    def __init__(self, address: Address, writing: bool) -> None:
        url = address.with_parameters(connect_timeout="10", application_name="nodewise")
        self.connection = driver("adbc_driver_postgresql.dbapi", address).connect(url, autocommit=True)
        self.execute("BEGIN" if writing else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def execute(self, sql: str) -> None:
        with self.connection.cursor() as cursor:
            cursor.adbc_statement.set_sql_query(sql)
            cursor.adbc_statement.execute_update()

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self.connection.cursor() as cursor:
            cursor.execute(sql, parameters or None)
            return list(cursor.fetchall())

    def tables(self) -> list[Listed]:
        found = self.query(
            "SELECT c.relname::text, c.relkind NOT IN ('r', 'p'), obj_description(c.oid, 'pg_class') "
            f"FROM pg_class c WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND {_ON_SEARCH_PATH} "
            "AND has_table_privilege(c.oid, 'SELECT') ORDER BY c.relname"
        )
        return [Listed(name, is_view, comment == RESULT_MARK) for name, is_view, comment in found]

    def keys(self) -> list[Declared]:
        found = self.query(
            f"SELECT c.relname::text, {_NAMES.format('k.conkey', 'k.conrelid')}, p.relname::text, "
            f"{_NAMES.format('k.confkey', 'k.confrelid')} FROM pg_constraint k "
            "JOIN pg_class c ON c.oid = k.conrelid LEFT JOIN pg_class p ON p.oid = k.confrelid "
            f"WHERE {_ON_SEARCH_PATH} AND k.conparentid = 0 "
            "AND (k.contype = 'p' OR k.contype = 'f' AND pg_table_is_visible(p.oid))"
        )
        return [Declared(table, tuple(own), parent, tuple(other)) for table, own, parent, other in found]

    def read(self, name: str) -> Any:
        columns = self.query(
            "SELECT a.attname::text, t.typname::text FROM pg_attribute a "
            "JOIN pg_type t ON t.oid = a.atttypid "
            "WHERE a.attrelid = $1::text::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum",
            [quoted(name)],
        )
        selected = (
            f"{_CASTS.get(kind, '{}::text').format(quoted(own))} AS {quoted(own)}" for own, kind in columns
        )
        with self.connection.cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(selected)} FROM {quoted(name)}")
            return cursor.fetch_arrow_table()

    def create(self, name: str, rows: Any) -> None:
        if long := [own for own in (name, *rows.column_names) if len(own.encode()) > _LONGEST_NAME]:
            raise InputError(
                f"PostgreSQL would cut the name {long[0]!r} to {_LONGEST_NAME} bytes. "
                "Shorten it, or write to a file."
            )
        with self.connection.cursor() as cursor:
            cursor.adbc_ingest(name, rows, "create")
        self.execute(f"COMMENT ON TABLE {quoted(name)} IS '{RESULT_MARK}'")

    def commit(self) -> None:
        self.execute("COMMIT")
