"""Data matrices for the papers' linear models: a dense and a sparse block side by side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.product import product
from nodewise.compute.types import Array, Sparse
from nodewise.data import Network, per_network
from nodewise.features.encoding import encoded

_DENSE_TERMS = 128


@dataclass(frozen=True, eq=False)
class Design:
    """Float32, with one row a node. The dense columns come first."""

    dense: Array
    sparse: Sparse | None = None

    @property
    def width(self) -> int:
        return int(self.dense.shape[1] + (0 if self.sparse is None else self.sparse.shape[1]))

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: Array | slice) -> "Design":
        return Design(self.dense[rows], None if self.sparse is None else self.sparse[rows])

    def beside(self, other: "Design") -> "Design":
        parts = [part for part in (self.sparse, other.sparse) if part is not None]
        sparse = sp.hstack(parts, format="csr") if len(parts) == 2 else next(iter(parts), None)
        return Design(np.hstack([self.dense, other.dense]), sparse)

    def times(self, weights: Array) -> Array:
        split = self.dense.shape[1]
        result: Array = self.dense @ weights[:split]
        if self.sparse is not None:
            result += product(self.sparse, weights[split:])
        return result

    def transposed_times(self, block: Array) -> Array:
        result: Array = self.dense.T @ block
        return result if self.sparse is None else np.vstack([result, self.sparse.T @ block])

    def row(self, node: int) -> Array:
        """One row, as a dense column."""
        return self[node : node + 1].transposed_times(np.ones((1, 1), np.float32))

    def gram(self) -> Array:
        result: Array = self.dense @ self.dense.T
        return result if self.sparse is None else result + (self.sparse @ self.sparse.T).toarray()

    def squares(self, axis: int) -> Array:
        """The squared length of each column (axis 0) or row (axis 1)."""
        dense: Array = np.einsum("ij,ij->" + "ji"[axis], self.dense, self.dense)
        if self.sparse is None:
            return dense
        sparse = self.sparse.power(2).sum(axis=axis)
        return dense + sparse if axis else np.r_[dense, sparse]  # type: ignore[no-any-return]

    def matrix(self) -> Any:
        """One matrix, as scikit-learn takes it."""
        if self.sparse is None:
            return self.dense
        whole = sp.hstack([sp.csr_array(self.dense), self.sparse], format="csr")
        whole.indices, whole.indptr = sp.safely_cast_index_arrays(whole)
        return whole


@per_network
def feature_design(network: Network) -> Design:
    """The encoded features, with rows of mean squared length about 1."""
    features = encoded(network)
    numbers, terms = features.numbers, features.terms
    share = 0.5 if numbers.shape[1] and terms.shape[1] else 1.0
    dense = numbers * np.float32(np.sqrt(share / max(numbers.shape[1], 1)))
    terms = terms * np.float32(np.sqrt(share))
    if terms.shape[1] <= _DENSE_TERMS:
        return Design(np.hstack([dense, terms.toarray()]))
    return Design(dense, terms)
