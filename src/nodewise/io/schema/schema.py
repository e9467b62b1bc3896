"""Tables and their keys."""

from dataclasses import dataclass, field

from nodewise.compute.types import Array
from nodewise.io.schema.entity import Entity, follow


@dataclass(frozen=True)
class Key:
    """A column that points at rows of another table, or at the values that its rows share."""

    table: str
    column: str
    parent: str
    parent_column: str
    origin: str = field(default="found", compare=False)
    """``declared``, ``given``, ``found``, or ``shared`` if the parent is no table but the values."""

    def __str__(self) -> str:
        return f"{self.table}.{self.column}"


@dataclass(eq=False)
class Schema:
    root: str
    """The table whose rows are the nodes, in their order."""
    entities: dict[str, Entity]
    keys: list[Key] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    known_pointers: dict[Key, Array] = field(default_factory=dict)

    @property
    def tables(self) -> dict[str, Entity]:
        """The user's own tables, and the root."""
        return {name: e for name, e in self.entities.items() if not e.is_values or name == self.root}

    @property
    def columns(self) -> dict[str, list[str]]:
        return {name: list(entity.table.names) for name, entity in self.tables.items()}

    def pointers(self, key: Key) -> Array:
        """For each row of the key's table, the parent's row, or -1."""
        if key not in self.known_pointers:
            distinct, codes = self.entities[key.table].numbered(key.column)
            rows = self.entities[key.parent].rows_of(distinct, key.parent_column)
            self.known_pointers[key] = follow(rows, codes)
        return self.known_pointers[key]

    def keep_rows(self, table: str, rows: Array) -> Entity:
        whole = self.entities[table]
        chosen = {column: role for column, role in whole.roles.items() if role.chosen}
        part = self.entities[table] = Entity(table, whole.table.take(rows), whole.options, chosen)
        part.unused = whole.unused
        for key in (*self.keys_from(table), *self.keys_to(table)):
            self.known_pointers.pop(key, None)
        return part

    def keys_from(self, table: str) -> list[Key]:
        return [key for key in self.keys if key.table == table]

    def keys_to(self, table: str) -> list[Key]:
        return [key for key in self.keys if key.parent == table]

    def key_columns(self, table: str) -> set[str]:
        return {key.column for key in self.keys_from(table)} | {k.parent_column for k in self.keys_to(table)}

    def ends(self, table: str) -> list[Key]:
        """The two keys of a table whose rows are edges between the nodes; otherwise none."""
        keys = [key for key in self.keys_from(table) if key.parent == self.root]
        return keys[:2] if len(keys) > 1 and table != self.root else []

    def joined(self) -> set[str]:
        """The tables that keys connect to the root."""
        found = {self.root}
        while (
            more := {t for k in self.keys if {k.table, k.parent} & found for t in (k.table, k.parent)} - found
        ):
            found |= more
        return found
