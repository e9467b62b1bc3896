"""The columns of all node tables side by side: the target, the filter and the features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.data.columns import Role, ignored, roles_of
from nodewise.data.features import Features, Matrix, distinct_names
from nodewise.data.values import as_series
from nodewise.errors import InputError, MissingColumnError, option
from nodewise.io.assemble import label_columns
from nodewise.io.assemble.node_table import Keyed
from nodewise.io.options import Options
from nodewise.io.tables.cells import counted, locate, take
from nodewise.io.tables.conditions import Condition, rows_where
from nodewise.io.tables.names import find_column, fold, match_column
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import typed

_LAYOUT = "layout"
_RESULT_COLUMN = r"((label|confidence)(_\d)?|predicted|source|set|accepted|low|high|p_.*)( \(\d+\))?"


@dataclass(frozen=True, eq=False)
class Joined:
    """A table, and the node that each of its rows describes."""

    rows: Keyed
    nodes: Array
    not_features: tuple[str, ...] = ()
    is_layout: bool = False

    @staticmethod
    def by_id(rows: Keyed, ids: Cells) -> "Joined":
        nodes = locate(rows.ids, ids)
        kept = np.flatnonzero(nodes >= 0)
        if len(kept) < len(nodes):
            rows.table.note(f"left out {counted(len(nodes) - len(kept), 'row')} for ids not in the network")
            rows = Keyed(rows.table.take(kept), rows.ids.take(kept))
        return Joined(rows, nodes[kept])


class NodeColumns:
    def __init__(self, parts: Sequence[Joined], count: int, graph_origin: str, options: Options) -> None:
        self._count, self._options, self._parts = count, options, parts
        self._origin = parts[0].rows.table.origin if parts else graph_origin
        places = [(part, at) for part in parts for at in range(len(part.rows.table.names))]
        self._names = distinct_names(part.rows.table.names[at] for part, at in places)
        self._places = dict(zip(self._names, places, strict=True))
        self._rows: dict[Joined, Array | None] = {}
        for part in parts:
            rows = np.full(count, -1)
            rows[part.nodes] = np.arange(len(part.nodes))
            self._rows[part] = None if np.array_equal(part.nodes, np.arange(count)) else rows
        self._targets: list[str] = []

    def target(self, ids: Cells, named_elsewhere: list[str]) -> label_columns.LabelColumn | None:
        """The labels in the target columns. Those may be absent if the label files go by their names."""
        if not (wanted := self._options.targets):
            return None
        elsewhere = not self._names or len(wanted) > 1 or match_column(wanted[0], named_elsewhere) is not None
        if named_elsewhere and elsewhere and all(match_column(name, self._names) is None for name in wanted):
            return None
        self._targets = list(dict.fromkeys(self._find(name, "target") for name in wanted))
        parts, columns = zip(*(self._places[name] for name in self._targets), strict=True)
        if len(set(parts)) > 1:
            raise InputError(
                f"The targets {', '.join(self._targets)} are in different tables. Put them in one."
            )
        return label_columns.from_columns(parts[0].rows, columns, ids, self._options, parts[0].nodes)

    def target_values(self) -> "tuple[pd.Series[Any], ...]":
        return tuple(
            pd.Series(as_series(self._in_order(part, part.rows.table.text(at))), name=name)
            for name, (part, at) in self._places.items()
            if name in self._targets
        )

    def names_in(self, *tables: Table | None) -> frozenset[str]:
        return frozenset(name for name, (part, _) in self._places.items() if part.rows.table in tables)

    def as_table(self, ids: Cells, listed: Keyed | None) -> Table:
        """The ids and then every column but the targets, as they were read, in node order."""
        names = [name for name in self._names if name not in self._targets]
        columns = [
            self._in_order(part, part.rows.table.columns[at])
            for part, at in map(self._places.__getitem__, names)
        ]
        own = listed.id_name if listed and listed.id_name and listed.id_name not in names else "(id)"
        base = (
            listed.table
            if listed and len(listed.table) == len(ids)
            else Table.of(self._origin, {}, len(ids), unit="node")
        )
        return replace(base, names=[own, *names], columns=[ids, *columns])

    def only(self) -> Array | None:
        if not self._options.only:
            return None
        names = {
            self._find(Condition.parse(text, self._names, "only").column, "only")
            for text in self._options.only
        }
        columns = {
            name: self._in_order(part, part.rows.table.text(at))
            for name, (part, at) in self._places.items()
            if name in names
        }
        table = Table.of(
            self._origin, columns, self._count, separator=self._parts[0].rows.table.separator, unit="node"
        )
        return rows_where(table, self._options.only, "only", self._options)

    def group(self) -> str | None:
        """The name of the column of groups, which stays in the table whatever its role."""
        if self._options.group is None:
            return None
        if (name := self._find(self._options.group, "group")) in self._targets:
            raise InputError(
                f"{name!r} is the target, so {option('group')} cannot take it. Name another column."
            )
        return name

    def features(
        self,
        matrices: tuple[Matrix, ...],
        label_name: str,
    ) -> Features:
        chosen = self._chosen_roles()
        reasons = {
            name: reason
            for name, reason in self._set_aside(label_name).items()
            if name not in chosen or reason == option("ignore")
        }
        values = {}
        for name, (part, at) in self._places.items():
            if name not in self._targets:
                table = part.rows.table
                cells = (
                    table.text(at)
                    if reasons.get(name) == option("ignore")
                    else typed(table, at, self._options, chosen.get(name))
                )
                values[name] = as_series(self._in_order(part, cells))
        if not values:
            return Features(None, matrices)
        frame = pd.DataFrame(values)
        # A graph file's colours must not make a table's own x and y pass for a layout.
        drawn = {name: ignored(_LAYOUT) for name in values if reasons.get(name) == _LAYOUT}
        wished = {name: role for name, role in chosen.items() if name not in reasons}
        roles = roles_of(frame.drop(columns=list(drawn)), wished)
        roles = {name: drawn.get(name) or roles[name] for name in values}
        for name, reason in reasons.items():
            if name in roles and (roles[name].role != Role.IGNORED or reason == option("ignore")):
                roles[name] = ignored(reason)
        return Features(frame, matrices, roles)

    def _chosen_roles(self) -> dict[str, Role]:
        chosen: dict[str, Role] = {}
        for text in self._options.roles:
            given, _, word = text.rpartition("=")
            if not given.strip():
                raise InputError(
                    f"{option('roles', text)} needs a column and a role, "
                    f"as in {option('roles', 'zip=category')}."
                )
            role = Role.chosen(word)
            for name in self._meant(given.strip(), "roles"):
                if name in self._targets and "*" not in given:
                    raise InputError(
                        f"{name!r} is the target, so {option('roles')} cannot take it. "
                        f"See {option('as_classes', True)} and {option('multi_label', True)}."
                    )
                if chosen.setdefault(name, role) != role:
                    raise InputError(f"{name!r} cannot be both {chosen[name]} and {role}. Keep one role.")
        return {name: role for name, role in chosen.items() if name not in self._targets}

    def _set_aside(self, label_name: str) -> dict[str, str]:
        """Columns that are no features whatever their values, each with the reason."""
        reasons, labels = {}, {fold(name) for name in (label_name, *self._targets)} - {"label"}
        results = {part for part in self._parts if label_columns.is_result(part.rows.table)}
        predicted = [name.removesuffix("predicted") for name in self._names if name.endswith("_predicted")]
        for name, (part, at) in self._places.items():
            own = part.rows.table.names[at]
            prefixes = ["", *predicted] if part in results else predicted
            if part.is_layout:
                reasons[name] = _LAYOUT
            elif own in part.not_features:
                reasons[name] = "not a feature in this format"
            elif any(re.fullmatch(re.escape(prefix) + _RESULT_COLUMN, own) for prefix in prefixes):
                reasons[name] = "an earlier prediction"
            elif fold(own) in labels:
                reasons[name] = "named as the target"
            elif own.startswith("__index_level") or (at == 0 and re.fullmatch(r"unnamed[01]", fold(own))):
                reasons[name] = "row numbers"
        ignoring = (name for given in self._options.ignore for name in self._meant(given, "ignore"))
        return reasons | dict.fromkeys(ignoring, option("ignore"))

    def _meant(self, given: str, keyword: str) -> list[str]:
        """The columns that an option names: one, several with commas, or those that fit a pattern."""
        if "*" in given and (
            fit := [name for name in self._names if fnmatchcase(name.lower(), given.lower())]
        ):
            return fit
        names = [given] if match_column(given, self._names) is not None else given.split(",")
        return [self._find(name.strip(), keyword) for name in names]

    def _find(self, name: str, keyword: str) -> str:
        if not self._parts:
            raise MissingColumnError(
                f"{option(keyword)} names a node column, but {self._origin} has only edges. "
                f"Give the node table after it. If it is the node table, check the column's name, "
                f"or pass {option('format', 'table')}.",
                keyword,
                name,
            )
        first = self._parts[0].rows
        if (name := first.table.resolve(name)) == first.id_name and name not in self._names:
            raise InputError(
                f"{self._origin}: {name!r} holds the ids, so {option(keyword)} cannot take it. "
                f"Name another column."
            )
        return self._names[find_column(name, self._names, self._origin, keyword)]

    def _in_order(self, part: Joined, cells: Cells) -> Cells:
        rows = self._rows[part]
        return cells if rows is None else take(cells, rows)
