"""What ``auto`` learnt, and how that becomes answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from nodewise.compute.formulas import compute
from nodewise.compute.rows.threads import single_threaded_blas
from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Target
from nodewise.methods.auto.attribution import column_effects
from nodewise.methods.auto.beliefs import pass_beliefs
from nodewise.methods.auto.experts.expert import Case, Expert, weighted_sum
from nodewise.methods.auto.experts.panel import Panel
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.plan import Plan
from nodewise.methods.auto.process import Solution, solve
from nodewise.methods.auto.trees.columns import named_opinions
from nodewise.methods.auto.trees.correction import Correction
from nodewise.methods.base import Effects, Predictor, Setting
from nodewise.progress import track
from nodewise.validation.splitters import Folds
from nodewise.views.kernels.view import Family, View
from nodewise.views.steps.operations import formula
from nodewise.views.steps.step import Step, Workspace

_MOST_SHARE_SINCE_FIT = 0.15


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
    labels_since_fit: int = 0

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
        answers, work = self._answers(network)
        return work[answers]

    def as_steps(self, network: Network) -> Step:
        return self._answers(network, lasting=True)[0]

    def _answers(self, network: Network, lasting: bool = False) -> tuple[Step, Workspace]:
        """The step, and a workspace in which little of it is left to do."""
        with single_threaded_blas:
            case = self._case(network, MaskedTarget.whole(self.target), self.process.solution, lasting)
            total: list[Step] = []
            shown: list[Step] = []
            pairs = zip(self.panel.experts, self.stack, strict=True)
            groups = [list(group) for _, group in groupby(pairs, lambda pair: pair[0].evidence)]
            for group in track(groups, "Predicting"):
                experts, weights = zip(*group, strict=True)
                evidence, text = experts[0].evidence, f"flat({weighted_sum(experts, np.array(weights))})"
                total = [case.ask(text + " + total" * len(total), evidence, total=next(iter(total), None))]
                if self.correction and self.correction.of_residuals:
                    shown += [case.ask(f"flat({e.opinion})", evidence) for e in experts if e.shown_to_trees]
                case.hold(case.evidence(evidence), *total, *shown)
            text, constants = self._finish(len(shown))
            columns = self.correction and self.correction.columns
            answers = formula(
                text, logits=total[0], columns=columns, bars=0.0, **named_opinions(shown), **constants
            )
            return answers, case.work

    def predict_without(self, network: Network, hidden: Sequence[Array], node: int) -> Array | None:
        masks = np.column_stack([np.isin(self.target.nodes, nodes) for nodes in hidden])
        batches = np.array_split(masks, -(-len(hidden) // (self.plan.folds_at_once + 1)), axis=1)
        asked = (
            MaskedTarget(self.target, b, np.full(b.shape[1], node), np.arange(b.shape[1])) for b in batches
        )
        return np.vstack(
            [self._probe(network, masked) for masked in track(asked, "Hiding labels", len(batches))]
        )

    def updated(self, network: Network, target: Target, places: Array, held_out: Array) -> Predictor | None:
        """The process is solved again. The weights and the trees stay, as few labels hardly move them."""
        since = self.labels_since_fit + len(target) - len(self.target)
        if since > _MOST_SHARE_SINCE_FIT * len(target):
            return None
        views, weights, _ = self.process
        with single_threaded_blas:
            solution = solve(network, views, weights[None], MaskedTarget.whole(target), self.plan.dual)
        folds = Folds(*(mask[places] & (places[:, None] >= 0) for mask in self.folds))
        process = Process(views, weights, solution)
        return replace(
            self, target=target, folds=folds, process=process, held_out=held_out, labels_since_fit=since
        )

    def for_fewer(self, merged: Labels) -> Predictor | None:
        if self.target.phrases:
            return None
        at_once = self.plan.folds_at_once * self.target.width // merged.width
        return replace(self, target=merged, correction=None, plan=replace(self.plan, folds_at_once=at_once))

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

    def _case(
        self, network: Network, masked: MaskedTarget, solution: Solution, lasting: bool = False
    ) -> Case:
        scores = solution.scores(network, self.process.views, self.target.nodes, lasting)
        case = Case(network, masked, self.plan, scores)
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
        opinions = self.opinions(network, masked)
        shown = shown_to_trees(self.panel.experts, opinions)
        text, values = self._finish(len(shown))
        values |= {"logits": np.stack(opinions, axis=-1) @ self.stack, "bars": barred(masked)}
        if self.correction:
            values["columns"] = network.rows.take(self.correction.columns.block(network), masked.probe_nodes)
        answers: Array = compute(text, values | named_opinions(shown))
        return answers

    def _finish(self, opinions: int) -> tuple[str, dict[str, Any]]:
        """The formula from the stack's ``logits`` to the answers, with its constants."""
        logits, constants = self.correction.formula(opinions) if self.correction else ("logits", {})
        answers = self.target.loss.inverse_link.format(f"{logits} + bars")
        return f"{1 - self.hedge} * {answers} + {self.hedge / self.target.width}", constants


def shown_to_trees(experts: list[Expert], opinions: list[Array]) -> list[Array]:
    return [opinion for expert, opinion in zip(experts, opinions, strict=True) if expert.shown_to_trees]


def barred(masked: MaskedTarget) -> Array:
    """What to add to the probes' logits. A class with all its labels hidden stands for an unseen one."""
    seen = np.ones((len(masked), masked.target.width), bool)
    if isinstance(target := masked.target, Labels) and not target.phrases:
        seen = np.array([target[~hidden].counts > 0 for hidden in masked.hidden.T])
    penalties: Array = np.float32(-100) * ~seen[masked.probe_folds]
    return penalties
