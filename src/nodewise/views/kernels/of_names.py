"""How well each node fits each class, from what the class is called. No label has a part in it."""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.linalg.low_rank import principal_directions
from nodewise.compute.rows.rowwise import unit_rows
from nodewise.compute.types import Array, Block
from nodewise.data import Network, per_network
from nodewise.data.features import Features
from nodewise.features.encoding import encoded
from nodewise.views.kernels.view import SAMPLED_ROWS
from nodewise.views.samples import sample_of
from nodewise.views.steps.operations import Direction, Spread, formula
from nodewise.views.steps.step import Operation, Step, Workspace
from nodewise.views.walks import Diffusion, neighbour_mean

_WALK = Diffusion(0.9, 12)
_LEAST_AGREEMENT = 0.1
"""The correlation between a node's fit and its neighbours' from which the links are followed."""
_CLEAREST_SHARE, _FEWEST_CLEAREST = 0.2, 3
"""Of an even share of the nodes: those that fit a name best, and then stand for the class."""
_NAME_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Meaning(Operation):
    """The sum of some texts' vectors, each less its mean, times a matrix. A missing text adds nothing."""

    reads_features = True

    means: dict[str, Array]
    """By text column."""
    matrix: Array

    def __call__(self, network: Network, /, *blocks: Block) -> Block:
        return network.map_features(lambda features: _summed(features, self.means) @ self.matrix)


def has_meaning(network: Network) -> bool:
    return network.features.text_model is not None and any(block.text for block in encoded(network).blocks)


@per_network
def name_scores(network: Network, phrases: tuple[str, ...], rank: int) -> Step:
    """Nodes x classes, with a spread near 1. A class whose phrase is empty scores 0.

    A name is worded unlike the texts, so the nodes that fit it best take its place: Rocchio's feedback,
    with the top of the ranking taken as relevant.
    """
    assert network.features.text_model is not None
    meaning, work = _meaning(network, rank), Workspace(network)
    own, nodes, named = Step(meaning), sample_of(network), np.array(phrases) != ""
    names = network.features.text_model.embed(phrases) @ meaning.matrix
    follows_links = network.is_linked and _agreement(network, work[own], names) >= _LEAST_AGREEMENT
    directions = (own.then(Spread(_WALK)) if follows_links else own).then(Direction())
    sample = network.rows.take(work[directions], nodes)
    sample = sample[sample.any(axis=1)] if sample.any() else sample
    sample = sample - (mean := sample.mean(axis=0))

    def standardised(vectors: Array) -> Array:
        scaled: Array = vectors.T / np.maximum((sample @ vectors.T).std(axis=0), 1e-6)
        return scaled

    fit = sample @ standardised(names)
    leads = fit - 0.7 * fit[:, named].mean(axis=1, keepdims=True)
    count = max(_FEWEST_CLEAREST, int(_CLEAREST_SHARE * len(sample) / len(phrases)))
    centres = unit_rows(np.array([sample[np.argsort(-lead)[:count]].mean(axis=0) for lead in leads.T]))
    matrix = (
        _NAME_SHARE * standardised(names)
        + (standardised(centres) + centres.T / (sample @ centres.T).std().clip(1e-6)) / 2
    )
    matrix *= named
    matrix /= np.sqrt((sample @ matrix).var(axis=1, ddof=min(1, len(phrases) - 1)).mean()).clip(0.3)
    slopes, offset = matrix.astype(np.float32), (mean @ matrix).astype(np.float32)
    scores = formula("(x @ slopes - offset) * (sum(abs(x)) > 0)", x=directions, slopes=slopes, offset=offset)
    work.keep(scores)
    return scores


@per_network
def _meaning(network: Network, rank: int) -> Meaning:
    """In its main directions, where the network is too large for all."""
    sample = network.features.take(sample_of(network, SAMPLED_ROWS))
    usable = {block.text for block in encoded(network).blocks if block.text}
    means = {
        matrix.text: np.nansum(matrix.values, axis=0) / max(np.isfinite(matrix.values[:, 0]).sum(), 1)
        for matrix in sample.matrices
        if matrix.text in usable
    }
    summed = _summed(sample, means)
    return Meaning(means, principal_directions(summed, min(2 * rank, summed.shape[1])))


def _summed(features: Features, means: dict[str, Array]) -> Array:
    vectors = {matrix.text: matrix.values for matrix in features.matrices}
    return np.asarray(sum(np.nan_to_num(vectors[text] - mean) for text, mean in means.items()), np.float32)


def _agreement(network: Network, meaning: Block, names: Array) -> float:
    """Whether linked nodes lean to the same names."""
    contrasts = (names - names.mean(axis=0) * (len(names) > 1)).T
    fit, nodes = network.rows.map(lambda _, part: part @ contrasts, meaning), sample_of(network)
    own, around = (network.rows.take(block, nodes) for block in (fit, neighbour_mean(network, fit)))
    own = own * around.any(axis=1, keepdims=True)
    # A node without text has only its neighbours to go by.
    if own.any(axis=1).sum() < around.any(axis=1).sum() / 10:
        return 1.0
    around = around * own.any(axis=1, keepdims=True)
    return float(np.vdot(own, around) / max(np.linalg.norm(own) * np.linalg.norm(around), 1e-12))
