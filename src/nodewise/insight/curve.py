"""How a model would have done with fewer labels."""

from dataclasses import dataclass

import numpy as np

from nodewise.data import Labels, Network, Target
from nodewise.insight.evidence import Score, losses, score, usual_answers
from nodewise.methods.base import Method
from nodewise.methods.model import Estimator
from nodewise.progress import silence, track
from nodewise.validation.metrics import Z_90
from nodewise.validation.splitters import Splitter

_SHARES = (1 / 8, 1 / 4, 1 / 2)
_FEWEST_LABELS, _FEWEST_TESTED = 4, 10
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
    """Refit on an eighth, a quarter and half of the labels, and test each on the other half.

    A point is ``estimate`` less what was lost against ``model`` on those same labels.
    """
    labels, held_out = model.target, model.held_out(network)
    folds = Splitter.of(labels).folds(2, seed)
    tried = np.asarray(folds.tested[:, :1].any(axis=1) & np.isfinite(held_out).all(axis=1))
    tested, points, gains = labels[tried], {}, np.full(2, np.nan)
    if len(tested) < _FEWEST_TESTED or (positive is not None and not tested.matrix[:, positive].any()):
        return Curve({len(labels): estimate})
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(~folds.hidden[:, 0]))
    shift = estimate.value - score(tested, held_out[tried], positive).value
    for share in track(_SHARES, "Learning curve"):
        if _can_be_fitted(seen := labels[np.sort(pool[: int(share * len(labels))])]):
            with silence():
                answers = Estimator.fit(method, network, seen, seed).predict(network).values[tested.nodes]
            points[len(seen)] = Score(
                *np.minimum(np.add(score(tested, answers, positive), shift), 1).tolist()
            )
            gains = losses(tested, answers, positive) - losses(tested, held_out[tried], positive)
    gains /= max(losses(tested, usual_answers(labels)[tried], positive).mean(), 1e-12)
    margin = Z_90 * gains.std(ddof=1) / np.sqrt(len(gains))
    unseen = np.sum(labels.counts == 1) / len(labels) if isinstance(labels, Labels) else 0
    return Curve(points | {len(labels): estimate}, float(gains.mean()), float(margin), float(unseen))


def _can_be_fitted(labels: Target) -> bool:
    varied = np.count_nonzero(labels.counts) > 1 if isinstance(labels, Labels) else not labels.is_constant
    return len(labels) >= _FEWEST_LABELS and bool(varied)
