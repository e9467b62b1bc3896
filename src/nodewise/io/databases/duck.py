"""DuckDB files."""

from typing import Any

from nodewise.io.databases.address import Address
from nodewise.io.databases.engine import RESULT_MARK, Declared, Engine, Listed, driver, quoted

_HERE = "database_name = current_database() AND schema_name = current_schema()"
# A view in someone else's file could otherwise read other files, or fetch and load extensions.
_CONFINED = {"enable_external_access": False, "autoinstall_known_extensions": False}


class DuckDB(Engine):
    def __init__(self, address: Address, writing: bool) -> None:
        self.connection = driver("duckdb", address).connect(address.location, not writing, dict(_CONFINED))
        self.connection.begin()

    def tables(self) -> list[Listed]:
        found = self.query(
            f"SELECT table_name, false, comment FROM duckdb_tables() WHERE {_HERE} UNION ALL "
            f"SELECT view_name, true, NULL FROM duckdb_views() WHERE {_HERE} AND NOT internal ORDER BY 1"
        )
        return [Listed(name, is_view, comment == RESULT_MARK) for name, is_view, comment in found]

    def keys(self) -> list[Declared]:
        found = self.query(
            "SELECT table_name, constraint_column_names, referenced_table, referenced_column_names "
            f"FROM duckdb_constraints() WHERE {_HERE} AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')"
        )
        return [
            Declared(table, tuple(own), parent, tuple(other or ())) for table, own, parent, other in found
        ]

    def read(self, name: str) -> Any:
        return self.connection.sql(f"SELECT * FROM {quoted(name)}").to_arrow_table()

    def create(self, name: str, rows: Any) -> None:
        self.connection.register("nodewise rows", rows)
        self.connection.execute(f'CREATE TABLE {quoted(name)} AS SELECT * FROM "nodewise rows"')
        self.connection.execute(f"COMMENT ON TABLE {quoted(name)} IS '{RESULT_MARK}'")
