"""From the process's scores to beliefs: calibrate them, then let neighbours revise each other."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.methods.auto.experts.expert import Case
from nodewise.methods.auto.experts.panel import FIRST_BELIEFS, MESSAGE
from nodewise.methods.auto.stack import clear_gain, fit_stack

_MOST_ROUNDS = 4


def fit_rounds(case: Case) -> list[Array]:
    """Each round's weights, for as long as held-out labels clearly gain. It leaves the case its beliefs."""
    masked, experts = case.masked, [*FIRST_BELIEFS, MESSAGE]
    labels, priors = masked.probed, [expert.prior for expert in experts]
    own = [case.probe(expert) for expert in FIRST_BELIEFS]
    stacks = [fit_stack(priors[:-1], np.stack(own, axis=-1), labels, masked.probe_folds)]
    pass_beliefs(case, stacks[0].weights)
    for _ in range(_MOST_ROUNDS * bool(case.network.edge_count)):
        revised = fit_stack(
            priors, np.stack([*own, case.probe(MESSAGE)], axis=-1), labels, masked.probe_folds
        )
        before, after = (labels.loss(stack.held_out, labels.matrix) for stack in (stacks[-1], revised))
        if not clear_gain(before, after, standard_errors=3):
            break
        stacks.append(revised)
        pass_beliefs(case, revised.weights)
    return [stack.weights for stack in stacks]


def pass_beliefs(case: Case, weights: Array) -> None:
    """One round. The weights are the process's, the prior's and, after the first round, the message's."""
    masked, loss = case.masked, case.masked.target.loss
    offset = weights[1] * loss.logits(masked.priors) - weights[0] * masked.priors
    messages = [case.ask(MESSAGE, lambda message: weights[2] * message)] if len(weights) > 2 else []

    def believe(span: range, scores: Array, *message: Array) -> Array:
        return masked.clamped(span, loss.answers(sum(message, weights[0] * scores + offset)))

    case.believe(case.network.rows.map(believe, case.scores, *messages))
