"""One vector a node."""

from numbers import Integral

import numpy as np

from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import LabelsLike, Network, Numbers, Target
from nodewise.errors import InputError, option
from nodewise.methods.auto.method import Auto, all_views
from nodewise.methods.auto.plan import resolution_for
from nodewise.methods.base import Method
from nodewise.methods.estimator import Estimator
from nodewise.progress import track
from nodewise.views.kernels.blend import blended

_FOLDS = 4
_WIDEST = 1024


def embed(network: Network, labels: LabelsLike | None = None, width: int = 64, seed: int = 0) -> Array:
    """A vector for each node, from links and features together, as nodes x ``width`` in node order.

    The columns are the main directions of ``auto``'s views. With labels, up to half of them are instead what
    ``auto`` predicts of the node. A labelled node's come from a fit that had not seen its label.

    Args:
        network: the nodes, their links and their features.
        labels: classes, tags or numbers to lean to.
        width: the length of a vector. Columns past all that the network has to say are zero.
        seed: the same seed gives the same result.
    """
    if not isinstance(network, Network):
        raise InputError("embed takes a Network. For files, frames or graphs, call nodewise.read first.")
    network.require_one_machine("embed")
    if not isinstance(width, Integral) or not 2 <= width <= _WIDEST:
        raise InputError(f"{option('width')} must be a whole number from 2 to {_WIDEST:,}, not {width}.")
    network.rows.require_memory(8 * len(network) * width, f"{len(network):,} vectors of {width:,} numbers")
    question = Question.of(network, labels)
    question.log_leaks()
    network, target = question.network, question.target
    if not (views := all_views(network, resolution_for(len(network)))):
        raise InputError("The network has neither links nor features, so there is nothing to embed.")
    if len(target.independent) < 2 or target.is_constant:
        return blended(network, views, width)
    leaning = _out_of_fold(network, target, question.adapted(Auto()), seed)
    if leaning.shape[1] > width // 2:  # a rotation that no label has a part in
        turn = np.linalg.qr(np.random.default_rng(0).standard_normal((leaning.shape[1], width // 2)))[0]
        leaning = leaning @ turn.astype(np.float32)
    return np.hstack([leaning, 0.5 * blended(network, views, width - leaning.shape[1])])


def _out_of_fold(network: Network, target: Target, method: Method, seed: int) -> Array:
    """Whole fits, on folds that no label's value has a part in."""
    groups = (
        np.arange(len(target)) if target.groups is None else np.unique(target.groups, return_inverse=True)[1]
    )
    folds = np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % _FOLDS
    total, own = np.zeros((len(network), target.width), np.float32), np.zeros((len(target), target.width))
    for fold in track(used := np.unique(folds), "Fitting without each fold"):
        estimator = Estimator.fit(method, network, target[folds != fold], seed)
        answers = _as_coordinates(estimator.target, estimator.predict(network).values)
        total += answers / len(used)
        own[folds == fold] = answers[target.nodes[folds == fold]]
    total[target.nodes] = own
    return total


def _as_coordinates(target: Target, answers: Array) -> Array:
    """On about the scale of the other columns."""
    if isinstance(target, Numbers):
        return target.scale.forward(answers[:, :1])
    return 3 * np.sqrt(answers)
