"""The labelling store: an append-only SQLite record of decisions. docs/labelling.md gives its format."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from nodewise.data import GivenLabels, Origin
from nodewise.errors import InputError
from nodewise.io.store_format import FORMAT_VERSION, MIGRATIONS, version_of
from nodewise.io.tables.names import fold

UNNAMED = GivenLabels().name
BY_RENAMING = "rename"
"""The ``chosen_by`` of a decision that only follows its class's new name."""

Action = Literal["label", "skip", "clear", "rename", "classes", "undo"]
Value: TypeAlias = str | tuple[str, ...] | float
"""A class, some tags or a number."""


class StoreError(InputError):
    """The store cannot be read or written. What it held is unchanged."""


class Decision(NamedTuple):
    """What was decided about one node. Without a label, it was skipped or its label was removed."""

    node: str
    label: Value | None
    origin: Origin
    chosen_by: str
    reason: str = ""
    step: int = 0
    time: str = ""
    action: Action = "label"


class ClassChange(NamedTuple):
    """A class or tag is made (no ``former``), deleted (no ``name``), or changed. It needs no label."""

    name: str | None
    former: str | None = None
    phrase: str | None = None
    """What it means. None keeps what it had."""
    place: int | None = None
    """Its place on a scale, from 1. A step with places lists every class."""


class Store:
    """An open store. Several processes may share the file; threads must take turns."""

    def __init__(
        self,
        path: str | PathLike[str],
        create_for: str | None = None,
        kind: str = "classes",
        adopt: bool = False,
        table: str | None = None,
    ) -> None:
        """Open a store as it is or, with ``create_for``, to write: it is then made or brought up to date.

        Args:
            path: its file.
            create_for: the name of the target that is labelled.
            kind: ``classes``, ``tags`` or ``numbers``.
            adopt: a store that was begun without a target holds labels for this one, and for ``table``.
            table: among several tables, the one whose rows are labelled.
        """
        self.path = Path(path)
        if create_for is None or (self.path.exists() and self.path.stat().st_size):
            _require_known_format(self.path)
        with self._explained("opened"):
            self._db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            try:
                # With the default rollback journal, the one file is complete after each step.
                self._db.execute("PRAGMA synchronous = EXTRA")
                if create_for is not None:
                    self._prepare(create_for, kind, adopt, table)
                self.target, self.kind = self._purpose()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._db.close()

    def about(self, key: str) -> str | None:
        with self._explained("read"):
            row = self._db.execute("SELECT value FROM about WHERE key = ?", (key,)).fetchone()
        return None if row is None else str(row[0])

    def set_about(self, key: str, value: str) -> None:
        with self._explained("written"):
            self._db.execute("INSERT OR REPLACE INTO about VALUES (?, ?)", (key, value))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. What is appended within is on the disk when this ends, or not at all."""
        with self._explained("written"), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def append(
        self,
        action: Action,
        decisions: Sequence[Decision] = (),
        changes: Sequence[ClassChange] = (),
        undoes: int | None = None,
    ) -> int:
        """Add a step, within ``writing``, and return its number."""
        if self._purpose() != (self.target, self.kind):
            raise StoreError(f"{self.path} has since been opened for another target. Start nodewise again.")
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        step = self.last_step() + 1
        given = decisions[0].label if action == "label" and self.kind == "classes" else None
        named = changes[0][:2] if action == "rename" else (given, None)
        self._db.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", (step, now, action, *named, undoes))
        self._db.executemany(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?)",
            (
                (step, d.node, as_text(d.label), d.origin.name.lower(), d.chosen_by, d.reason)
                for d in decisions
            ),
        )
        self._db.executemany(
            "INSERT INTO class_changes VALUES (NULL, ?, ?, ?, ?, ?)", ((step, *change) for change in changes)
        )
        return step

    def last_step(self) -> int:
        with self._explained("read"):
            return int(self._db.execute("SELECT coalesce(max(step), 0) FROM steps").fetchone()[0])

    def action_of(self, step: int) -> Action | None:
        """None if there is no such step, or it was undone."""
        with self._explained("read"):
            row = self._db.execute("SELECT action FROM standing_steps WHERE step = ?", (step,)).fetchone()
        return row and row[0]  # type: ignore[no-any-return]

    def decided_after(self, step: int) -> dict[str, Value | None]:
        """The label that each node got in a later step that still stands."""
        query = """SELECT node, label FROM standing_steps CROSS JOIN decisions USING (step)
                   WHERE step > ? ORDER BY step"""
        with self._explained("read"):
            return {node: _from_text(text, self.kind) for node, text in self._db.execute(query, (step,))}

    def class_changes(self) -> dict[int, list[ClassChange]]:
        """By step, oldest first, without those that were undone. The store must be open to write."""
        query = """SELECT step, c.class, c.former_class, phrase, place
                   FROM class_changes AS c CROSS JOIN standing_steps USING (step) ORDER BY change"""
        found: dict[int, list[ClassChange]] = {}
        with self._explained("read"):
            for step, *change in self._db.execute(query):
                found.setdefault(step, []).append(ClassChange(*change))
        return found

    def nodes(self) -> list[str]:
        """Every node in the record, in the order of its first decision."""
        query = "SELECT node FROM decisions GROUP BY node ORDER BY min(step)"
        with self._explained("read"):
            return [node for (node,) in self._db.execute(query)]

    def changes(self, after: int = 0) -> dict[str, Decision | None]:
        """The latest decision on each node that a later step touched, oldest first. None: all undone.

        A renaming changes a decision's label, and leaves its step, its time and the rest.
        """
        query = """
            WITH touched AS (SELECT DISTINCT node FROM steps CROSS JOIN decisions
                             ON decisions.step = coalesce(undoes, steps.step) WHERE steps.step > :after)
            SELECT node, NULL, NULL, NULL, NULL, 0 AS step, NULL, NULL FROM touched
            UNION ALL SELECT node, label, origin, chosen_by, reason, step, time, action
            FROM decisions CROSS JOIN standing_steps USING (step) WHERE node IN touched ORDER BY step"""
        found: dict[str, Decision | None] = {}
        with self._explained("read"):
            for node, text, origin, chosen_by, *rest in self._db.execute(query, {"after": after}):
                label = _from_text(text, self.kind)
                if chosen_by == BY_RENAMING and (earlier := found.get(node)):
                    found[node] = earlier._replace(label=label)
                else:
                    found.pop(node, None)
                    found[node] = origin and Decision(node, label, Origin[origin.upper()], chosen_by, *rest)
        return found

    def require_table(self, table: str | None) -> None:
        """Tables share ids, such as 1, 2 and 3, so one's labels would pass for another's."""
        if (held := self.about("table")) and table and fold(held) != fold(table):
            raise StoreError(
                f"{self.path} holds labels for the rows of {held!r}, not of {table!r}. Use another store. "
                "If the table was only renamed, open the store once with `nodewise label` and --adopt."
            )

    def _purpose(self) -> tuple[str, str]:
        return self.about("target") or UNNAMED, self.about("kind") or "classes"

    def _prepare(self, target: str, kind: str, adopt: bool, table: str | None) -> None:
        """One transaction, so that a store that is refused, or fails on the way, stays as it was."""
        with self.writing():
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            for reached, statements in enumerate(MIGRATIONS[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {reached}"):
                    self._db.execute(statement)
            held, held_kind = self._purpose()
            if not (is_blank := not self.last_step()):
                require_target(self.path, target if adopt and held == UNNAMED else held, target)
                if held_kind != kind:
                    raise StoreError(f"{self.path} holds {held_kind}, not {kind}. Use one store a target.")
                self.require_table(None if adopt else table)
            if table or (is_blank and self.about("table")):
                self.set_about("table", table or "")
            if is_blank or held == UNNAMED != target:
                self.set_about("target", target)
                self.set_about("kind", kind)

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
    return version_of(Path(path)) is not None


def kind_of(path: str | PathLike[str]) -> str | None:
    """The kind of labels in a store. None if there is no store, or nothing in it yet."""
    if not is_store(path):
        return None
    with closing(Store(path)) as store:
        return store.kind if store.last_step() else None


def read_labels(path: str | PathLike[str], table: str | None = None) -> GivenLabels:
    """A store's present labels, oldest first, with their origins. The file is not changed."""
    with closing(Store(path)) as store:
        if store.last_step():
            store.require_table(table)
        labelled = [d for d in store.changes().values() if d and d.label is not None]
        return GivenLabels(
            {d.node: list(d.label) if isinstance(d.label, tuple) else d.label for d in labelled},
            {d.node: d.origin for d in labelled},
            store.target,
            as_classes=store.kind == "classes",
            as_numbers=store.kind == "numbers",
        )


def require_target(path: Path, held: str, wanted: str) -> None:
    """Refuse to mix a store's labels, which are for ``held``, with those of another target."""
    if wanted == UNNAMED or fold(wanted) == fold(held):
        return
    if held == UNNAMED:
        raise StoreError(
            f"{path} was begun without a target, so its labels may not be about {wanted!r}. If they are, "
            "open it once with `nodewise label`, this target and --adopt. If not, use another store."
        )
    raise StoreError(f"{path} holds labels for {held!r}, not for {wanted!r}. Use one store a target.")


def as_text(label: Value | None) -> str | None:
    """A class as it is; tags and numbers as JSON."""
    return label if label is None or isinstance(label, str) else json.dumps(label, ensure_ascii=False)


def _from_text(text: str | None, kind: str) -> Value | None:
    if text is None or kind == "classes":
        return text
    return tuple(json.loads(text)) if kind == "tags" else float(text)


def _require_known_format(path: Path) -> None:
    if (version := version_of(path)) is None:
        raise StoreError(
            f"{path} is not a labelling store, and was left as it is. "
            "A store is a file that `nodewise label --store` has made; give it a new name to start one."
        )
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} has store format {version}, and this nodewise reads up to {FORMAT_VERSION}. "
            "It was left as it is. Upgrade nodewise to open it."
        )
