"""Two sets of boosted trees, and their blend with the stack. They stay only if held-out labels gain."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nodewise.compute.formulas import compute
from nodewise.compute.types import Array
from nodewise.data import Network, Numbers, Target
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.plan import Plan
from nodewise.methods.auto.stack import Prior, clear_gain, fit_stack
from nodewise.methods.auto.trees.boosting import Boosted, Boosters, Growth, boost
from nodewise.methods.auto.trees.columns import named_opinions, tree_columns, with_opinions
from nodewise.validation.splitters import Splitter
from nodewise.views.steps.step import Step

_STANDARD_ERRORS = 1.3
_MOST_CORRECTED, _MOST_LABELS = 20_000, 200_000
_ON_RESIDUALS = Growth(
    0.15, 10, 32, share_of_columns=0.3, ridge=10.0, trees_a_round=3, most_rounds=100, cuts_tried=32
)
_LEAST_WEIGHT, _LEAST_GAIN_IF_FRUGAL = 0.1, 0.04
_GAIN_FOR_OWN_TREES = 0.06
"""The share of the loss that correcting must remove, before trees of their own are worth their time."""


class Correction(NamedTuple):
    columns: Step
    of_residuals: Boosters | None
    """These start from the stack's logits, and see the experts' opinions too."""
    of_labels: Boosters | None
    """These start from the prior, and see only the columns."""
    prior: Array
    weights: Array
    """Of the first set's additions, and of the second set's difference from the stack."""
    widest_gap: float = np.inf
    """A number's stack that is further than this from the trees is extrapolating, and is trusted less."""

    @property
    def trees(self) -> int:
        return len(self.of_residuals or ()) + len(self.of_labels or ())

    def formula(self, opinions: int) -> tuple[str, dict[str, Any]]:
        """For the corrected ``logits``, with its constants."""
        first, second = self.weights.tolist()
        text = "logits"
        if self.of_residuals:
            text += f" + {first} * of_residuals({with_opinions(self.prior.shape[1], opinions)})"
        if self.of_labels:
            gap = "(prior + of_labels(columns) - logits)"
            text += f" + {second} * {gap}"
            if np.isfinite(widest := self.widest_gap):
                more = np.clip(3 * second, 0, abs(1 - second))
                text += f" + {more} * ({gap} - clip({gap}, -{widest}, {widest}))"
        return text, {"of_residuals": self.of_residuals, "of_labels": self.of_labels, "prior": self.prior}


def fit_correction(
    network: Network, masked: MaskedTarget, logits: Array, opinions: Sequence[Array], plan: Plan, seed: int
) -> tuple[Correction | None, Array]:
    """The correction, if it helps; and the probes' logits after trees that had not seen them."""
    if not (columns := tree_columns(network, plan.resolution.rank)):
        return None, logits
    labels, probed, block = masked.target, masked.probed, columns.step.block(network)
    prior = labels.loss.logits(labels.priors(np.ones((len(labels), 1), bool))).astype(np.float32)

    def losses(logits: Array) -> Array:
        return probed.loss(logits, probed.matrix)

    def errors(logits: Array) -> Array:
        """Unlike the loss, these do not fall much when a few overconfident answers are tamed."""
        return np.asarray(np.square(probed.loss.answers(logits) - probed.matrix).sum(axis=1))

    first, second = Boosted(None, logits), Boosted(None, logits)
    if labels.times is None and (network.is_linked or not columns.has_table):
        given = {"columns": network.rows.take(block, probed.nodes), "logits": logits}
        values = compute(with_opinions(labels.width, len(opinions)), given | named_opinions(opinions))
        first = _boost_some(
            values, columns.categories, logits, probed, 4, _MOST_CORRECTED, _ON_RESIDUALS, seed
        )
        before, after = (errors(x) if plan.frugal else losses(x) for x in (logits, first.held_out))
        slight = plan.frugal and after.sum() > (1 - _LEAST_GAIN_IF_FRUGAL) * before.sum()
        if slight or not clear_gain(before, after, _STANDARD_ERRORS * (1 + plan.frugal + 0.4 * plan.wary)):
            first = Boosted(None, logits)
    gain = 1 - losses(first.held_out).sum() / losses(logits).sum()
    if not network.is_linked:
        # Equal rows then differ in their logits only by which of their labels were hidden, and trees read
        # that off. So these trees only tell whether the columns deserve their own.
        first = Boosted(None, logits)
    # Where trees are dear, links that have left nothing to correct are enough.
    hopeless = plan.dear_trees and network.edge_count and not first.boosters
    if not plan.wary and ((columns.has_table and not hopeless) or gain > _GAIN_FOR_OWN_TREES):
        values, start = network.rows.take(block, labels.nodes), prior.repeat(len(labels), axis=0)
        trees, held_out = _boost_some(
            values, columns.categories, start, labels, 5, _MOST_LABELS, _from_scratch(len(labels)), seed
        )
        if trees:
            second = Boosted(trees, held_out[np.searchsorted(labels.nodes, probed.nodes)])
    if second.boosters:
        parts = np.stack([logits, first.held_out - logits, second.held_out - logits], axis=-1)
        priors = [Prior(1.0, 1e-4), Prior(0.5, 0.3), Prior(0.5, 0.3)]
        weights, held_out = fit_stack(priors, parts, probed, masked.probe_folds)
        if weights[2] >= _LEAST_WEIGHT:
            gap = float(np.quantile(np.abs(parts[..., 2]), 0.995)) if isinstance(labels, Numbers) else np.inf
            both = (trees and trees.at_most(plan.most_trees) for trees in (first.boosters, second.boosters))
            return Correction(columns.step, next(both), next(both), prior, weights[1:], gap), held_out
    if not first.boosters:
        return None, logits
    alone = first.boosters.at_most(plan.most_trees)
    return Correction(columns.step, alone, None, prior, np.array([1, 0], np.float32)), first.held_out


def _from_scratch(labels: int) -> Growth:
    """More labels resolve finer detail."""
    leaves = int(np.clip(0.4 * labels**0.5, 6, 100))
    bins = int(2 ** np.clip(np.round(np.log2(labels / 40)), 5, 8))
    return Growth(
        0.07, leaves, bins, share_of_columns=0.5, ridge=3.0, trees_a_round=10, most_rounds=100, cuts_tried=4
    )


def _boost_some(
    values: Array,
    categories: int,
    start: Array,
    labels: Target,
    folds: int,
    most: int,
    growth: Growth,
    seed: int,
) -> Boosted:
    """On at most ``most`` labels, the latest if they have times. To the others, every booster is new."""
    used = np.sort(Splitter.of(labels).order(seed)[-most:])
    split = Splitter.of(labels[used]).folds(folds, seed)
    if split.size < 2:
        return Boosted(None, start)
    trees, held_out = boost(values[used], categories, start[used], labels[used], split, growth, seed)
    every = start + trees(values) if trees and len(used) < len(labels) else start.copy()
    every[used] = held_out
    return Boosted(trees, every)
