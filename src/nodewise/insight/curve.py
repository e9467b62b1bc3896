"""How a model would have done with fewer labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Target
from nodewise.insight.evidence import Score, can_be_scored, losses, score, usual_answers
from nodewise.methods.base import Method
from nodewise.methods.estimator import Estimator
from nodewise.progress import silence, track
from nodewise.validation.metrics import Z_90
from nodewise.validation.splitters import Splitter

_SHARES = (1 / 8, 1 / 4, 1 / 2)
_FEWEST_LABELS = 4
_MOST_ANSWERS, _MOST_LABELS = 100_000, 5000
"""Past either, one refit is all that a report can afford."""
_LITTLE = 0.04
"""A gain from doubling the labels, as a share of the baseline's squared error."""


@dataclass(frozen=True)
class Curve:
    points: dict[int, Score]
    """By the number of labels. The last is the model's own estimate."""
    gain: float = np.nan
    """From the last doubling of the labels, as a share of the baseline's squared error."""
    margin: float = np.nan
    """Either side of ``gain``, at 90%."""
    unseen: float = 0.0
    """The share of the nodes whose class has no label yet, by Good and Turing. No held-out label shows it."""

    @property
    def is_rising(self) -> bool:
        return self.gain > self.margin

    @property
    def is_level(self) -> bool:
        return max(self.gain + self.margin, 0) + self.unseen < _LITTLE


def learning_curve(
    network: Network, model: Estimator, method: Method, estimate: Score, positive: int | None, seed: int
) -> Curve:
    """Refit on fewer labels. A point is ``estimate`` less what that lost on the same tested ones."""
    labels, held_out = model.target, model.held_out(network)
    is_large = len(network) * labels.width > _MOST_ANSWERS or len(labels) > _MOST_LABELS
    points, gains = {}, np.full(2, np.nan)
    for count, answers in (_halved if is_large else _in_steps)(network, labels, method, seed):
        tried = np.isfinite(answers + held_out).all(axis=1)
        tested, fewer, whole = labels[np.flatnonzero(tried)], answers[tried], held_out[tried]
        if can_be_scored(tested, positive):
            shift = estimate.value - score(tested, whole, positive).value
            points[count] = Score(*np.minimum(np.add(score(tested, fewer, positive), shift), 1).tolist())
            by_default = losses(tested, usual_answers(labels)[tried], positive).mean()
            gains = (losses(tested, fewer, positive) - losses(tested, whole, positive)) / max(
                by_default, 1e-12
            )
    margin = Z_90 * gains.std(ddof=1) / np.sqrt(len(gains))
    unseen = np.sum(labels.counts == 1) / len(labels) if isinstance(labels, Labels) else 0
    return Curve(points | {len(labels): estimate}, float(gains.mean()), float(margin), float(unseen))


def _in_steps(network: Network, labels: Target, method: Method, seed: int) -> Iterator[tuple[int, Array]]:
    """From an eighth, a quarter and half of the labels: their number, and answers for the other half."""
    folds = Splitter.of(labels).folds(2, seed)
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(~folds.hidden[:, :1].any(axis=1)))
    for share in track(_SHARES * bool(folds.size), "Learning curve"):
        if _can_be_fitted(seen := labels[np.sort(pool[: int(share * len(labels))])]):
            with silence():
                answers = Estimator.fit(method, network, seen, seed).predict(network).values[labels.nodes]
            yield len(seen), np.where(folds.tested[:, :1], answers, np.nan)


def _halved(network: Network, labels: Target, method: Method, seed: int) -> Iterator[tuple[int, Array]]:
    """One fit, to half of the labels, and its own held-out answers, so that no other node is predicted."""
    half = np.sort(np.random.default_rng(seed).permutation(len(labels))[: len(labels) // 2])
    if _can_be_fitted(labels[half]):
        held_out = Estimator.fit(method, network, labels[half], seed).held_out(network)
        answers = np.full((len(labels), held_out.shape[1]), np.nan)
        answers[half] = held_out
        yield len(half), answers


def _can_be_fitted(labels: Target) -> bool:
    varied = np.count_nonzero(labels.counts) > 1 if isinstance(labels, Labels) else not labels.is_constant
    return len(labels) >= _FEWEST_LABELS and bool(varied)
