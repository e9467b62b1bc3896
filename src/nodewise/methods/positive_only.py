"""Ranking when every label is of the one class that is sought."""

from dataclasses import dataclass, replace

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.methods.base import Fit, Method
from nodewise.methods.outcome import run_method

_STAND_INS_A_POSITIVE = 4
_FEWEST_STAND_INS = 300


def with_other_class(labels: Labels) -> Labels:
    """The same labels with a second, empty class for everything else."""
    name = labels.classes[0]
    classes = np.array([name, f"not {name}"], object)
    return replace(labels, classes=classes)


@dataclass(frozen=True)
class AgainstUnlabelled(Method):
    """Lets random unlabelled nodes stand in for the empty second class.

    Two disjoint samples give two models, and a stand-in is scored only by the model that did not
    train on it. The result is the chance of being like a *known* positive, which ranks as the
    chance of being positive does (Elkan and Noto, "Learning classifiers from only positive and
    unlabeled data").
    """

    method: Method

    def fit(self, network: Network, labels: Labels, seed: int) -> Fit:
        wanted = np.ones(len(network), bool) if network.only is None else network.only.copy()
        wanted[labels.nodes] = False
        pool = np.random.default_rng(seed).permutation(np.flatnonzero(wanted))
        size = min(len(pool) // 2, max(_FEWEST_STAND_INS, _STAND_INS_A_POSITIVE * len(labels)))
        if not size:
            return Fit(np.full((len(network), 2), 0.5), np.full((len(labels), 2), np.nan), calibrated=True)

        def at_true_odds(probabilities: Array) -> Array:
            weighted: Array = probabilities * [1, len(pool) / size]
            weighted /= weighted.sum(axis=1, keepdims=True)
            return weighted

        samples, scores, held_out = (pool[:size], pool[size : 2 * size]), [], []
        for stand_ins in samples:
            nodes = np.union1d(labels.nodes, stand_ins)
            codes = np.isin(nodes, stand_ins).astype(np.intp)
            both = Labels(nodes, codes, labels.classes, np.zeros(len(nodes), np.int8))
            outcome = run_method(self.method, network, both, seed)
            scores.append(at_true_odds(outcome.probabilities))
            held_out.append(at_true_odds(outcome.calibrate(outcome.fit.held_out[codes == 0])))
        scores[0][samples[0]], scores[1][samples[1]] = scores[1][samples[0]], scores[0][samples[1]]
        either = np.where(np.isnan(held_out), held_out[::-1], held_out)
        return Fit(np.mean(scores, axis=0), either.mean(axis=0), outcome.fit.parameters, calibrated=True)
