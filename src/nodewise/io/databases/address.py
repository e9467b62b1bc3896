"""Where a database is. Free of heavy imports, because the command line checks its outputs first."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from nodewise.errors import InputError, option
from nodewise.io.object_stores import ObjectUrl

_URL = re.compile(r"(?is)\s*(?:jdbc:)?(?P<scheme>[a-z][a-z\d]+)(?:\+\w+)?://(?P<rest>.*)")
_SECRET_PARAMETER = re.compile(r"(?is)(?<=[?&])((?:ssl)?password)=(.*?)(?:&|(?=#[^#]*$)|$)")
_BY_EXTENSION = {
    **dict.fromkeys([".sqlite", ".sqlite3", ".db", ".db3"], "SQLite"),
    **dict.fromkeys([".duckdb", ".ddb"], "DuckDB"),
}


@dataclass(frozen=True)
class Address:
    """A database, and perhaps one of its tables, as in ``shop.sqlite#predictions``."""

    engine: str
    location: str
    """A path, or a URL without its password."""
    table: str | None = None
    secrets: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The URL's passwords, as connection parameters."""

    @staticmethod
    def of(source: Any) -> "Address | None":
        """None if ``source`` does not name a database."""
        if not isinstance(source, str | os.PathLike):
            return None
        if stored := ObjectUrl.of(source):
            raise InputError(
                f"{stored} is in an object store, which only a cluster reads and writes. Copy the files, or "
                f"pass {option('cluster')}; a local one will do."
            )
        if url := _URL.fullmatch(os.fspath(source)):
            return _of_url(url["scheme"].lower(), url["rest"].strip())
        if re.search(r"(?i)(^|[\s;])(password|pwd)\s*=", os.fspath(source)):
            raise InputError("Write a connection as a URL: postgresql://user:password@host/database")
        path, table = Path(source).expanduser(), None
        if "#" in path.name and not path.exists():
            name, _, table = path.name.partition("#")
            path = path.parent / name
        engine = _engine_of(path)
        return None if engine is None else Address(engine, str(path), table or None)

    @property
    def path(self) -> Path | None:
        return None if self.engine == "PostgreSQL" else Path(self.location)

    def __str__(self) -> str:
        return self.location if self.table is None else f"{self.location}#{self.table}"

    def with_parameters(self, **defaults: str) -> str:
        """The URL for the driver, with its passwords."""
        given = [*((k, v) for k, v in defaults.items() if f"{k}=" not in self.location), *self.secrets]
        query = "&".join(f"{name}={quote(value, safe='')}" for name, value in given)
        return f"{self.location}{'&' if '?' in self.location else '?'}{query}"


def is_url(source: Any) -> bool:
    return isinstance(source, str) and bool(_URL.fullmatch(source))


def shown(source: Any) -> str:
    """A path or URL as it may be printed or stored."""
    return str(ObjectUrl.of(source) or Address.of(source)) if is_url(source) else str(source)


def _of_url(scheme: str, rest: str) -> Address | None:
    if scheme in ("sqlite", "duckdb"):  # as SQLAlchemy spells a path
        return Address.of(rest.removeprefix("/"))
    if scheme not in ("postgresql", "postgres"):
        raise InputError(
            f"{scheme}:// addresses cannot be read. Give a file, a folder or a postgresql:// URL; from "
            "anywhere else, export the tables, or pass them to nodewise.read as a dict of frames."
        )
    # The passwords are taken out by hand: people leave @, / and # in them unescaped, and a URL parser
    # would then quote a part of the password as an unknown host.
    secrets = [(name.lower(), unquote(value)) for name, value in _SECRET_PARAMETER.findall(rest)]
    login, at, server = _SECRET_PARAMETER.sub("", rest).rpartition("@")
    user, _, password = login.partition(":")
    server, _, table = server.partition("#")
    secrets += [("password", unquote(password))] if password else []
    return Address(
        "PostgreSQL", f"postgresql://{user}{at}{server.rstrip('?&')}", table or None, tuple(secrets)
    )


def _engine_of(path: Path) -> str | None:
    """By the file's first bytes, or else by its extension."""
    if os.path.isdir(path):  # noqa: PTH112 (Path's own test raises where a name is too long)
        return None
    if os.path.isfile(path) and os.access(path, os.R_OK):  # noqa: PTH113
        with path.open("rb") as file:
            opening = file.read(16)
        if opening == b"SQLite format 3\0":
            return "SQLite"
        if opening[8:12] == b"DUCK":
            return "DuckDB"
    return _BY_EXTENSION.get(path.suffix.lower())
