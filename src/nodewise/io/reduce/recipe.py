"""Every choice that was made in reducing some tables, so that a grown source can be read the same way."""

from dataclasses import dataclass

from nodewise.data.columns import DTYPE_KINDS, Column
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
        looked_up = (key for key in self.keys if key.origin != "shared" and key not in schema.known_pointers)
        needed += [(key.parent, key.parent_column) for key in looked_up]
        needed += [(table, column) for table, columns in self.roles.items() for column in columns]
        present = schema.columns
        if missing := dict.fromkeys(
            f"{t}.{column}" for t, column in needed if column not in present.get(t, ())
        ):
            them = "it" if len(missing) == 1 else "them"
            raise InputError(f"The data lacks {', '.join(missing)}, which the model uses. Add {them}.")

    def require_types(self, schema: Schema) -> None:
        """Words in a column of numbers or dates would quietly become gaps."""
        for table, roles in self.roles.items():
            entity = schema.entities[table]
            for column, read_as in roles.items():
                if not (kinds := DTYPE_KINDS.get(read_as.role)) or not len(entity.sample(column)):
                    continue
                if entity.typed_sample(column).dtype.kind not in kinds:
                    raise InputError(
                        f"The column {table}.{column} held {read_as.role}s when the model was fitted, and "
                        "now holds something else. Correct it, or fit again."
                    )


def roles_read(schema: Schema, plan: list[Planned]) -> dict[str, dict[str, Column]]:
    roles: dict[str, dict[str, Column]] = {}
    for planned in plan:
        far = schema.entities[planned.path[-1].end]
        for column in filter(None, [*planned.terms, *(one.column for one in planned.aggregates)]):
            roles.setdefault(far.name, {})[column] = far.role(column)
    return roles
