"""What is known about each node, as it was given: a table, matrices, or both."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from nodewise.compute.rows import disk
from nodewise.compute.types import Array
from nodewise.data.arrow import NO_TEXT, Cells
from nodewise.data.columns import Column, Role, as_arrow, roles_of
from nodewise.data.values import (
    Context,
    UnclearDateError,
    as_series,
    interpret,
    required_dates,
    required_numbers,
)
from nodewise.errors import InputError, did_you_mean, option
from nodewise.text.model import TextModel

_log = logging.getLogger("nodewise")


@dataclass(frozen=True, eq=False)
class Matrix:
    """A dense or CSR matrix of numbers, with one row a node."""

    values: Any
    names: tuple[str, ...] | None = None
    block: str = ""
    """The path to the rows that it describes, such as ``authorship > papers``. Empty for a node's own."""
    kind: Literal["given", "aggregates", "terms", "meaning"] = "given"
    """Aggregates and the meanings of texts are dense, with NaN for a gap. Terms are sparse counts."""
    text: str = ""
    """Of meanings: the column that holds the texts, after its path..."""
    text_model: TextModel | None = None
    """...and what made the vectors."""
    names_nodes: bool = False
    """Whether its columns stand for nodes of this very network."""

    @staticmethod
    def of(values: Any) -> "Matrix":
        """A checked copy."""
        values = values if sp.issparse(values) else disk.copied(np.asarray(values))
        if values.ndim == 1:
            values = values.reshape(-1, 1)
        if values.ndim != 2 or values.dtype.kind not in "biuf":
            raise InputError(
                f"Features must be a frame or a matrix of numbers, not {values.dtype} of shape "
                f"{values.shape}. Put text and categories in a pandas.DataFrame."
            )
        if sp.issparse(values):
            values = sp.csr_array(values, copy=True)
            values.sum_duplicates()
        return Matrix(values)


@dataclass(frozen=True, eq=False)
class Features:
    table: pd.DataFrame | None = None
    """Columns as a person would read them, in node order. Ignored ones are kept, for display."""
    matrices: tuple[Matrix, ...] = ()
    columns: Mapping[str, Column] = field(default_factory=dict)
    """The role of each of the table's columns. Worked out from the table unless given."""

    def __post_init__(self) -> None:
        if self.table is not None and not self.columns:
            object.__setattr__(self, "columns", roles_of(self.table))

    @staticmethod
    def of(features: Any, ids: pd.Index, roles: Mapping[str, str] | None = None) -> "Features":
        """A copy of a frame or matrix, in the order of ``ids``. ``roles`` overrides those of some columns."""
        if isinstance(features, pd.Series):
            features = features.to_frame()
        elif type(features).__module__.startswith("polars."):
            features = features.to_pandas()
        if isinstance(features, pd.DataFrame):
            table = _aligned(features, ids).infer_objects()
            table.columns = pd.Index(distinct_names(map(str, features.columns)))
            chosen = {
                _own_name(name, table.columns): Role.chosen(role) for name, role in (roles or {}).items()
            }
            table = _with_plain_types(table, chosen)
            return Features(table, (), roles_of(table, chosen))
        if roles:
            raise InputError("Roles are for the columns of a frame. Give the features as a pandas.DataFrame.")
        if features is None or isinstance(features, Features):
            return Features() if features is None else features
        matrix = Matrix.of(features)
        _check_length(matrix.values.shape[0], ids)
        return Features(matrices=(matrix,) if matrix.values.shape[1] else ())

    def named(self, *roles: Role) -> list[str]:
        """The table's columns that have one of these roles. Sorted, so that their order changes nothing."""
        return sorted(name for name, column in self.columns.items() if column.role in roles)

    def column_named(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        return _own_name(name, list(self.columns))

    @property
    def text_model(self) -> TextModel | None:
        """The sentence model that some of the matrices came from."""
        return next((matrix.text_model for matrix in self.matrices if matrix.text_model), None)

    @property
    def row_count(self) -> int:
        if self.table is not None:
            return len(self.table)
        return int(self.matrices[0].values.shape[0]) if self.matrices else 0

    def take(self, rows: Array | slice) -> "Features":
        """Some nodes' rows. The columns keep their roles."""
        if isinstance(rows, slice) and rows.indices(self.row_count) == (0, self.row_count, 1):
            return self
        table = None if self.table is None else self.table.iloc[rows]
        return Features(table, tuple(replace(m, values=m.values[rows]) for m in self.matrices), self.columns)

    def __bool__(self) -> bool:
        """Whether there is anything to learn from."""
        return bool(self.matrices) or any(
            c.role not in (Role.IGNORED, Role.LINK) for c in self.columns.values()
        )

    def __str__(self) -> str:
        count = len(self.columns) - len(self.named(Role.IGNORED, Role.LINK))
        count += sum(matrix.values.shape[1] for matrix in self.matrices if not matrix.text_model)
        return f"{count:,} feature column{'s' * (count > 1)}" if count else "no features"


def _own_name(name: str, names: Collection[str]) -> str:
    for spell in (str, str.casefold):
        if found := [own for own in names if spell(own) == spell(str(name))]:
            return found[0]
    remedy = did_you_mean(str(name), names) if len(names) else "There is no node table."
    raise InputError(f"There is no column {name!r}. {remedy}")


def in_role(text: Cells, role: Role, context: Context) -> Cells:
    """Trimmed text in the type that a role, which the user chose, calls for."""
    remedy = f"Correct it, or leave out {option('roles', f'{context.name}={role}')}."
    if role == Role.NUMBER:
        return pa.array(required_numbers(text, context, remedy), from_pandas=True)
    return required_dates(text, context, remedy) if role == Role.DATE else text


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] += 1
        distinct.append(name)
    return distinct


def _with_plain_types(table: pd.DataFrame, chosen: Mapping[str, Role]) -> pd.DataFrame:
    """Text that spells numbers or dates, and objects that are such, get types that can be measured."""
    texts = {}
    fitting = {Role.NUMBER: "biuf", Role.DATE: "mM"}
    misfits = {name for name, role in chosen.items() if table[name].dtype.kind not in fitting.get(role, "")}
    for name in table.columns[[kind.kind == "O" or name in misfits for name, kind in table.dtypes.items()]]:
        held = "string" if name in misfits else pd.api.types.infer_dtype(table[name])
        if held == "decimal":
            table[name] = table[name].astype(float)
        elif held in ("date", "datetime"):
            table[name] = pd.to_datetime(table[name], errors="coerce", utc=True).dt.tz_localize(None)
        elif held in ("string", "mixed-integer"):
            text = as_arrow(table[name])
            if not pa.types.is_list(text.type):
                text = pc.utf8_trim_whitespace(text)
                texts[name] = pc.if_else(pc.equal(text, ""), NO_TEXT, text)
    for name, text in texts.items():
        context = Context(
            name,
            lambda rows: (cells[rows] for cells in texts.values()),
            lambda row: f"row {row}",
            lambda note: _log.warning("Note: %s.", note),
        )
        if name in chosen:
            table[name] = as_series(in_role(text, chosen[name], context))
            continue
        try:
            cells = interpret(text, context)
        except UnclearDateError:
            context.note(
                f"{name} stays text, since its dates may have the day or the month first; "
                "convert it with pandas.to_datetime"
            )
        else:
            if cells is not text:
                table[name] = as_series(cells)
    return table


def _check_length(rows: int, ids: pd.Index) -> None:
    if rows != len(ids):
        raise InputError(
            f"The features have {rows:,} rows for {len(ids):,} nodes. "
            "Give one row a node, or a frame that is indexed by the ids."
        )


def _aligned(frame: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    """A copy in node order: by id if the index holds ids, and otherwise by position."""
    index = frame.index.to_flat_index()
    leftover = index.name is None and index.dtype.kind in "iu"  # what pandas numbers rows with
    if not (leftover and index.equals(pd.RangeIndex(len(ids)))):
        same_kind = index.dtype == ids.dtype
        keys, wanted = (index, ids) if same_kind else (index.map(str), ids.map(str))
        shared = wanted.isin(keys).sum()
        whole = shared == min(len(ids), len(index))
        if whole or (shared and not leftover):
            if not keys.is_unique:
                raise InputError(f"The features have two rows for {index[keys.duplicated()][0]!r}. Keep one.")
            return frame.set_axis(keys).reindex(wanted).reset_index(drop=True).copy()
        if not leftover and not ids.equals(pd.RangeIndex(len(ids))):
            raise InputError(
                f"The features' index ({index[0]!r}, ...) holds none of the ids ({ids[0]!r}, ...). "
                "Index the frame by id, or call reset_index(drop=True) if its rows are in node order."
            )
    _check_length(len(frame), ids)
    return frame.reset_index(drop=True).copy()
