"""A target several times over, each time with some of its labels hidden."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodewise.compute.rows.partitions import Rows, within
from nodewise.compute.types import Array, Block
from nodewise.data import Target
from nodewise.validation.splitters import Folds


@dataclass(frozen=True, eq=False)
class MaskedTarget:
    """Its blocks are nodes x folds x columns, so that one pass over the graph serves every fold."""

    target: Target
    hidden: Array
    """Labels x folds."""
    probe_nodes: Array
    """The nodes, ascending, whose answers are wanted..."""
    probe_folds: Array
    """...and from which fold."""

    @staticmethod
    def of_folds(target: Target, folds: Folds) -> "MaskedTarget":
        """Each fold is asked about the labels that it tests."""
        label, fold = np.nonzero(folds.tested)
        return MaskedTarget(target, folds.hidden, target.nodes[label], fold)

    @staticmethod
    def whole(target: Target) -> "MaskedTarget":
        return MaskedTarget(target, np.zeros((len(target), 1), bool), np.empty(0, int), np.empty(0, int))

    def __len__(self) -> int:
        return int(self.hidden.shape[1])

    @cached_property
    def priors(self) -> Array:
        """Folds x columns."""
        return self.target.priors(~self.hidden)

    @cached_property
    def probed(self) -> Target:
        """The labels of the probes, if they are labelled nodes."""
        return self.target[np.searchsorted(self.target.nodes, self.probe_nodes)]

    def probe(self, rows: Rows, block: Block) -> Array:
        """Probes x columns."""

        def pick(span: range, part: Array) -> Array:
            here = within(self.probe_nodes, span)
            picked: Array = part[self.probe_nodes[here] - span.start, self.probe_folds[here]]
            return picked

        return np.concatenate(list(rows.collect(pick, block)))
