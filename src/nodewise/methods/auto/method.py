"""``auto``: weigh the views, fit the process, and stack the experts. docs/auto.md tells the whole story."""

from dataclasses import dataclass, replace

import numpy as np

from nodewise.compute.rows.threads import single_threaded_blas
from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Target
from nodewise.data.network import Linking
from nodewise.features.encoding import encoded
from nodewise.methods.auto.beliefs import fit_rounds
from nodewise.methods.auto.evidence import weigh_views
from nodewise.methods.auto.experts.expert import Case
from nodewise.methods.auto.experts.on_names import NamesAlone
from nodewise.methods.auto.experts.panel import Panel, panel_for
from nodewise.methods.auto.experts.pruning import without_long_walks, worth_asking
from nodewise.methods.auto.link_weights import power_of_weights
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.plan import Plan
from nodewise.methods.auto.predictor import AutoPredictor, Process, barred, shown_to_trees
from nodewise.methods.auto.process import solve
from nodewise.methods.auto.stack import fit_stack
from nodewise.methods.auto.trees.correction import fit_correction
from nodewise.methods.base import Method, Predictor
from nodewise.progress import track
from nodewise.validation.calibration import hedge
from nodewise.validation.splitters import Folds, Splitter
from nodewise.views.kernels.of_features import feature_views
from nodewise.views.kernels.of_links import diffusion_views, fine_embedding, link_views
from nodewise.views.kernels.view import DenseView, View, matern_views
from nodewise.views.steps.step import Resolution

_ENOUGH_TO_PRUNE = 1000
_RECENT_SHARE = 0.05
"""Of the labels: what one fold tests."""


def all_views(network: Network, resolution: Resolution) -> list[View]:
    of_features = feature_views(network, resolution)
    # In a large network the eigenvectors are the dearest views, and beside features the least telling.
    width = resolution.rank // 2 if of_features and resolution.half_precision else resolution.rank
    return [*of_features, *link_views(network.bare, resolution, width)]


@dataclass(frozen=True)
class Auto(Method):
    """Finds out from the labels how links and features matter. It has nothing to tune.

    Studies of its parts override ``plan``, ``views`` or ``panel``.
    """

    runs_on_cluster = True
    reads_names = True
    targets = Target

    def plan(self, network: Network, target: Target) -> Plan:
        features, classes = bool(encoded(network).names), isinstance(target, Labels)
        return Plan.of(len(network), len(target), target.width, network.edge_count, features, classes)

    def views(self, network: Network, plan: Plan) -> list[View]:
        views = all_views(network, plan.resolution)
        views += matern_views(views) if plan.matern_kernels else []
        views += diffusion_views() if plan.diffusion_kernels else []
        views += [fine_embedding(network.bare, plan.resolution)] if plan.fine_embedding else []
        return [view for view in views if plan.dual or isinstance(view, DenseView)]

    def panel(self, network: Network, target: Target, plan: Plan) -> Panel:
        panel = panel_for(network, target, plan)
        return panel.without_neighbours() if _labels_will_be_stale(network, target) else panel

    def linking(self, network: Network, labels: Target, seed: int) -> Linking:
        return Linking(power_of_weights(network, labels, seed))

    def fit(self, network: Network, labels: Target, seed: int) -> Predictor:
        if not len(labels):
            return NamesAlone.of(network, labels)
        plan = self.plan(network, labels)
        plan.require_memory(network, labels)
        folds = Splitter.of(labels).folds(plan.folds, seed)
        first = (
            folds.some(slice(plan.folds_at_once))
            if folds.size
            else Folds(*np.zeros((2, len(labels), 1), bool))
        )
        masked = MaskedTarget.of_folds(labels, first)
        with single_threaded_blas:
            process, case = self._fit_process(network, masked, plan, seed)
            panel = self.panel(network, labels, plan)
            rounds = fit_rounds(case, panel)
            panel = without_long_walks(panel, case, len(rounds)) if plan.frugal else panel
            experts = panel.experts
            opinions = [case.probe(expert) for expert in track(experts, "Asking the experts")]
            del case
            if plan.frugal and len(masked.probed) >= _ENOUGH_TO_PRUNE:
                kept = worth_asking(experts, opinions, masked)
                experts, opinions = [experts[at] for at in kept], [opinions[at] for at in kept]
                panel = panel._replace(experts=experts)
            tested, priors = masked.probed, [expert.prior for expert in experts]
            stack, logits = fit_stack(priors, np.stack(opinions, axis=-1), tested, masked.probe_folds)
            correction = None
            if plan.trees and len(tested):
                shown = shown_to_trees(experts, opinions)
                correction, logits = fit_correction(network, masked, logits, shown, plan, seed)
        held_out = np.full((len(labels), labels.width), np.nan)
        share, held_out[first.tested.any(axis=1)] = _hedged(masked, logits)
        return AutoPredictor(labels, plan, folds, process, rounds, panel, stack, correction, held_out, share)

    def _fit_process(
        self, network: Network, masked: MaskedTarget, plan: Plan, seed: int
    ) -> tuple[Process, Case]:
        """The process on all the labels, and the folds' scores. They are solved together, to share work."""
        target, views = masked.target, self.views(network, plan)
        hidden = np.c_[np.zeros(len(target), bool), masked.hidden]
        weights = weigh_views(network, views, target, hidden if plan.weights_by_fold else hidden[:, :1], seed)
        solution = solve(network, views, weights, replace(masked, hidden=hidden), plan.dual)
        scores = solution.some(slice(1, None)).scores(network, views, target.nodes)
        return Process(views, weights[0], solution.some(slice(1))), Case(network, masked, plan, scores)


def _labels_will_be_stale(network: Network, target: Target) -> bool:
    """Whether most nodes to predict come long after the last label. A fold's tested nodes never do."""
    if network.times is None or not len(target):
        return False
    known = network.times[target.nodes]
    later = np.delete(network.times, target.nodes) - known.max()
    return bool(len(later) and np.median(later) > known.max() - np.quantile(known, 1 - _RECENT_SHARE) > 0)


def _hedged(masked: MaskedTarget, logits: Array) -> tuple[float, Array]:
    """The share of each answer that is spread evenly, and the probes' answers with it."""
    if not isinstance(masked.target, Labels):
        return 0.0, masked.target.loss.answers(logits)
    labels, bars = masked.probed, barred(masked)
    answers, fair = labels.loss.answers(logits + bars), (bars * labels.matrix).sum(axis=1) == 0
    share = hedge(answers[fair], labels.values[fair]) if fair.any() else 0.0
    return share, (1 - share) * answers + share / labels.width
