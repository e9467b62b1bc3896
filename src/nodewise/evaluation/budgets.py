"""How many labels a simulation buys, and which nodes it keeps back for testing."""

from collections.abc import Iterable

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels
from nodewise.errors import InputError
from nodewise.validation.splitters import Splitter

_DEFAULT_STEPS = 5


def held_back(labels: Labels, share: float) -> int:
    """The number of test nodes."""
    if not 0 < share < 1:
        raise InputError(f"test is a share of the labels between 0 and 1, such as 0.3, not {share}.")
    return int(np.clip(round(share * len(labels)), 1, len(labels) - 1))


def draw_test_nodes(labels: Labels, share: float, seed: int) -> Array:
    """A stratified mask over the labels."""
    mask = np.zeros(len(labels), bool)
    mask[Splitter.of(labels).order(seed)[: held_back(labels, share)]] = True
    return mask


def label_counts(budgets: Iterable[float] | None, labels: Labels, test: float, name: str) -> tuple[int, ...]:
    """Ascending numbers of labels. A budget below 1 is a share of all the labels.

    By default they double from two a class, up to half of the nodes that can be picked.
    """
    pool = len(labels) - held_back(labels, test)
    if budgets is None:
        first = max(2 * labels.class_count, 10)
        last = max(1, min(first * 2 ** (_DEFAULT_STEPS - 1), pool // 2))
        steps = np.geomspace(max(1, min(first, last // 4)), last, _DEFAULT_STEPS)
        return tuple(np.unique(steps.round().astype(int)).tolist())
    counts = set()
    for budget in budgets:
        if not (0 < budget < 1 or (budget >= 1 and float(budget).is_integer())):
            raise InputError(f"A budget is a number of labels or a share below 1, not {budget}.")
        counts.add(max(1, round(budget * len(labels))) if budget < 1 else int(budget))
    if not counts:
        raise InputError("There are no budgets. Give at least one, or leave them out.")
    if max(counts) > pool:
        raise InputError(
            f"A budget of {max(counts):,} labels is too large for {name!r}: of its {len(labels):,} labelled "
            f"nodes, {pool:,} can be picked and the rest are for testing. Lower the budget or the test share."
        )
    return tuple(sorted(counts))
