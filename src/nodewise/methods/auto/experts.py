"""Opinions on each node's class, from the labels and the beliefs around it.

Each is a block of nodes x trials x classes, and sees only the labels of its own trial.
"""

from collections.abc import Iterator

import numpy as np

from nodewise.compute.rows.rowwise import row_sums, scale_rows
from nodewise.compute.types import Array, Block
from nodewise.data import Network
from nodewise.methods.auto.trials import Trials
from nodewise.views.degrees import degrees
from nodewise.views.kernels import scatter
from nodewise.views.walks import Diffusion, along, directions, neighbour_mean

Opinions = Iterator[tuple[str, Block]]

_FEWEST_STEPS, _MOST_STEPS = 10, 300
_MOST_WORK = 1_500_000_000
_PRIOR_LINKS = 5
"""Pseudo-links between each pair of classes, which shrink their compatibility towards none."""


def from_labels(network: Network, trials: Trials) -> Opinions:
    rows, priors = network.rows, trials.priors
    known = rows.map(trials.known)
    for direction in directions(network):
        counts = rows.multiply(along(network, direction)[0], known)
        yield f"compatibility, {direction}", _compatibility(network, trials, counts)
    counts = rows.multiply(network.links, known) if network.directed else counts
    yield "votes", rows.map(lambda _, x: (x - (total := row_sums(x)) * priors) / (total + 1), counts)
    del counts, known
    steps = _steps_to_spread(network, trials)
    mass = Diffusion(1 - 1 / steps, steps, own=False)(network, rows.map(trials.known))
    yield "propagation", rows.map(lambda _, x: _shares(x, priors), mass)
    faint = 0.05 * len(trials.labels) / len(network)
    yield (
        "log propagation",
        rows.map(lambda _, x: np.log((x / priors + faint) / (row_sums(x) + faint) + 0.05), mass),
    )


def from_beliefs(network: Network, trials: Trials, beliefs: Block) -> Opinions:
    rows, priors = network.rows, trials.priors
    near = neighbour_lean(network, trials, beliefs)
    yield "neighbours", near
    yield "neighbours, summed", summed(network, near)
    yield "log neighbours", rows.map(lambda _, x: np.log(np.maximum(x / priors + 1, 0) + 0.1), near)
    near = neighbour_mean(network, near)
    yield "two steps", near
    del near
    yield (
        "smoothing",
        rows.map(lambda _, x: _shares(x, priors), Diffusion(0.8, 6, own=False)(network, beliefs)),
    )


def neighbour_lean(network: Network, trials: Trials, beliefs: Block) -> Block:
    """How far the neighbours' mean belief is from the class frequencies."""
    priors = trials.priors
    return neighbour_mean(network, network.rows.map(lambda _, belief: belief - priors, beliefs))


def summed(network: Network, lean: Block) -> Block:
    """A neighbours' mean, made stronger where there are more neighbours to agree."""
    return network.rows.map(lambda _, x, degree: scale_rows(x, np.sqrt(degree)), lean, degrees(network))


def _steps_to_spread(network: Network, trials: Trials) -> int:
    """Ten steps cross a small world. Along roads or a mesh, labels must travel much further."""
    rows, nodes = network.rows, trials.labels.nodes
    affordable = _MOST_WORK // (len(network) * len(trials) * trials.labels.class_count)
    reached = rows.map(lambda span: scatter(span, nodes, np.ones((len(nodes), 1))))
    count, widest, hops = len(nodes), 0, 0
    while 2 * hops - _FEWEST_STEPS < min(affordable, _MOST_STEPS):
        reached = rows.multiply(network.links, reached, lambda _, near, own: np.sign(near + own), reached)
        new = rows.sum(lambda _, part: np.count_nonzero(part), reached) - count
        count, widest, hops = count + new, max(widest, new), hops + 1
        if new <= widest / 50:
            break
    return max(_FEWEST_STEPS, 2 * hops - _FEWEST_STEPS)


def _shares(mass: Array, priors: Array) -> Array:
    total = row_sums(mass)
    lean: Array = (mass - total * priors) / (total + 1e-30)
    return lean


def _compatibility(network: Network, trials: Trials, counts: Block) -> Block:
    """Naive Bayes on the neighbours' labels, from how often each pair of classes is linked."""

    def damped(part: Array) -> Array:
        by_trial: Array = (part / np.sqrt(np.maximum(row_sums(part), 1))).transpose(1, 0, 2)
        return by_trial

    def pairs(span: range, part: Array) -> Array:
        known = trials.known(span)
        labelled = known.any(axis=(1, 2))
        return known[labelled].transpose(1, 2, 0) @ damped(part[labelled])

    seen = network.rows.sum(pairs, counts)
    total = np.maximum(seen.sum(axis=(1, 2), keepdims=True), 1e-9)
    expected = seen.sum(axis=2, keepdims=True) * seen.sum(axis=1, keepdims=True) / total
    lift = np.log((seen + _PRIOR_LINKS) / (expected + _PRIOR_LINKS)).transpose(0, 2, 1)
    return network.rows.map(lambda _, part: (damped(part) @ lift).transpose(1, 0, 2), counts)
