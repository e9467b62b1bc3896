"""Paths of keys from the rows to predict."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

from nodewise.io.schema.clock import Clock
from nodewise.io.schema.schema import Key, Schema

MAX_DEPTH = 3
"""Keys in a path. Under time, a step to the latest row is free."""
MAX_PATHS = 200
"""Looked at, the shortest first."""


@dataclass(frozen=True)
class Step:
    key: Key
    way: Literal["up", "down", "latest"]
    """To the row that the key points at, to all rows that point here, or to the last of those in time."""

    @property
    def end(self) -> str:
        return self.key.parent if self.way == "up" else self.key.table


Path: TypeAlias = tuple[Step, ...]


def paths(schema: Schema, clock: Clock | None) -> list[Path]:
    def all_paths() -> Iterator[Path]:
        level: list[Path] = [()]
        while level:
            level = list(
                islice((longer for path in level for longer in _longer(schema, clock, path)), MAX_PATHS)
            )
            yield from level

    return list(islice((path for path in all_paths() if path[-1].way != "latest"), MAX_PATHS))


def _longer(schema: Schema, clock: Clock | None, path: Path) -> Iterator[Path]:
    ways = [step.way for step in path]
    if len(path) - ("latest" in ways) >= MAX_DEPTH or _has_returned(schema, path):
        return
    here = path[-1].end if path else schema.root
    visited = {schema.root, *(step.end for step in path)}
    for key in schema.keys_from(here):
        # The latest row's own date is no group to look into.
        is_its_date = (
            clock is not None and ways[-1:] == ["latest"] and clock.inherited.get(here) == key.parent
        )
        if (key.parent not in visited or key.parent == here != schema.root) and not is_its_date:
            yield (*path, Step(key, "up"))
    # Under time, rows that are gathered by way of other gathered rows would have to be multiplied out.
    if ways[-1:] == ["latest"] or (clock is not None and "down" in ways and ways[-1] == "up"):
        return
    for key in schema.keys_to(here):
        if key.table not in visited or (path and path[-1] == Step(key, "up")):
            yield (*path, Step(key, "down"))
            if (
                clock is not None
                and key.table in clock.times
                and key.table not in visited
                and set(ways) <= {"up"}
            ):
                yield (*path, Step(key, "latest"))


def _has_returned(schema: Schema, path: Path) -> bool:
    """Whether the path has come back to a table, for the rows that share a parent with its own."""
    return bool(path) and path[-1].end in (schema.root, *(step.end for step in path[:-1]))


def split(path: Path) -> tuple[Path, Path, Path]:
    """The steps before the last run of steps down, that run, and the steps up after it."""
    stop = max((at + 1 for at, step in enumerate(path) if step.way == "down"), default=0)
    if not stop:
        return path, (), ()
    start = max((at + 1 for at, step in enumerate(path[:stop]) if step.way != "down"), default=0)
    return path[:start], path[start:stop], path[stop:]


def is_nested(path: Path) -> bool:
    """Whether it gathers rows for each of some gathered rows."""
    return any(step.way == "down" for step in split(path)[0])


def path_name(schema: Schema, path: Path) -> str:
    """In the user's terms, such as ``authorship > papers`` or ``transactions (sender)``."""

    def step_name(step: Step) -> str:
        key = step.key
        if step.way == "up" and key.origin == "shared":
            return key.column
        rivals = [other for other in schema.keys_from(key.table) if other.parent == key.parent]
        name = f"{step.end} ({key.column})" if len(rivals) > 1 or key.table == key.parent else step.end
        return f"latest of {name}" if step.way == "latest" else name

    return " > ".join(map(step_name, path))
