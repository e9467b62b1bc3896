"""When each row happened. One rule follows from it: a row sees only rows with an earlier time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.columns import Role
from nodewise.errors import InputError, option
from nodewise.io.schema.entity import UNCLEAR, Entity, follow
from nodewise.io.schema.names import find_columns, words
from nodewise.io.schema.schema import Key, Schema
from nodewise.io.tables.cells import counted, examples
from nodewise.io.tables.names import fold

DAY = 86_400.0
NEVER = np.inf
"""The time of a row whose time is unknown, so that no row sees it."""
_TIME_WORDS = {
    "at",
    "on",
    "date",
    "time",
    "timestamp",
    "t",
    "day",
    "month",
    "created",
    "epoch",
    "when",
    "period",
}
_DISGUISED_DATE = r"^(1\d{9}(\d{3})*(\.\d+)?|(19|20)\d\d-?[01]\d([0-3]\d)?|[34]\d{4}(\.\d+)?)$"
"""Unix time, 20240331, 2024-03 or a spreadsheet's day number."""


@dataclass(eq=False)
class Clock:
    in_seconds: bool
    """Whether the times are dates. Otherwise they are plain numbers, such as years or steps."""
    columns: dict[str, str] = field(default_factory=dict)
    """The time column of each table that has one."""
    inherited: dict[str, str] = field(default_factory=dict)
    """For a table without one, the table whose time it takes."""
    times: dict[str, Array] = field(default_factory=dict)
    by_day: set[str] = field(default_factory=set)
    """Tables with dates but no hours. Such a row has surely happened only once its day is over."""

    def over(self, table: str) -> Array | None:
        """The time after which each row may be seen, or None if the table is timeless."""
        return self.times[table] + (DAY - 1e-3) if table in self.by_day else self.times.get(table)


def named_times(schema: Schema, given: Sequence[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for table, column in (place for text in given for place in find_columns(text, schema.columns, "time")):
        if named.setdefault(table, column) != column:
            raise InputError(
                f"{option('time')} names both {named[table]} and {column} of {table}. A row has one time: "
                "keep the one by which all of the row was known."
            )
    return named


def read_clock(schema: Schema, named: Mapping[str, str], adopt: bool = True) -> Clock:
    """The times of every table. With ``adopt``, a dated table that was not named goes by its own dates."""
    kinds = {table: _holds_dates(schema.entities[table], column) for table, column in named.items()}
    if len(set(kinds.values())) > 1:
        dated, plain = (next(f"{t}.{named[t]}" for t in kinds if kinds[t] is kind) for kind in (True, False))
        raise InputError(
            f"{dated} holds dates and {plain} plain numbers. Write the times the same way in both."
        )
    clock = Clock(all(kinds.values()))
    for table, column in named.items():
        _set(schema, clock, table, column)
    # Children first, since their times tell whether a parent's date says when it came to be.
    others = [table for table in schema.tables if table in schema.joined() and table not in named]
    for table in sorted(others, key=lambda table: len(schema.keys_to(table))) if adopt else ():
        if (own := _own_time(schema, clock, table)) is not None:
            _set(schema, clock, table, own)
            schema.notes.append(f"{table} was not given a time, so it goes by {table}.{own}")
    for table in [*others, schema.root]:
        _inherit(schema, clock, table, set())
    if schema.root not in clock.times:
        _from_first_rows(schema, clock)
    _require_times(schema, clock)
    return clock


def _holds_dates(entity: Entity, column: str) -> bool:
    kind = entity.typed_sample(column).dtype.kind
    if kind not in "Miuf":
        raise InputError(
            f"{entity.name}.{column} holds neither dates nor numbers ({examples(entity.sample(column))}), so "
            f"{option('time')} cannot take it. Write dates as 2024-03-31, or name another column."
        )
    return kind == "M"


def _set(schema: Schema, clock: Clock, table: str, column: str) -> None:
    times = schema.entities[table].numbers(column)
    known = np.isfinite(times)
    if not known.all() and table != schema.root:
        schema.notes.append(
            f"{counted(int((~known).sum()), 'row')} of {table} without {column}: no row sees them"
        )
    clock.columns[table], clock.times[table] = column, np.where(known, times, NEVER)
    if clock.in_seconds and not (times[known][:: max(1, len(times) // 100_000)] % DAY).any():
        clock.by_day.add(table)


def _own_time(schema: Schema, clock: Clock, table: str) -> str | None:
    """The latest of a table's full columns of dates: by then, all of a row was known."""
    entity = schema.entities[table]
    dates = [c for c in entity.table.names if _is_dated(entity, c)]
    if not clock.in_seconds:
        alike = [c for c in entity.table.names if fold(c) in map(fold, clock.columns.values())]
        if dates and not alike and schema.keys_from(table) and table != schema.root:
            raise InputError(
                f"{table}.{dates[0]} holds dates, which cannot be compared with the plain numbers that "
                f"{option('time')} names. Name a time for {table}, or pass {option('ignore', table)}."
            )
        dates = alike
    ranked = []
    for column in dates:
        times = entity.numbers(column)
        known = np.isfinite(times)
        if known.any() and not _follows_its_children(schema, clock, table, times):
            ranked.append((known.mean() >= 0.9, times[known].mean(), column))
    if not ranked:
        if not dates and schema.keys_from(table):
            _refuse_disguised_dates(entity)
        return None
    full, _, column = max(ranked)
    # A column with many gaps, such as cancelled_at, would give itself away by the rows that it hides.
    return column if full or not (schema.keys_to(table) or table == schema.root) else None


def _refuse_disguised_dates(entity: Entity) -> None:
    for column in entity.columns:
        said = words(column)
        if (_TIME_WORDS & set(said) or "".join(said).endswith("ed")) and len(sample := entity.sample(column)):
            like_dates = pc.mean(pc.match_substring_regex(sample, _DISGUISED_DATE)).as_py() > 0.9
            if like_dates:
                raise InputError(
                    f"{entity.name}.{column} looks like a time ({examples(sample)}), but is not written "
                    f"as the others are, so later rows could be seen. Write it so, or pass "
                    f"{option('ignore', entity.name)}; if it is no time, pass "
                    f"{option('ignore', f'{entity.name}.{column}')}."
                )


def _is_dated(entity: Entity, column: str) -> bool:
    if column in entity.unused or entity.role(column).reason in ("constant", UNCLEAR):
        return entity.holds_dates(column)
    return entity.role(column).role == Role.DATE


def _follows_its_children(schema: Schema, clock: Clock, table: str, times: Array) -> bool:
    """As last_seen does, which therefore is not when its row came to be."""
    for key in schema.keys_to(table):
        if key.table == table or (theirs := clock.over(key.table)) is None:
            continue
        if (follow(times, schema.pointers(key), np.nan) > theirs).sum() > 0.2 * len(theirs):
            return True
    return False


def _inherit(schema: Schema, clock: Clock, table: str, waiting: set[str]) -> None:
    """A table without times takes them from the table that it points to, and of several from the latest."""
    if table in clock.times or table in waiting:
        return
    offers: dict[str, Array] = {}
    for key in schema.keys_from(table):
        _inherit(schema, clock, key.parent, waiting | {table})
        if key.parent in clock.times:
            times = follow(clock.times[key.parent], schema.pointers(key), NEVER)
            if np.isfinite(times).any():
                offers[key.parent] = np.maximum(times, offers.get(key.parent, times))
    if offers:
        parent = max(offers, key=lambda name: offers[name][np.isfinite(offers[name])].mean())
        clock.inherited[table], clock.times[table] = parent, offers[parent]
        clock.by_day |= {table} if parent in clock.by_day else set()


def _from_first_rows(schema: Schema, clock: Clock) -> None:
    """Nodes that are known only from a log are judged as they first appear in it."""
    keys: list[Key] = [key for key in schema.keys_to(schema.root) if key.table in clock.times]
    if not keys:
        raise InputError(
            f"The rows of {schema.root} have no time, and no dated table points at them. "
            f"Name their time too: {option('time', f'{schema.root}.COLUMN')}."
        )
    first, last = np.full(len(schema.entities[schema.root]) + 1, NEVER), -np.inf
    for key in keys:
        times = clock.over(key.table)
        assert times is not None
        np.minimum.at(first, schema.pointers(key), times)
        last = max(last, times[np.isfinite(times)].max(initial=last))
    clock.times[schema.root] = np.nextafter(np.minimum(first[:-1], last), np.inf)
    tables = " or ".join(dict.fromkeys(key.table for key in keys))
    clock.inherited[schema.root] = f"its first row in {tables}"
    schema.notes.append(
        f"{schema.root} has no time of its own, so each is judged just after its first row in {tables}; "
        f"to judge them on later dates, pass a table of id, date and label with {option('labels')}"
    )
    for table in schema.joined():
        _inherit(schema, clock, table, set())


def _require_times(schema: Schema, clock: Clock) -> None:
    if len(gaps := np.flatnonzero(~np.isfinite(clock.times[schema.root]))):
        table = schema.entities[schema.root].table
        source = clock.columns.get(schema.root) or f"time from {clock.inherited[schema.root]}"
        raise InputError(
            f"{table.place(int(gaps[0]))} has no {source} ({counted(len(gaps), 'such row')} in all). With "
            f"{option('time')}, each row to predict needs a time. Fill it in, or delete the row."
        )
