"""The two halves of ``ica``: the nodes' current classes, and the model that revises one node's class."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import softmax

from nodewise.compute.forest import FlatForest
from nodewise.compute.rows.partitions import LocalRows
from nodewise.compute.rows.threads import thread_count
from nodewise.compute.types import Array
from nodewise.data import Labels, Network, per_network
from nodewise.features.encoding import encoded
from nodewise.methods.published.collective.affinity import class_prior, learn_affinity
from nodewise.methods.published.fusion.base_classifier import fitted_classifier
from nodewise.views.design import Design
from nodewise.views.measures import MEASURES, measure

_MOST_NUMBERS = 16
_TREES, _MOST_SCORES_A_TREE = 40, 200_000
_EXAMPLES_A_CLASS = 20
"""With this many labelled nodes a class that have a classed neighbour, the classifier counts half."""
_VOTE_SHARPNESS = 1.5


class Assignment:
    """Each node's current class (-1 for none yet), and how much its neighbours should heed it."""

    def __init__(self, network: Network, labels: Labels, evidence: Array | None) -> None:
        self.links, self.class_count = network.links, labels.class_count
        self.codes, self.say = np.full(len(network), -1), np.zeros(len(network), np.float32)
        self.stale = np.full(len(network), evidence is not None)
        """Where something has changed. Guesses from the measures alone never spread."""
        if evidence is not None:
            guesses = softmax(evidence + np.log(class_prior(labels), dtype=np.float32), axis=1)
            self.codes, self.say = guesses.argmax(axis=1), _say(guesses.max(axis=1))
        self.codes[labels.nodes], self.say[labels.nodes] = labels.codes, 1
        self.stale[self.links[labels.nodes].indices] = True

    def shares(self, nodes: Array) -> Array:
        """Each class's share of the nodes' neighbours that have one; zeros if none has."""
        votes = self.links[nodes]
        votes.data *= self.say[votes.indices]
        votes.indices[:] = np.maximum(self.codes, 0).astype(votes.indices.dtype)[votes.indices]
        totals = type(votes)(
            (votes.data, votes.indices, votes.indptr), (len(nodes), self.class_count)
        ).toarray()
        return totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-30)  # type: ignore[no-any-return]

    def update(self, nodes: Array, scores: Array, least_lead: float) -> int:
        """Give nodes their best class, if it leads their present one by enough. Returns how many changed."""
        rows, best, present = np.arange(len(nodes)), scores.argmax(axis=1), self.codes[nodes]
        changed = (present < 0) | (scores[rows, best] - scores[rows, present] > least_lead)
        self.codes[nodes[changed]] = best[changed]
        self.say[nodes], self.stale[nodes] = _say(scores[rows, self.codes[nodes]]), False
        self.stale[self.links[nodes[changed]].indices] = True
        return int(changed.sum())


def _say(confidence: Array) -> Array:
    # A predicted class counts for less than a given one, and a doubtful one for much less.
    say: Array = (confidence**2 / 2).astype(np.float32)
    return say


class LocalModel:
    """A node's class from its measures, its features and its neighbours' class shares.

    Only labelled nodes whose neighbours have classes can teach the classifier what neighbours mean.
    The fewer they are, the more a vote of the neighbours counts in its place.
    """

    def __init__(
        self,
        classifier: Any,
        network: Network,
        labels: Labels,
        evidence: Array | None,
        shares: Array,
        seed: int,
    ) -> None:
        self.evidence, self.affinity = evidence, learn_affinity(network, labels)
        self.log_prior, self.present = (
            np.log(class_prior(labels), dtype=np.float32),
            np.flatnonzero(labels.counts),
        )
        self.columns = [_ranked_measures(network.bare)]
        if evidence is not None:
            self.columns += [evidence, _best_numbers(network, labels)]
        examples = np.count_nonzero(shares.any(axis=1))
        self.trust = examples / (examples + _EXAMPLES_A_CLASS * len(self.present))
        self.classify = _trained(classifier, self._inputs(labels.nodes, shares), labels, seed)

    def _inputs(self, nodes: Array, shares: Array) -> Array:
        return np.hstack([*(block[nodes] for block in self.columns), shares])

    def predict(self, nodes: Array, shares: Array) -> Array:
        """Class probabilities of some nodes, given their neighbours' ``shares``."""

        def blend(span: range, nodes: Array, shares: Array) -> Array:
            vote = self.log_prior + _VOTE_SHARPNESS * np.log(np.maximum(self.affinity.lift(shares), 1e-6))
            vote = softmax(vote if self.evidence is None else vote + self.evidence[nodes], axis=1)
            # With neither features nor neighbours, the measures are all there is to go on.
            trust = np.where(shares.any(axis=1) | (self.evidence is not None), self.trust, 1)[:, None]
            vote *= 1 - trust
            vote[:, self.present] += trust * self.classify(self._inputs(nodes, shares))
            return vote.astype(np.float32)  # type: ignore[no-any-return]

        return LocalRows(len(nodes)).map(blend, nodes, shares) if len(nodes) else shares


@per_network
def _ranked_measures(network: Network) -> Array:
    """Each distinct measure as the share of nodes below, centred: a scale that suits any classifier."""
    columns: list[Array] = []
    for name in MEASURES:
        _, group, counts = np.unique(measure(network, name), return_inverse=True, return_counts=True)
        column = ((np.cumsum(counts) - counts / 2)[group] / len(network) - 0.5).astype(np.float32)
        if not any(np.allclose(column, earlier, atol=0.01) for earlier in columns):
            columns.append(column)
    return np.column_stack(columns)


def _best_numbers(network: Network, labels: Labels) -> Array:
    """The numeric columns that differ most between classes. Many more would drown the neighbours' shares."""
    numbers: Array = encoded(network).numbers
    if numbers.shape[1] <= _MOST_NUMBERS:
        return numbers
    sums = np.zeros((labels.class_count, numbers.shape[1]))
    np.add.at(sums, labels.codes, numbers[labels.nodes] - numbers[labels.nodes].mean(axis=0))
    between = (sums**2 / np.maximum(labels.counts, 1)[:, None]).sum(axis=0)
    return np.take(numbers, np.sort(np.argsort(-between)[:_MOST_NUMBERS]), axis=1)


def _trained(classifier: Any, inputs: Array, labels: Labels, seed: int) -> Callable[[Array], Array]:
    """A function from inputs to the probabilities of the classes that have labels."""
    from sklearn.ensemble import RandomForestClassifier

    if np.count_nonzero(labels.counts) == 1:
        return lambda rows: np.ones((len(rows), 1), np.float32)
    if classifier is not None:
        score = fitted_classifier(classifier, {}, Design(inputs), labels.codes, seed)
        return lambda rows: softmax(score(Design(rows)), axis=1)
    forest = RandomForestClassifier(
        _TREES,
        min_samples_leaf=1 if len(labels) < 10 * labels.class_count else 3,
        # A tree keeps a score for each leaf and class, so its sample bounds both time and memory.
        max_samples=min(len(labels), max(100, _MOST_SCORES_A_TREE // labels.class_count)),
        n_jobs=thread_count() if len(labels) > 2000 else 1,
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        return FlatForest(forest.fit(inputs, labels.codes))
