"""Sums and means of a block's rows within groups, such as a network's components."""

import numpy as np
import scipy.sparse as sp

from nodewise.compute.rows.product import product
from nodewise.compute.types import Array


class Groups:
    def __init__(self, names: Array) -> None:
        _, self.of, self.sizes = np.unique(names, return_inverse=True, return_counts=True)
        order = np.argsort(self.of, kind="stable").astype(np.int32)
        bounds = np.r_[0, np.cumsum(self.sizes)].astype(np.int32)
        self._members = sp.csr_array(
            (np.ones(len(names), np.float32), order, bounds), (len(self), len(names))
        )

    def __len__(self) -> int:
        return len(self.sizes)

    def totals(self, block: Array) -> Array:
        """For each row, its group's sum, in the block's precision. One group gives one row to broadcast."""
        return self._spread(self._sums(block))

    def centre(self, block: Array) -> Array:
        """Subtract each group's mean, in place."""
        block -= self._spread(self._sums(block) / self.sizes[:, None].astype(block.dtype))
        return block

    def _sums(self, block: Array) -> Array:
        return product(self._members, block) if block.dtype == np.float32 else self._members @ block

    def _spread(self, by_group: Array) -> Array:
        return by_group if len(self) == 1 else by_group[self.of]
