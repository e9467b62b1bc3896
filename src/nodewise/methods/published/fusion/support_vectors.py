"""The many-class linear SVM: which classes play which, and how their margins become scores."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from nodewise.compute import memory
from nodewise.compute.linalg import svm
from nodewise.compute.rows.threads import in_parallel, thread_count
from nodewise.compute.types import Array
from nodewise.errors import ConvergenceWarning
from nodewise.views.design import Design

MOST_PAIRED_CLASSES = 32
MOST_GRAM_ROWS = 1500
TOLERANCE = 0.03
_ROWS_A_TASK = 20_000


class Tournament:
    """One-against-one contests between the classes of sorted ``codes``.

    With many classes each plays against the rest, since the pairs would grow with the square.
    """

    def __init__(self, codes: Array) -> None:
        _, starts, sizes = np.unique(codes, return_index=True, return_counts=True)
        ranges = np.c_[starts, starts + sizes]
        self.class_count, self.rows = len(ranges), len(codes)
        self.paired = self.class_count <= MOST_PAIRED_CLASSES
        self.first, self.second = np.triu_indices(self.class_count, 1) if self.paired else (starts, starts)
        rest = np.tile([0, len(codes)], (self.class_count, 1))
        self.contests = np.c_[ranges[self.first], ranges[self.second]] if self.paired else np.c_[ranges, rest]

    def scores(self, decisions: Array) -> Array:
        """Each class's smallest margin. A class that wins all its contests has the only positive one."""
        if not self.paired:
            return decisions
        return svm.smallest_margins(
            np.ascontiguousarray(decisions), self.first, self.second, self.class_count
        )

    def by_class(self, weights: Array) -> Array:
        """Weights for each class instead of each contest: the mean over its pairs."""
        if not self.paired:
            return weights
        sides = np.eye(self.class_count, dtype=np.float32)
        return weights @ (sides[self.first] - sides[self.second]) / self.class_count  # type: ignore[no-any-return]

    def duals(self, gram: Array, costs: Sequence[float]) -> Iterator[Array]:
        """For each cost, rows x contests: a decision is (kernel values + 1) @ duals."""
        biased, duals = np.ascontiguousarray(gram + 1, np.float32), self._zeros(self.rows)
        for cost in costs:

            def solve(part: slice, cost: float = float(cost)) -> bool:
                return svm.solve_with_gram(biased, self.contests[part], cost, TOLERANCE, duals[part])

            _check(list(in_parallel(solve, self._parts())), cost)
            yield duals.T

    def weights(self, design: Design, costs: Sequence[float]) -> Iterator[tuple[Array, Array]]:
        """For each cost, the weights (columns x contests) and biases. Each solution starts the next."""
        if self.rows <= MOST_GRAM_ROWS:
            for duals in self.duals(design.gram(), costs):
                yield design.transposed_times(duals), duals.sum(axis=0)
            return
        dense = np.hstack([np.ones((self.rows, 1), np.float32), design.dense])
        sparse = sp.csr_array((self.rows, 0), dtype=np.float32) if design.sparse is None else design.sparse
        indices, indptr = sp.safely_cast_index_arrays(sparse)
        rows = dense, indptr, indices, sparse.data, design.squares(1) + 1
        duals, weights = self._zeros(self.rows), self._zeros(1 + design.width)
        for cost in costs:

            def solve(part: slice, cost: float = float(cost)) -> bool:
                state = duals[part], weights[part]
                return svm.solve_with_weights(*rows, self.contests[part], cost, TOLERANCE, *state)

            _check(list(in_parallel(solve, self._parts())), cost)
            yield np.ascontiguousarray(weights[:, 1:].T), weights[:, 0].copy()

    def _zeros(self, width: int) -> Array:
        memory.require(12 * len(self.contests) * width, f"An SVM for {self.class_count:,} classes")
        return np.zeros((len(self.contests), width), np.float32)

    def _parts(self) -> list[slice]:
        count = len(self.contests)
        work = self.rows * (self.class_count - 1)
        size = -(-count // min(4 * thread_count(), 1 + work // _ROWS_A_TASK))
        return [slice(start, start + size) for start in range(0, count, size)]


def _check(converged: list[bool], cost: float) -> None:
    if not all(converged):
        message = f"the SVM with C={cost:g} had not converged after {svm.MAX_SWEEPS} sweeps"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
