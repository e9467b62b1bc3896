"""The iterative classification algorithm (``ica``)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodewise.compute import memory
from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.errors import ConvergenceWarning, InputError
from nodewise.methods.base import GridMethod, Setting
from nodewise.methods.published.collective.local_model import Assignment, LocalModel
from nodewise.methods.published.collective.own_evidence import own_evidence
from nodewise.progress import track

_SETTLED = 0.01
_TURNS = 3
_RELUCTANCE = 0.02
"""The lead in probability that a node needs to change class grows by this each round."""


@dataclass(frozen=True)
class IterativeClassification(GridMethod):
    """Relabels each node from its measures, its features and its neighbours' classes, until they settle.

    From Kajdanowicz, Michalski, Musial and Kazienko, "Learning in unlabeled networks: an active
    learning and inference approach".

    Args:
        classifier: any scikit-learn classifier; a random forest by default.
        max_rounds: the most passes over the nodes. They stop once at most 1% of the classes change.
    """

    classifier: Any = None
    max_rounds: int = 100

    def __post_init__(self) -> None:
        if self.classifier is not None and not hasattr(self.classifier, "predict"):
            raise InputError(f"classifier must be a scikit-learn classifier, not {self.classifier!r}.")

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        return [{}]

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        classes = labels.class_count
        memory.require(24 * len(network) * classes, f"Iterative classification with {classes:,} classes")
        evidence = own_evidence(network, labels, seed)
        state = Assignment(network, labels, evidence)
        model = LocalModel(self.classifier, network, labels, evidence, state.shares(labels.nodes), seed)
        scores = labels.one_hot(range(len(network)))
        free = np.setdiff1d(np.arange(len(network)), labels.nodes, assume_unique=True)
        # Neighbours that all change at once can swap classes for ever, so the nodes take turns.
        order = np.random.default_rng([seed, _TURNS]).permutation(free)
        turns = [np.sort(turn) for turn in np.array_split(order, _TURNS)]
        for done in track(range(self.max_rounds), "Relabelling"):
            changes = 0
            for turn in turns:
                due = turn[state.stale[turn]]
                scores[due] = model.predict(due, state.shares(due))
                changes += state.update(due, scores[due], _RELUCTANCE * done)
            if changes <= _SETTLED * np.count_nonzero(state.codes[free] >= 0):
                break
        else:
            message = f"iterative classification had not settled after {self.max_rounds} rounds"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        unreached = np.flatnonzero(state.codes < 0)
        scores[unreached] = model.predict(unreached, state.shares(unreached))
        yield scores if nodes is None else scores[nodes]
