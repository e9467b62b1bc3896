"""One table among several, whose columns are typed and numbered only when they are needed."""

import functools
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, mask_of, whole
from nodewise.data.columns import Column, Role, ignored, role_of, roles_of, sample_rows
from nodewise.data.values import GAPS, as_series
from nodewise.errors import InputError
from nodewise.io.options import Options
from nodewise.io.tables.cells import is_text, locate
from nodewise.io.tables.factorise import number_ids
from nodewise.io.tables.names import named_ends
from nodewise.io.tables.read import ROW_LABELS
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import typed

UNCLEAR = "can be read in two ways"
_JUDGED_ROWS = 20_000
_FLOAT_SPELLING = r"^(-?\d+)\.0$"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Entity:
    """A named table.

    Args:
        name: what the user calls it.
        table: its cells.
        options: how they are read.
        roles: of the columns whose role is settled.
        is_values: whether it stands for the distinct values of a column, and is no table of the user's.
    """

    def __init__(
        self,
        name: str,
        table: Table,
        options: Options,
        roles: Mapping[str, Column] | None = None,
        is_values: bool = False,
    ) -> None:
        self.name, self.table, self.options, self.is_values = name, table, options, is_values
        self.roles = dict(roles or {})
        self.unused = {ROW_LABELS}
        """Columns that may serve neither as keys nor as features."""
        self._samples: dict[str, Cells] = {}
        self._numbered: dict[str, tuple[Cells, Array]] = {}

    def __len__(self) -> int:
        return len(self.table)

    @property
    def columns(self) -> list[str]:
        return [name for name in self.table.names if name not in self.unused]

    @functools.cached_property
    def ends(self) -> list[str]:
        """The columns that are named as the two ends of an edge, if any."""
        return [self.table.names[at] for at in named_ends(self.table.names[:100]) or ()]

    def cells(self, column: str) -> Cells:
        return self.table.columns[self.table.names.index(column)]

    def sample(self, column: str) -> Cells:
        """The filled cells of some rows, as ids."""
        if column not in self._samples:
            cells = self.cells(column)
            nested = pa.types.is_nested(cells.type)
            text = pa.array([], pa.string()) if nested else self._some.text(self._some.names.index(column))
            self._samples[column] = _as_ids(text).drop_null()
        return self._samples[column]

    @property
    def sampled_rows(self) -> Array | slice:
        return sample_rows(len(self), _JUDGED_ROWS)

    @functools.cached_property
    def _some(self) -> Table:
        return replace(self.table.take(self.sampled_rows), notes=[])

    def holds_dates(self, column: str) -> bool:
        return self.typed_sample(column).dtype.kind == "M"

    def typed_sample(self, column: str) -> "pd.Series[float]":
        return pd.Series(
            as_series(typed(self._some, self._some.names.index(column), self.options, self._chosen(column)))
        )

    def role(self, column: str) -> Column:
        if column not in self.roles:
            try:
                self.roles[column] = role_of(column, self.typed_sample(column))
            except InputError as error:  # such as 01/02/2024, which no feature is worth a refusal for
                self.table.notes.append(f"not used: {error}")
                self.roles[column] = ignored(UNCLEAR)
        return self.roles[column]

    def choose(self, column: str, role: Role) -> None:
        cells = typed(self._some, self._some.names.index(column), self.options, role)
        self.roles |= roles_of(pd.DataFrame({column: as_series(cells)}), {column: role})

    def _chosen(self, column: str) -> Role | None:
        return role.role if (role := self.roles.get(column)) and role.chosen else None

    def named(self, *roles: Role) -> list[str]:
        return [column for column in self.columns if self.role(column).role in roles]

    def numbered(self, column: str) -> tuple[Cells, Array]:
        """The distinct values as text, and each row's position among them, or -1 for a gap."""
        if column not in self._numbered:
            distinct, codes = number_ids([self.cells(column)], unescape=bool(self.table.separator))
            ids = pc.dictionary_encode(_as_ids(distinct))
            if len(ids.dictionary) < len(distinct):
                codes = follow(ids.indices.fill_null(-1).to_numpy(), codes)
            self._numbered[column] = ids.dictionary, codes
        return self._numbered[column]

    def rows_of(self, ids: Cells, column: str) -> Array:
        """The first row that has each id in ``column``, or -1."""
        distinct, codes = self.numbered(column)
        first = np.full(len(distinct) + 1, -1, np.int32)
        first[codes[::-1]] = np.arange(len(codes), dtype=np.int32)[::-1]
        return follow(first[:-1], locate(ids, distinct))

    def numbers(self, column: str) -> Array:
        """A column of numbers, or of dates in seconds, with NaN for a gap."""
        cells = _iso_dates(self.cells(column)) or typed(
            self.table, self.table.names.index(column), self.options, self._chosen(column)
        )
        if pa.types.is_timestamp(cells.type) or pa.types.is_duration(cells.type):
            ticks = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit]
            return np.asarray(_floats(cells.cast(pa.int64())) / ticks)
        if is_text(cells) or pa.types.is_dictionary(cells.type):
            return np.asarray(pd.to_numeric(cells.cast(pa.string()).to_pandas(), errors="coerce"), np.float64)
        return _floats(cells)


def follow(pointers: Array, rows: Array, missing: float = -1) -> Array:
    """``pointers[rows]``, with ``missing`` where a row is -1."""
    found: Array = np.append(pointers, np.array(missing, pointers.dtype))[rows]
    return found


def _floats(cells: Cells) -> Array:
    return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _iso_dates(cells: Cells) -> Cells | None:
    """The quick way, for dates as a program writes them."""
    if not (is_text(cells) and len(cells) and _ISO_DATE.match(cells[0].as_py() or "")):
        return None
    try:
        return whole(cells.cast(pa.timestamp("us")))
    except pa.ArrowInvalid:
        return None


def _as_ids(text: Cells) -> Cells:
    """pandas writes 7.0 for 7 in a column with gaps, and among numbers NULL or NA is a gap."""
    gaps = pc.or_(pc.is_in(pc.utf8_lower(text), GAPS), pc.equal(text, ""))
    if (marked := mask_of(gaps)).any():
        # NA is also Namibia, and North America.
        is_code = pc.equal(text, "NA") if pc.max(pc.utf8_length(text)).as_py() == 2 else False
        text = pc.if_else(pc.and_not(pa.array(marked), is_code), None, text)
    if (
        pc.any(pc.ends_with(text, ".0")).as_py()
        and pc.all(pc.match_substring_regex(text, r"^-?\d+(\.0)?$")).as_py()
    ):
        return pc.replace_substring_regex(text, _FLOAT_SPELLING, r"\1")
    return text
