"""The operations that views are made of, apart from walks and those on the links alone."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.product import product_of_rows
from nodewise.compute.rows.rowwise import unit_rows
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.features.encoding import encoded
from nodewise.views.kernels.steps import Operation
from nodewise.views.walks import Walk


@dataclass(frozen=True)
class EncodedNumbers(Operation):
    reads_features = True

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return encoded(network).numbers


@dataclass(frozen=True)
class EncodedTerms(Operation):
    reads_features = True

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return encoded(network).terms


@dataclass(frozen=True)
class Spread(Operation):
    walk: Walk

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return self.walk(network, *blocks)


class RowWise(Operation):
    """Each node's row follows from its own rows alone."""

    @abstractmethod
    def of_rows(self, *parts: Any) -> Any: ...

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return network.rows.map(lambda _, *parts: self.of_rows(*parts), *blocks)


@dataclass(frozen=True, eq=False)
class Select(RowWise):
    columns: Array
    scale: float = 1.0

    def of_rows(self, *parts: Any) -> Any:
        chosen = parts[0][:, self.columns]
        return chosen if self.scale == 1 else chosen * np.float32(self.scale)


@dataclass(frozen=True)
class Join(RowWise):
    def of_rows(self, *parts: Any) -> Any:
        return np.hstack(parts)


@dataclass(frozen=True, eq=False)
class Project(RowWise):
    """The numbers times one matrix beside the terms times another, less a mean."""

    of_numbers: Array
    of_terms: Array
    mean: Array

    def of_rows(self, *parts: Any) -> Any:
        numbers, terms = parts
        of_terms = product_of_rows(terms, self.of_terms, range(len(numbers)))
        return np.hstack([numbers @ self.of_numbers, of_terms]) - self.mean


@dataclass(frozen=True, eq=False)
class Direction(RowWise):
    """Rows of length 1, after a product with ``matrix`` if there is one."""

    matrix: Array | None = None

    def of_rows(self, *parts: Any) -> Any:
        return unit_rows(parts[0] if self.matrix is None else parts[0] @ self.matrix)


@dataclass(frozen=True, eq=False)
class Standardise(RowWise):
    mean: Array
    spread: Array

    def of_rows(self, *parts: Any) -> Any:
        return np.clip((parts[0] - self.mean) / self.spread, -6, 6)


@dataclass(frozen=True, eq=False)
class RandomFourier(RowWise):
    """Columns whose inner products approximate Gaussian kernels.

    From Rahimi and Recht, "Random features for large-scale kernel machines".
    """

    frequencies: Array

    @staticmethod
    def fit(sample: Array, width: int, finest: float = 1.0) -> "RandomFourier":
        """The widest kernel is as wide as the rows' spread, and the narrowest ``finest`` times narrower."""
        frequencies = np.random.default_rng(0).standard_normal((sample.shape[1], width // 2), np.float32)
        frequencies /= max(float(np.sqrt(sample.var(axis=0).sum())), 1e-6)
        return RandomFourier(frequencies * np.geomspace(1, finest, width // 2, dtype=np.float32))

    def of_rows(self, *parts: Any) -> Any:
        phases = parts[0] @ self.frequencies
        return np.hstack([np.cos(phases), np.sin(phases)])


@dataclass(frozen=True, eq=False)
class Presence(RowWise):
    """Which of some terms a node has, as dense columns."""

    columns: Array

    def of_rows(self, *parts: Any) -> Any:
        return presence(parts[0][:, self.columns]).toarray()


@dataclass(frozen=True)
class TermCount(RowWise):
    """The log of each node's number of terms, which the other views divide out, less a mean."""

    mean: float = 0.0

    def of_rows(self, *parts: Any) -> Any:
        return (np.log1p(np.diff(parts[0].indptr))[:, None] - self.mean).round(6).astype(np.float32)


@dataclass(frozen=True)
class HalfPrecision(RowWise):
    def of_rows(self, *parts: Any) -> Any:
        return parts[0].clip(-6e4, 6e4).astype(np.float16)


def presence(terms: Sparse) -> Sparse:
    return sp.csr_array((np.ones(terms.nnz, np.float32), terms.indices, terms.indptr), shape=terms.shape)
