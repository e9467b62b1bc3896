"""Several models at once, each with some of the labels hidden."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodewise.compute.rows.partitions import Rows, within
from nodewise.compute.types import Array, Block
from nodewise.data import Labels


@dataclass(frozen=True, eq=False)
class Trials:
    """Blocks that go with trials are nodes x trials x classes, so one pass over the graph serves all."""

    labels: Labels
    hidden: Array
    """Labels x trials."""
    probe_nodes: Array
    """The nodes, ascending, whose answers are wanted..."""
    probe_trials: Array
    """...and from which trial."""

    @staticmethod
    def of_folds(labels: Labels, hidden: Array) -> "Trials":
        """Trials that are each asked about the labels they hide."""
        label, trial = np.nonzero(hidden)
        return Trials(labels, hidden, labels.nodes[label], trial)

    def __len__(self) -> int:
        return int(self.hidden.shape[1])

    @cached_property
    def counts(self) -> Array:
        """Trials x classes: the labels that each trial sees."""
        codes, classes = self.labels.codes, self.labels.class_count
        return np.array([np.bincount(codes[~gone], minlength=classes) for gone in self.hidden.T])

    @cached_property
    def priors(self) -> Array:
        """The same as smoothed frequencies."""
        smoothed = self.counts + min(0.5, 2 / self.labels.class_count)
        shares: Array = (smoothed / smoothed.sum(axis=1, keepdims=True)).astype(np.float32)
        return shares

    def known(self, span: range) -> Array:
        """Class indicators of the labels that each trial sees."""
        return self.clamped(span, np.zeros((len(span), len(self), self.labels.class_count), np.float32))

    def clamped(self, span: range, beliefs: Array) -> Array:
        """``beliefs``, changed in place to be certain of the labels that each trial sees."""
        here = within(self.labels.nodes, span)
        label, trial = np.nonzero(~self.hidden[here])
        node = self.labels.nodes[here][label] - span.start
        beliefs[node, trial] = 0
        beliefs[node, trial, self.labels.codes[here][label]] = 1
        return beliefs

    def probe(self, rows: Rows, block: Block) -> Array:
        """Probes x classes."""

        def pick(span: range, part: Array) -> Array:
            here = within(self.probe_nodes, span)
            picked: Array = part[self.probe_nodes[here] - span.start, self.probe_trials[here]]
            return picked

        return np.concatenate(list(rows.collect(pick, block)))
