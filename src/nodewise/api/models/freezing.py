"""From a prediction to what its model holds."""

from dataclasses import replace
from typing import Any

import numpy as np

from nodewise.api.answering import answer
from nodewise.api.models.reading import inputs_of
from nodewise.api.predictions.of_classes import ClassPrediction
from nodewise.api.predictions.of_numbers import NumberPrediction
from nodewise.api.predictions.of_tags import TagPrediction
from nodewise.api.predictions.prediction import Prediction
from nodewise.api.question import Question
from nodewise.errors import InputError
from nodewise.features.conform import without_rare_names
from nodewise.features.encoding import encoder_of
from nodewise.methods.auto.method import Auto
from nodewise.methods.auto.portable import Portable
from nodewise.saved.contents import Contents, Scorer
from nodewise.saved.drift import Profile
from nodewise.saved.roster import Roster
from nodewise.saved.surroundings import from_neighbours
from nodewise.validation.estimates.conformal import Thresholds


def frozen(prediction: Prediction[Any]) -> Contents:
    network, question, estimator = prediction.network, prediction.question, prediction.estimator
    if not network.on_one_machine:
        raise InputError("A model is saved from a fit on one machine. It can then predict on a cluster.")
    scorer, portable, unmasked, screening = _scorer(prediction), None, None, question.screening
    coverage, precision = _promises(prediction)
    has_layout = network.is_linked and network.times is None

    def refitted(question: Question[Any]) -> Scorer:
        method = Portable() if has_layout else Auto()
        return _scorer(
            answer(network, _without_neighbours(question), method, prediction.seed, coverage, precision)
        )

    if has_layout and len(question.target):
        portable = refitted(question)
    if (whole := question.network.unmasked) is not None and 2 * len(question.target) > len(network):
        labelled = np.isin(np.arange(len(network)), question.target.nodes)
        unmasked = refitted(Question.about(whole.limited_to(labelled), question.target, _sought(question)))
    leaks = screening.leaks._replace(unused=[])
    return Contents(
        inputs_of(network),
        replace(estimator.target, times=question.target.times).on(network),
        Roster.of(network),
        without_rare_names(encoder_of(network)),
        scorer,
        portable,
        unmasked,
        from_neighbours(scorer.steps, estimator.seen(question.network), estimator.target),
        question.positive,
        question.only_positives,
        coverage,
        precision,
        biased=screening.reach is not None,
        warnings=(*leaks.warnings, *filter(None, [screening.hindsight])),
    )


def _sought(question: Question[Any]) -> Any:
    return None if question.positive is None else question.target.classes[question.positive]


def _scorer(prediction: Prediction[Any]) -> Scorer:
    estimator, network = prediction.estimator, prediction.question.network
    predictor, target = estimator.predictor, estimator.target
    if (steps := predictor.as_steps(estimator.seen(network))) is None:
        why = "Every label is the same" if target.is_constant else f"The method is {prediction.method}"
        raise InputError(f"{why}, so there is no model to keep. Only what auto has learnt can be saved.")
    held_out, thresholds = estimator.held_out(network), Thresholds()
    if isinstance(prediction, ClassPrediction):
        decisions = prediction.decisions
        thresholds = Thresholds(decisions.flag_from, decisions.sets, decisions.accept_from)
    elif isinstance(prediction, TagPrediction | NumberPrediction):
        held_out[~np.isin(target.nodes, prediction.assessment.labels.nodes)] = np.nan
        thresholds = Thresholds(
            prediction.assessment.threshold if isinstance(prediction, TagPrediction) else None
        )
    return Scorer(
        estimator.mask,
        estimator.linking,
        steps,
        estimator.calibration,
        estimator.unknown,
        estimator.hedge,
        thresholds,
        held_out,
        predictor.parameters,
        Profile.of(network, target),
    )


def _promises(prediction: Prediction[Any]) -> tuple[float | None, float | None]:
    """The coverage and the precision that were asked for."""
    if isinstance(prediction, ClassPrediction):
        sets = prediction.decisions.sets
        return None if sets is None else sets.coverage, prediction.precision
    return prediction.coverage if isinstance(prediction, NumberPrediction) else None, None


def _without_neighbours(question: Question[Any]) -> Question[Any]:
    """Terms that name a node's neighbours would mean other nodes in another network."""
    network = question.network.unmasked or question.network
    paths = {matrix.block for matrix in network.features.matrices if matrix.names_nodes}
    if not (
        terms := [term for block in encoder_of(network).blocks if block.path in paths for term in block.terms]
    ):
        return question
    mask, screening = question.network.mask, question.screening
    leaks = screening.leaks._replace(network=network.with_mask(mask._replace(terms=(*mask.terms, *terms))))
    return replace(question, screening=replace(screening, leaks=leaks))
