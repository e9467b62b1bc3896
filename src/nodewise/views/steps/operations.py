"""The operations that views and experts are made of. A saved model is a list of these."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.formulas import compute, names_in
from nodewise.compute.rows.partitions import random_signs, scatter
from nodewise.compute.rows.product import product_of_rows
from nodewise.compute.rows.rowwise import row_sums, unit_rows
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network
from nodewise.data.relations import MAIN
from nodewise.features.encoding import encoded
from nodewise.views.degrees import degrees
from nodewise.views.steps.step import Operation, Step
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
class Degree(Operation):
    relation: str = MAIN

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return degrees(network, self.relation)


DEGREE = Step(Degree())


@dataclass(frozen=True)
class Signs(Operation):
    """Random rows of ±1."""

    width: int
    seed: int

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return network.rows.map(lambda span: random_signs(span, self.width, self.seed))


@dataclass(frozen=True, eq=False)
class Placed(Operation):
    """Rows for some nodes of the fitted network, and zeros elsewhere."""

    nodes: Array
    values: Array

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return network.rows.map(lambda span: scatter(span, self.nodes, self.values))


@dataclass(frozen=True)
class Known(Operation):
    """1 for each node that the fitted network had."""

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return network.rows.map(lambda span: np.ones((len(span), 1), np.float32))


KNOWN = Step(Known())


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
class Formula(RowWise):
    """See ``compute.formulas``. A constant that differs by fold has a leading axis of length 1."""

    text: str
    sources: tuple[str, ...]
    constants: dict[str, Any]

    def of_rows(self, *parts: Any) -> Any:
        return compute(self.text, self.constants | dict(zip(self.sources, parts, strict=True)))


def formula(text: str, **values: Any) -> Step:
    """``values`` are steps and constants. Those that the text does not name are dropped."""
    named = names_in(text)
    steps = {name: value for name, value in values.items() if name in named and isinstance(value, Step)}
    constants = {name: value for name, value in values.items() if name in named - steps.keys()}
    return Step(Formula(text, tuple(steps), constants), tuple(steps.values()))


def random_fourier(step: Step, sample: Array, width: int, finest: float = 1.0) -> Step:
    """Columns whose inner products approximate Gaussian kernels.

    The widest is as wide as the sample's spread, and the narrowest ``finest`` times narrower. From Rahimi
    and Recht, "Random features for large-scale kernel machines".
    """
    frequencies = np.random.default_rng(0).standard_normal((sample.shape[1], width // 2), np.float32)
    frequencies /= max(float(np.sqrt(sample.var(axis=0).sum())), 1e-6)
    frequencies *= np.geomspace(1, finest, width // 2, dtype=np.float32)
    return formula("join(cos(x @ frequencies), sin(x @ frequencies))", x=step, frequencies=frequencies)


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
class Presence(RowWise):
    """Which of some terms a node has, as dense columns."""

    columns: Array

    def of_rows(self, *parts: Any) -> Any:
        return presence(parts[0][:, self.columns]).toarray()


@dataclass(frozen=True, eq=False)
class TermValues(RowWise):
    """Dense columns. A term adds its code to its column or, with a code of 0, its own weight."""

    columns: Array
    codes: Array

    def of_rows(self, *parts: Any) -> Any:
        cells = parts[0].tocoo()
        out = np.zeros((cells.shape[0], self.columns.max() + 2), np.float32)
        codes = self.codes[cells.col]
        out[cells.row, self.columns[cells.col]] = np.where(codes > 0, codes, cells.data)
        return out[:, :-1]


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


@dataclass(frozen=True, eq=False)
class MaternSum(RowWise):
    """The sum of some centres' amounts, each weighted by how near it is."""

    centres: Array
    amounts: Array

    def of_rows(self, *parts: Any) -> Any:
        pieces = np.array_split(parts[0], 1 + len(parts[0]) // 256)
        return np.concatenate([np.tensordot(matern(x, self.centres), self.amounts, 1) for x in pieces])


def matern(points: Array, centres: Array) -> Array:
    """The kernel of smoothness 3/2 and length 1."""
    points, centres = (np.asarray(x * 3**0.5, np.float32) for x in (points, centres))
    squares = row_sums(points * points) - 2 * points @ centres.T + row_sums(centres * centres).T
    distances = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    kernel: Array = np.exp(-distances) * (1 + distances)
    return kernel


def presence(terms: Sparse) -> Sparse:
    return sp.csr_array((np.ones(terms.nnz, np.float32), terms.indices, terms.indptr), shape=terms.shape)
