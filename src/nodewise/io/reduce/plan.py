"""Which aggregates and terms to make, within the limits. No label has a part in the choice."""

import heapq
from dataclasses import dataclass

import numpy as np

from nodewise.compute.segments import HALF_LIVES
from nodewise.data.columns import Role
from nodewise.errors import option
from nodewise.io.reduce.paths import Path, is_nested, path_name, paths, split
from nodewise.io.schema.clock import Clock
from nodewise.io.schema.entity import Entity, follow
from nodewise.io.schema.schema import Key, Schema

MAX_AGGREGATED, MAX_TERM_BLOCKS = 16, 8
"""Blocks of each kind."""
MAX_COLUMNS, MAX_CELLS = 400, 60_000_000
"""Of all aggregates together. Many nodes get fewer columns."""
WINDOWS = (30, 365, 7)
"""In days."""
_SHARES = 8
"""Of a category, the commonest values that get a share each."""
_FEW_NUMBERS = 40
_MOST_READ = 600_000_000
"""Cells of far tables."""


@dataclass(frozen=True)
class Aggregate:
    statistic: str
    """One of ``segments.STATISTICS``; ``value`` or ``age`` of a single row; or, without a column, ``count``,
    ``distinct``, ``since last``, ``since first`` or ``within N``."""
    column: str | None = None
    value: str | None = None
    """If given, the statistic is that of whether the column has this value."""


@dataclass(frozen=True)
class Planned:
    """What one path gives."""

    path: Path
    aggregates: tuple[Aggregate, ...] = ()
    reach: bool = False
    """Whether the far rows themselves are terms, and link the nodes that share them."""
    terms: tuple[str, ...] = ()
    """The far columns whose words or categories are terms."""


def plan(schema: Schema, clock: Clock | None) -> list[Planned]:
    unseen = [] if clock is None else _never_seen(schema, clock)
    wishes = [_wish(schema, clock, path) for path in paths(schema, clock) if path[0].key not in unseen]
    nodes = len(schema.entities[schema.root])
    chosen = _share_out(schema, wishes, min(MAX_COLUMNS, max(24, MAX_CELLS // nodes)))
    # Columns that hold one kind of value, as actor_1 and actor_2 do, make one block together.
    blocks = [(len(w.path), "reach", kin_key(w.path)) for w in wishes if w.reach]
    blocks += [(len(w.path) + 2 * _are_categories(schema, w), "terms", w.path) for w in wishes if w.terms]
    kept = [block[1:] for block in sorted(dict.fromkeys(blocks), key=lambda block: block[0])][
        :MAX_TERM_BLOCKS
    ]
    planned = [
        Planned(
            wish.path,
            aggregates,
            wish.reach and ("reach", kin_key(wish.path)) in kept,
            wish.terms if ("terms", wish.path) in kept else (),
        )
        for wish, aggregates in zip(wishes, chosen, strict=True)
    ]
    left = [
        path_name(schema, w.path) for w, p in zip(wishes, planned, strict=True) if _gives(w) and not _gives(p)
    ]
    if left:
        schema.notes.append(
            f"the limit on paths leaves out {'; '.join(left[:3])}"
            + f" and {len(left) - 3} more" * (len(left) > 3)
        )
    return list(filter(_gives, planned))


def _never_seen(schema: Schema, clock: Clock) -> list[Key]:
    """The keys to the nodes whose rows all come too late for them."""
    unseen = []
    for key in schema.keys_to(schema.root):
        if key.table == schema.root or (theirs := clock.over(key.table)) is None:
            continue
        if not (theirs < follow(clock.times[schema.root], schema.pointers(key), -np.inf)).any():
            unseen.append(key)
    # Edges still link a node to earlier ones.
    if tables := dict.fromkeys(key.table for key in unseen if not schema.ends(key.table)):
        schema.notes.append(
            f"no row of {', '.join(tables)} comes before the time of its row in {schema.root}, so none is "
            f"used; to judge rows on later dates, pass a table of id, date and label with {option('labels')}"
        )
    return unseen


def kin_key(path: Path) -> Path | tuple[Path, str]:
    return (path[:-1], path[-1].end) if path[-1].key.origin == "shared" else path


def _are_categories(schema: Schema, wish: Planned) -> bool:
    """Then the commonest have their shares among the aggregates already."""
    return all(schema.entities[wish.path[-1].end].role(column).role == Role.CATEGORY for column in wish.terms)


def _gives(planned: Planned) -> bool:
    return bool(planned.aggregates or planned.reach or planned.terms)


def _wish(schema: Schema, clock: Clock | None, path: Path) -> Planned:
    """All that a path could give, the most useful aggregates first."""
    far, (_, downs, ups) = schema.entities[path[-1].end], split(path)
    if clock is None and _is_plain_edges(schema, path):
        return Planned(path)  # the views know a node's degree
    # The nodes' own columns reach their neighbours through the relations.
    taken = schema.key_columns(far.name) - {
        k.column for k in schema.keys_from(far.name) if k.origin == "shared"
    }
    hidden = far.is_values or far.name == schema.root
    columns = [] if hidden else [c for c in far.columns if c not in taken]
    if clock is not None:  # other dates may have been filled in later
        columns = [c for c in columns if far.role(c).role != Role.DATE and c != clock.columns.get(far.name)]
        columns = [c for c in columns if not _follows_time(far, c, clock)]
    timed = clock is not None and any(step.end in clock.times for step in (*downs, *ups))
    levels = _of_columns(far, columns, _statistics(schema, path, timed))
    if downs and not ups:
        levels[0].insert(0, Aggregate("count"))
        if clock is not None and timed:
            levels[0].insert(1, Aggregate("since last"))
            levels[1][:0] = [
                Aggregate("since first"),
                *(Aggregate(f"within {d}") for d in WINDOWS if clock.in_seconds),
            ]
    elif downs:
        levels[0].insert(0, Aggregate("distinct"))
    elif clock is not None and far.name in clock.columns:
        levels[0].insert(0, Aggregate("age", clock.columns[far.name]))
    aggregates = tuple(aggregate for level in levels for aggregate in level)
    if is_nested(path):
        return Planned(path, tuple(a for a in aggregates if a.statistic in ("count", "mean")))
    is_date = clock is not None and bool(ups) and clock.inherited.get(path[-1].key.table) == far.name
    terms = tuple(c for c in columns if c not in schema.key_columns(far.name) and _has_terms(far, c))
    is_owned = bool(downs) and [key.parent for key in schema.keys_from(far.name)].count(schema.root) == 1
    return Planned(path, aggregates, path[-1].way == "up" and not (is_date or is_owned), terms)


def _follows_time(far: Entity, column: str, clock: Clock) -> bool:
    """As a year or a serial number does, whose later values no model has seen."""
    if far.name not in clock.times or far.role(column).role != Role.NUMBER:
        return False
    pairs = np.c_[far.typed_sample(column).astype(float), clock.times[far.name][far.sampled_rows]]
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    return bool(len(pairs) > 20 and np.ptp(pairs, axis=0).all() and np.corrcoef(pairs.T)[0, 1] > 0.98)


def _is_plain_edges(schema: Schema, path: Path) -> bool:
    table = schema.entities[path[0].end]
    ends = {key.column for key in schema.ends(table.name)}
    return (
        bool(ends)
        and len(path) == 1
        and all(c in ends or table.role(c).role == Role.IGNORED for c in table.columns)
    )


def _statistics(schema: Schema, path: Path, timed: bool) -> list[list[str]]:
    """Of a number, in three ranks."""
    downs = [step for step in path if step.way == "down"]
    if not downs:
        return [["value"], [], []]
    if all(_is_one_to_one(schema, step.key) for step in downs):
        return [["mean"], [], []]
    if timed:
        quick, middle, slow = (f"recent {life}" for life in HALF_LIVES)
        return [["mean", middle], [quick, slow], ["greatest", "least", "sum", "spread"]]
    return [["mean"], ["greatest", "least", "spread"], ["sum"]]


def _is_one_to_one(schema: Schema, key: Key) -> bool:
    pointers = schema.pointers(key)[: 2 * len(schema.entities[key.parent]) + 1000]
    return bool(np.bincount(pointers + 1)[1:].max(initial=0) <= 1)


def _of_columns(far: Entity, columns: list[str], statistics: list[list[str]]) -> list[list[Aggregate]]:
    levels: list[list[Aggregate]] = [[], [], []]
    for column in columns:
        role = far.role(column).role
        if role == Role.DATE:
            levels[0] += [
                Aggregate(s, column) for s in (("greatest", "least") if statistics[1] else statistics[0])
            ]
        elif role == Role.NUMBER:
            for level, ranked in zip(levels, statistics, strict=True):
                level += [Aggregate(statistic, column) for statistic in ranked]
        few = role == Role.NUMBER and statistics[1] and 2 < far.typed_sample(column).nunique() <= _FEW_NUMBERS
        if role == Role.CATEGORY or few:
            for place, value in enumerate(_commonest(far, column)):
                level = levels[2 if few else int(place >= 3)]
                level += [Aggregate(statistic, column, value) for statistic in statistics[0]]
    return levels


def _commonest(far: Entity, column: str) -> list[str]:
    """Those that at least one row in fifty has."""
    texts, counts = (part.to_pylist() for part in far.sample(column).value_counts().flatten())
    ranked = sorted(zip(counts, texts, strict=True), key=lambda pair: (-pair[0], pair[1]))
    return [text for count, text in ranked[:_SHARES] if count >= sum(counts) / 50]


def _has_terms(far: Entity, column: str) -> bool:
    role = far.role(column).role
    if role == Role.CATEGORY:
        return len(far.sample(column).unique()) > len(_commonest(far, column))
    return role in (Role.TEXT, Role.TOKENS)


def _share_out(schema: Schema, wishes: list[Planned], room: int) -> list[tuple[Aggregate, ...]]:
    """The paths take turns at their next aggregate, and short paths have more turns."""
    blocks: list[Path] = []
    turns = []
    for at, wish in enumerate(wishes):
        block = block_path(wish)
        if wish.aggregates and (block in blocks or len(blocks) < MAX_AGGREGATED):
            blocks += [block] * (block not in blocks)
            turns.append((0, at, 0))
    chosen: list[list[Aggregate]] = [[] for _ in wishes]
    read: dict[tuple[int, str | None, str | None], int] = {}
    while turns and room:
        turn, at, place = heapq.heappop(turns)
        wish, aggregate = wishes[at], wishes[at].aggregates[place]
        rows = max(len(schema.entities[step.end]) for step in wish.path)
        if (cells := (at, aggregate.column, aggregate.value)) in read or sum(
            read.values()
        ) + rows <= _MOST_READ:
            read[cells], room = rows, room - 1
            chosen[at].append(aggregate)
        if place + 1 < len(wish.aggregates):
            heapq.heappush(turns, (turn + len(wish.path) ** 2, at, place + 1))
    return [tuple(aggregates) for aggregates in chosen]


def block_path(planned: Planned) -> Path:
    """A number of distinct far rows is no block of its own, but joins that of the rows that point at them."""
    return planned.path[:-1] if planned.aggregates == (Aggregate("distinct"),) else planned.path
