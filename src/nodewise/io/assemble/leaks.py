"""Guards against columns that give the target away."""

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data.columns import Role
from nodewise.data.features import Features

_FEWEST_LABELS = 20


def filled_only_where_labelled(table: pd.DataFrame, labelled: Array, unlabelled: Array) -> list[str]:
    """Columns that no unlabelled node has, although by chance several would."""
    if not labelled.any() or not unlabelled.any():
        return []
    filled = table.notna().to_numpy()
    expected = filled[labelled].mean(axis=0) * unlabelled.sum()
    return list(table.columns[~filled[unlabelled].any(axis=0) & (expected >= 2)])


def likely_leaks(features: Features, nodes: Array, codes: Array) -> list[str]:
    """Columns by which a node's class can be read off the next node with a like value, nearly always.

    This only informs the summary: what the methods see never depends on the labels' values.
    """
    numbers, categories = features.named(Role.NUMBER), features.named(Role.CATEGORY)
    if features.table is None or len(nodes) < _FEWEST_LABELS or not (names := numbers + categories):
        return []
    # The rows are shuffled, because ties would otherwise follow a file that is sorted by class.
    sample = np.random.default_rng(0).permutation(len(nodes))[: max(200, 100_000 // len(names))]
    table, codes = features.table.iloc[nodes[sample]], codes[sample]
    levels = [pd.factorize(table[name])[0] for name in categories]
    values = np.vstack(
        [
            table[numbers].to_numpy(np.float64, na_value=np.nan).T,
            *(np.where(x < 0, np.nan, x) for x in levels),
        ]
    )
    order = np.argsort(values, axis=1, kind="stable")
    with np.errstate(invalid="ignore"):
        steps = np.diff(np.take_along_axis(values, order, axis=1), axis=1)
    ordered = np.arange(len(names))[:, None] < len(numbers)
    pairs = np.where(ordered, np.isfinite(steps), steps == 0)
    changes = pairs & (np.diff(codes[order], axis=1) != 0)
    # Even a perfect scale must change class once between each two classes.
    unavoidable = np.minimum((changes & (steps > 0)).sum(axis=1), len(np.unique(codes)) - 1)
    by_chance = (1 - ((np.bincount(codes) / len(codes)) ** 2).sum()) * (pairs.sum(axis=1) - unavoidable)
    telling = (changes.sum(axis=1) - unavoidable <= 0.07 * by_chance) & (by_chance >= 8)
    return [names[at] for at in np.flatnonzero(telling & (pairs.sum(axis=1) - unavoidable >= len(codes) / 2))]
