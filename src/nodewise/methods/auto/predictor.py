"""What ``auto`` learnt, and how that becomes answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodewise.compute.rows.threads import single_threaded_blas
from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Target
from nodewise.data.targets.losses import Loss
from nodewise.methods.auto.attribution import column_effects
from nodewise.methods.auto.beliefs import pass_beliefs
from nodewise.methods.auto.experts.expert import Case, Expert
from nodewise.methods.auto.experts.panel import Panel
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.plan import Plan
from nodewise.methods.auto.process import Solution, solve
from nodewise.methods.auto.trees.correction import Correction
from nodewise.methods.base import Effects, Predictor, Setting
from nodewise.progress import track
from nodewise.validation.splitters import Folds
from nodewise.views.kernels.view import Family, View


class Process(NamedTuple):
    views: list[View]
    weights: Array
    """The views', and last the noise."""
    solution: Solution


@dataclass(frozen=True, eq=False)
class AutoPredictor(Predictor):
    calibrated = True

    target: Target
    plan: Plan
    folds: Folds
    process: Process
    rounds: list[Array]
    panel: Panel
    stack: Array
    correction: Correction | None
    held_out: Array
    hedge: float = 0.0

    @property
    def parameters(self) -> Setting:  # type: ignore[override]
        """Each family's share of the kernel, and the number of trees."""
        views, weights, _ = self.process
        families = np.array([view.family for view in views])
        shares = {
            str(family): round(float(weights[:-1][families == family].sum() / weights[:-1].sum()), 2)
            for family in Family
            if family in families.tolist()
        }
        return shares | ({"trees": self.correction.trees} if self.correction else {})

    @property
    def paths(self) -> dict[str, float]:
        views, weights, _ = self.process
        shares = Counter[str]()
        for view, share in zip(views, weights[:-1] / weights[:-1].sum(), strict=True):
            shares[view.path] += share
        return {path: round(float(share), 2) for path, share in shares.most_common() if path}

    def predict(self, network: Network) -> Block:
        rows, masked, shown = network.rows, MaskedTarget.whole(self.target), []
        with single_threaded_blas:
            case = self._case(network, masked, self.process.solution)
            width = self.target.width
            logits = rows.map(lambda span: np.zeros((len(span), width), np.float32))
            for expert, weight in track(list(zip(self.panel.experts, self.stack, strict=True)), "Predicting"):
                logits = case.ask(expert, lambda x, total, weight=weight: total + weight * x[:, 0], logits)
                if self.correction and expert.shown_to_trees:
                    shown.append(case.ask(expert, lambda opinion: opinion[:, 0]))
            del case
            finish = self._finish
            fixed = [self.correction.columns.block(network)] if self.correction else []
            return rows.map(lambda _, *parts: finish(*parts), logits, *fixed, *shown)

    def predict_without(self, network: Network, hidden: Sequence[Array], node: int) -> Array | None:
        masks = np.column_stack([np.isin(self.target.nodes, nodes) for nodes in hidden])
        batches = np.array_split(masks, -(-len(hidden) // (self.plan.folds_at_once + 1)), axis=1)
        asked = (
            MaskedTarget(self.target, b, np.full(b.shape[1], node), np.arange(b.shape[1])) for b in batches
        )
        return np.vstack(
            [self._probe(network, masked) for masked in track(asked, "Hiding labels", len(batches))]
        )

    def column_effects(self, network: Network, node: int) -> Effects | None:
        views, _, solution = self.process
        own, nearby = column_effects(network, self.target.nodes, views, solution, node)
        return self.stack[0] * own, self.stack[0] * nearby

    def hold_out_all(self, network: Network) -> Array:
        every, at_once = self.held_out.copy(), self.plan.folds_at_once
        for start in track(range(at_once, self.folds.size, at_once), "Testing the other folds"):
            folds = self.folds.some(slice(start, start + at_once))
            every[folds.tested.any(axis=1)] = self._probe(network, MaskedTarget.of_folds(self.target, folds))
        return every

    def _case(self, network: Network, masked: MaskedTarget, solution: Solution) -> Case:
        case = Case(
            network, masked, self.plan, solution.scores(network, self.process.views, self.target.nodes)
        )
        for weights in self.rounds:
            pass_beliefs(case, self.panel, weights)
        return case

    def opinions(self, network: Network, masked: MaskedTarget) -> list[Array]:
        """Each expert's on the probes, with only the process fitted again."""
        with single_threaded_blas:
            views, weights, _ = self.process
            case = self._case(network, masked, solve(network, views, weights[None], masked, self.plan.dual))
            return [case.probe(expert) for expert in self.panel.experts]

    def _probe(self, network: Network, masked: MaskedTarget) -> Array:
        opinions, extras = self.opinions(network, masked), []
        if self.correction:
            extras = [network.rows.take(self.correction.columns.block(network), masked.probe_nodes)]
            extras += shown_to_trees(self.panel.experts, opinions)
        logits = np.stack(opinions, axis=-1) @ self.stack
        return self._finish(logits, *extras, bars=barred(masked))

    @property
    def _finish(self) -> "_Finish":
        return _Finish(self.target.loss, self.correction, self.hedge)


class _Finish(NamedTuple):
    """From the stack's logits to answers. It is small, since it travels to a cluster's workers."""

    loss: Loss
    correction: Correction | None
    hedge: float

    def __call__(self, logits: Array, *for_trees: Array, bars: Array | float = 0.0) -> Array:
        if self.correction:
            logits = self.correction(logits, for_trees[0], for_trees[1:])
        answers: Array = (1 - self.hedge) * self.loss.answers(logits + bars) + self.hedge / logits.shape[1]
        return answers


def shown_to_trees(experts: list[Expert], opinions: list[Array]) -> list[Array]:
    return [opinion for expert, opinion in zip(experts, opinions, strict=True) if expert.shown_to_trees]


def barred(masked: MaskedTarget) -> Array:
    """What to add to the probes' logits. A class with all its labels hidden stands for an unseen one."""
    seen = np.ones((len(masked), masked.target.width), bool)
    if isinstance(target := masked.target, Labels) and not target.phrases:
        seen = np.array([target[~hidden].counts > 0 for hidden in masked.hidden.T])
    penalties: Array = np.float32(-100) * ~seen[masked.probe_folds]
    return penalties
