"""Words, tokens, categories and mostly-zero columns as sparse rows of unit length."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data.columns import Column, Role
from nodewise.data.tokens import count_pairs, split_terms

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
        rows, codes, terms, spellings = split_terms(values, column)
        counts = count_pairs(rows, codes, (len(values), len(terms)))
        holders = holders_of(counts)
        alphabetical = pc.sort_indices(terms).to_numpy().astype(np.intp)
        kept = alphabetical[np.argsort(-holders[alphabetical], kind="stable")][:MAX_TERMS]
        kept = kept[holders[kept] > 1]
        spelt = tuple(spellings.take(kept).to_pylist())
        return Vocabulary(name, column, terms.take(kept), spelt, Weighting.fit(counts[:, kept]))

    @property
    def names(self) -> tuple[str, ...]:
        joint = "=" if self.column.role == Role.CATEGORY else ": "
        return tuple(f"{self.name}{joint}{term}" for term in self.spellings)

    def transform(self, values: "pd.Series[Any]") -> Sparse:
        rows, codes, terms, _ = split_terms(values, self.column)
        codes = pc.index_in(terms, self.terms).fill_null(-1).to_numpy()[codes]
        known = codes >= 0
        return self.weighting.transform(
            count_pairs(rows[known], codes[known], (len(values), len(self.terms)))
        )
