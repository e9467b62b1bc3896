"""Which experts a large network can do without. Each one's evidence takes passes over all the links."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.methods.auto.experts.expert import Case, Expert
from nodewise.methods.auto.experts.on_beliefs import DiffusedBeliefs
from nodewise.methods.auto.experts.on_labels import PropagatedLabels, is_small_world
from nodewise.methods.auto.experts.panel import Panel
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.stack import fit_stack

_ROUNDS_THAT_CROSS = 4
_LOSS_ALLOWED = 1.003


def without_long_walks(panel: Panel, case: Case, rounds: int) -> Panel:
    """In a small world, some rounds of messages have already carried the labels as far as a walk would.

    Under time, a walk only leads to ever older labels.
    """
    if case.network.times is None and (rounds < _ROUNDS_THAT_CROSS or not is_small_world(case)):
        return panel
    walks = DiffusedBeliefs(), PropagatedLabels()
    return panel._replace(experts=[expert for expert in panel.experts if expert.evidence not in walks])


def worth_asking(experts: list[Expert], opinions: list[Array], masked: MaskedTarget) -> list[int]:
    """The positions left by backward elimination, of one evidence at a time. The process always stays."""
    labels, stacked = masked.probed, np.stack(opinions, axis=-1)

    def loss(kept: list[int]) -> float:
        stack = fit_stack([experts[at].prior for at in kept], stacked[..., kept], labels, masked.probe_folds)
        return float(labels.loss(stack.held_out, labels.matrix).sum())

    kept = list(range(len(experts)))
    limit = _LOSS_ALLOWED * loss(kept)
    for evidence in reversed(list(dict.fromkeys(expert.evidence for expert in experts))[1:]):
        if loss(others := [at for at in kept if experts[at].evidence != evidence]) <= limit:
            kept = others
    return kept
