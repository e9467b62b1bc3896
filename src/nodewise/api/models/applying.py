"""A saved model's prediction for a network."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nodewise.api.answering import Tested, concluded
from nodewise.api.models.reading import conformed
from nodewise.api.predictions.prediction import Prediction
from nodewise.api.question import Question
from nodewise.compute.types import Array
from nodewise.data import Labels, LabelsLike, Network, Tags, Target
from nodewise.data.columns import sample_rows
from nodewise.data.mask import Mask
from nodewise.data.targets.alike import alike, merged
from nodewise.errors import InputError
from nodewise.features.conform import with_encoder
from nodewise.features.encoding import encoded_rows
from nodewise.methods.model import Answers, Estimator, Source
from nodewise.saved import surroundings
from nodewise.saved.contents import Contents, Scorer
from nodewise.saved.program import Program
from nodewise.saved.transfer import Transfer
from nodewise.validation.screening.leaks import Leaks
from nodewise.validation.screening.screen import Screening
from nodewise.views.kernels.steps import Supply
from nodewise.views.walks import Total

if TYPE_CHECKING:
    from nodewise.api.models.model import Model


_SAMPLE, _LEAST_SHARE_FILLED = 2000, 0.05


class _Scene(NamedTuple):
    """A network, or the part of one around its new nodes, as the model meets it."""

    network: Network
    places: Array
    """Each node's position in the fitted network, or -1."""
    labels: Target
    beyond: Supply | None = None


def applied(
    model: "Model", contents: Contents, network: Network, given: LabelsLike | None, new_only: bool
) -> Prediction[Any]:
    network = conformed(contents, network)
    places, coincidences = contents.roster.match(network)
    labels, fitted_as = _labels(contents, network, places, given)
    scene = _Scene(network, places, labels)
    if new_only and _may_look_nearby(contents, scene, fitted_as):
        scene = _around_new_nodes(contents, scene)
    network, places, is_new = scene.network, scene.places, scene.places < 0
    scorer, estimator, answers, strangers = _answers(contents, scene)

    screened = Leaks(network.with_mask(scorer.mask), labels.name, [], [])
    retested = contents.biased and int(np.sum(fitted_as >= 0)) > len(contents.labels) / 2
    question = Question(
        Screening(scene.labels, screened, 0, retested), contents.positive, contents.only_positives
    )
    wanted = (is_new if new_only else np.ones(len(network), bool)) & (
        True if network.only is None else network.only
    )
    groups = np.flatnonzero(wanted & is_new), np.flatnonzero(wanted if network.times is None else [])
    transfer = Transfer(
        model,
        len(contents.labels),
        known=int(np.sum(~is_new)) if scene.beyond is None else len(contents.roster.ids),
        new=int(is_new.sum()),
        coincidences=coincidences,
        more_labels=int(np.sum(fitted_as < 0)),
        strangers=int(np.sum(strangers & wanted)),
        has_layout=contents.portable is not None,
        wanted=int(wanted.sum()),
        changes=scorer.profile.changes(screened.network, *groups),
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


def _labels(
    contents: Contents, network: Network, places: Array, given: LabelsLike | None
) -> tuple[Target, Array]:
    """The fit's labels and the given ones; and each one's position among the fit's, or -1."""
    fitted, now = contents.labels, np.full(len(contents.roster.ids) + 1, -1)
    now[places] = np.arange(len(places))
    nodes = now[fitted.nodes]
    kept = np.flatnonzero(nodes >= 0)[np.argsort(nodes[nodes >= 0])]
    earlier = replace(fitted[kept], nodes=nodes[kept])
    if given is None:
        return earlier, kept
    later = alike(fitted, network, given, contents.positive)
    if isinstance(later, Labels | Tags) and later.width > fitted.width:
        raise InputError(
            f"A label has {str(later.classes[-1])!r}, which the model does not know. "
            "Fit again, or leave such labels out."
        )
    labels, among = merged(earlier, later)
    return labels, np.r_[kept, -1][among]


def _may_look_nearby(contents: Contents, scene: _Scene, fitted_as: Array) -> bool:
    """What known nodes pass on was worked out with the fit's labels, and no others."""
    few = 0 < np.sum(scene.places < 0) <= surroundings.MOST_NEW_SHARE * len(scene.places)
    relabelled = (scene.places[scene.labels.nodes[fitted_as < 0]] >= 0).any()
    return bool(
        contents.nearby
        and few
        and scene.network.on_one_machine
        and not (relabelled or contents.biased or contents.unmasked)
    )


def _around_new_nodes(contents: Contents, scene: _Scene) -> _Scene:
    whole, new = scene.network.with_linking(contents.scorer.linking), np.flatnonzero(scene.places < 0)
    nodes = np.union1d(new, whole.links[new].indices)
    labels = scene.labels[np.isin(scene.labels.nodes, nodes)]
    return _Scene(
        with_encoder(whole.part(nodes), contents.encoder),
        scene.places[nodes],
        replace(labels, nodes=np.searchsorted(nodes, labels.nodes)),
        surroundings.true_degrees(whole, nodes),
    )


def _answers(contents: Contents, scene: _Scene) -> tuple[Scorer, Estimator, Answers, Array]:
    """The main scorer, its estimator, the answers, and the nodes that the fitted layout does not reach."""
    network, is_new, scorer = scene.network, scene.places < 0, contents.scorer
    strangers, other = np.zeros(len(network), bool), contents.portable
    if contents.unmasked is not None and _have_masked_values(contents.scorer.mask, scene):
        strangers, other = is_new, contents.unmasked
    elif other is not None and is_new.all():
        strangers = is_new
    elif other is not None and is_new.any():
        kinds = network.rows.map(lambda _, new: np.c_[new, ~new].astype(np.float32), is_new)
        around = network.rows.take(Total()(network, kinds), np.flatnonzero(is_new))
        strangers[is_new] = (around[:, 0] > 0) & (around[:, 1] < 1e-6 * around[:, 0])
    scorer = other if other is not None and is_new.all() else scorer
    main = (
        scorer if scene.beyond is None or contents.nearby is None else replace(scorer, steps=contents.nearby)
    )
    estimator = _estimator(main, scene)
    answers = estimator.predict(network)
    if other is not None and scorer is not other and strangers.any():
        others, rows = _estimator(other, scene).predict(network), network.rows

        def unvouched(span: range, sources: Array, chosen: Array) -> Array:
            return np.where(chosen & (sources == Source.PREDICTED), Source.EXTRAPOLATED, sources).astype(
                np.int8
            )

        answers = Answers(
            rows.map(
                lambda _, own, other, chosen: np.where(chosen[:, None], other, own),
                answers.values,
                others.values,
                strangers,
            ),
            rows.map(unvouched, answers.sources, strangers),
        )
    return scorer, estimator, answers, strangers


def _have_masked_values(mask: Mask, scene: _Scene) -> bool:
    """Whether new nodes without a label have the values that, at the fit, only labelled ones had."""
    nodes = np.setdiff1d(np.flatnonzero(scene.places < 0), scene.labels.nodes)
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


def _estimator(scorer: Scorer, scene: _Scene) -> Estimator:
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


def _of_some(prediction: Prediction[Any], nodes: Array) -> Prediction[Any]:
    network = prediction.network
    if not network.on_one_machine:
        return prediction
    part = network.limited_to(None).part(nodes)
    part.reading = network.reading and replace(network.reading, targets=(), graph=None, related_tables=())
    return replace(prediction, network=part, answers=Answers(*(block[nodes] for block in prediction.answers)))
