"""From the process's scores to beliefs: calibrate them, then let neighbours revise each other."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.methods.auto.experts.expert import Case, weighted_sum
from nodewise.methods.auto.experts.on_beliefs import Scores
from nodewise.methods.auto.experts.panel import Panel
from nodewise.methods.auto.stack import clear_gain, fit_stack
from nodewise.views.steps.labels import LABELS, SEEN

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
    text, values = weighted_sum(panel.first, weights), {"labels": LABELS, "seen": SEEN}
    if panel.message and len(weights) > len(panel.first):
        text += " + message"
        values["message"] = case.ask(weighted_sum([panel.message], weights[-1:]), panel.message.evidence)
    answers = case.masked.target.loss.inverse_link.format(text)
    case.believe(case.ask(f"labels + (1 - seen) * {answers}", Scores(), **values))
