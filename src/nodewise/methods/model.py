"""A fitted model: what a method learnt, with the calibration that turns its scores into answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from nodewise.compute.rows.partitions import within
from nodewise.compute.rows.rowwise import row_sums
from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Target
from nodewise.data.mask import Mask
from nodewise.errors import InputError
from nodewise.features.encoding import encoded
from nodewise.methods.base import Fit, Method, Predictor
from nodewise.validation.calibration import Temperature, fit_temperature
from nodewise.views.reach import connected_to, has_features

_BLANK_LABELS_TO_LEARN_FROM = 3
"""Once this many labelled nodes have no feature value, having none is itself something to go by."""


class Source(IntEnum):
    GIVEN = 0
    PREDICTED = 1
    PRIOR = 2
    """Nothing is known about the node, so it gets the class frequencies."""
    EXTRAPOLATED = 3
    """Predicted, but too few labels are like it for any guarantee."""

    @property
    def shown(self) -> str:
        return (Source.PREDICTED if self == Source.EXTRAPOLATED else self).name.lower()


class Answers(NamedTuple):
    values: Block
    """Nodes x the target's columns. Given labels stand as they are."""
    sources: Block


@dataclass(frozen=True, eq=False)
class Model:
    """Plain data. ``predict`` is the only way from it to an answer."""

    target: Labels
    mask: Mask
    predictor: Predictor
    calibration: Temperature | None
    uses_links: bool
    uses_features: bool

    @staticmethod
    def fit(method: Method, network: Network, target: Labels, seed: int) -> "Model":
        if not len(target):
            raise InputError(
                "No node has a label, so there is nothing to learn from. "
                "Use `suggest` to choose the first nodes to label, then pass them as labels."
            )
        predictor: Predictor
        if target.class_count == 1:
            predictor = Fit(
                network.rows.map(lambda span: np.ones((len(span), 1))),
                np.ones((len(target), 1)),
                calibrated=True,
            )
        else:
            predictor = method.fit(network, target, seed)
        calibration = None if predictor.calibrated else fit_temperature(predictor.held_out, target)
        return Model(target, network.mask, predictor, calibration, method.uses_links, method.uses_features)

    def predict(self, network: Network) -> Answers:
        network, target, calibration = network.with_mask(self.mask), self.target, self.calibration
        unknown = target.frequencies if self.predictor.prior is None else self.predictor.prior

        def finish(span: range, scores: Array, source: Array) -> Array:
            if scores.shape[1] != target.width or not np.isfinite(scores).all():
                raise ValueError("A method must give a finite score for each node and class")
            answers = _calibrated(calibration, scores)
            answers[source == Source.PRIOR] = unknown
            answers[source == Source.GIVEN] = target[within(target.nodes, span)].matrix
            return answers

        sources = _sources(self, network, target)
        return Answers(network.rows.map(finish, self.predictor.predict(network), sources), sources)

    @property
    def held_out(self) -> Array:
        """Each label's answer from a fit that had not seen it; NaN if not tried."""
        return _calibrated(self.calibration, self.predictor.held_out)

    def hold_out_all(self, network: Network) -> Array:
        """The same, after running the folds that were skipped to save time."""
        return _calibrated(self.calibration, self.predictor.hold_out_all(network.with_mask(self.mask)))

    def predict_without(self, network: Network, hidden: Sequence[Array], node: int) -> Array | None:
        """The node's answer with each set of labelled nodes hidden in turn, if the method can tell."""
        scores = self.predictor.predict_without(network.with_mask(self.mask), hidden, node)
        return None if scores is None else _calibrated(self.calibration, scores)


def _calibrated(calibration: Temperature | None, scores: Array) -> Array:
    if calibration is not None:
        return calibration(scores)
    shares = scores.astype(np.float64)
    shares /= row_sums(shares)  # exactly, after float32
    return shares


def _sources(model: Model, network: Network, labels: Target) -> Block:
    def is_labelled(span: range) -> Array:
        mask = np.zeros(len(span), bool)
        mask[labels.nodes[within(labels.nodes, span)] - span.start] = True
        return mask

    def source(span: range, informed: Array) -> Array:
        unless_given = np.where(informed, Source.PREDICTED, Source.PRIOR)
        return np.where(is_labelled(span), Source.GIVEN, unless_given).astype(np.int8)

    informed = network.rows.map(is_labelled)
    if model.uses_features and encoded(network).names:
        featured = has_features(network)
        blanks_tell = np.sum(~network.rows.take(featured, labels.nodes)) >= _BLANK_LABELS_TO_LEARN_FROM
        informed = network.rows.map(lambda _, a, b: a | b | blanks_tell, informed, featured)
    if model.uses_links:
        informed = connected_to(network, informed)
    return network.rows.map(source, informed)
