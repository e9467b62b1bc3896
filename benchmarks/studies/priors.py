"""The priors on the experts' weights, and what each expert adds.

    python -m benchmarks.studies.priors [classes]

The priors are those under which the stack, fitted to a draw of labels, has the least loss on other
nodes of the same network. The labels are drawn afresh, so the scored splits play no part.
"""

from scipy.optimize import minimize
import dataclasses
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from benchmarks.data.graphs import graph, panel_names
from benchmarks.harness import print_table, run_parts
from nodewise.data import Labels, Target
from nodewise.methods.auto.experts.expert import Expert
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.method import Auto
from nodewise.methods.auto.stack import Posterior, fit_stack, joint_prior

TESTED = 400
RIDGE = 3e-4


class Draw(NamedTuple):
    """The experts' opinions after one draw of labels."""

    source: str
    experts: list[Expert]
    held_out: np.ndarray
    labels: Target
    folds: np.ndarray
    unseen: np.ndarray
    truth: Target


def draw(source, network, everything, count, seed):
    order = np.random.default_rng([seed, 77]).permutation(len(everything))
    labels, truth = everything[np.sort(order[:count])], everything[np.sort(order[count : count + TESTED])]
    fitted = Auto().fit(network, labels, seed)
    folded = MaskedTarget.of_folds(labels, fitted.folds.some(slice(fitted.plan.folds_at_once)))
    whole = dataclasses.replace(MaskedTarget.whole(labels), probe_nodes=truth.nodes, probe_folds=0 * truth.nodes)
    held_out, unseen = (np.stack(fitted.opinions(network, each), axis=-1) for each in (folded, whole))
    return Draw(source, fitted.experts, held_out, folded.probed, folded.probe_folds, unseen, truth)


def kind_of(expert):
    """Experts that differ only in their relation share a prior."""
    return expert.name.partition(":")[0]


def fit_priors(draws):
    """By L-BFGS, with the gradient through the stack's optimum from the implicit function theorem."""
    start = {kind_of(expert): expert.prior for each in draws for expert in each.experts}
    places = [[list(start).index(kind_of(expert)) for expert in each.experts] for each in draws]
    # Weights are measured in units that move the logits alike. The search starts from no opinion.
    sizes = [[] for _ in start]
    for each, place in zip(draws, places, strict=True):
        for at, size in zip(place, each.unseen.std(axis=(0, 1)), strict=True):
            sizes[at].append(size)
    units = 1 / np.maximum([np.median(found) for found in sizes], 0.1)

    def as_priors(point):
        means, spreads = units * point[: len(start)], 0.2 * units * np.exp(point[len(start) :])
        return [p._replace(mean=m, spread=s) for p, m, s in zip(start.values(), means, spreads, strict=True)]

    def cost(point):
        priors, total, slopes = as_priors(point), 0.0, np.zeros((2, len(start)))
        for each, place in zip(draws, places, strict=True):
            measure, truth = each.truth.loss, each.truth.matrix
            mean, precision = joint_prior([priors[at] for at in place], each.truth.width)
            posterior = Posterior(measure, each.held_out, each.labels.matrix, mean, precision)
            shrunk = each.unseen * posterior.shrinkage()
            logits, scale = shrunk @ posterior.weights, len(draws) * len(truth) * baseline(each)
            total += measure(logits, truth).sum() / scale
            slope = np.einsum("ij,ijk->k", measure.answers(logits) - truth, shrunk) / scale
            by_mean = precision @ np.linalg.solve(posterior.curvature, slope)
            np.add.at(slopes, (slice(None), place), [by_mean * units[place], 2 * by_mean * (posterior.weights - mean)])
        return total + RIDGE * point @ point, slopes.ravel() + 2 * RIDGE * point

    best = minimize(cost, np.zeros(2 * len(start)), jac=True, method="L-BFGS-B", options={"maxfun": 40}).x
    return dict(zip(start, as_priors(best), strict=True))


def baseline(each):
    measure, truth = each.truth.loss, each.truth.matrix
    return measure(np.broadcast_to(measure.logits(MaskedTarget.whole(each.labels).priors), truth.shape), truth).mean()


def loss(each, priors, without=""):
    """The stack's loss on unlabelled nodes, as a share of the prior's."""
    kept = [at for at, expert in enumerate(each.experts) if kind_of(expert) != without]
    own = [priors[kind_of(each.experts[at])] for at in kept]
    weights = fit_stack(own, each.held_out[..., kept], each.labels, each.folds).weights
    return each.truth.loss(each.unseen[..., kept] @ weights, each.truth.matrix).mean() / baseline(each)


def report(few, many):
    priors, rows = fit_priors(few), []
    whole = [np.array([loss(each, priors) for each in draws]) for draws in (few, many)]
    for kind, prior in priors.items():
        rises = [
            100 * (np.array([loss(each, priors, kind) for each in draws]) - before)
            for draws, before in zip((few, many), whole, strict=True)
        ]
        rows.append(
            {
                "expert": kind,
                "mean": f"{prior.mean:.2f}",
                "spread": f"{prior.spread:.2f}",
                "loss without it, few labels": f"{rises[0].mean():+.2f}%",
                "many labels": f"{rises[1].mean():+.2f}%",
                "at most": f"{rises[1].max():+.1f}% {many[rises[1].argmax()].source}",
            }
        )
    print_table(rows)


def draws_of_classes():
    few, many = [], []
    for data in map(graph, tqdm(panel_names(), leave=False, disable=None)):
        network = data.network()
        everything = Labels.of(network, data.labels(np.flatnonzero(data.truth >= 0)))
        unit = max(5, everything.width)
        counts = [min(units * unit, len(everything) // 3) for units in (4, 7, 10, 10, 15, 20)]
        few += [draw(data.name, network, everything, count, seed) for seed, count in enumerate(counts)]
        many += [draw(data.name, network, everything, len(everything) // 5, seed) for seed in range(2)]
    return few, many


def classes():
    report(*draws_of_classes())


if __name__ == "__main__":
    run_parts([classes])
