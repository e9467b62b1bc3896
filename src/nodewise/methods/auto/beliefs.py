"""From the process's scores to beliefs: calibrate them, then let neighbours revise each other."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.methods.auto.experts.expert import Case, Context
from nodewise.methods.auto.experts.panel import Panel
from nodewise.methods.auto.stack import clear_gain, fit_stack
from nodewise.views.degrees import degrees

_MOST_ROUNDS = 4


def fit_rounds(case: Case, panel: Panel) -> list[Array]:
    """Each round's weights, for as long as held-out labels clearly gain. It leaves the case its beliefs."""
    labels, folds = case.masked.probed, case.masked.probe_folds
    priors, own = [expert.prior for expert in panel.first], [case.probe(expert) for expert in panel.first]
    stacks = [fit_stack(priors, np.stack(own, axis=-1), labels, folds)]
    pass_beliefs(case, panel, stacks[0].weights)
    while panel.message and len(stacks) <= _MOST_ROUNDS:
        opinions = np.stack([*own, case.probe(panel.message)], axis=-1)
        revised = fit_stack([*priors, panel.message.prior], opinions, labels, folds)
        before, after = (labels.loss(stack.held_out, labels.matrix) for stack in (stacks[-1], revised))
        if not clear_gain(before, after, standard_errors=3):
            break
        stacks.append(revised)
        pass_beliefs(case, panel, revised.weights)
    return [stack.weights for stack in stacks]


def pass_beliefs(case: Case, panel: Panel, weights: Array) -> None:
    """One round. After the first, the last of the weights is the message's."""
    masked, loss, first = case.masked, case.masked.target.loss, panel.first
    messages = (
        [case.ask(panel.message, lambda x: weights[-1] * x)]
        if panel.message and len(weights) > len(first)
        else []
    )

    def believe(span: range, scores: Array, degree: Array, *message: Array) -> Array:
        context = Context(masked.priors, degree[..., None], loss)
        opinions = [
            weight * expert.opinion(scores, context) for expert, weight in zip(first, weights, strict=False)
        ]
        return masked.clamped(span, loss.answers(sum([*opinions[1:], *message], opinions[0])))

    case.believe(case.network.rows.map(believe, case.scores, degrees(case.network), *messages))
