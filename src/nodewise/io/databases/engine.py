"""What nodewise needs of a SQL database."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from nodewise.errors import InputError
from nodewise.io.databases.address import Address

RESULT_MARK = "written by nodewise"
"""The comment on a table of results. Only such a table is ever replaced, and none is read as data."""


@dataclass(frozen=True)
class Listed:
    """A table in the database's catalogue."""

    name: str
    is_view: bool = False
    is_result: bool = False


@dataclass(frozen=True)
class Declared:
    """A foreign key, or without a ``parent`` a primary key."""

    table: str
    columns: tuple[str, ...]
    parent: str | None = None
    parent_columns: tuple[str, ...] = ()


class Engine(ABC):
    """A connection within one transaction, which is read-only unless ``writing``."""

    connection: Any

    @abstractmethod
    def __init__(self, address: Address, writing: bool) -> None: ...

    @abstractmethod
    def tables(self) -> list[Listed]: ...

    @abstractmethod
    def keys(self) -> list[Declared]: ...

    @abstractmethod
    def read(self, name: str) -> Any:
        """A table's rows as an Arrow table."""

    @abstractmethod
    def create(self, name: str, rows: Any) -> None:
        """Make a table from an Arrow table, and mark it as a result."""

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return list(self.connection.execute(sql, parameters).fetchall())

    def execute(self, sql: str) -> None:
        self.connection.execute(sql)

    def drop(self, name: str) -> None:
        self.execute(f"DROP TABLE {quoted(name)}")

    def commit(self) -> None:
        self.connection.commit()

    def close(self) -> None:
        """Whatever was not committed is undone."""
        self.connection.close()


def quoted(name: str) -> str:
    """A name as a SQL identifier, whatever it holds."""
    return '"' + name.replace('"', '""') + '"'


def driver(module: str, address: Address) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{address}: {address.engine} needs its driver. Install it: pip install 'nodewise[sql]'"
        ) from None
