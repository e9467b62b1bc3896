"""Columns whose values several rows share, such as a device or a director.

Each gets a parent that holds nothing but the distinct values, and is then a key like any other.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.arrow import Cells
from nodewise.data.columns import Role
from nodewise.io.graphs.end_names import names_nodes
from nodewise.io.schema.entity import Entity
from nodewise.io.schema.names import is_key_name, subject, words
from nodewise.io.schema.schema import Key, Schema
from nodewise.io.tables.cells import group, locate
from nodewise.io.tables.names import fold
from nodewise.io.tables.table import Table

Place = tuple[str, str]
"""A table and a column."""

_FEWEST_NAMED, _FEWEST_UNNAMED = 20, 200
"""With fewer distinct values a column is just a category, whether or not its name speaks of things."""
_OWN_NAMES = {"name", "surname", "firstname", "lastname", "forename", "title"}
"""Namesakes have nothing in common."""
_MOST_FOUND = 8
"""In one table."""


def shared_columns(schema: Schema, denied: Collection[Place]) -> list[Place]:
    """The columns that link their rows, though they point at no table."""
    found = []
    for name, entity in schema.tables.items():
        taken = schema.key_columns(name) | {column for table, column in denied if table == name}
        columns = [column for column in entity.columns if column not in taken]
        found += [(name, column) for column in columns if _links(entity, column)][:_MOST_FOUND]
    return found


def _links(entity: Entity, column: str) -> bool:
    role = entity.role(column)
    if role.chosen or (role.role not in (Role.CATEGORY, Role.TEXT) and role.reason != "identifier"):
        return False
    sample = entity.sample(column)
    named = is_key_name(column) or names_nodes(column) or names_nodes(" ".join(words(column)[:1]))
    if not named and _OWN_NAMES & set(words(column)):
        return False
    if not len(sample) or pc.mean(pc.count_substring(sample, " ")).as_py() > (6 if named else 2):
        return False
    # A sample of a long table would miss values that only a few rows share.
    if len(pc.unique(sample)) == len(sample) and len(entity) > 100 * len(sample):
        return False
    distinct, codes = entity.numbered(column)
    holders = np.bincount(codes[codes >= 0], minlength=1)
    sharing = holders[holders > 1].sum() / holders.sum()
    return bool(
        len(distinct) >= (_FEWEST_NAMED if named else _FEWEST_UNNAMED) and sharing >= (0.02 if named else 0.2)
    )


def kin_of(place: Place, others: Iterable[Place], entities: dict[str, Entity]) -> list[Place]:
    """The columns that hold the same kind of thing: actor_1 and actor_2, or sender and receiver."""
    ends = [(place[0], column) for column in entities[place[0]].ends]
    found = [place]
    for other in others:
        same_name = bool(subject(place[1])) and subject(other[1]) == subject(place[1])
        if other != place and (same_name or {place, other} <= set(ends)):
            own, theirs = (entities[table].numbered(column)[0] for table, column in (place, other))
            found += [other] * bool(
                (locate(own, theirs) >= 0).sum() >= max(1, 0.05 * min(len(own), len(theirs)))
            )
    return found


def distinct_values(places: Iterable[Place], entities: dict[str, Entity]) -> Cells:
    parts = [entities[table].numbered(column)[0].cast(pa.string()) for table, column in places]
    values = pa.concat_arrays(parts)
    return values if len(parts) == 1 else values.take(group(values)[1])


def shared_keys(schema: Schema, places: list[Place]) -> list[Key]:
    keys: list[Key] = []
    taken = set(schema.entities)
    while places:
        kin = kin_of(places[0], places, schema.entities)
        name = kin[0][1]
        if len({fold(column) for _, column in kin}) > 1:
            plain = {re.sub(r"[\W_]?\d+", "", column) for _, column in kin}
            name = plain.pop() if len(plain) == 1 else " or ".join(dict.fromkeys(c for _, c in kin))
        name = f"{kin[0][0]}.{name}" if name in taken else name
        taken.add(name)
        keys += [Key(table, column, name, name, "shared") for table, column in kin]
        places = [place for place in places if place not in kin]
    return keys


def add_shared(schema: Schema, keys: list[Key]) -> None:
    """Add these keys, with a parent for each kind of value."""
    places = defaultdict(list)
    for key in keys:
        places[key.parent].append((key.table, key.column))
    for name, columns in places.items():
        values = distinct_values(columns, schema.entities)
        table = Table.of(name, {name: values}, len(values))
        schema.entities[name] = Entity(name, table, schema.entities[schema.root].options, is_values=True)
    schema.keys += keys
