"""``auto`` for use on other networks: without this one's layout, and with no need of any label."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.formulas import compute
from nodewise.compute.types import Array, Block
from nodewise.data import Network, Numbers, Target
from nodewise.methods.auto.experts.on_labels import MEAN_LABEL, label_residuals
from nodewise.methods.auto.experts.panel import Panel
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.method import Auto
from nodewise.methods.auto.plan import Plan
from nodewise.methods.auto.stack import Prior, fit_stack
from nodewise.methods.base import Predictor, Setting
from nodewise.validation.splitters import Splitter
from nodewise.views.kernels.view import View
from nodewise.views.steps.labels import supply_of
from nodewise.views.steps.operations import Placed, Spread, formula
from nodewise.views.steps.step import Step, Workspace
from nodewise.views.walks import Diffusion, Total

_WALKS = {Total(): MEAN_LABEL, Diffusion(0.8, 8, own=False): "x[:-1] / (x[-1:] + 0.01)"}


class Portable(Auto):
    """Labels that it is given later correct their surroundings, by how far they are from its own answers.

    That is the first half of Huang et al., "Combining label propagation and simple models out-performs
    graph neural networks".
    """

    def views(self, network: Network, plan: Plan) -> list[View]:
        return [view for view in super().views(network, plan) if not view.is_layout]

    def panel(self, network: Network, target: Target, plan: Plan) -> Panel:
        return super().panel(network, target, plan).without_neighbours()

    def fit(self, network: Network, labels: Target, seed: int) -> Predictor:
        alone = super().fit(network, labels, seed)
        held_out = alone.hold_out_all(network)
        tested = np.flatnonzero(np.isfinite(held_out).all(axis=1))
        weights = _weights(network, labels[tested], held_out[tested], self.plan(network, labels), seed)
        return _Corrected(alone, labels, weights, held_out, alone.parameters, alone.hedge)


@dataclass(frozen=True, eq=False)
class _Corrected(Predictor):
    calibrated = True

    alone: Predictor
    labels: Target
    weights: Array
    held_out: Array
    """Without the corrections."""
    parameters: Setting
    hedge: float

    def predict(self, network: Network) -> Block:
        """As on a network without labels, which is what its thresholds are for."""
        return self.alone.predict(network)

    def as_steps(self, network: Network) -> Step:
        answers, loss = self.alone.as_steps(network), self.labels.loss
        assert answers is not None
        near, far = _surprises(answers)
        logits = f"{loss.link.format('x')} + {self.weights[0]} * flat(near) + {self.weights[1]} * flat(far)"
        return formula(loss.inverse_link.format(logits), x=answers, near=near, far=far)


def _surprises(answers: Step) -> list[Step]:
    residuals = label_residuals(answers)
    return [formula(text, x=residuals.then(Spread(walk))) for walk, text in _WALKS.items()]


def _weights(network: Network, labels: Target, held_out: Array, plan: Plan, seed: int) -> Array:
    size = 0.3 if isinstance(labels, Numbers) else 1.5
    priors = [Prior(1.0, 1e-4), Prior(size, size), Prior(size, size)]
    if len(labels) < 2 or not (folds := Splitter.of(labels).folds(plan.folds, seed)).size:
        return np.full(2, size)
    masked = MaskedTarget.of_folds(labels, folds.some(slice(plan.folds_at_once)))
    work = Workspace(network, supply_of(network, labels, masked.hidden))
    own = compute(
        labels.loss.link.format("x"), {"x": held_out[np.searchsorted(labels.nodes, masked.probe_nodes)]}
    )
    around = [
        masked.probe(network.rows, work[step]) for step in _surprises(Step(Placed(labels.nodes, held_out)))
    ]
    return fit_stack(priors, np.stack([own, *around], axis=-1), masked.probed, masked.probe_folds).weights[1:]
