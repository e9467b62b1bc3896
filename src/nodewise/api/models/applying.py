"""A saved model's prediction for a network."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nodewise.api.answering import Tested, concluded
from nodewise.api.models.reading import conformed
from nodewise.api.models.scene import Scene, around_new_nodes, labels_in, may_look_nearby
from nodewise.api.models.scoring import scored
from nodewise.api.predictions.prediction import Prediction
from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import LabelsLike, Network
from nodewise.methods.estimator import Answers
from nodewise.saved import drift
from nodewise.saved.contents import Contents
from nodewise.saved.transfer import Transfer
from nodewise.validation.screening.leaks import Leaks
from nodewise.validation.screening.screen import Screening

if TYPE_CHECKING:
    from nodewise.api.models.model import Model


def applied(
    model: "Model", contents: Contents, network: Network, given: LabelsLike | None, new_only: bool
) -> Prediction[Any]:
    whole = conformed(contents, network)
    places, coincidences = contents.roster.match(whole)
    labels, fitted_as = labels_in(contents, whole, places, given)
    scene = Scene(whole, places, labels)
    if new_only and may_look_nearby(contents, scene, fitted_as):
        scene = around_new_nodes(contents, scene)
    network, is_new = scene.network, scene.is_new
    scorer, estimator, answers, strangers = scored(contents, scene)

    screened = Leaks(network.with_mask(scorer.mask), labels.name, [], [])
    retested = contents.biased and int(np.sum(fitted_as >= 0)) > len(contents.labels) / 2
    question = Question(
        Screening(scene.labels, screened, 0, retested), contents.positive, contents.only_positives
    )
    wanted = is_new if new_only else np.ones(len(network), bool)
    wanted = wanted if network.only is None else wanted & network.only
    groups = np.flatnonzero(wanted & is_new), np.flatnonzero(wanted if network.times is None else [])
    changes = drift.of_labels(contents.labels, labels[fitted_as < 0])
    changes += scorer.profile.changes(screened.network, *groups)
    transfer = Transfer(
        model,
        whole,
        len(contents.labels),
        known=int(np.sum(places >= 0)),
        new=int(is_new.sum()),
        coincidences=coincidences,
        more_labels=int(np.sum(fitted_as < 0)),
        strangers=int(np.sum(strangers & wanted)),
        has_layout=contents.portable is not None,
        wanted=int(wanted.sum()),
        changes=changes,
        untestable_bias=contents.biased and question.screening.reach is None,
        warnings=contents.warnings,
    )
    tested = Tested(contents.labels, scorer.held_out)
    if question.screening.reach is not None:
        tested = Tested(labels, np.where(fitted_as[:, None] >= 0, scorer.held_out[fitted_as], np.nan))
    kept = scorer.thresholds
    if transfer.withdrawn and kept.accept_from is not None:
        kept = kept._replace(accept_from=np.inf)
    asked = network.limited_to(wanted) if new_only else network
    promises = contents.coverage, contents.precision
    prediction = concluded(asked, question, "auto", estimator, answers, tested, *promises, kept)
    prediction = replace(prediction, transfer=transfer)
    return _of_some(prediction, np.flatnonzero(wanted)) if new_only and wanted.any() else prediction


def _of_some(prediction: Prediction[Any], nodes: Array) -> Prediction[Any]:
    network = prediction.network
    if not network.on_one_machine:
        return prediction
    part = network.limited_to(None).part(nodes)
    part.reading = network.reading and replace(network.reading, targets=(), graph=None, related_tables=())
    return replace(prediction, network=part, answers=Answers(*(block[nodes] for block in prediction.answers)))
