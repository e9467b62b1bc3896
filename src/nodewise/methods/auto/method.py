"""``auto``: weigh the views, fit the process, refine it. docs/auto.md tells the whole story."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nodewise.compute.rows.threads import single_threaded_blas
from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.data.network import is_remembered
from nodewise.features.encoding import encoded
from nodewise.methods.auto.attribution import column_effects
from nodewise.methods.auto.evidence import weigh_views
from nodewise.methods.auto.process import MOST_LABELS_IN_DUAL, solve
from nodewise.methods.auto.refinement import Refinement, refine
from nodewise.methods.auto.trials import Trials
from nodewise.methods.base import Fit, Method
from nodewise.progress import track
from nodewise.validation.folds import stratified_folds
from nodewise.views.feature_views import feature_views
from nodewise.views.kernels import DenseView, Family, View, rank_for
from nodewise.views.link_views import link_views

_FOLDS = 10
_ENOUGH_HELD_OUT = 2000
_ENTRIES_A_BLOCK = 32_000_000


@dataclass(frozen=True, eq=False)
class AutoFit(Fit):
    view_weights: dict[str, float] = field(default_factory=dict)


def all_views(network: Network) -> list[View]:
    return [*feature_views(network), *link_views(network.bare)]


@dataclass(frozen=True)
class Auto(Method):
    """Finds out from the labels how links and features matter. It has nothing to tune."""

    runs_on_cluster = True

    def fit(self, network: Network, labels: Labels, seed: int) -> Fit:
        at_once = max(2, _ENTRIES_A_BLOCK // (len(network) * labels.class_count))
        _check_memory(network, labels, min(at_once, _FOLDS + 1))
        with single_threaded_blas:
            return self._fit(network, labels, seed, at_once)

    def _fit(self, network: Network, labels: Labels, seed: int, at_once: int) -> Fit:
        views = [
            v for v in all_views(network) if isinstance(v, DenseView) or len(labels) <= MOST_LABELS_IN_DUAL
        ]
        # When only some folds can run, larger ones keep enough labels held out.
        fold_count = int(np.clip(len(labels) * (at_once - 1) // _ENOUGH_HELD_OUT, max(3, at_once - 1), None))
        fold_count = min(fold_count, _FOLDS, len(labels)) * (len(labels) > 1)
        folds = stratified_folds(labels.codes, max(fold_count, 1), seed)[:, None] == np.arange(-1, fold_count)
        trials = Trials.of_folds(labels, folds[:, :at_once])
        weights = weigh_views(network, views, trials, seed)
        solution = solve(network, views, weights, trials)
        model, probabilities, probed = refine(
            network, trials, solution.scores(network, views, labels.nodes), seed=seed
        )
        held_out = np.full((len(labels), labels.class_count), np.nan)
        held_out[trials.hidden.any(axis=1)] = probed

        def rerun(others: Trials) -> Array:
            with single_threaded_blas:
                refitted = solve(network, views, weights[:1], others)
                return refine(network, others, refitted.scores(network, views, labels.nodes), model)[2]

        def without(groups: Sequence[Array], node: int) -> Array:
            hidden = np.column_stack([np.isin(labels.nodes, group) for group in groups])
            batches = np.array_split(hidden, -(-len(groups) // at_once), axis=1)
            asked = (Trials(labels, b, np.full(b.shape[1], node), np.arange(b.shape[1])) for b in batches)
            return np.vstack([rerun(others) for others in track(asked, "Hiding labels", len(batches))])

        def effects(node: int) -> tuple[Array, Array]:
            own, nearby = column_effects(network, labels, views, solution, node)
            return model.stack["process"] * own, model.stack["process"] * nearby

        def other_folds() -> Array:
            every = held_out.copy()
            for start in track(range(at_once, folds.shape[1], at_once), "Testing the other folds"):
                hidden = folds[:, start : start + at_once]
                every[hidden.any(axis=1)] = rerun(Trials.of_folds(labels, hidden))
            return every

        by_name = {view.name: float(weight) for view, weight in zip(views, weights[0], strict=False)}
        parameters = _parameters(views, by_name, model)
        return AutoFit(probabilities, held_out, parameters, True, without, effects, other_folds, by_name)


def _parameters(views: list[View], weights: dict[str, float], model: Refinement) -> dict[str, Any]:
    """Each family's share of the kernel, and the number of trees."""
    shares = {
        str(family): round(
            sum(weights[v.name] for v in views if v.family == family) / sum(weights.values()), 2
        )
        for family in Family
        if any(view.family == family for view in views)
    }
    return shares | ({"trees": len(model.forest.leaves)} if model.forest else {})


def _check_memory(network: Network, labels: Labels, trials: int) -> None:
    features, classes = encoded(network), labels.class_count
    view_columns = (
        0 if is_remembered(link_views, network.bare) else rank_for(network) * (10 if features.names else 5)
    )
    a_node = view_columns + classes * (7 * trials + 14)
    size = 4 * (len(network) * a_node + 4 * len(features.term_names) * trials * classes)
    network.rows.require_memory(size, f"Classifying {len(network):,} nodes into {classes:,} classes")
