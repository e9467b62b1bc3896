"""Loopy belief propagation (``lbp``)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nodewise.compute.graph.beliefs import Edges, propagate_beliefs
from nodewise.compute.types import Array
from nodewise.data import Labels, Network, per_network
from nodewise.errors import ConvergenceWarning, InputError
from nodewise.methods.base import GridMethod, Setting
from nodewise.methods.published.collective.affinity import class_prior, learn_affinity
from nodewise.methods.published.collective.own_evidence import own_evidence

STRENGTHS = (0.7, 0.3, 0.1)
_MOST_MESSAGES_TO_TUNE = 20_000_000
_RULED_OUT = -1e30


@per_network
def _edges(network: Network) -> Edges:
    return Edges.of(network.links)


@dataclass(frozen=True, eq=False)
class BeliefPropagation(GridMethod):
    """Marginals of a pairwise Markov random field in which labelled nodes are held fixed.

    Node potentials come from the features, or are the class prior. Edge potentials are learned
    from the edges between labelled nodes, so linked nodes may be alike or unlike. From Kajdanowicz,
    Michalski, Musial and Kazienko, "Learning in unlabeled networks: an active learning and
    inference approach", which leaves the potentials open.

    Args:
        strength: how far the edge potentials ψ count, as 1 + strength x (ψ − 1). Short loops make
            a node hear the same evidence twice, and a strength below 1 allows for that.
        affinity: your own ψ, symmetric, with the classes in sorted order. It is used as it is,
            and missing links are then no evidence, so the result is exact on a tree.
        damping: the share of its last value that a message keeps at first. It grows in slow runs.
        tolerance: stop when the beliefs move by this share of their distance from the start.
    """

    strength: float | None = None
    affinity: ArrayLike | None = None
    damping: float = 0.2
    tolerance: float = 0.02
    max_rounds: int = 300

    def __post_init__(self) -> None:
        if self.strength is not None and not 0 < self.strength <= 1:
            raise InputError(f"strength must be above 0 and at most 1, not {self.strength}.")
        if not 0 <= self.damping < 1:
            raise InputError(f"damping must be at least 0 and below 1, not {self.damping}.")

    def grid(self, network: Network, labels: Labels) -> list[Setting]:
        if self.strength is not None or self.affinity is not None:
            return [{"strength": self.strength or 1.0}]
        cheap = network.links.nnz * labels.class_count <= _MOST_MESSAGES_TO_TUNE
        return [{"strength": strength} for strength in STRENGTHS[: None if cheap else 1]]

    def _shift(self, network: Network, labels: Labels) -> Array:
        if self.affinity is None:
            return learn_affinity(network, labels).shift
        psi, classes = np.asarray(self.affinity, float), labels.class_count
        if psi.shape != (classes, classes) or not (
            np.allclose(psi, psi.T) and 0 <= psi.min() < psi.sum() < np.inf
        ):
            raise InputError(
                f"affinity must be a symmetric {classes} x {classes} matrix with no negative entry."
            )
        return psi / psi.mean() - 1  # type: ignore[no-any-return]

    def score(
        self, network: Network, labels: Labels, settings: list[Setting], nodes: Array | None, seed: int
    ) -> Iterator[Array]:
        shift, evidence = self._shift(network, labels), own_evidence(network, labels, seed)
        potentials = (
            np.zeros((len(network), labels.class_count), np.float32) if evidence is None else evidence
        )
        potentials += np.log(class_prior(labels))
        potentials[labels.nodes] = _RULED_OUT
        potentials[labels.nodes, labels.codes] = 0
        for setting in settings:
            beliefs = propagate_beliefs(
                _edges(network.bare),
                potentials,
                setting["strength"] * shift,
                balance=self.affinity is None,
                damping=self.damping,
                tolerance=self.tolerance,
                max_rounds=self.max_rounds,
            )
            # While tuning, a setting that does not settle is simply judged by its accuracy.
            if not beliefs.converged and len(settings) == 1:
                message = f"belief propagation had not settled after {self.max_rounds} rounds"
                warnings.warn(message, ConvergenceWarning, stacklevel=2)
            yield beliefs.values if nodes is None else beliefs.values[nodes]
