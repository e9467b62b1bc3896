"""The columns that trees may split on."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from nodewise.data import Network, per_network
from nodewise.data.columns import Role
from nodewise.features.encoding import encoded
from nodewise.views.kernels.of_features import (
    TERMS,
    leading_components,
    numbers_of,
    term_counts,
    text_length,
)
from nodewise.views.kernels.of_links import structural_role
from nodewise.views.samples import sample_of
from nodewise.views.steps.operations import Join, Spread, TermValues, formula
from nodewise.views.steps.step import Step
from nodewise.views.walks import Mean

_GAPS_LOWEST = "where(abs(x) > 0, x, -13)"
"""Below every encoded number, so that one cut tells the missing values from the others."""
_MOST_ROTATED = 32
_MOST_CATEGORIES = 254


class Columns(NamedTuple):
    step: Step
    categories: int
    """So many of the first columns hold codes."""
    has_table: bool
    """Whether there are ordinary columns, which is where trees do best."""


@per_network
def tree_columns(network: Network, rank: int) -> Columns | None:
    """Those that use no label."""
    features = encoded(network)
    blocks = [block for block in features.blocks if block.numbers]
    narrow = [
        block
        for block in blocks
        if len(block.numbers) <= min(rank // 2, _MOST_ROTATED) or block.role != Role.VECTOR
    ]
    spread = [numbers_of(network, block) for block in narrow if not block.path]
    columns = [formula(_GAPS_LOWEST, x=numbers_of(network, block)) for block in narrow]
    columns += _rotated(network, spread[0], rank) if spread else []
    if features.term_names or len(narrow) < len(blocks):
        spread.append(leading_components(network, rank, 8))
        columns.append(spread[-1])
    if features.term_names:
        spread.append(text_length(network))
        columns.append(spread[-1])
    if network.is_linked and network.times is None:
        columns += [structural_role(network.bare, rank), *(step.then(Spread(Mean())) for step in spread)]
    terms, categories = _of_terms(network, rank)
    return (
        Columns(Step(Join(), (*terms, *columns)), categories, bool(narrow or categories)) if columns else None
    )


def _rotated(network: Network, numbers: Step, rank: int) -> list[Step]:
    """The weakest principal directions. They hold differences and ratios, which cuts cannot form."""
    sample = network.rows.take(numbers.block(network), sample_of(network)).astype(np.float64)
    width = sample.shape[1]
    if not 1 < width <= _MOST_ROTATED:
        return []
    variances, directions = np.linalg.eigh(sample.clip(-3, 3).T @ sample.clip(-3, 3) / len(sample))
    telling = (variances > 1e-9) & (np.abs(np.log(np.maximum(variances, 1e-9))) > np.log(1.5))
    turn = directions[:, telling][:, : rank // 8].astype(np.float32)
    return [formula("x @ turn", x=numbers, turn=turn)] if turn.size else []


def _of_terms(network: Network, rank: int) -> tuple[list[Step], int]:
    """A column of codes for each category, and then the commonest terms of the other tables and columns."""
    features = encoded(network)
    named = [block for block in features.blocks if block.terms and block.role != Role.VECTOR]
    if not named:
        return [], 0
    counts = term_counts(network)
    columns, codes = np.full(len(counts), -1), np.zeros(len(counts), np.float32)
    categories = [block for block in named if block.role == Role.CATEGORY]
    for at, block in enumerate(categories):
        terms = np.array(block.terms)[np.argsort(-counts[block.terms], kind="stable")][:_MOST_CATEGORIES]
        columns[terms], codes[terms] = at, 1 + np.arange(len(terms))
    others = np.concatenate([[], *(b.terms for b in named if b.role != Role.CATEGORY)]).astype(np.intp)
    common = others[np.argsort(-counts[others], kind="stable")][:rank]
    columns[common] = len(categories) + np.arange(len(common))
    return [TERMS.then(TermValues(columns, codes))], len(categories)


def with_opinions(width: int, opinions: int) -> str:
    """The formula for the ``columns``, the ``logits``, and ``opinion0`` and the rest, side by side."""
    parts = [
        "logits" if width == 1 else "(logits - mean(logits))",
        *(f"opinion{at}" for at in range(opinions)),
    ]
    # Of two classes, one column says it all.
    return f"join(columns, {', '.join(part + '[:1]' * (width == 2) for part in parts)})"


def named_opinions(opinions: Iterable[Any]) -> dict[str, Any]:
    return {f"opinion{at}": opinion for at, opinion in enumerate(opinions)}
