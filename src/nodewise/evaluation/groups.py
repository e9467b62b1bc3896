"""Any target as named groups of labels, for tables that have a row a class."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data import Labels, Tags, Target
from nodewise.data.features import distinct_names
from nodewise.validation.estimates.of_numbers import amount

NOUNS = {"classes": ("class", "classes"), "tags": ("tag", "tags"), "numbers": ("range", "ranges")}
"""What one group and several are called, by the kind of target."""


class Groups(NamedTuple):
    names: Array
    members: Sparse
    """Labels x groups."""

    @staticmethod
    def of(target: Target) -> "Groups":
        """The classes, the tags, or five ranges of numbers that hold equally many labels, lowest first."""
        if isinstance(target, Tags):
            return Groups(target.classes, sp.csr_array(target.values, dtype=float))
        codes = target.strata
        names = target.classes if isinstance(target, Labels) else _ranges(target.values, codes)
        entries = np.ones(len(target)), (np.arange(len(target)), codes)
        return Groups(names, sp.csr_array(entries, (len(target), len(names))))

    @property
    def sizes(self) -> Array:
        return np.asarray(self.members.sum(axis=0), int)

    def mask(self, group: int) -> Array:
        """Over the labels."""
        return np.asarray(self.members[:, [group]].toarray()[:, 0], bool)


def _ranges(values: Array, codes: Array) -> Array:
    parts = (values[codes == code] for code in np.unique(codes))
    ends = (dict.fromkeys([amount(part.min()), amount(part.max())]) for part in parts)
    return np.array(distinct_names(" to ".join(pair) for pair in ends), object)
