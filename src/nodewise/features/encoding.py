"""A network's features as numbers, in a form that does not depend on any column's unit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.compute import memory
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network, per_network
from nodewise.data.columns import Role, sample_rows
from nodewise.data.features import Features
from nodewise.features.matrix_encoder import MatrixEncoder
from nodewise.features.terms import Vocabulary

FITTED_ROWS = 200_000
_CATEGORY_SHARE = 0.25
"""A category's squared weight beside a whole text's: as much as a few words."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """Two float32 blocks with one row a node. Either may have no columns."""

    numbers: Block
    """Dense: measurements with mean 0 and variance 1, tails tamed and gaps imputed."""
    terms: Block
    """CSR, not negative: categories, words and tokens, weighted by rarity. Rows have a norm near 1."""
    number_names: tuple[str, ...]
    term_names: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.number_names + self.term_names


@dataclass(frozen=True, eq=False)
class Encoder:
    """Fitted once, on a bounded sample. It can be pickled, and encodes each row on its own."""

    measured: tuple[str, ...]
    """The table's number and date columns, which are encoded together as one matrix."""
    vectors: tuple[tuple[str, int], ...]
    """The table's columns that hold a vector in each cell, with its length."""
    matrices: tuple[MatrixEncoder, ...]
    vocabularies: tuple[Vocabulary, ...]

    @staticmethod
    def fit(features: Features) -> "Encoder":
        sample = features.take(sample_rows(features.row_count, FITTED_ROWS))
        measured = tuple(sample.named(Role.NUMBER, Role.DATE))
        names, unnamed = [measured] if measured else [], 0
        vectors = tuple(
            (name, max(map(len, _table(sample)[name].dropna()), default=0))
            for name in sample.named(Role.VECTOR)
        )
        names += [tuple(f"{name} {at}" for at in range(length)) for name, length in vectors]
        for matrix in sample.matrices:
            width = matrix.values.shape[1]
            names.append(matrix.names or tuple(f"feature {unnamed + column}" for column in range(width)))
            unnamed += 0 if matrix.names else width
        vocabularies = [
            Vocabulary.fit(name, sample.columns[name], _table(sample)[name])
            for name in sample.named(Role.CATEGORY, Role.TEXT, Role.TOKENS)
        ]
        return Encoder(
            measured,
            vectors,
            tuple(map(MatrixEncoder.fit, _matrices(sample, measured, vectors), names)),
            tuple(vocabulary for vocabulary in vocabularies if vocabulary.spellings),
        )

    @property
    def number_names(self) -> tuple[str, ...]:
        return tuple(name for matrix in self.matrices for name in matrix.number_names)

    @property
    def term_names(self) -> tuple[str, ...]:
        parts = [*(m.term_names for m in self.matrices), *(v.names for v in self.vocabularies)]
        return tuple(name for names in parts for name in names)

    def numbers(self, features: Features) -> Array:
        pairs = zip(self.matrices, _matrices(features, self.measured, self.vectors), strict=True)
        parts = [encoder.numbers(values) for encoder, values in pairs if encoder.number_names]
        return parts[0] if len(parts) == 1 else np.hstack([np.zeros((features.row_count, 0), "f4"), *parts])

    def terms(self, features: Features) -> Sparse:
        parts = []
        if any(encoder.term_names for encoder in self.matrices):
            pairs = zip(self.matrices, _matrices(features, self.measured, self.vectors), strict=True)
            parts = [encoder.terms(values) for encoder, values in pairs if encoder.term_names]
        shares = [1.0] * len(parts)
        for vocabulary in self.vocabularies:
            parts.append(vocabulary.transform(_table(features)[vocabulary.name]))
            shares.append(_CATEGORY_SHARE if vocabulary.column.role == Role.CATEGORY else 1.0)
        if len(parts) < 2:
            return parts[0] if parts else sp.csr_array((features.row_count, 0), dtype=np.float32)
        for part, share in zip(parts, shares, strict=True):
            part.data *= (share / sum(shares)) ** 0.5
        return sp.hstack(parts, format="csr")

    def transform(self, features: Features) -> Encoded:
        """Encode any rows with the fitted columns."""
        return Encoded(self.numbers(features), self.terms(features), self.number_names, self.term_names)


@per_network
def encoded(network: Network) -> Encoded:
    features, count = network.features, len(network)
    encoder = Encoder.fit(features)
    number_names, term_names = encoder.number_names, encoder.term_names
    memory.require(4 * count * len(number_names), f"Encoding {len(number_names):,} numeric columns")

    def by_rows(encode: Any) -> Block:
        return network.rows.map(lambda span: encode(features.take(slice(span.start, span.stop))))

    numbers = by_rows(encoder.numbers) if number_names else np.zeros((count, 0), np.float32)
    terms = by_rows(encoder.terms) if term_names else sp.csr_array((count, 0), dtype=np.float32)
    return Encoded(numbers, terms, number_names, term_names)


def _table(features: Features) -> pd.DataFrame:
    assert features.table is not None
    return features.table


def _stacked(cells: "pd.Series[Any]", length: int) -> Array:
    rows = np.full((len(cells), length), np.nan, np.float32)
    for at, cell in enumerate(cells):
        if np.shape(cell) == (length,):
            rows[at] = cell
    return rows


def _matrices(
    features: Features, measured: tuple[str, ...], vectors: tuple[tuple[str, int], ...]
) -> list[Any]:
    given = [_stacked(_table(features)[name], length) for name, length in vectors]
    given += [matrix.values for matrix in features.matrices]
    if not measured:
        return given
    table = _table(features)[list(measured)]
    for name in features.named(Role.DATE):
        values = table[name]
        start = pd.Timestamp(0, unit="s", tz=values.dt.tz) if values.dtype.kind == "M" else pd.Timedelta(0)
        table[name] = (values - start).dt.total_seconds()
    kinds = set(table.dtypes)
    if all(isinstance(kind, np.dtype) for kind in kinds):
        return [table.to_numpy(np.result_type(*kinds)), *given]
    return [table.to_numpy(np.float64, na_value=np.nan), *given]
