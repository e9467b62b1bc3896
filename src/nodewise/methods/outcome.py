"""From a method's scores to what users get: probabilities, their source, and an assessment."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from nodewise.compute.rows.partitions import within
from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network
from nodewise.errors import InputError
from nodewise.features.encoding import encoded
from nodewise.methods.base import Fit, Method
from nodewise.validation.assessment import Assessment, assess
from nodewise.validation.calibration import Temperature, fit_temperature
from nodewise.views.reach import connected_to, has_features

_BLANK_LABELS_TO_LEARN_FROM = 3
"""Once this many labelled nodes have no feature value, having none is itself something to go by."""


class Source(IntEnum):
    GIVEN = 0
    PREDICTED = 1
    PRIOR = 2
    """Nothing is known about the node, so it gets the class frequencies."""


@dataclass(frozen=True, eq=False)
class Outcome:
    fit: Fit
    calibrate: Temperature
    probabilities: Block
    sources: Block
    assessment: Assessment


def run_method(method: Method, network: Network, labels: Labels, seed: int) -> Outcome:
    """Fit, calibrate, put the given labels back and assess."""
    if not len(labels):
        raise InputError(
            "No node has a label, so there is nothing to learn from. "
            "Use `suggest` to choose the first nodes to label, then pass them as labels."
        )
    rows = network.rows
    if labels.class_count == 1:
        fit = Fit(rows.map(lambda span: np.ones((len(span), 1))), np.ones((len(labels), 1)), calibrated=True)
    else:
        fit = method.fit(network, labels, seed)
    calibrate = Temperature(1, floor=1e-12) if fit.calibrated else fit_temperature(fit.held_out, labels)

    def finish(span: range, scores: Array, source: Array) -> Array:
        if scores.shape[1] != labels.class_count or not np.isfinite(scores).all():
            raise ValueError(f"{type(method).__name__} must give a finite score for each node and class")
        probabilities = calibrate(scores)
        probabilities[source == Source.PRIOR] = labels.frequencies
        probabilities[source == Source.GIVEN] = labels.one_hot(span)[source == Source.GIVEN]
        return probabilities

    sources = _sources(method, network, labels)
    probabilities = rows.map(finish, fit.scores, sources)
    held_out = calibrate(fit.held_out)
    confidence, shares = _mean_over_predicted(network, probabilities, sources, held_out)
    return Outcome(fit, calibrate, probabilities, sources, assess(labels, held_out, confidence, shares))


def _sources(method: Method, network: Network, labels: Labels) -> Block:
    def is_labelled(span: range) -> Array:
        mask = np.zeros(len(span), bool)
        mask[labels.nodes[within(labels.nodes, span)] - span.start] = True
        return mask

    def source(span: range, informed: Array) -> Array:
        unless_given = np.where(informed, Source.PREDICTED, Source.PRIOR)
        return np.where(is_labelled(span), Source.GIVEN, unless_given).astype(np.int8)

    informed = network.rows.map(is_labelled)
    if method.uses_features and encoded(network).names:
        featured = has_features(network)
        blanks_tell = np.sum(~network.rows.take(featured, labels.nodes)) >= _BLANK_LABELS_TO_LEARN_FROM
        informed = network.rows.map(lambda _, a, b: a | b | blanks_tell, informed, featured)
    if method.uses_links:
        informed = connected_to(network, informed)
    return network.rows.map(source, informed)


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
