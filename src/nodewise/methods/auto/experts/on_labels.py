"""Evidence from the labels around each node."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.rows.partitions import scatter, within
from nodewise.compute.rows.rowwise import row_sums
from nodewise.compute.types import Array, Block
from nodewise.data import Network
from nodewise.data.relations import MAIN
from nodewise.methods.auto.experts.expert import Case, Context, Evidence
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.views.walks import Diffusion, Walk

_FEWEST_STEPS = 10
_PRIOR_LINKS = 5
"""Pseudo-links between each pair of classes, which shrink their compatibility towards none."""


@dataclass(frozen=True)
class NeighbourLabels(Evidence):
    """The sum of the neighbours' labels."""

    relation: str = MAIN

    def gather(self, case: Case) -> Block:
        rows = case.network.rows
        return case.network.relation(self.relation).multiply(rows, rows.map(case.masked.known))


@dataclass(frozen=True)
class PropagatedLabels(Evidence):
    """The labels' mass that reaches each node, in units of what reaches an average one."""

    relation: str = MAIN

    def gather(self, case: Case) -> Block:
        network, masked, steps = case.network, case.masked, _steps_to_spread(case, self.relation)
        unit = np.float32(len(network) / len(masked.target))
        return Diffusion(1 - 1 / steps, steps, False, self.relation)(
            network, network.rows.map(lambda span: unit * masked.known(span))
        )


@dataclass(frozen=True)
class LabelResiduals(Evidence):
    """The labels' sum beyond the prior and, last, their weight: over a walk, or else over the neighbours."""

    relation: str = MAIN
    walk: Walk | None = None

    def gather(self, case: Case) -> Block:
        return label_residuals(case.network, case.masked, self.walk, self.relation)


def label_residuals(network: Network, masked: MaskedTarget, walk: Walk | None, relation: str = MAIN) -> Block:
    def placed(span: range) -> Array:
        here = within(masked.target.nodes, span)
        seen = ~masked.hidden[here][..., None]
        values = np.concatenate([(masked.target[here].matrix[:, None] - masked.priors) * seen, seen], axis=2)
        return scatter(span, masked.target.nodes[here], values)

    if walk is None:
        return network.relation(relation).multiply(network.rows, network.rows.map(placed))
    return walk(network, network.rows.map(placed))


@dataclass(frozen=True)
class Compatibility(Evidence):
    """Naive Bayes on the neighbours' labels, from how often each pair of classes is linked."""

    relation: str = MAIN

    def gather(self, case: Case) -> Block:
        rows, masked, counts = case.network.rows, case.masked, case.evidence(NeighbourLabels(self.relation))

        def damped(part: Array) -> Array:
            by_fold: Array = (part / np.sqrt(np.maximum(row_sums(part), 1))).transpose(1, 0, 2)
            return by_fold

        def pairs(span: range, part: Array) -> Array:
            known = masked.known(span)
            labelled = known.any(axis=(1, 2))
            return known[labelled].transpose(1, 2, 0) @ damped(part[labelled])

        seen = rows.sum(pairs, counts)
        total = np.maximum(seen.sum(axis=(1, 2), keepdims=True), 1e-9)
        expected = seen.sum(axis=2, keepdims=True) * seen.sum(axis=1, keepdims=True) / total
        lift = np.log((seen + _PRIOR_LINKS) / (expected + _PRIOR_LINKS)).transpose(0, 2, 1)
        return rows.map(lambda _, part: (damped(part) @ lift).transpose(1, 0, 2), counts)


def mean_label(sums: Array, context: Context) -> Array:
    """Beyond the prior, and drawn towards it by one more label."""
    residual: Array = sums[..., :-1] / (sums[..., -1:] + 1)
    return residual


def weighted_label(sums: Array, context: Context | None) -> Array:
    residual: Array = sums[..., :-1] / (sums[..., -1:] + 1e-4)
    return residual


def votes(counts: Array, context: Context) -> Array:
    total = row_sums(counts)
    residual: Array = (counts - total * context.prior) / (total + 1)
    return residual


def shares(mass: Array, context: Context) -> Array:
    total = row_sums(mass)
    residual: Array = (mass - total * context.prior) / (total + 1e-30)
    return residual


def log_shares(mass: Array, context: Context) -> Array:
    logs: Array = np.log((mass / context.prior + 0.05) / (row_sums(mass) + 0.05) + 0.05)
    return logs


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
