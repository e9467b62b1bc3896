"""From the process's scores to probabilities: rounds of belief passing, the stack, and the trees."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from nodewise.compute.rows.rowwise import softmax
from nodewise.compute.types import Array, Block
from nodewise.data import Network, per_network
from nodewise.features.encoding import encoded
from nodewise.methods.auto import experts, self_teaching
from nodewise.methods.auto.boosting import Forest, boost, clear_gain
from nodewise.methods.auto.experts import Opinions
from nodewise.methods.auto.stack import fit_stack
from nodewise.methods.auto.trials import Trials
from nodewise.progress import track
from nodewise.views.feature_views import leading_components, wordiness
from nodewise.views.kernels import for_keeping, rank_for
from nodewise.views.link_views import place
from nodewise.views.walks import neighbour_mean

_MOST_ROUNDS = 4
_FEWEST_LABELS_FOR_TREES = 150
_MOST_CLASSES_FOR_TREES = 32
_SHOWN_TO_TREES = ("process", "votes", "propagation", "neighbours", "two steps", "reports")
_BASE = ["process alone", "frequencies alone"]


@dataclass
class Refinement:
    """What is learnt from the held-out labels. Once learnt, it can be applied to other trials."""

    rounds: list[Array] = field(default_factory=list)
    """Weights of the process, the class frequencies and, after the first round, the neighbours."""
    stack: dict[str, float] = field(default_factory=dict)
    forest: Forest | None = None


def refine(
    network: Network, trials: Trials, scores: Block, learnt: Refinement | None = None, seed: int = 0
) -> tuple[Refinement, Block, Array]:
    """The refinement, the first trial's probabilities, and those of the probes.

    Unless ``learnt`` is given, it is learnt from the probes, which must be hidden labels.
    """
    rows, model, priors = network.rows, learnt or Refinement(), trials.priors
    codes = None if learnt else trials.labels.codes[trials.hidden.any(axis=1)]
    opinions = _opinions(network, trials, scores, model, codes)
    del scores
    probed, first = _keep_what_is_needed(network, trials, opinions)

    names, log_priors = ["frequencies", *first], np.log(priors)
    seen = np.stack([log_priors[trials.probe_trials], *probed.values()], axis=-1)
    if codes is None:
        logits = seen @ np.array(list(model.stack.values()), np.float32)
    else:
        weights, logits = _cross_fitted(names, seen, codes, trials)
        model.stack = dict(zip(names, weights.tolist(), strict=True))

    shown = [name for name in _SHOWN_TO_TREES if name in first]
    trees_may_help = len(logits) >= _FEWEST_LABELS_FOR_TREES and logits.shape[1] <= _MOST_CLASSES_FOR_TREES
    if model.forest or (codes is not None and trees_may_help):
        fixed = rows.take(_tree_columns(network), trials.probe_nodes)
        values = _tree_input(fixed, logits, (probed[name] for name in shown))
        if codes is not None:
            model.forest, logits = boost(values, logits, codes, seed)
        elif model.forest:
            logits = logits + model.forest(values)

    def answer(span: range, *parts: Array) -> Array:
        by_name = dict(
            zip(
                names, (log_priors[0], *(part.astype(np.float32, copy=False) for part in parts)), strict=False
            )
        )
        total: Array = sum(model.stack[name] * by_name[name] for name in names)  # type: ignore[assignment]
        if model.forest:
            total += model.forest(_tree_input(parts[-1], total, (by_name[name] for name in shown)))
        return softmax(total)

    # A class whose labels are all hidden stands for one that nobody has seen, and cannot be the answer.
    unseen = trials.counts[trials.probe_trials] == 0
    for_trees = [_tree_columns(network)] if model.forest else []
    return model, rows.map(answer, *first.values(), *for_trees), softmax(logits - 100 * unseen)


def _opinions(
    network: Network, trials: Trials, scores: Block, model: Refinement, codes: Array | None
) -> Opinions:
    """Every expert in turn. These blocks are the largest there are, so none outlives its use."""
    priors = trials.priors
    process = network.rows.map(lambda _, part: part - priors, scores)
    del scores
    yield "process", process
    beliefs = _pass_beliefs(network, trials, process, model, codes)
    del process
    yield from self_teaching.from_features(network, beliefs)
    if network.edge_count:
        yield from experts.from_beliefs(network, trials, beliefs)
        del beliefs
        yield from experts.from_labels(network, trials)


def _pass_beliefs(
    network: Network, trials: Trials, process: Block, model: Refinement, codes: Array | None
) -> Block:
    """Calibrate the process, then let neighbours revise each other for as long as that clearly helps."""
    rows, log_priors = network.rows, np.log(trials.priors)
    probed = [trials.probe(rows, process), log_priors[trials.probe_trials]]

    def believe(weights: Array, *blocks: Block) -> Block:
        def combine(span: range, own: Array, *others: Array) -> Array:
            logits = weights[0] * own + weights[1] * log_priors
            for weight, other in zip(weights[2:], others, strict=True):
                logits += weight * other
            return trials.clamped(span, softmax(logits))

        return rows.map(combine, process, *blocks)

    if codes is not None:
        weights, logits = _cross_fitted(_BASE, np.stack(probed, axis=-1), codes, trials)
        model.rounds.append(weights)
    beliefs = believe(model.rounds[0])
    for number in range(1, 1 + _MOST_ROUNDS * bool(network.edge_count)):
        if codes is None and number == len(model.rounds):
            break
        message = experts.summed(network, experts.neighbour_lean(network, trials, beliefs))
        if codes is not None:
            seen = np.stack([*probed, trials.probe(rows, message)], axis=-1)
            weights, revised = _cross_fitted([*_BASE, "message"], seen, codes, trials)
            if not clear_gain(logits, revised, codes, standard_errors=3):
                break
            model.rounds.append(weights)
            logits = revised
        beliefs = believe(model.rounds[number], message)
    return beliefs


def _cross_fitted(names: list[str], seen: Array, codes: Array, trials: Trials) -> tuple[Array, Array]:
    """The stack's weights, and each probe's logits under weights fitted without its fold."""
    weights, caution = fit_stack(names, seen, codes, trials.probe_trials)
    weights *= caution
    return weights[0], (seen @ weights[trials.probe_trials][..., None])[..., 0]


def _keep_what_is_needed(
    network: Network, trials: Trials, opinions: Opinions
) -> tuple[dict[str, Array], dict[str, Block]]:
    """Of each opinion, the probes and the first trial. The rest is freed before the next is made."""
    probed, first = {}, {}

    def keep(opinion: tuple[str, Block]) -> None:
        name, block = opinion
        probed[name] = trials.probe(network.rows, block)
        first[name] = for_keeping(network, network.rows.map(lambda _, part: part[:, 0].copy(), block))

    for _ in track(map(keep, opinions), "Asking the experts"):
        pass
    return probed, first


@per_network
def _tree_columns(network: Network) -> Block:
    """The label-free columns that trees may split on."""
    rows, features = network.rows, encoded(network)
    own = [features.numbers] if 0 < len(features.number_names) <= rank_for(network) // 2 else []
    if features.term_names or (features.number_names and not own):
        own.append(leading_components(network, 8))
    if features.term_names:
        own.append(wordiness(network))
    around = (
        [place(network.bare), *(neighbour_mean(network, block) for block in own)]
        if network.edge_count
        else []
    )
    return rows.map(lambda span, *parts: np.hstack([np.zeros((len(span), 0), "f4"), *parts]), *own, *around)


def _tree_input(fixed: Array, logits: Array, opinions: Iterable[Array]) -> Array:
    by_class = [logits - logits.mean(axis=1, keepdims=True), *opinions]
    # Of two classes, one column says it all.
    return np.hstack(
        [fixed, *(part[:, :1] if part.shape[1] == 2 else part for part in by_class)], dtype=np.float32
    )
