"""Whether the links' weights are strengths, distances, or of no use."""

import numpy as np

from nodewise.compute.formulas import compute
from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.data.network import Linking
from nodewise.methods.auto.experts.on_labels import WEIGHTED_LABEL, label_residuals
from nodewise.methods.auto.masked_target import MaskedTarget
from nodewise.methods.auto.stack import clear_gain
from nodewise.validation.splitters import Splitter
from nodewise.views.steps.labels import supply_of
from nodewise.views.steps.operations import Spread
from nodewise.views.steps.step import Workspace
from nodewise.views.walks import Diffusion

_FEWEST_FOLDS, _MOST_FOLDS = 5, 40
_FEW_ENTRIES, _MOST_ENTRIES = 500_000, 32_000_000


def power_of_weights(network: Network, target: Target, seed: int) -> int:
    """1, 0 or -1: it falls for as long as the labels around a node then clearly say more of its own."""
    if not network.is_weighted:
        return 1
    # The more folds, the less the seed has to say.
    count = np.clip(_FEW_ENTRIES // (len(network) * target.width), _FEWEST_FOLDS, _MOST_FOLDS)
    folds = Splitter.of(target).folds(int(count), seed)
    if not folds.size:
        return 1
    at_once = max(1, _MOST_ENTRIES // (len(network) * target.width))
    masked = MaskedTarget.of_folds(target, folds.some(slice(at_once)))
    power, errors = 1, _errors(network, masked)
    while power > -1:
        others = _errors(network.with_linking(Linking(power - 1)), masked)
        if not clear_gain(errors, others, standard_errors=1.7):
            break
        power, errors = power - 1, others
    return power


def _errors(network: Network, masked: MaskedTarget) -> Array:
    """Of each probe, under the best multiple of the labels around it. That may be negative."""
    steps = 2 if len(masked.target) * network.edge_count > len(network) ** 2 / 2 else 5
    sums = label_residuals(masked.priors[None]).then(Spread(Diffusion(0.6, steps, own=False)))
    work = Workspace(network, supply_of(network, masked.target, masked.hidden))
    around = compute(WEIGHTED_LABEL, {"x": masked.probe(network.rows, work[sums])})
    own = masked.probed.matrix - masked.priors[masked.probe_folds]
    errors: Array = np.square(own - around * np.vdot(own, around) / (np.vdot(around, around) + 1e-9))
    return errors.sum(axis=1)  # type: ignore[no-any-return]
