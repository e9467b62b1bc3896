"""Words, tokens, categories and mostly-zero columns as sparse rows of unit length."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data.columns import Column, Role, as_arrow

MAX_TERMS = 200_000
"""For one column. The commonest are kept."""


def holders_of(counts: Sparse) -> Array:
    """How many rows have an entry in each column."""
    present = sp.csr_array((np.ones(counts.nnz, np.int32), counts.indices, counts.indptr), counts.shape)
    holders: Array = np.ones(counts.shape[0], np.int32) @ present
    return holders


@dataclass(frozen=True, eq=False)
class Weighting:
    """TF-IDF in which each column is measured against its own mean entry, so that units cancel."""

    inverse_unit: Array
    rarity: Array

    @staticmethod
    def fit(counts: Sparse) -> "Weighting":
        holders = holders_of(counts)
        totals = np.ones(counts.shape[0]) @ counts
        rarity = 1 + np.log((1 + counts.shape[0]) / (1 + holders))
        return Weighting(holders / np.where(totals > 0, totals, 1), rarity.astype(np.float32))

    def transform(self, counts: Sparse) -> Sparse:
        data = self.rarity.take(counts.indices)
        if not ((self.inverse_unit == 1).all() and (counts.data == 1).all()):
            data *= np.log1p((counts.data * self.inverse_unit.take(counts.indices)).astype(np.float32))
        lengths = np.diff(counts.indptr)
        norms = np.sqrt(np.add.reduceat(data * data, counts.indptr[:-1][lengths > 0]))
        data /= np.repeat(np.maximum(norms, 1e-30), lengths[lengths > 0])
        return sp.csr_array((data, counts.indices, counts.indptr), shape=counts.shape)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms of one table column that at least two nodes share."""

    name: str
    column: Column
    terms: Any
    spellings: tuple[str, ...]
    weighting: Weighting

    @staticmethod
    def fit(name: str, column: Column, values: "pd.Series[Any]") -> "Vocabulary":
        rows, spelt, folded = _split(values, column)
        coded = pc.dictionary_encode(folded)
        codes = coded.indices.to_numpy()
        counts = _counts(rows, codes, (len(values), len(coded.dictionary)))
        holders = holders_of(counts)
        alphabetical = pc.sort_indices(coded.dictionary).to_numpy().astype(np.intp)
        kept = alphabetical[np.argsort(-holders[alphabetical], kind="stable")][:MAX_TERMS]
        kept = kept[holders[kept] > 1]
        example = np.empty(counts.shape[1], np.intp)
        example[codes[::-1]] = np.arange(len(codes))[::-1]
        spellings = tuple(spelt.take(example[kept]).to_pylist())
        return Vocabulary(
            name, column, coded.dictionary.take(kept), spellings, Weighting.fit(counts[:, kept])
        )

    @property
    def names(self) -> tuple[str, ...]:
        joint = "=" if self.column.role == Role.CATEGORY else ": "
        return tuple(f"{self.name}{joint}{term}" for term in self.spellings)

    def transform(self, values: "pd.Series[Any]") -> Sparse:
        rows, _, folded = _split(values, self.column)
        codes = pc.index_in(folded, self.terms).fill_null(-1).to_numpy()
        known = codes >= 0
        return self.weighting.transform(_counts(rows[known], codes[known], (len(values), len(self.terms))))


def _counts(rows: Array, codes: Array, shape: tuple[int, int]) -> Sparse:
    places = (rows.astype(np.int32), codes.astype(np.int32))
    return sp.csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def _folded(text: Any) -> Any:
    return pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))


def _split(values: "pd.Series[Any]", column: Column) -> tuple[Array, Any, Any]:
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
