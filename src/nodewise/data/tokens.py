"""The words, tokens or categories in a column's cells."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data.columns import Column, Role, as_arrow


def count_pairs(rows: Array, codes: Array, shape: tuple[int, int]) -> Sparse:
    places = (rows.astype(np.int32), codes.astype(np.int32))
    return sp.csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def _folded(text: Any) -> Any:
    return pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))


def split_terms(values: "pd.Series[Any]", column: Column) -> tuple[Array, Any, Any]:
    """Every term in a column: its row, its spelling, and its spelling in lower case."""
    cells = as_arrow(values)
    if column.role == Role.TEXT:
        cells = _folded(cells)
        # Chinese is written without spaces, so each character counts as a word.
        cells = pc.replace_substring_regex(cells, r"\p{Han}", r" \0 ")
        cells = pc.split_pattern_regex(cells, r"[^\pL\pN\pM]+")
    elif column.separator:
        cells = pc.split_pattern(cells, column.separator)
    if hasattr(cells, "flatten"):
        rows = np.repeat(np.arange(len(cells)), pc.list_value_length(cells).fill_null(0).to_numpy())
        terms = pc.utf8_trim(cells.flatten(), " []'\"")
    else:
        rows, terms = np.arange(len(cells)), pc.utf8_rtrim(pc.utf8_trim_whitespace(cells.fill_null("")), ".")
    filled = pc.not_equal(terms, "")
    terms = terms.filter(filled)
    return (
        rows[filled.to_numpy(zero_copy_only=False)],
        terms,
        terms if column.role == Role.TEXT or column.case_matters else _folded(terms),
    )
