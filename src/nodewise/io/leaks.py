"""Guards against columns that give the target away."""

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.network.columns import Role
from nodewise.network.features import Features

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
    chance = 1 - ((np.bincount(codes) / max(len(codes), 1)) ** 2).sum()
    if features.table is None or len(nodes) < _FEWEST_LABELS or chance == 0:
        return []
    names = features.named(Role.NUMBER, Role.CATEGORY)
    # The rows are shuffled, because ties would otherwise follow a file that is sorted by class.
    sample = np.random.default_rng(0).permutation(len(nodes))[: max(400, 100_000 // max(len(names), 1))]
    table, codes = features.table.iloc[nodes[sample]], codes[sample]
    numbers = features.named(Role.NUMBER)
    columns = dict(zip(numbers, table[numbers].to_numpy(np.float64, na_value=np.nan).T, strict=True))
    for name in features.named(Role.CATEGORY):
        levels = pd.factorize(table[name])[0]
        columns[name] = np.where(levels < 0, np.nan, levels)
    return [
        name
        for name in names
        if _determines(columns[name], codes, features.columns[name].role == Role.NUMBER, chance)
    ]


def _determines(values: Array, codes: Array, ordered: bool, chance: float) -> bool:
    order = np.argsort(values, kind="stable")
    steps = np.diff(values[order])
    pairs = np.isfinite(steps) if ordered else steps == 0
    if pairs.sum() < len(values) / 2:
        return False
    changes = (np.diff(codes[order]) != 0)[pairs].sum()
    unavoidable = len(np.unique(codes)) - 1 if ordered and changes < 0.2 * len(values) else 0
    return bool(changes - unavoidable <= 0.07 * chance * pairs.sum() and chance * pairs.sum() >= 8)
