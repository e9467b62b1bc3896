"""The labelling store: an append-only SQLite record of decisions. docs/labelling.md gives its format."""

import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

from nodewise.data import GivenLabels, Origin
from nodewise.errors import InputError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"nodw")

_SQLITE = b"SQLite format 3\0"
_HEADER = struct.Struct(">16s44xi4xi")  # SQLite's signature, user_version and application_id
_UNNAMED = GivenLabels().name

_SCHEMA = [
    "CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE steps (
        step INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        action TEXT NOT NULL,
        class TEXT,
        former_class TEXT,
        undoes INTEGER UNIQUE REFERENCES steps)""",
    """CREATE TABLE decisions (
        step INTEGER NOT NULL REFERENCES steps,
        node TEXT NOT NULL,
        label TEXT,
        origin TEXT NOT NULL,
        chosen_by TEXT NOT NULL,
        reason TEXT NOT NULL,
        PRIMARY KEY (node, step))""",
    "CREATE INDEX decisions_by_step ON decisions (step)",
    """CREATE VIEW standing_steps AS
        SELECT * FROM steps
        WHERE undoes IS NULL AND NOT EXISTS (SELECT 1 FROM steps AS undo WHERE undo.undoes = steps.step)""",
    """CREATE VIEW latest AS
        SELECT node, label, origin, chosen_by, reason, step, time FROM decisions JOIN steps USING (step)
        WHERE step = (SELECT max(step) FROM decisions AS other JOIN standing_steps USING (step)
                      WHERE other.node = decisions.node)""",
    *(
        f"""CREATE TRIGGER {table}_never_{change.lower()} BEFORE {change} ON {table}
            BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END"""
        for table in ("steps", "decisions")
        for change in ("UPDATE", "DELETE")
    ),
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
]

Action = Literal["label", "skip", "clear", "rename", "undo"]


class StoreError(InputError):
    """The store cannot be read or written. What it held is unchanged."""


class Decision(NamedTuple):
    """What was decided about one node. Without a label, it was skipped or its label was removed."""

    node: str
    label: str | None
    origin: Origin
    chosen_by: str
    reason: str = ""
    step: int = 0
    time: str = ""


class Step(NamedTuple):
    """One thing that the person did. It is recorded, and undone, as a whole."""

    step: int
    time: str
    action: Action
    class_name: str | None
    former_class: str | None


class Store:
    """An open store. Several processes may share the file; threads must take turns."""

    def __init__(self, path: str | PathLike[str], create_for: str | None = None) -> None:
        """Open a store. With ``create_for``, the name of a target, make one where there is none."""
        self.path = Path(path)
        if create_for is None or (self.path.exists() and self.path.stat().st_size):
            _require_known_format(self.path)
        with self._explained("opened"):
            self._db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            # With the default rollback journal, the one file is complete after each step.
            self._db.execute("PRAGMA synchronous = EXTRA")
            if create_for is not None:
                self._prepare(create_for)

    def close(self) -> None:
        self._db.close()

    @property
    def target(self) -> str:
        with self._explained("read"):
            return str(self._db.execute("SELECT value FROM about WHERE key = 'target'").fetchone()[0])

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. What is appended within is on the disk when this ends, or not at all."""
        with self._explained("written"), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def append(
        self,
        action: Action,
        decisions: Iterable[Decision] = (),
        class_name: str | None = None,
        former_class: str | None = None,
        undoes: int | None = None,
    ) -> int:
        """Add a step, within ``writing``, and return its number."""
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        step = self.last_step() + 1
        self._db.execute(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)",
            (step, now, action, class_name, former_class, undoes),
        )
        self._db.executemany(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?)",
            ((step, d.node, d.label, d.origin.name.lower(), d.chosen_by, d.reason) for d in decisions),
        )
        return step

    def last_step(self) -> int:
        with self._explained("read"):
            return int(self._db.execute("SELECT coalesce(max(step), 0) FROM steps").fetchone()[0])

    def standing_steps(self, after: int = 0) -> list[Step]:
        """The steps that have not been undone, oldest first."""
        query = "SELECT step, time, action, class, former_class FROM standing_steps WHERE step > ? ORDER BY 1"
        with self._explained("read"):
            return [Step(*row) for row in self._db.execute(query, (after,))]

    def nodes(self) -> list[str]:
        """Every node in the record, in the order of its first decision."""
        query = "SELECT node FROM decisions GROUP BY node ORDER BY min(step)"
        with self._explained("read"):
            return [node for (node,) in self._db.execute(query)]

    def changes(self, after: int = 0) -> dict[str, Decision | None]:
        """The latest decision on each node that a later step touched, oldest first. None: all undone."""
        query = """
            WITH touched AS (SELECT DISTINCT node FROM steps CROSS JOIN decisions
                             ON decisions.step = coalesce(undoes, steps.step) WHERE steps.step > :after)
            SELECT node, NULL, NULL, NULL, NULL, 0 AS step, NULL FROM touched
            UNION ALL SELECT * FROM latest WHERE node IN touched ORDER BY step"""
        found: dict[str, Decision | None] = {}
        with self._explained("read"):
            for node, label, origin, *rest in self._db.execute(query, {"after": after}):
                found.pop(node, None)
                found[node] = origin and Decision(node, label, Origin[origin.upper()], *rest)
        return found

    def _prepare(self, target: str) -> None:
        with self.writing():
            if not self._db.execute("PRAGMA user_version").fetchone()[0]:
                for statement in _SCHEMA:
                    self._db.execute(statement)
                self._db.execute("INSERT INTO about VALUES ('target', ?)", (target,))
        if len({self.target.casefold(), target.casefold()} - {_UNNAMED}) > 1:
            raise StoreError(
                f"{self.path} holds labels for {self.target!r}, not for {target!r}. Use one store a target."
            )

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            remedy = {
                sqlite3.SQLITE_FULL: "Free some space on its disk, then try again.",
                sqlite3.SQLITE_IOERR: "Check that its disk has space, then try again.",
                sqlite3.SQLITE_BUSY: "Close the other program that has it open, then try again.",
                sqlite3.SQLITE_CANTOPEN: "Check that its folder exists and that you may write there.",
                sqlite3.SQLITE_READONLY: "Check that it is still there and that you may write to it.",
            }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "If it is damaged, restore it from a copy.")
            raise StoreError(f"{self.path} cannot be {verb}: {error}. {remedy}") from None


def is_store(path: str | PathLike[str]) -> bool:
    """Whether this file is a labelling store, of any version, and not some other database."""
    signature, _, application = _header(Path(path))
    return (signature, application) == (_SQLITE, APPLICATION_ID)


def read_labels(path: str | PathLike[str]) -> GivenLabels:
    """A store's present labels, oldest first, with their origins. Ids and classes are text."""
    with closing(Store(path)) as store:
        labelled = [d for d in store.changes().values() if d and d.label is not None]
        return GivenLabels(
            {d.node: d.label for d in labelled}, {d.node: d.origin for d in labelled}, store.target
        )


def _header(path: Path) -> tuple[bytes, int, int]:
    if not path.is_file():
        return b"", 0, 0
    with path.open("rb") as file:
        return _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size, b"\0"))


def _require_known_format(path: Path) -> None:
    # Read without SQLite, which may write to a file that it opens.
    signature, version, application = _header(path)
    if (signature, application) != (_SQLITE, APPLICATION_ID):
        raise StoreError(
            f"{path} is not a labelling store, and was left as it is. "
            "A store is a file that `nodewise label --store` has made; give it a new name to start one."
        )
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} has store format {version}, and this nodewise reads up to {FORMAT_VERSION}. "
            "It was left as it is. Upgrade nodewise to open it."
        )
