"""What each column of a node table is good for, judged from its own values and never from labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.codes import Named, named_as, shaped_as_codes
from nodewise.data.spelling import Spellings
from nodewise.errors import InputError, did_you_mean, option

LISTS = (list, tuple, set, frozenset, np.ndarray)
_JUDGED_ROWS = 20_000
_NAMED_AS_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|index|key)($|\W)|^unnamed)|[a-z](Id|ID)$")
_LAYOUT = {"x", "y", "z", "r", "g", "b", "size", "color", "colour"}
_COLOUR_CODE = r"(?i)#[\da-f]{3,8}$|(rgb|hsl)a?\(|\W?\d+, ?\d+, ?\d+"


class Role(StrEnum):
    NUMBER = "number"
    DATE = "date"
    CATEGORY = "category"
    TEXT = "text"
    TOKENS = "tokens"
    VECTOR = "vector"
    LINK = "link"
    """Its values join rows, and are no feature themselves."""
    IGNORED = "ignored"

    @staticmethod
    def chosen(word: str) -> "Role":
        """The role that a user asks for."""
        choices = [role.value for role in Role if role not in (Role.VECTOR, Role.IGNORED)]
        if (folded := str(word).strip().lower()) not in choices:
            raise InputError(f"{option('roles')} has no role {word!r}. {did_you_mean(folded, choices)}")
        return Role(folded)


DTYPE_KINDS = {Role.NUMBER: "biufm", Role.DATE: "mM"}
"""The kinds of NumPy type that a column with such a role may have."""


@dataclass(frozen=True)
class Column:
    role: Role
    reason: str = ""
    """Why it is ignored."""
    separator: str = ""
    """What stands between the tokens of one cell."""
    case_matters: bool = False
    """Whether categories such as the genotypes AA, Aa and aa differ by their case alone."""
    chosen: bool = False
    """Whether the user gave the role."""

    def __str__(self) -> str:
        return f"{self.role} ({self.reason})" if self.reason else str(self.role)


def ignored(reason: str) -> Column:
    return Column(Role.IGNORED, reason)


def sample_rows(count: int, limit: int) -> Array | slice:
    """At most ``limit`` ascending positions, always the same ones."""
    if count <= limit:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(count, limit, replace=False))


def as_arrow(values: "pd.Series[Any]") -> Any:
    """One Arrow array of text, or of lists of text. Missing values are null."""
    if values.dtype == object:
        if any(isinstance(cell, LISTS) for cell in values):
            return pa.array([_as_tokens(cell) for cell in values], pa.list_(pa.large_string()))
    elif isinstance(values.dtype, pd.ArrowDtype) and hasattr(values.dtype.pyarrow_dtype, "value_field"):
        return as_arrow(values.astype(object))
    if values.dtype.kind == "f":  # whole numbers with gaps must be spelt like those without
        values = values.astype("str").str.removesuffix(".0")
    array = pa.array(values.astype("str"), pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _as_tokens(cell: Any) -> list[str] | None:
    if isinstance(cell, LISTS):
        return [str(token) for token in cell]
    return None if pd.isna(cell) else [str(cell)]


def layout_columns(table: pd.DataFrame) -> list[str]:
    """The columns that a drawing program added. Only its colours tell them from measurements."""
    folded = {name.casefold(): name for name in table.columns.tolist()}
    colours = (table[folded[name]].dropna().head(50) for name in ("color", "colour") if name in folded)
    drawn = {"x", "y"} <= set(folded) and (
        {"r", "g", "b"} <= set(folded)
        or any(cells.astype(str).str.match(_COLOUR_CODE).all() for cells in colours)
    )
    return [name for name in table.columns if name.casefold() in _LAYOUT] if drawn else []


def roles_of(table: pd.DataFrame, chosen: Mapping[str, Role] | None = None) -> dict[str, Column]:
    """The role of every column, found or ``chosen``. A sample of the rows gives the same answer as a rule."""
    layout = layout_columns(table)
    roles = dict.fromkeys(layout, ignored("layout"))
    # A bag of words has thousands of 0/1 columns, which are quicker to judge together.
    small = table.select_dtypes([np.int8, np.uint8]).drop(columns=layout, errors="ignore")
    if len(small.columns) > 100 and len(table):
        values = small.to_numpy()
        varies = values.min(axis=0) < values.max(axis=0)
        roles |= dict.fromkeys(small.columns[varies], Column(Role.NUMBER))
    roles |= {name: _as_chosen(name, table[name], role) for name, role in (chosen or {}).items()}
    return {name: roles.get(name) or role_of(name, table[name]) for name in table.columns.tolist()}


def _as_chosen(name: str, values: "pd.Series[Any]", role: Role) -> Column:
    filled = values.dropna()
    if not len(filled):
        return ignored("empty")
    column = Column(role)
    cells = as_arrow(filled.iloc[sample_rows(len(filled), _JUDGED_ROWS)])
    if pa.types.is_list(cells.type):
        if role != Role.TOKENS:
            raise InputError(f"{name!r} holds lists, so its role can only be tokens.")
    elif role == Role.CATEGORY:
        column = _categories(cells)
    elif role == Role.TOKENS:
        marks = (mark for mark in "|;, " if pc.any(pc.match_substring(cells, mark)).as_py())
        column = Column(role, separator=_token_separator(pc.unique(cells)) or next(marks, ";"))
    return replace(column, chosen=True)


def role_of(name: str, values: "pd.Series[Any]") -> Column:
    if values.dtype.kind in "biuf":
        return _role_of_numbers(name, values)
    if values.dtype.kind in "mM":
        return Column(Role.DATE) if values.nunique() > 1 else ignored("constant")
    filled = values.dropna()
    if values.dtype == object and len(filled) and isinstance(filled.iloc[0], bytes):
        return ignored("binary data")
    if len(filled) and all(_is_vector(cell, filled.iloc[0]) for cell in filled.iloc[:_JUDGED_ROWS]):
        return Column(Role.VECTOR)
    cells = as_arrow(filled.iloc[sample_rows(len(filled), _JUDGED_ROWS)])
    if not len(cells):
        return ignored("empty")
    if pa.types.is_list(cells.type):
        return Column(Role.TOKENS)
    distinct = pc.unique(cells)
    if len(distinct) == 1 and len(filled) in (1, len(values)):
        return ignored("constant")
    if isinstance(values.dtype, pd.CategoricalDtype) and len(distinct) < len(cells):
        return _categories(cells)
    if separator := _token_separator(distinct):
        return Column(Role.TOKENS, separator=separator)
    words = pc.mean(pc.count_substring_regex(distinct, r"\p{Han}|[^\s\p{Han}]+")).as_py()
    if words >= 1.5 and len(distinct) > len(cells) * (0.05 if words >= 5 else 0.5):
        return Column(Role.TEXT)
    return ignored("identifier") if len(distinct) > 0.95 * len(cells) else _categories(cells)


def _categories(cells: Any) -> Column:
    texts, counts = pc.value_counts(cells).flatten()
    if len(pc.unique(pc.utf8_lower(texts))) == len(texts):
        return Column(Role.CATEGORY)
    return Column(
        Role.CATEGORY, case_matters=bool(Spellings.of(texts.to_pylist(), counts.to_numpy()).doubtful)
    )


def _is_vector(cell: Any, like: Any) -> bool:
    """Lists of fractions, all of one length, are an embedding and not tokens."""
    if not isinstance(cell, list | tuple | np.ndarray):
        return False
    return 0 < len(cell) == len(like) and isinstance(cell[0], float | np.floating)


def _role_of_numbers(name: str, values: "pd.Series[Any]") -> Column:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind == "i":
        numbers = values.to_numpy()
    else:
        numbers = values.to_numpy(np.float64, na_value=np.nan)
        numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return ignored("empty")
    lowest, highest = numbers.min().item(), numbers.max().item()
    if lowest == highest:
        # A tick-box column: one value where it applies, and blank elsewhere.
        return Column(Role.CATEGORY) if 1 < len(numbers) < len(values) else ignored("constant")
    counts_rows = len(numbers) >= 20 and lowest in (0, 1) and highest - lowest == len(numbers) - 1
    named, named_as_id = named_as(name), bool(_NAMED_AS_ID.search(name))
    may_be_codes = named == Named.CODE or (named != Named.QUANTITY and lowest >= 10_000)
    if (counts_rows or named_as_id or may_be_codes) and (numbers == np.round(numbers)).all():
        distinct = np.unique(numbers)
        if (counts_rows or named_as_id or named == Named.CODE) and len(distinct) > 0.95 * len(numbers):
            return ignored("identifier")
        if named_as_id and not counts_rows and not name.casefold().endswith("index"):
            return Column(Role.CATEGORY)  # such as store_id, whose order means nothing
        if may_be_codes and (named == Named.CODE or shaped_as_codes(distinct, len(numbers))):
            return Column(Role.CATEGORY)
    return Column(Role.NUMBER)


def _token_separator(distinct: Any) -> str:
    """The mark that cuts cells into short parts that recur, unlike the clauses of a sentence."""
    if pc.all(pc.match_substring_regex(distinct, r"^\[.*\]$")).as_py():
        return ","
    for mark in "|;,":
        if pc.mean(pc.match_substring(distinct, mark)).as_py() >= 0.3:
            parts = pc.utf8_trim_whitespace(pc.list_flatten(pc.split_pattern(distinct, mark)))
            short = pc.mean(pc.count_substring(parts, " ")).as_py() < 1.5
            if short and len(pc.unique(parts)) <= 0.7 * len(parts):
                return mark
    return ""
