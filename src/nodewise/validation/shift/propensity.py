"""How much commoner a kind of node is among the labelled ones than among the others."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit

from nodewise.compute.types import Array, Block
from nodewise.data import Network
from nodewise.validation.metrics import roc_auc
from nodewise.validation.shift.signals import Signal

_RIDGE = 1.0


@dataclass(frozen=True, eq=False)
class _LogRatio:
    centre: Array
    spread: Array
    slopes: Array
    intercept: float

    def __call__(self, values: Array) -> Array:
        ratios: Array = _standardised(values, self.centre, self.spread) @ self.slopes + self.intercept
        return ratios


class Propensity:
    """A logistic regression of having a label on some signals. ``is_ours`` marks their labelled nodes."""

    def __init__(self, signals: list[Signal], is_ours: Array) -> None:
        self._signals, self._is_ours = signals, is_ours
        values = np.array([signal.sampled for signal in signals], float).reshape(-1, len(is_ours)).T
        centre, spread = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-3)
        slopes, intercept, deviance = _logistic(_standardised(values, centre, spread), is_ours)
        self._log_ratio = _LogRatio(
            centre, spread, slopes, intercept - np.log(is_ours.sum() / np.sum(~is_ours))
        )
        self.sampled = np.exp(self._log_ratio(values))
        """The ratio at the sample's nodes."""
        self.auc = roc_auc(is_ours, self.sampled)
        self.p_value = float(chdtrc(len(signals), max(deviance, 0))) if signals else 1.0

    def everywhere(self, network: Network) -> Block:
        """The ratio at every node."""
        log_ratio, blocks = self._log_ratio, (signal.everywhere() for signal in self._signals)
        return network.rows.map(lambda _, *parts: np.exp(log_ratio(np.column_stack(parts))), *blocks)

    def differences(self) -> list[str]:
        """The main ones in plain words, the clearest first."""
        leans = np.array([roc_auc(self._is_ours, signal.sampled) - 0.5 for signal in self._signals])
        strengths = np.abs(leans) * (leans * self._log_ratio.slopes > 0)
        named = [at for at in np.argsort(-strengths) if strengths[at] >= 0.6 * strengths.max()]
        return list(dict.fromkeys(self._signals[at].describe(self._is_ours) for at in named))


def _standardised(values: Array, centre: Array, spread: Array) -> Array:
    standard: Array = np.clip((values - centre) / spread, -4, 4)
    return standard


def _logistic(values: Array, outcome: Array) -> tuple[Array, float, float]:
    """Slopes, intercept and the deviance that they explain, by Newton's method."""
    design = np.c_[values, np.ones(len(values))]
    ridge, share = np.diag([_RIDGE] * values.shape[1] + [1e-6]), outcome.mean()
    weights = np.r_[np.zeros(values.shape[1]), np.log(share / (1 - share))]

    def loss(weights: Array) -> float:
        return float(
            np.logaddexp(0, np.where(outcome, -1, 1) * (design @ weights)).sum()
            + weights @ ridge @ weights / 2
        )

    start = best = loss(weights)
    for _ in range(30):
        chances = expit(design @ weights)
        step = np.linalg.solve(
            design.T * (chances * (1 - chances)) @ design + ridge,
            design.T @ (outcome - chances) - ridge @ weights,
        )
        while (tried := loss(weights + step)) > best + 1e-9:
            step /= 2
        weights, gain, best = weights + step, best - tried, tried
        if gain < 0.01:
            break
    return weights[:-1], float(weights[-1]), 2 * (start - best)
