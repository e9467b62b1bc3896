"""Which of a model's fits serves which node, and the answers that they give."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nodewise.api.models.scene import Scene
from nodewise.compute.types import Array
from nodewise.data.columns import sample_rows
from nodewise.data.mask import Mask
from nodewise.features.encoding import encoded_rows
from nodewise.methods.estimator import Answers, Estimator, Source
from nodewise.saved.contents import Contents, Scorer
from nodewise.saved.program import Program
from nodewise.views.walks import Total

_SAMPLE, _LEAST_SHARE_FILLED = 2000, 0.05


class Scored(NamedTuple):
    scorer: Scorer
    """The main one, whose thresholds apply."""
    estimator: Estimator
    answers: Answers
    strangers: Array
    """A mask of the nodes that the model's first fit does not serve."""


def scored(contents: Contents, scene: Scene) -> Scored:
    scorer, (other, strangers) = contents.scorer, _second_fit(contents, scene)
    if other is not None and scene.is_new.all():
        scorer, other = other, None
    nearby = None if scene.beyond is None else contents.nearby
    estimator = _estimator(replace(scorer, steps=nearby or scorer.steps), scene)
    answers = estimator.predict(scene.network)
    if other is not None and strangers.any():
        others, rows = _estimator(other, scene).predict(scene.network), scene.network.rows
        answers = Answers(
            rows.map(_either, answers.values, others.values, strangers),
            rows.map(_unvouched, answers.sources, strangers),
        )
    return Scored(scorer, estimator, answers, strangers)


def _second_fit(contents: Contents, scene: Scene) -> tuple[Scorer | None, Array]:
    """The fit for nodes that the first does not serve, and a mask of those."""
    network, is_new = scene.network, scene.is_new
    if contents.unmasked is not None and _have_masked_values(contents.scorer.mask, scene):
        return contents.unmasked, is_new
    if contents.portable is not None and is_new.all():
        return contents.portable, is_new
    strangers = np.zeros(len(network), bool)
    if contents.portable is not None and is_new.any():  # those with links, but none to a known node
        kinds = network.rows.map(lambda _, new: np.c_[new, ~new].astype(np.float32), is_new)
        to_new, to_known = network.rows.take(Total()(network, kinds), np.flatnonzero(is_new)).T
        strangers[is_new] = (to_new > 0) & (to_known < 1e-6 * to_new)
    return contents.portable, strangers


def _either(span: range, own: Array, other: Array, chosen: Array) -> Array:
    return np.where(chosen[:, None], other, own)


def _unvouched(span: range, sources: Array, chosen: Array) -> Array:
    return np.where(chosen & (sources == Source.PREDICTED), Source.EXTRAPOLATED, sources).astype(np.int8)


def _have_masked_values(mask: Mask, scene: Scene) -> bool:
    """Whether new nodes without a label have the values that, at the fit, only labelled ones had."""
    nodes = np.setdiff1d(np.flatnonzero(scene.is_new), scene.labels.nodes)
    if not len(nodes):
        return False
    numbers, terms = encoded_rows(scene.network, nodes[sample_rows(len(nodes), _SAMPLE)])
    # One value throughout is what an export writes where nothing was filled in.
    held = [(x != 0) & (np.ptp(x) > 0 or len(x) == 1) for x in numbers[:, list(mask.numbers)].T]
    held += [
        (low <= numbers[:, column]) & (numbers[:, column] <= high) for column, low, high, _ in mask.ranges
    ]
    held += [terms[:, list(mask.terms)].sum(axis=1) > 0] if mask.terms else []
    return all(rows.mean() >= _LEAST_SHARE_FILLED for rows in held)


def _estimator(scorer: Scorer, scene: Scene) -> Estimator:
    untested = np.full((len(scene.labels), scene.labels.width), np.nan)
    program = Program(
        scorer.steps,
        scene.labels,
        scene.places,
        scorer.unknown,
        untested,
        scorer.parameters,
        scorer.hedge,
        scene.beyond,
    )
    return Estimator(scene.labels, scorer.mask, scorer.linking, program, scorer.calibration, True, True)
