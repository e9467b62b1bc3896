"""Evidence from the labels around each node."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.formulas import compute
from nodewise.compute.rows.partitions import scatter, within
from nodewise.compute.types import Array
from nodewise.data.relations import MAIN
from nodewise.methods.auto.experts.expert import Case, Evidence
from nodewise.views.steps.labels import LABELS, SEEN
from nodewise.views.steps.operations import Spread, formula
from nodewise.views.steps.step import Step
from nodewise.views.walks import Diffusion, Total, Walk

_FEWEST_STEPS = 10
_PRIOR_LINKS = 5
"""Pseudo-links between each pair of classes, which shrink their compatibility towards none."""

MEAN_LABEL = "x[:-1] / (x[-1:] + 1)"
"""Beyond the prior, and drawn towards it by one more label."""
WEIGHTED_LABEL = "x[:-1] / (x[-1:] + 1e-4)"
VOTES = "(x - sum(x) * prior) / (sum(x) + 1)"
SHARES = "(x - sum(x) * prior) / (sum(x) + 1e-30)"
_DAMPED = "x / sqrt(max(sum(x), 1))"


@dataclass(frozen=True)
class NeighbourLabels(Evidence):
    """The sum of the neighbours' labels."""

    relation: str = MAIN

    def gather(self, case: Case) -> Step:
        return LABELS.then(Spread(Total(self.relation)))


@dataclass(frozen=True)
class PropagatedLabels(Evidence):
    """The labels' mass that reaches each node, in units of what reaches an average one."""

    relation: str = MAIN

    def gather(self, case: Case) -> Step:
        steps = _steps_to_spread(case, self.relation)
        mass = formula("unit * labels", labels=LABELS, unit=len(case.network) / len(case.masked.target))
        return mass.then(Spread(Diffusion(1 - 1 / steps, steps, False, self.relation)))


@dataclass(frozen=True)
class LabelResiduals(Evidence):
    """The labels' sum beyond the prior and, last, their weight."""

    walk: Walk

    def gather(self, case: Case) -> Step:
        return label_residuals(case.masked.priors[None]).then(Spread(self.walk))


def label_residuals(expected: Array | Step) -> Step:
    return formula("join(labels - seen * expected, seen)", labels=LABELS, seen=SEEN, expected=expected)


@dataclass(frozen=True)
class Compatibility(Evidence):
    """Naive Bayes on the neighbours' labels, from how often each pair of classes is linked."""

    relation: str = MAIN

    def gather(self, case: Case) -> Step:
        counts, target, hidden = (
            case.evidence(NeighbourLabels(self.relation)),
            case.masked.target,
            case.masked.hidden,
        )

        def pairs(span: range, part: Array) -> Array:
            some = target[here := within(target.nodes, span)]
            known = some.matrix.T * ~hidden[here].T[:, None]
            found: Array = known @ compute(_DAMPED, {"x": part[some.nodes - span.start]}).transpose(1, 0, 2)
            return found

        seen = case.network.rows.sum(pairs, case.work[counts])
        total = np.maximum(seen.sum(axis=(1, 2), keepdims=True), 1e-9)
        expected = seen.sum(axis=2, keepdims=True) * seen.sum(axis=1, keepdims=True) / total
        lift = np.log((seen + _PRIOR_LINKS) / (expected + _PRIOR_LINKS)).transpose(0, 2, 1)
        return formula(f"by_fold({_DAMPED}, lift)", x=counts, lift=lift)


def is_small_world(case: Case) -> bool:
    return _steps_to_spread(case, MAIN) == _FEWEST_STEPS


def _steps_to_spread(case: Case, relation: str) -> int:
    """Ten steps cross a small world. Along roads or a mesh, labels must travel much further."""
    network, nodes = case.network, case.masked.target.nodes
    rows = network.rows
    reached = rows.map(lambda span: scatter(span, nodes, np.ones((len(nodes), 1))))
    count, widest, hops = len(nodes), 0, 0
    while 2 * hops - _FEWEST_STEPS < case.plan.most_steps:
        reached = network.relation(relation).multiply(
            rows, reached, lambda _, near, own: np.sign(near + own), reached
        )
        new = rows.sum(lambda _, part: np.count_nonzero(part), reached) - count
        count, widest, hops = count + new, max(widest, new), hops + 1
        if new <= widest / 50:
            break
    return max(_FEWEST_STEPS, 2 * hops - _FEWEST_STEPS)
