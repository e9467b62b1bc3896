"""Foreign keys: those that the user gives, those that the database declares, and those that are found.

Small integers match everything, so values alone decide only where they could not match by chance.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.arrow import Cells
from nodewise.data.columns import Role
from nodewise.errors import InputError, option
from nodewise.io.databases.engine import Declared
from nodewise.io.graphs.end_names import has_role
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.names import (
    find_columns,
    find_table,
    is_key_name,
    match_table,
    naming,
    split_column,
    subject,
)
from nodewise.io.schema.schema import Key, Schema
from nodewise.io.tables.cells import are_integers, examples, locate
from nodewise.io.tables.names import fold, is_unnamed, match_column

_WIDEST = 500
"""Of a wider table, such as a bag of words, only the columns that are named as keys are looked at."""
_BY = re.compile(r"(?i)(^|[\W_])(by|to|of)$")


def id_columns(entities: Mapping[str, Entity], declared: Sequence[Declared]) -> dict[str, str]:
    """The column that identifies each table's rows, where there is one."""
    primary = {key.table: key.columns for key in declared if key.parent is None}
    found = {}
    for name, entity in entities.items():
        stated = [column for column in primary.get(name, ()) if column in entity.columns]
        if (column := stated[0] if len(stated) == 1 else _id_column(entity, list(entities))) is not None:
            found[name] = column
    return found


def _id_column(entity: Entity, tables: list[str]) -> str | None:
    def is_own(column: str) -> bool:
        return naming(column, entity.name) == 3 or (is_key_name(column) and not subject(column))

    columns = [c for c in entity.columns[:_WIDEST] if not is_unnamed(c) or c == "index"]
    own = sorted(filter(is_own, columns), key=lambda column: not is_key_name(column))
    for column in [*own, *(c for c in columns if is_key_name(c)), *columns[:1]]:
        sample = entity.sample(column)
        # A table's own id may have a few repeats, as exports do. Another table's id must have none.
        needed = 0.8 if column in own and is_key_name(column) else 1
        if column in entity.ends or not len(sample) or len(pc.unique(sample)) < needed * len(sample):
            continue
        if column in own or is_key_name(column) or any(naming(column, table) for table in tables):
            return column
        if (
            entity.typed_sample(column).dtype.kind == "O"
            and not pc.any(pc.match_substring(sample, ". ")).as_py()
        ):
            return column
    return None


def settled_keys(
    schema: Schema, ids: Mapping[str, str], declared: Sequence[Declared], given: Sequence[str]
) -> dict[tuple[str, str], Key | None]:
    """By table and column, the keys that need no finding. None denies one."""
    settled: dict[tuple[str, str], Key | None] = {}
    for stated in declared:
        parent = stated.parent and match_table(stated.parent, schema.tables)
        if not parent or stated.table not in schema.tables:
            continue
        if len(stated.columns) > 1:
            schema.notes.append(
                f"{stated.table} points at {parent} by several columns ({', '.join(stated.columns)}), "
                "which is not followed; a view with one column for them would be"
            )
            continue
        own, other = schema.entities[stated.table].columns, schema.entities[parent].columns
        at = match_column(stated.columns[0], own)
        to = match_column((*stated.parent_columns, ids.get(parent, ""))[0], other)
        if at is not None and to is not None:
            settled[stated.table, own[at]] = Key(stated.table, own[at], parent, other[to], "declared")
    for text in given:
        settled |= _given(text, schema, ids)
    return settled


def _given(text: str, schema: Schema, ids: Mapping[str, str]) -> dict[tuple[str, str], Key | None]:
    child, equals, wanted = (part.strip() for part in text.rpartition("="))
    if not equals or not child:
        raise InputError(f"{option('key')} takes TABLE.COLUMN=TABLE or TABLE.COLUMN=none, not {text!r}.")
    places = find_columns(child, schema.columns, "key")
    if wanted.casefold() == "none":
        return dict.fromkeys(places)
    if match_table(wanted, schema.tables) is None and split_column(wanted, schema.tables)[0]:
        ((parent, column),) = find_columns(wanted, schema.columns, "key")
    elif (parent := find_table(wanted, schema.tables, "key")) in ids:
        column = ids[parent]
    else:
        raise InputError(
            f"No column of {parent} is known to identify its rows. "
            f"Name it: {option('key', f'{child}={parent}.COLUMN')}."
        )
    keys = [Key(*place, parent, column, "given") for place in places if place != (parent, column)]
    for key in keys:
        own, other = schema.entities[key.table].sample(key.column), schema.entities[parent].sample(column)
        if len(own) and not (schema.pointers(key) >= 0).any():
            raise InputError(
                f"No value of {key} ({examples(own)}) is in {parent}.{column} ({examples(other)}). "
                f"Write them the same way in both, or correct {option('key', text)}."
            )
    return {(key.table, key.column): key for key in keys}


def find_keys(schema: Schema, ids: Mapping[str, str], settled: Mapping[tuple[str, str], Key | None]) -> None:
    """Add the settled keys, and every other column whose name and values point at a table."""
    for name, entity in schema.tables.items():
        columns = [c for c in entity.columns if len(entity.columns) <= _WIDEST or is_key_name(c)]
        found = [
            settled[name, column] if (name, column) in settled else _find(schema, ids, entity, column)
            for column in dict.fromkeys([*columns, *(c for table, c in settled if table == name)])
        ]
        keys = [key for key in found if key is not None]
        ends = entity.ends
        schema.keys += sorted(keys, key=lambda key: ends.index(key.column) if key.column in ends else 2)


def _find(schema: Schema, ids: Mapping[str, str], entity: Entity, column: str) -> Key | None:
    if is_unnamed(column) or not _holds_names(entity, column) or not len(sample := entity.sample(column)):
        return None
    values, doubted = pc.unique(sample), None
    for sureness, parent in sorted(_candidates(schema, ids, entity, column, values), key=lambda c: -c[0]):
        other = schema.entities[parent]
        known = other.numbered(ids[parent])[0]
        hits = int((locate(known, values) >= 0).sum())
        share = hits / len(values)
        if sureness >= 2:  # an extract may lack most of the parents, but not most of both sides
            fits = share >= 0.5 or hits >= len(known) / 2
        else:
            fits = share >= 0.9 if sureness else share >= 0.8 and hits >= min(len(known) / 2, 20)
        if fits and (sureness != 1 or is_key_name(column) or _spans(values, known)):
            return Key(entity.name, column, parent, ids[parent])
        if sureness >= 3 and is_key_name(column) and doubted is None:
            doubted = (
                f"{entity.name}.{column} is not taken as a key: only {share:.0%} of its values "
                f"({examples(values)}) are in {parent}.{ids[parent]} ({examples(known)}); write them the "
                "same way in both"
            ) + f", or insist with {option('key', f'{entity.name}.{column}={parent}')}" * bool(hits)
    schema.notes += [doubted] if doubted else []
    return None


def _holds_names(entity: Entity, column: str) -> bool:
    """Text or whole numbers."""
    role = entity.role(column).role
    if entity.role(column).chosen:
        return role == Role.LINK
    if role == Role.NUMBER:
        return entity.typed_sample(column).dtype.kind in "iu" or is_key_name(column)
    return role not in (Role.DATE, Role.TOKENS, Role.VECTOR)


def _candidates(
    schema: Schema, ids: Mapping[str, str], entity: Entity, column: str, values: Cells
) -> Iterator[tuple[int, str]]:
    """The tables that a column may point at, each with how surely the names say so."""
    is_own_id = ids.get(entity.name) == column
    if is_own_id and (
        naming(column, entity.name) == 3 or (entity.name == schema.root and not subject(column))
    ):
        return
    counts = are_integers(values)
    distinctive = _is_distinctive(values, counts)
    named = any(naming(column, table) >= 2 for table in ids)
    for parent in sorted(ids, key=lambda table: (-naming(column, table), table != schema.root)):
        target = ids[parent]
        if parent == entity.name and is_own_id:
            continue
        if is_own_id and not _is_senior(schema, parent, entity, column):
            continue
        sureness = naming(column, parent)
        if counts and not is_key_name(column) and (sureness < 3 or fold(column).endswith("s")):
            sureness = 0  # items and total_orders count things
        if subject(target) and fold(column) == fold(target):
            sureness = max(sureness, 3 if is_key_name(column) else 2)
        elif (
            subject(target)
            and is_key_name(column)
            and subject(column)[-len(subject(target)) :] == subject(target)
        ):
            sureness = max(sureness, 2)
        elif column in entity.ends and not named and parent != entity.name:
            sureness = max(sureness, 2 * (parent == schema.root), int(not counts))
        elif not named and (has_role(column) or _BY.search(column)) and not fold(column).endswith("s"):
            # manager_id and referred_by point at their own table, if at any.
            is_pointer = is_key_name(column) or _BY.search(column) or not counts
            sureness = max(sureness, int(bool(is_pointer) and parent == entity.name))
        if (
            sureness
            or (distinctive and _is_distinctive(sample := schema.entities[parent].sample(target), counts))
        ) and (sureness or counts == are_integers(sample)):
            yield sureness, parent


def _is_senior(schema: Schema, parent: str, entity: Entity, column: str) -> bool:
    """Of two tables with the same ids, the one that is pointed at: as named, else the root or the larger."""

    def rank(table: str) -> tuple[int, bool, int, str]:
        return naming(column, table), table == schema.root, len(schema.entities[table]), table

    return rank(parent) > rank(entity.name)


def _is_distinctive(values: Cells, counts: bool) -> bool:
    """Whether these values could hardly be another table's ids by chance."""
    if not counts:
        return len(values) > 2
    if len(values) < 20 or not are_integers(values):
        return False
    numbers = np.sort(values.cast(pa.int64()).to_numpy())
    return bool(numbers[len(numbers) // 2] >= 10**6 and np.median(np.diff(numbers)) >= 1000)


def _spans(values: Cells, known: Cells) -> bool:
    """A count or a rating would hold only the first few of many ids."""
    return not are_integers(values) or len(values) >= min(len(known) / 2, 20)
