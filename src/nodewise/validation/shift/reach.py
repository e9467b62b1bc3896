"""Whether the given labels differ from the nodes to predict, and how far their evidence reaches.

If having a label can be predicted, the labels are no random sample, and the predicted odds say how
thinly they cover each node (Lopez-Paz and Oquab, "Revisiting classifier two-sample tests").
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nodewise.compute.rows.partitions import Rows
from nodewise.compute.types import Array, Block
from nodewise.data import Network, Origin, Target
from nodewise.data.columns import sample_rows
from nodewise.errors import option
from nodewise.validation.samples import unlabelled_sample
from nodewise.validation.shift.propensity import Propensity
from nodewise.validation.shift.signals import is_sorted_and_cut, signals

CHECKS_THAT_COVER = 30
"""A random check sample of this size speaks for every node, whatever the given labels are like."""
_SAMPLE = 1500
_FEWEST = 5
_P_VALUE = 3e-4
_LEAST_AUC = 0.62
"""A smaller difference, however sure, leaves every node well covered."""
_CHOSEN_BY_CLASS = 0.06
"""Past this, labels may have been chosen by their class, and then even look-alikes prove nothing."""
_NAMED = 10


@dataclass(frozen=True, eq=False)
class Shift:
    """How the given labels differ from the nodes to predict."""

    auc: float
    """How well a labelled node can be told from an unlabelled one: 0.5 not at all, 1 always."""
    differences: list[str]
    uncovered: float
    """The share of the nodes to predict for which too few labels are like them to vouch."""
    to_label: list[Any]
    """Ids of some of those, drawn at random."""

    def summary(self) -> dict[str, Any]:
        return dict(vars(self))

    def __str__(self) -> str:
        text = f"The labelled nodes are no random sample: {'; '.join(self.differences)}."
        if not self.uncovered:
            return f"{text} The estimate rests on the random check sample instead."
        return (
            f"{text} Few are like {self.uncovered:.0%} of the nodes to predict, so there the answers are "
            "less sure and nothing is guaranteed, and the estimate's interval is wider. "
            f"To repair this, label {CHECKS_THAT_COVER} or more random nodes (`suggest` with "
            f"{option('check', 1)}), or such nodes as {', '.join(map(str, self.to_label[:5]))}."
        )


class Reach(NamedTuple):
    """How the labels' evidence reaches each node."""

    shift: Shift
    weights: Array
    """For each label, from 0 to 1: how far it stands for the covered nodes."""
    covered: Block
    thin: Block
    """From 0 to 1: how far the labels fall short of a random sample's density there."""
    foreign: Block
    """The same, leaving aside how well linked and how fully described the node is."""
    lopsided: float
    """From 0 to 1: how much the labels lean to one class, a sign that others were passed over."""
    unknown: float
    """The share of the nodes that may then be of classes that have no label."""

    def doubt(self, rows: Rows) -> Block:
        """From 0 to 1: how unlike the labels each node is, for targets that have no rule of their own."""
        return rows.map(lambda _, thin, foreign: 0.25 * thin + 0.75 * foreign, self.thin, self.foreign)


def find_shift(network: Network, labels: Target) -> Reach | None:
    """None if the given labels pass as a random sample of the nodes to predict."""
    given = labels[labels.origins == Origin.GIVEN]
    if network.only is not None and network.only[given.nodes].any():
        given = given[network.only[given.nodes]]
    ours = given.nodes[given.independent]
    ours, theirs = ours[sample_rows(len(ours), _SAMPLE)], unlabelled_sample(network, labels, _SAMPLE)
    if min(len(ours), len(theirs)) < _FEWEST:
        return None
    found, is_ours = signals(network, given, ours, theirs), np.arange(len(ours) + len(theirs)) < len(ours)
    propensity = Propensity(found, is_ours)
    if propensity.p_value > _P_VALUE or propensity.auc < _LEAST_AUC:
        return None

    rows, ratios = network.rows, propensity.everywhere(network)
    of_kind = Propensity([signal for signal in found if signal.of_kind], is_ours)
    kinds = (
        of_kind.everywhere(network) if of_kind.p_value < 0.01 else rows.map(lambda span: np.ones(len(span)))
    )
    lopsided = 1.0 if is_sorted_and_cut(network, given) else given.lopsidedness
    foreign = float(np.maximum(1 - of_kind.sampled[~is_ours], 0).mean()) * (of_kind.p_value < 0.01)
    is_check = labels.origins == Origin.CHECK
    if is_check.sum() >= CHECKS_THAT_COVER:
        least, weights = 0.0, is_check.astype(float)
    elif lopsided * foreign > _CHOSEN_BY_CLASS:
        least, weights = np.inf, is_check.astype(float)
    else:
        least = max(0.7, float(np.median(propensity.sampled[is_ours])) / 2)
        of_labels = rows.take(ratios, labels.nodes)
        weights = np.where(of_labels >= least, least / of_labels, 0) * (labels.origins != Origin.SUGGESTED)
    far = theirs[propensity.sampled[~is_ours] < least]
    named = network.describe(np.random.default_rng(0).permutation(far)[:_NAMED]).index.tolist()
    thin, unlike = (
        rows.map(lambda _, ratio: np.maximum(1 - ratio, 0).astype("f4"), block) for block in (ratios, kinds)
    )
    shift = Shift(propensity.auc, propensity.differences(), len(far) / len(theirs), named)
    covered = rows.map(lambda _, ratio: ratio >= least, ratios)
    return Reach(shift, weights, covered, thin, unlike, lopsided, min(2 * lopsided**2 * foreign**0.5, 1))
