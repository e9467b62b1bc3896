"""The columns of all node tables side by side: the target, the filter and the features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.data.columns import Role, ignored, roles_of
from nodewise.data.features import Features, Matrix, distinct_names
from nodewise.data.values import as_series
from nodewise.errors import InputError, option
from nodewise.io.assemble import given_labels
from nodewise.io.assemble.node_table import Keyed
from nodewise.io.options import Options
from nodewise.io.tables.cells import counted, locate, take
from nodewise.io.tables.conditions import Condition, rows_where
from nodewise.io.tables.names import find_column, fold, match_column
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import typed

_RESULT_COLUMN = r"((label|confidence)(_\d)?|predicted|source|set|accepted|p_.*)"


@dataclass(frozen=True, eq=False)
class Joined:
    """A table, and the node that each of its rows describes."""

    rows: Keyed
    nodes: Array
    not_features: tuple[str, ...] = ()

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
        self._target: str | None = None

    def target(self, ids: Cells, named_elsewhere: list[str]) -> given_labels.LabelColumn | None:
        """The labels in the target column. It may be absent if the label files go by its name."""
        wanted = self._options.target
        if wanted is None:
            return None
        elsewhere = not self._names or match_column(wanted, named_elsewhere) is not None
        if named_elsewhere and elsewhere and match_column(wanted, self._names) is None:
            return None
        self._target = self._find(wanted, "target")
        part, at = self._places[self._target]
        return given_labels.from_column(part.rows, at, ids, self._options, part.nodes)

    def target_values(self) -> "pd.Series[Any] | None":
        if self._target is None:
            return None
        part, at = self._places[self._target]
        return pd.Series(as_series(self._in_order(part, part.rows.table.text(at))), name=self._target)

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
        if (name := self._find(self._options.group, "group")) == self._target:
            raise InputError(
                f"{name!r} is the target, so {option('group')} cannot take it. Name another column."
            )
        return name

    def features(
        self,
        matrices: tuple[Matrix, ...],
        label_name: str,
    ) -> Features:
        reasons = self._set_aside(label_name)
        values = {}
        for name, (part, at) in self._places.items():
            if name != self._target:
                table = part.rows.table
                cells = (
                    table.text(at)
                    if reasons.get(name) == option("ignore")
                    else typed(table, at, self._options)
                )
                values[name] = as_series(self._in_order(part, cells))
        if not values:
            return Features(None, matrices)
        frame = pd.DataFrame(values)
        roles = roles_of(frame)
        for name, reason in reasons.items():
            if name in roles and (roles[name].role != Role.IGNORED or reason == option("ignore")):
                roles[name] = ignored(reason)
        return Features(frame, matrices, roles)

    def _set_aside(self, label_name: str) -> dict[str, str]:
        """Columns that are no features whatever their values, each with the reason."""
        reasons, label = {}, fold(label_name)
        results = {part for part in self._parts if given_labels.is_result(part.rows.table)}
        predicted = [name.removesuffix("predicted") for name in self._names if name.endswith("_predicted")]
        for name, (part, at) in self._places.items():
            own = part.rows.table.names[at]
            prefixes = ["", *predicted] if part in results else predicted
            if own in part.not_features:
                reasons[name] = "not a feature in this format"
            elif any(re.fullmatch(re.escape(prefix) + _RESULT_COLUMN, own) for prefix in prefixes):
                reasons[name] = "an earlier prediction"
            elif label != "label" and fold(own) == label:
                reasons[name] = "named as the target"
            elif own.startswith("__index_level") or (at == 0 and re.fullmatch(r"unnamed[01]", fold(own))):
                reasons[name] = "row numbers"
        ignoring = (name for given in self._options.ignore for name in self._meant(given))
        return reasons | dict.fromkeys(ignoring, option("ignore"))

    def _meant(self, given: str) -> list[str]:
        """The columns that ``ignore`` names: one, several with commas, or those that fit a pattern."""
        if "*" in given and (
            fit := [name for name in self._names if fnmatchcase(name.lower(), given.lower())]
        ):
            return fit
        names = [given] if match_column(given, self._names) is not None else given.split(",")
        return [self._find(name.strip(), "ignore") for name in names]

    def _find(self, name: str, keyword: str) -> str:
        if not self._parts:
            raise InputError(
                f"{option(keyword)} names a node column, but {self._origin} has only edges. "
                f"Give the node table after it. If it is the node table, check the column's name, "
                f"or pass {option('format', 'table')}."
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
