"""A model's classes, with how far to trust them."""

import numpy as np

from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Origin
from nodewise.methods.estimator import Answers, Source
from nodewise.validation.estimates.of_classes import Assessment, assess
from nodewise.validation.shift.extrapolation import Extrapolation
from nodewise.validation.shift.reach import Reach

_AT_WORST = 1.1
"""Times the doubt: the share of the answers that may be void."""
_CHECKS_THAT_HALVE = 10


def assessed(
    network: Network,
    answers: Answers,
    labels: Labels,
    held_out: Array,
    hedge: float,
    reach: Reach | None = None,
    ranked: bool = False,
) -> tuple[Answers, Assessment]:
    """Lower the confidence where the labels do not reach, and estimate the accuracy.

    Args:
        held_out: each label's answer from a fit that had not seen it.
        hedge: the share of each answer that was spread evenly.
        reach: how far the labels' evidence reaches, if they are no random sample.
        ranked: whether nodes will be ranked by a class. Doubt then must not lift a node above its rate.
    """
    rows, (probabilities, sources), held_out = network.rows, answers, held_out.copy()
    frequencies = labels.frequencies
    confidence, shares = _mean_over_predicted(network, probabilities, sources, held_out)
    if reach is None or labels.class_count == 1:
        return Answers(probabilities, sources), assess(labels, held_out, confidence, shares, hedge=hedge)

    usual = float(np.nanmean(held_out.max(axis=1))) if np.isfinite(held_out).any() else confidence
    even = np.full(labels.class_count, 1 / labels.class_count)
    extrapolate = Extrapolation(
        frequencies, frequencies if ranked else even, reach.lopsided, reach.unknown, usual
    )
    thin, foreign = (rows.take(block, labels.nodes) for block in (reach.thin, reach.foreign))
    checks = (labels.origins == Origin.CHECK) & np.isfinite(held_out).all(axis=1)
    extrapolate = extrapolate.checked(held_out[checks], thin[checks], foreign[checks], labels.codes[checks])
    held_out[checks] = extrapolate(held_out[checks], thin[checks], foreign[checks])

    def at_risk(span: range, answers: Array, *distances: Array) -> Array:
        return np.minimum(_AT_WORST * extrapolate.doubt(answers, *distances), 1)[:, None] * answers

    def lowered(span: range, answers: Array, source: Array, *distances: Array) -> Array:
        return np.where((source == Source.GIVEN)[:, None], answers, extrapolate(answers, *distances))

    def marked(span: range, source: Array, covered: Array) -> Array:
        return np.where((source == Source.PREDICTED) & ~covered, Source.EXTRAPOLATED, source).astype(np.int8)

    risk = _mean_over_predicted(
        network, rows.map(at_risk, probabilities, reach.thin, reach.foreign), sources, held_out
    )[0]
    probabilities = rows.map(lowered, probabilities, sources, reach.thin, reach.foreign)
    humbled, shares = _mean_over_predicted(network, probabilities, sources, held_out)
    unchecked = _CHECKS_THAT_HALVE / (_CHECKS_THAT_HALVE + checks.sum())
    risk = max(risk, confidence * reach.unknown)
    margins = (
        unchecked * max(risk - (confidence - humbled), 0),
        unchecked * 0.7 * max(confidence - humbled, 0),
    )
    assessment = assess(labels, held_out, humbled, shares, reach, margins, hedge)
    return Answers(probabilities, rows.map(marked, sources, reach.covered)), assessment


def _mean_over_predicted(
    network: Network, probabilities: Block, sources: Block, held_out: Array
) -> tuple[float, Array]:
    """Mean confidence and class shares of the nodes to predict; of the held-out ones if there are none."""

    def totals(answers: Array) -> Array:
        sums: Array = np.r_[len(answers), answers.max(axis=1).sum(), answers.sum(axis=0)]
        return sums

    def of_part(span: range, answers: Array, source: Array, wanted: Array | bool = True) -> Array:
        return totals(answers[(source != Source.GIVEN) & wanted])

    scope = () if network.only is None else (network.only,)
    sums = network.rows.sum(of_part, probabilities, sources, *scope)
    if not sums[0]:
        sums = totals(held_out[np.isfinite(held_out).all(axis=1)])
    return float(sums[1] / max(sums[0], 1)), sums[2:] / max(sums[0], 1)
