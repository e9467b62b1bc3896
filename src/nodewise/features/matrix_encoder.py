"""Which columns of a numeric matrix are measurements and which are terms. Its storage plays no part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data.columns import sample_rows
from nodewise.features.numbers import Standardiser
from nodewise.features.terms import Weighting, holders_of

_FEWEST_TERMS = 33
_STANDARDISED_ROWS = 32_768


@dataclass(frozen=True, eq=False)
class MatrixEncoder:
    number_columns: Array
    standardiser: Standardiser
    term_columns: Array
    """Column j's positive entries are term j; its negative ones are term j + width."""
    weighting: Weighting
    number_names: tuple[str, ...]
    term_names: tuple[str, ...]

    @staticmethod
    def fit(values: Any, names: Sequence[str], kind: str = "given") -> "MatrixEncoder":
        """``kind`` is that of a ``Matrix``. Only a given one needs sorting out."""
        width = values.shape[1]
        is_term, terms, counts = np.zeros(width, bool), np.zeros(0, np.intp), sp.csr_array((1, 0))
        if kind == "terms":
            signed = _by_sign(values)
            is_term, terms = ~is_term, np.flatnonzero(holders_of(signed) > 1)
            counts = _columns(signed, terms)
        elif kind == "given" and width >= _FEWEST_TERMS and _has_many_zeros(values):
            signed = _by_sign(values)
            is_term, terms = _find_terms(signed)
            counts = _columns(signed, terms)
        numbers = np.flatnonzero(~is_term)
        few = _dense(_columns(values[sample_rows(values.shape[0], _STANDARDISED_ROWS)], numbers))
        varying = np.fmin.reduce(few, axis=0) < np.fmax.reduce(few, axis=0)
        return MatrixEncoder(
            numbers[varying],
            Standardiser.fit(few[:, varying]),
            terms,
            Weighting.fit(counts),
            tuple(names[column] for column in numbers[varying].tolist()),
            tuple(names[term] if term < width else f"{names[term - width]} < 0" for term in terms.tolist()),
        )

    def numbers(self, values: Any) -> Array:
        return self.standardiser.transform(_dense(_columns(values, self.number_columns)))

    def terms(self, values: Any) -> Sparse:
        return self.weighting.transform(_columns(_by_sign(values), self.term_columns))


def _dense(values: Any) -> Array:
    dense: Array = values.toarray() if sp.issparse(values) else values
    return dense


def _columns(values: Any, columns: Array) -> Any:
    """``values[:, columns]`` for ascending columns, without a copy where that leaves nothing out."""
    count = len(columns)
    if count == values.shape[1]:
        return values
    if not count:
        return sp.csr_array((values.shape[0], 0), dtype=values.dtype)
    if sp.issparse(values) and values.indices.max(initial=0) <= columns[-1] == count - 1:
        return sp.csr_array((values.data, values.indices, values.indptr), (values.shape[0], count))
    return values[:, columns]


def _has_many_zeros(values: Any) -> bool:
    """A shortcut that spares measurements and embeddings the conversion to a sparse matrix."""
    if sp.issparse(values):
        return True
    zeros = ((values == 0) | (values != values)).sum()
    return bool(zeros >= 0.5 * _FEWEST_TERMS * len(values))


def _by_sign(values: Any) -> Sparse:
    """Twice as wide: the positive entries, then the sizes of the negative ones. Gaps count as zero."""
    rows, width = values.shape
    if not sp.issparse(values):
        found = np.flatnonzero(values != 0)
        indptr = np.searchsorted(found, np.arange(rows + 1) * width)
        values = sp.csr_array((values.ravel()[found], found % width, indptr), shape=values.shape)
    indices, indptr = sp.safely_cast_index_arrays(values, np.int32 if values.nnz < 2**31 else np.int64)
    data = values.data.astype(np.result_type(values.dtype, np.float32), copy=False)
    if 0 < data.min(initial=1) <= data.max(initial=1) < np.inf:
        return sp.csr_array((data, indices, indptr), shape=(rows, 2 * width))
    sizes = np.where(np.isfinite(data), np.abs(data), 0)
    signed = sp.csr_array(
        (sizes, np.where(data < 0, indices + width, indices), indptr.copy()), (rows, 2 * width)
    )
    signed.eliminate_zeros()
    signed.sort_indices()
    return signed


def _find_terms(signed: Sparse) -> tuple[Array, Array]:
    """A mask of the columns that belong to a bag of terms, and the terms in it that say anything."""
    rows, width = signed.shape[0], signed.shape[1] // 2
    holders = holders_of(signed)
    varies = np.zeros(2 * width, bool)
    if (signed.data != 1).any():
        any_entry = np.zeros(2 * width, signed.dtype)
        any_entry[signed.indices] = signed.data
        varies[signed.indices[signed.data != any_entry.take(signed.indices)]] = True
    density = (holders[:width] + holders[width:]) / rows
    is_term = np.where(holders[width:] > 0, density <= 0.25, (density <= 0.75) | ~varies[:width])
    if is_term.sum() < _FEWEST_TERMS or density[is_term].mean() > 0.5:
        is_term[:] = False
    return is_term, np.flatnonzero(np.tile(is_term, 2) & (holders > 0) & (varies | (holders < rows)))
