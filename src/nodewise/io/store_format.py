"""The labelling store's file: how it is recognised, and the statements that lead to each version."""

import struct
from pathlib import Path

APPLICATION_ID = int.from_bytes(b"nodw")

_SQLITE = b"SQLite format 3\0"
_HEADER = struct.Struct(">16s44xi4xi")  # SQLite's signature, user_version and application_id


def _append_only(*tables: str) -> list[str]:
    return [
        f"""CREATE TRIGGER {table}_never_{change.lower()} BEFORE {change} ON {table}
            BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END"""
        for table in tables
        for change in ("UPDATE", "DELETE")
    ]


_TO_VERSION_1 = [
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
    *_append_only("steps", "decisions"),
    f"PRAGMA application_id = {APPLICATION_ID}",
]

_TO_VERSION_2 = [
    """CREATE TABLE class_changes (
        change INTEGER PRIMARY KEY,
        step INTEGER NOT NULL REFERENCES steps,
        class TEXT,
        former_class TEXT,
        phrase TEXT,
        place INTEGER)""",
    # In version 1 a class began with its first label, or with its first since a renaming.
    """INSERT INTO class_changes (step, class, former_class)
        SELECT min(step), class, former_class
        FROM (SELECT *, sum(action = 'rename') OVER (ORDER BY step) AS renamings FROM standing_steps)
        WHERE class IS NOT NULL GROUP BY renamings, class, former_class ORDER BY 1""",
    *_append_only("class_changes"),
    "INSERT INTO about VALUES ('kind', 'classes')",
]

MIGRATIONS = [_TO_VERSION_1, _TO_VERSION_2]
"""A new store passes through them all. They only add, and one that was released never changes."""
FORMAT_VERSION = len(MIGRATIONS)


def version_of(path: Path) -> int | None:
    """A store's format version, or None for any other file. SQLite is not asked, since it may write."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        signature, version, application = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size, b"\0"))
    return int(version) if (signature, application) == (_SQLITE, APPLICATION_ID) else None
