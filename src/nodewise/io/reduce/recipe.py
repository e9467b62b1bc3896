"""Every choice that was made in reducing some tables, so that a grown source can be read the same way."""

from dataclasses import dataclass

from nodewise.data.columns import Column
from nodewise.errors import InputError
from nodewise.io.reduce.plan import Planned
from nodewise.io.schema.schema import Key, Schema


@dataclass(frozen=True)
class Recipe:
    keys: tuple[Key, ...]
    times: dict[str, str]
    """The time column of each table that has one."""
    plan: tuple[Planned, ...]
    roles: dict[str, dict[str, Column]]
    """By table, of the columns that the plan reads."""
    edge_types: dict[str, str | None]
    """For each table of edges, its column of types."""

    def require_columns(self, schema: Schema) -> None:
        needed = [(key.table, key.column) for key in self.keys] + list(self.times.items())
        needed += [(key.parent, key.parent_column) for key in self.keys if key.origin != "shared"]
        needed += [(table, column) for table, columns in self.roles.items() for column in columns]
        present = schema.columns
        if missing := dict.fromkeys(
            f"{t}.{column}" for t, column in needed if column not in present.get(t, ())
        ):
            raise InputError(f"The data lacks {', '.join(missing)}, which the earlier reading used. Add it.")


def roles_read(schema: Schema, plan: list[Planned]) -> dict[str, dict[str, Column]]:
    roles: dict[str, dict[str, Column]] = {}
    for planned in plan:
        far = schema.entities[planned.path[-1].end]
        for column in filter(None, [*planned.terms, *(one.column for one in planned.aggregates)]):
            roles.setdefault(far.name, {})[column] = far.role(column)
    return roles
