"""Which labels each run may see, and which it is tested on."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import Labels, Network
from nodewise.errors import InputError
from nodewise.validation.splitters import Splitter

_ROLES = ("train", "test")


class Split(NamedTuple):
    """``known`` and ``tested`` are masks over the labels."""

    run: int
    fold: int
    known: Array
    tested: Array


def rotating_splits(labels: Labels, rate: float, runs: int, folds: int, seed: int) -> list[Split]:
    """Each run shuffles the labels, stratified, and moves a window of ``rate`` round them in equal steps.

    With 5 folds, a rate of 0.8 is ordinary cross-validation, and at 0.2 each fold in turn is the known part.
    """
    if not 0 < rate < 1:
        raise InputError(f"The labelling rate must lie between 0 and 1, such as 0.2, not {rate}.")
    if min(runs, folds) < 1:
        raise InputError("runs and folds must be at least 1.")
    count, splits = len(labels), []
    for run in range(runs):
        place = np.argsort(Splitter.of(labels).order(int(np.random.default_rng([seed, run]).integers(2**31))))
        for fold in range(folds):
            start, stop = (int(np.floor(count * (fold / folds + share) + 1e-6)) for share in (0, rate))
            known = (place - start) % count < np.clip(stop - start, 1, count - 1)
            splits.append(Split(run, fold, known, ~known))
    return splits


def own_splits(network: Network, labels: Labels, given: Iterable[Any] | pd.DataFrame) -> list[Split]:
    """Pairs of (train ids, test ids), or a frame indexed by id with a column of train and test a split."""

    def mask(ids: Iterable[Any], number: int) -> Array:
        nodes = network.positions(ids)
        if len(bare := nodes[~np.isin(nodes, labels.nodes)]):
            raise InputError(f"Split {number + 1} names {network.ids[bare[0]]!r}, which has no label.")
        return np.isin(labels.nodes, nodes)

    splits = []
    for number, pair in enumerate(_pairs(given) if isinstance(given, pd.DataFrame) else given):
        if not isinstance(pair, tuple | list) or len(pair) != 2 or any(map(np.isscalar, pair)):
            raise InputError(f"Split {number + 1} must be a pair: the ids to train on, and the ids to test.")
        known, tested = (mask(ids, number) for ids in pair)
        if not (known.any() and tested.any()):
            raise InputError(f"Split {number + 1} needs at least one node to train on and one to test.")
        if len(both := labels.nodes[known & tested]):
            raise InputError(
                f"Split {number + 1} both trains and tests on {network.ids[both[0]]!r}. Pick one."
            )
        splits.append(Split(0, number, known, tested))
    if not splits:
        raise InputError("There are no splits. Give at least one, or leave them out.")
    return splits


def _pairs(frame: pd.DataFrame) -> Iterable[tuple[Any, ...]]:
    for name, column in frame.items():
        roles = column.astype(object).fillna("").astype(str).str.strip().str.casefold()
        if len(odd := column[~roles.isin((*_ROLES, ""))]):
            raise InputError(
                f"The split {name!r} has {odd.iloc[0]!r} for node {odd.index[0]!r}. "
                "Write train or test, or leave the cell empty."
            )
        yield tuple(frame.index[roles == role] for role in _ROLES)
