"""A network's features as numbers, in a form that does not depend on any column's unit."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network, per_network
from nodewise.data.columns import Column, Role, sample_rows
from nodewise.data.features import Features, distinct_names
from nodewise.data.meaning import meaning_of
from nodewise.features.encoded import Encoded, FeatureBlock
from nodewise.features.matrix_encoder import MatrixEncoder
from nodewise.features.terms import Vocabulary
from nodewise.text.model import TextModel

FITTED_ROWS = 200_000
_FEWEST_IN_A_RUN = 33
_ROLES = {"given": Role.VECTOR, "aggregates": Role.NUMBER, "terms": Role.TOKENS, "meaning": Role.VECTOR}
_CATEGORY_SHARE = 0.25
"""A category's squared weight beside a whole text's: as much as a few words."""


class MatrixLayout(NamedTuple):
    """A ``Matrix`` without its values."""

    block: str
    kind: str
    text: str
    text_model: TextModel | None
    names: tuple[str, ...] | None
    width: int


@dataclass(frozen=True, eq=False)
class Encoder:
    """Fitted once, on a bounded sample. It encodes each row on its own."""

    measured: dict[str, tuple[str, ...]]
    """The table's number and date columns, by the block in which they are encoded together."""
    vectors: tuple[tuple[str, int], ...]
    """The table's columns that hold a vector in each cell, with its length."""
    matrices: tuple[MatrixEncoder, ...]
    vocabularies: tuple[Vocabulary, ...]
    layouts: tuple[MatrixLayout, ...]
    """Of the matrices that came with the table."""
    columns: dict[str, Column]
    """Those of the table that it reads."""

    @staticmethod
    def fit(features: Features) -> "Encoder":
        sample = features.take(sample_rows(features.row_count, FITTED_ROWS))

        def named(*roles: Role) -> list[str]:
            """By name, so that the order of a table's columns changes nothing."""
            return sorted(sample.named(*roles), key=_natural_order)

        measured = _in_blocks(named(Role.NUMBER, Role.DATE))
        names, unnamed = list(measured.values()), 0
        vectors = tuple(
            (name, max(map(len, _table(sample)[name].dropna()), default=0)) for name in named(Role.VECTOR)
        )
        names += [tuple(f"{name} {at}" for at in range(length)) for name, length in vectors]
        for matrix in sample.matrices:
            width = matrix.values.shape[1]
            names.append(matrix.names or tuple(f"feature {unnamed + column}" for column in range(width)))
            unnamed += 0 if matrix.names else width
        vocabularies = [
            Vocabulary.fit(name, sample.columns[name], _table(sample)[name])
            for name in named(Role.CATEGORY, Role.TEXT, Role.TOKENS)
        ]
        vocabularies = [vocabulary for vocabulary in vocabularies if vocabulary.spellings]
        read = [
            *named(Role.NUMBER, Role.DATE, Role.VECTOR),
            *(vocabulary.name for vocabulary in vocabularies),
        ]
        read += [matrix.text for matrix in sample.matrices if matrix.text and not matrix.block]
        kinds = ["given"] * (len(measured) + len(vectors)) + [matrix.kind for matrix in sample.matrices]
        return Encoder(
            measured,
            vectors,
            tuple(map(MatrixEncoder.fit, _matrices(sample, measured, vectors), names, kinds)),
            tuple(vocabularies),
            tuple(
                MatrixLayout(m.block, m.kind, m.text, m.text_model, m.names, m.values.shape[1])
                for m in sample.matrices
            ),
            {name: sample.columns[name] for name in read},
        )

    @property
    def blocks(self) -> tuple[FeatureBlock, ...]:
        kinds = [(name, Role.NUMBER, "", "") for name in self.measured]
        kinds += [(name, Role.VECTOR, "", "") for name, _ in self.vectors]
        names = distinct_names(
            [meaning_of(text) if text else path or "features" for path, _, text, *_ in self.layouts]
        )
        kinds += [
            (name, _ROLES[kind], path, text)
            for name, (path, kind, text, *_) in zip(names, self.layouts, strict=True)
        ]
        kinds += [(vocabulary.name, vocabulary.column.role, "", "") for vocabulary in self.vocabularies]
        sizes = [(len(matrix.number_names), len(matrix.term_names)) for matrix in self.matrices]
        sizes += [(0, len(vocabulary.spellings)) for vocabulary in self.vocabularies]
        bounds = pairwise(np.cumsum([(0, 0), *sizes], axis=0).tolist())
        return tuple(
            FeatureBlock(name, role, range(starts[0], stops[0]), range(starts[1], stops[1]), path, text)
            for (name, role, path, text), (starts, stops) in zip(kinds, bounds, strict=True)
            if starts != stops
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
        return self.named(self.numbers(features), self.terms(features))

    def named(self, numbers: Block, terms: Block) -> Encoded:
        return Encoded(numbers, terms, self.number_names, self.term_names, self.blocks)


@per_network
def encoder_of(network: Network) -> Encoder:
    return Encoder.fit(network.feature_sample) if network.unmasked is None else encoder_of(network.unmasked)


def encoded_rows(network: Network, nodes: Array) -> tuple[Array, Sparse]:
    """Some nodes' numbers and terms before any mask, without encoding the others."""
    if not network.on_one_machine or not network.features:
        features = encoded(network.unmasked or network)
        return network.rows.take(features.numbers, nodes), network.rows.take(features.terms, nodes)
    encoder, some = encoder_of(network), network.features.take(nodes)
    return encoder.numbers(some), encoder.terms(some)


@per_network
def encoded(network: Network) -> Encoded:
    if network.unmasked is not None:
        return encoded(network.unmasked).masked(network.mask, network.rows)
    encoder, rows = encoder_of(network), network.rows
    width = len(encoder.number_names)
    rows.require_memory(4 * len(network) * width, f"Encoding {width:,} numeric columns")
    numbers = (
        network.map_features(encoder.numbers)
        if width
        else rows.map(lambda span: np.zeros((len(span), 0), "f4"))
    )
    terms = (
        network.map_features(encoder.terms)
        if encoder.term_names
        else rows.map(lambda span: sp.csr_array((len(span), 0), dtype="f4"))
    )
    return encoder.named(numbers, terms)


def _natural_order(name: str) -> list[Any]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)] + [name]


def _in_blocks(names: list[str]) -> dict[str, tuple[str, ...]]:
    """A long run such as emb_0, emb_1, ... is a vector in many columns, and must not drown the others."""
    stems = [name.rstrip("0123456789") + "*" for name in names]
    runs, blocks = Counter(stems), defaultdict(list)
    for name, stem in zip(names, stems, strict=True):
        blocks[stem if runs[stem] >= _FEWEST_IN_A_RUN else "numbers"].append(name)
    return {name: tuple(columns) for name, columns in blocks.items()}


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
    features: Features, measured: dict[str, tuple[str, ...]], vectors: tuple[tuple[str, int], ...]
) -> list[Any]:
    return [
        *(_as_numbers(_table(features)[list(names)]) for names in measured.values()),
        *(_stacked(_table(features)[name], length) for name, length in vectors),
        *(matrix.values for matrix in features.matrices),
    ]


def _as_numbers(table: pd.DataFrame) -> Array:
    for name in table.columns[[kind.kind in "mM" for kind in table.dtypes]]:
        values = table[name]
        start = pd.Timestamp(0, unit="s", tz=values.dt.tz) if values.dtype.kind == "M" else pd.Timedelta(0)
        table[name] = (values - start).dt.total_seconds()
    kinds = set(table.dtypes)
    if all(isinstance(kind, np.dtype) for kind in kinds):
        return table.to_numpy(np.result_type(*kinds))
    return table.to_numpy(np.float64, na_value=np.nan)
