"""The words, tokens or categories in a column's cells."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data.columns import Column, Role, as_arrow


def count_pairs(rows: Array, codes: Array, shape: tuple[int, int]) -> Sparse:
    places = (rows.astype(np.int32), codes.astype(np.int32))
    return sp.csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def _folded(text: Any) -> Any:
    return pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))


class Terms(NamedTuple):
    """Every use of a term in a column, and the distinct terms in the order of their first use."""

    rows: Array
    codes: Array
    folded: Any
    """In lower case, unless case matters."""
    spellings: Any
    """As first written."""


def split_terms(values: "pd.Series[Any]", column: Column) -> Terms:
    # Cells are first cut cheaply into pieces, so that the costly rules see each distinct piece only once.
    cells, is_text = as_arrow(values), column.role == Role.TEXT
    if is_text:
        cells = pc.ascii_split_whitespace(cells)
    elif column.separator:
        cells = pc.split_pattern(cells, column.separator)
    is_list = hasattr(cells, "flatten")
    rows, pieces = _flattened(cells) if is_list else (np.arange(len(cells)), cells.fill_null(""))
    pieces = pc.dictionary_encode(pieces)
    distinct, owners = pieces.dictionary, np.arange(len(pieces.dictionary))
    if is_text:
        owners, terms = _flattened(_words(distinct))
    elif is_list:
        terms = pc.utf8_trim(distinct, " []'\"")
    else:
        terms = pc.utf8_rtrim(pc.utf8_trim_whitespace(distinct), ".")
    filled = pc.not_equal(terms, "")
    owners, terms = owners[filled.to_numpy(zero_copy_only=False)], terms.filter(filled)
    coded = pc.dictionary_encode(terms if is_text or column.case_matters else _folded(terms))
    by_piece = pa.LargeListArray.from_arrays(
        np.searchsorted(owners, np.arange(len(distinct) + 1)), coded.indices
    )
    uses, codes = _flattened(by_piece.take(pieces.indices))
    first = np.unique(coded.indices.to_numpy(), return_index=True)[1]
    return Terms(rows[uses], codes.to_numpy(), coded.dictionary, terms.take(first))


def _words(texts: Any) -> Any:
    # Chinese is written without spaces, so each character counts as a word.
    spaced = pc.replace_substring_regex(_folded(texts), r"\p{Han}", r" \0 ")
    return pc.split_pattern_regex(spaced, r"[^\pL\pN\pM]+")


def _flattened(lists: Any) -> tuple[Array, Any]:
    """The list that each item is in, and the items."""
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    return np.repeat(np.arange(len(lists), dtype=np.int32), lengths), lists.flatten()
