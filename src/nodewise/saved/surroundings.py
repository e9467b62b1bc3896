"""Scoring a few new nodes from their neighbours alone.

Whatever a known node would pass on is remembered from the fit, so no walk has to go further (the historical
embeddings of Fey et al., "GNNAutoScale"). New nodes change that only to first order.
"""

import functools

import numpy as np

from nodewise.compute.types import Array, Block
from nodewise.data import Network, Target
from nodewise.views.steps.labels import supply_of
from nodewise.views.steps.operations import KNOWN, Degree, Placed, Spread, formula
from nodewise.views.steps.step import Step, Supply, Workspace
from nodewise.views.walks import Diffusion, Mean, Total, Walk

FEWEST_NODES = 100_000
"""In a smaller network, looking at every node is quick enough."""
MOST_NEW_SHARE = 0.002
_MOST_COLUMNS = 32
_SWEEPS = 2
_NEW = formula("1 - known", known=KNOWN)


def from_neighbours(steps: Step, network: Network, labels: Target) -> Step | None:
    """Steps that are right for a new node in any part of the network that holds its neighbours."""
    if len(network) < FEWEST_NODES or not network.edge_count or network.other_relations:
        return None
    if labels.width > _MOST_COLUMNS:
        return None
    work, nodes = Workspace(network, supply_of(network, labels)), np.arange(len(network))
    local: dict[Step, Step] = {}

    @functools.cache
    def remembered(step: Step) -> Step:
        values, scales = (Step(Placed(nodes, part)) for part in _in_bytes(work[step]))
        return formula("values * scales", values=values, scales=scales)

    @functools.cache
    def passed_on(step: Step) -> Step:
        """The step's block, right at the known nodes too."""
        if local[step] is step:
            return step
        match step.operation:
            case Spread(Diffusion()):
                return local[step]
            case Spread(walk):
                old = _with_newcomers(remembered(step), local[step.sources[0]], walk)
            case operation if all(
                local[one] is one or work[one][0].size <= labels.width for one in step.sources
            ):
                return Step(operation, tuple(map(passed_on, step.sources)))
            case _:  # its sources would take more memory than it does
                old = remembered(step)
        return formula("where(known > 0, old, new)", known=KNOWN, old=old, new=local[step])

    for step in steps.lineage():
        sources = tuple(local[source] for source in step.sources)
        match step.operation:
            case Spread(Diffusion() as walk):
                ended = (1 - walk.survival) * (not walk.own)  # the walks that end at once
                memory = remembered(formula("x + ended * own", x=step, own=step.sources[0], ended=ended))
                whole = _diffused(memory, sources[0], walk)
                local[step] = formula("x - ended * own", x=whole, own=sources[0], ended=ended)
            case Spread():
                local[step] = passed_on(step.sources[0]).then(step.operation)
            case operation:
                local[step] = step if sources == step.sources else Step(operation, sources)
    return local[steps]


def _with_newcomers(old: Step, values: Step, walk: Walk) -> Step:
    """A known node's sum or mean over its neighbours, now that some new ones have joined them."""
    fresh = formula("(1 - known) * x", known=KNOWN, x=values)
    if not isinstance(walk, Mean):
        return formula("old + more", old=old, more=fresh.then(Spread(walk)))
    total = Spread(Total(walk.relation))
    parts = {"more": fresh.then(total), "links": _NEW.then(total), "degree": Step(Degree(walk.relation))}
    return formula("old + (more - links * old) / max(degree, 1e-12)", old=old, **parts)


def _diffused(memory: Step, start: Step, walk: Diffusion) -> Step:
    """Sweeps towards the fixed point. Known nodes add to their memory only what the new ones send."""
    total, values = Spread(Total(walk.relation)), {"known": KNOWN, "degree": Step(Degree(walk.relation))}
    old = formula("x * sqrt(1 - links / (degree + 1))", x=memory, links=_NEW.then(total), **values)
    gained = "survival * around / sqrt(degree + 1) / (1 - survival / (degree + 1))"
    own = "(1 - survival) * start / (1 - survival / (degree + 1))"
    found = old
    for _ in range(_SWEEPS):
        for senders, text in (
            ("1", f"where(known > 0, x, {own} + {gained})"),
            ("(1 - known)", f"where(known > 0, old + {gained}, x)"),
        ):
            around = formula(f"{senders} * x / sqrt(degree + 1)", x=found, **values).then(total)
            found = formula(
                text, x=found, old=old, start=start, around=around, survival=walk.survival, **values
            )
    return found


def _in_bytes(block: Array) -> tuple[Array, Array]:
    """Whole numbers up to 127, and a scale for each row."""
    scales = np.maximum(np.abs(block).max(axis=-1, keepdims=True), 1e-30).astype(np.float32) / 127
    return np.round(block / scales).astype(np.int8), scales


def true_degrees(network: Network, nodes: Array) -> Supply:
    """For the part of ``network`` that ``nodes`` make."""

    def supply(step: Step) -> Block | None:
        if not isinstance(step.operation, Degree):
            return None
        return network.relation(step.operation.relation).approximate(0)[nodes].sum(axis=1)[:, None]

    return supply
