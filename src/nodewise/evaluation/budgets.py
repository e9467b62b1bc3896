"""How many labels a simulation buys, and which nodes it keeps back for testing."""

from collections.abc import Iterable

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.errors import InputError
from nodewise.evaluation.protocol import forward_splits
from nodewise.validation.splitters import Splitter

_DEFAULT_STEPS = 5


def draw_test_nodes(network: Network, labels: Target, share: float, seed: int) -> Array:
    """A mask over the labels: a stratified sample or, on a network with times, the latest."""
    if not 0 < share < 1:
        raise InputError(f"test is a share of the labels between 0 and 1, such as 0.3, not {share}.")
    if network.times is not None:
        return forward_splits(network.times[labels.nodes], 1 - share, 1)[0].tested
    mask = np.zeros(len(labels), bool)
    mask[Splitter.of(labels).order(seed)[: np.clip(round(share * len(labels)), 1, len(labels) - 1)]] = True
    return mask


def pool_size(network: Network, labels: Target, share: float) -> int:
    """How many of the labels can be picked, whatever the seed."""
    return int(np.sum(~draw_test_nodes(network, labels, share, 0)))


def label_counts(budgets: Iterable[float] | None, labels: Target, pool: int, name: str) -> tuple[int, ...]:
    """Ascending numbers of labels. A budget below 1 is a share of all the labels.

    By default they double from two a class, up to half of the ``pool`` of nodes that can be picked.
    """
    if budgets is None:
        first = max(2 * labels.width, 10)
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
