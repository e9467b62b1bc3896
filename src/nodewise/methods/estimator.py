"""What a method learnt, with the calibration that turns its scores into answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple, cast

import numpy as np

from nodewise.compute.rows.partitions import within
from nodewise.compute.types import Array, Block
from nodewise.data import Labels, Network, Numbers, Target
from nodewise.data.mask import Mask
from nodewise.data.network import Linking
from nodewise.errors import InputError, option
from nodewise.features.encoding import encoded
from nodewise.methods.base import Fit, Method, Predictor
from nodewise.validation.calibration import Calibration, Shares, Temperature, fit_temperature
from nodewise.validation.intervals import Intervals
from nodewise.views.kernels.of_names import has_meaning
from nodewise.views.reach import connected_to, has_features
from nodewise.views.steps.labels import supply_of
from nodewise.views.steps.step import Workspace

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
    """Each class's or tag's probability; or a number's value, low and high. Given labels are kept."""
    sources: Block


@dataclass(frozen=True, eq=False)
class Estimator:
    """Plain data. ``predict`` is the only way from it to an answer."""

    target: Target
    mask: Mask
    linking: Linking
    predictor: Predictor
    calibration: Calibration
    uses_links: bool
    uses_features: bool

    @staticmethod
    def fit(
        method: Method,
        network: Network,
        target: Target,
        seed: int,
        coverage: float = 0.9,
        linking: Linking | None = None,
    ) -> "Estimator":
        """``coverage`` is that of a number's intervals. Without a ``linking``, the method chooses one."""
        if not len(target) and not (target.phrases and method.reads_names and has_meaning(network)):
            raise InputError(
                f"No node has a label, so there is nothing to learn from. {_remedy(network, target)}"
            )
        if not isinstance(target, method.targets):
            raise InputError(
                f"{type(method).__name__} takes classes only, and these labels are {target.kind}. Use auto."
            )
        target = target.rescaled() if isinstance(target, Numbers) else target
        if linking is None:
            linking = (
                Linking() if target.is_constant or not len(target) else method.linking(network, target, seed)
            )
        network = network.with_linking(linking)
        predictor: Predictor
        if target.is_constant:
            only = target.matrix[:1]
            predictor = Fit(
                network.rows.map(lambda span: only.repeat(len(span), 0)), target.matrix, calibrated=True
            )
        else:
            predictor = method.fit(network, cast(Labels, target), seed)
        calibration = Calibration()
        if isinstance(target, Numbers):
            calibration = Intervals.fit(network, target, predictor.held_out, coverage)
        elif isinstance(target, Labels):
            calibration = Shares() if predictor.calibrated else fit_temperature(predictor.held_out, target)
        return Estimator(
            target, network.mask, linking, predictor, calibration, method.uses_links, method.uses_features
        )

    def updated(self, network: Network, target: Target, places: Array, answers: Block) -> "Estimator | None":
        """See ``Predictor.updated``. Its ``answers`` so far are a fair test of the new labels."""
        held_out, new = self.predictor.held_out[places], places < 0
        held_out[new] = (
            np.nan if isinstance(target, Numbers) else network.rows.take(answers, target.nodes[new])
        )
        predictor = self.predictor.updated(self.seen(network), target, places, held_out)
        return None if predictor is None else replace(self, target=target, predictor=predictor)

    def seen(self, network: Network) -> Network:
        """The network as the predictor takes it."""
        return network.with_mask(self.mask).with_linking(self.linking)

    def predict(self, network: Network) -> Answers:
        network, target, calibration = self.seen(network), self.target, self.calibration
        unknown = self.unknown

        def finish(span: range, scores: Array, source: Array, *context: Array) -> Array:
            if scores.shape[1] != target.width or not np.isfinite(scores).all():
                raise ValueError("A method must give a finite score for each node and class")
            answers = calibration(scores, *context)
            answers[source == Source.PRIOR] = unknown
            answers[source == Source.GIVEN] = calibration.given(target[within(target.nodes, span)])
            return answers

        sources, scores = _sources(self, network, target), self.predictor.predict(network)
        return Answers(network.rows.map(finish, scores, sources, *self._context(network)), sources)

    @property
    def unknown(self) -> Array:
        """The answer for a node that nothing is known about."""
        return self.calibration.unknown(self.target) if self.predictor.prior is None else self.predictor.prior

    @property
    def hedge(self) -> float:
        """The chance that nothing was learnt, by which class probabilities are evened out."""
        return self.calibration.hedge if isinstance(self.calibration, Temperature) else self.predictor.hedge

    def held_out(self, network: Network, every: bool = False) -> Array:
        """Each label's answer from a fit that had not seen it.

        It is NaN in folds that were skipped to save time, unless ``every`` fold is asked for.
        """
        network = self.seen(network)
        scores = self.predictor.hold_out_all(network) if every else self.predictor.held_out
        return self._calibrated(network, scores, self.target.nodes)

    def predict_without(self, network: Network, hidden: Sequence[Array], node: int) -> Array | None:
        """The node's answer with each set of labelled nodes hidden in turn, if the method can tell."""
        network = self.seen(network)
        scores = self.predictor.predict_without(network, hidden, node)
        return None if scores is None else self._calibrated(network, scores, np.full(len(hidden), node))

    def _context(self, network: Network) -> list[Block]:
        work = Workspace(network, supply_of(network, self.target))
        return [work[step] for step in self.calibration.context]

    def _calibrated(self, network: Network, scores: Array, nodes: Array) -> Array:
        context = self._context(network)
        return self.calibration(scores, *(network.rows.take(block, nodes) for block in context))


def _remedy(network: Network, target: Target) -> str:
    by_labels = "Use `suggest` to choose the first nodes to label, then pass them as labels."
    if has_meaning(network):
        way = "with the method auto" if target.phrases else f"given with {option('classes')}"
        return f"{by_labels} Or start from the classes' names, {way}."
    if target.phrases:
        needed = (
            "a text column"
            if network.reading and network.reading.facts.get("text_model")
            else option("text_model", True)
        )
        return f"{by_labels} To start from the classes' names, the data must be read with {needed}."
    return by_labels


def _sources(model: Estimator, network: Network, labels: Target) -> Block:
    def is_labelled(span: range) -> Array:
        mask = np.zeros(len(span), bool)
        mask[labels.nodes[within(labels.nodes, span)] - span.start] = True
        return mask

    def source(span: range, informed: Array) -> Array:
        unless_given = np.where(informed, Source.PREDICTED, Source.PRIOR)
        return np.where(is_labelled(span), Source.GIVEN, unless_given).astype(np.int8)

    informed = network.rows.map(is_labelled)
    if (remembered := model.predictor.informed(network)) is not None:
        informed = network.rows.map(lambda _, a, b: a | b, informed, remembered)
    if model.uses_features and encoded(network).names:
        featured = has_features(network)
        blanks_tell = np.sum(~network.rows.take(featured, labels.nodes)) >= _BLANK_LABELS_TO_LEARN_FROM
        informed = network.rows.map(lambda _, a, b: a | b | blanks_tell, informed, featured)
    if model.uses_links:
        informed = connected_to(network, informed)
    return network.rows.map(source, informed)
