"""The priors on the experts' weights, and what each expert adds.

    python -m benchmarks.studies.priors [classes]

The best priors are those under which the stack, fitted to a draw of labels, has the least squared error
(Brier score) on other nodes of the same network. The labels are drawn afresh, so the scored splits play no
part. That error is nearly flat along many directions, so the search starts at the priors in use and is held
near them by a ridge. To add an expert, give it a rough prior and run this.
"""

import dataclasses
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.optimize import minimize
from tqdm import tqdm

import nodewise as nw
from benchmarks.data.graphs import graph, panel_names
from benchmarks.harness import print_table, run_parts
from nodewise.data import Labels, Target
from nodewise.methods.auto.experts.expert import Expert
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.method import Auto
from nodewise.methods.auto.stack import Posterior, fit_stack, joint_prior

TESTED = 800
RIDGE = 1e-2


class Draw(NamedTuple):
    """The experts' opinions after one draw of labels."""

    source: str
    experts: list[Expert]
    held_out: np.ndarray
    labels: Target
    folds: np.ndarray
    unseen: np.ndarray
    truth: Target
    first: tuple[Expert, ...]


def draw(source, network, everything, count, seed):
    order = np.random.default_rng([seed, 77]).permutation(len(everything))
    labels, truth = everything[np.sort(order[:count])], everything[np.sort(order[count : count + TESTED])]
    fitted = Auto().fit(network, labels, seed)
    folded = MaskedTarget.of_folds(labels, fitted.folds.some(slice(fitted.plan.folds_at_once)))
    whole = dataclasses.replace(
        MaskedTarget.whole(labels), probe_nodes=truth.nodes, probe_folds=0 * truth.nodes
    )
    held_out, unseen = (np.stack(fitted.opinions(network, each), axis=-1) for each in (folded, whole))
    return Draw(
        source,
        fitted.panel.experts,
        held_out,
        folded.probed,
        folded.probe_folds,
        unseen,
        truth,
        fitted.panel.first,
    )


def kind_of(expert):
    """Experts that differ only in their relation share a prior."""
    return expert.name.partition(":")[0]


def fit_priors(draws):
    """By L-BFGS, with the gradient through the stack's optimum from the implicit function theorem."""
    start = {kind_of(expert): expert.prior for each in draws for expert in each.experts}
    places = [[list(start).index(kind_of(expert)) for expert in each.experts] for each in draws]
    means, units = np.array([prior[:2] for prior in start.values()]).T

    def as_priors(point):
        moves, stretches = point.reshape(2, -1)
        pairs = zip(start.values(), means + units * moves, units * np.exp(stretches), strict=True)
        return [prior._replace(mean=mean, spread=spread) for prior, mean, spread in pairs]

    def cost(point):
        priors, total, slopes = as_priors(point), 0.0, np.zeros((2, len(start)))
        for each, place in zip(draws, places, strict=True):
            measure, truth = each.truth.loss, each.truth.matrix
            mean, precision = joint_prior([priors[at] for at in place], each.truth.width)
            posterior = Posterior(measure, each.held_out, each.labels.matrix, mean, precision)
            shrunk = each.unseen * posterior.shrinkage()
            answers, scale = measure.answers(shrunk @ posterior.weights), len(draws) * baseline(each)
            centred, variances = measure.centred(shrunk, answers)
            total += np.square(answers - truth).sum() / scale
            slope = 2 * np.einsum("ij,ijk->k", (answers - truth) * variances, centred) / scale
            by_mean = precision @ np.linalg.solve(posterior.curvature, slope)
            np.add.at(
                slopes,
                (slice(None), place),
                [by_mean * units[place], 2 * by_mean * (posterior.weights - mean)],
            )
        return total + RIDGE * point @ point, slopes.ravel() + 2 * RIDGE * point

    best = minimize(cost, np.zeros(2 * len(start)), jac=True, method="L-BFGS-B", options={"maxfun": 40}).x
    return dict(zip(start, as_priors(best), strict=True))


def baseline(each):
    return np.square(MaskedTarget.whole(each.labels).priors - each.truth.matrix).sum()


def loss(each, priors, without=""):
    """The stack's squared error on unlabelled nodes, as a share of the prior's."""
    kept = [at for at, expert in enumerate(each.experts) if kind_of(expert) != without]
    own = [priors[kind_of(each.experts[at])] for at in kept]
    weights = fit_stack(own, each.held_out[..., kept], each.labels, each.folds).weights
    return np.square(
        each.truth.loss.answers(each.unseen[..., kept] @ weights) - each.truth.matrix
    ).sum() / baseline(each)


def report(few, many):
    priors, rows = fit_priors(few + many), []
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


def networks_of_classes():
    """The panel, also without links and as one class against the rest; a grid, where labels travel far."""
    for data in map(graph, tqdm(panel_names(), leave=False, disable=None)):
        yield data.name, data.network(), data.truth, (4, 7, 10, 10, 15, 20, 10, 10)
        second = np.argsort(np.bincount(data.truth[data.truth >= 0]))[-2]
        lopsided = np.where(data.truth < 0, -1, data.truth == second)
        yield f"{data.name}, one class", data.network(), lopsided, (10,)
        if data.features is not None:
            alone = nw.Network(sp.csr_array(data.adjacency.shape), data.features)
            yield f"{data.name}, no links", alone, data.truth, (10,)
            yield f"{data.name}, one class, no links", alone, lopsided, (10,)
    path, places = sp.eye_array(100, k=1), np.indices((100, 100)).reshape(2, -1).T
    centres = np.random.default_rng(0).uniform(0, 100, (12, 1, 2))
    regions = np.linalg.norm(places - centres, axis=2).argmin(axis=0) % 4
    yield "grid", nw.Network(sp.kronsum(path, path)), regions, (4, 7, 10, 15, 20)


def draws_of_classes():
    few, many = [], []
    for name, network, truth, budgets in networks_of_classes():
        everything = Labels.of(network, {node: truth[node] for node in np.flatnonzero(truth >= 0)})
        counts = [min(units * max(5, everything.width), len(everything) // 3) for units in budgets]
        few += [draw(name, network, everything, count, seed) for seed, count in enumerate(counts)]
        many.append(draw(name, network, everything, len(everything) // 5, 0))
    return few, many


def of_first_beliefs(each):
    """The draw as the first round of beliefs sees it: the process and the prior."""
    return each._replace(
        experts=list(each.first), held_out=each.held_out[..., :2], unseen=each.unseen[..., :2]
    )


def classes():
    few, many = draws_of_classes()
    report(few, many)
    report(*(list(map(of_first_beliefs, draws)) for draws in (few, many)))


if __name__ == "__main__":
    run_parts([classes])
