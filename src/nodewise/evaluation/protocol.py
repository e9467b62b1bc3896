"""Which labels each run may see, and which it is tested on."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import Network, Target
from nodewise.errors import InputError
from nodewise.validation.splitters import Splitter

_ROLE = r"(?<![a-z])(train(?:ing)?|val(?:id(?:ation)?)?|dev|test(?:ing)?)(?![a-z])"
_TRUE, _FALSE = ("true", "1", "1.0", "yes"), ("false", "0", "0.0", "no", "")


class Split(NamedTuple):
    """``known`` and ``tested`` are masks over the labels."""

    run: int
    fold: int
    known: Array
    tested: Array


def rotating_splits(labels: Target, rate: float, runs: int, folds: int, seed: int) -> list[Split]:
    """Each run shuffles the labels, stratified, and moves a window of ``rate`` round them in equal steps.

    With 5 folds, a rate of 0.8 is ordinary cross-validation, and at 0.2 each fold in turn is the known part.
    """
    _check(rate, runs, folds)
    count, splits = len(labels), []
    for run in range(runs):
        place = np.argsort(Splitter.of(labels).order(int(np.random.default_rng([seed, run]).integers(2**31))))
        for fold in range(folds):
            start, stop = (int(np.floor(count * (fold / folds + share) + 1e-6)) for share in (0, rate))
            known = (place - start) % count < np.clip(stop - start, 1, count - 1)
            splits.append(Split(run, fold, known, ~known))
    return splits


def forward_splits(times: Array, rate: float, folds: int) -> list[Split]:
    """The labels after the oldest ``rate`` of them, in up to ``folds`` periods. Each sees all before it.

    Labels of one time stay together.
    """
    _check(rate, folds)
    moments, counts = np.unique(times, return_counts=True)
    if len(moments) < 2:
        raise InputError("All the labels have one time, so none can be tested on earlier ones.")
    before = np.cumsum(counts)[:-1] / len(times)
    shares = np.linspace(rate, 1, folds, endpoint=False)
    cuts = moments[1 + np.unique([np.abs(before - share).argmin() for share in shares])]
    return [
        Split(0, fold, times < start, (start <= times) & (times < stop))
        for fold, (start, stop) in enumerate(pairwise([*cuts, np.inf]))
    ]


def sees_the_future(network: Network, labels: Target, splits: list[Split]) -> bool:
    if network.times is None:
        return False
    times = network.times[labels.nodes]
    return any(times[split.known].max() >= times[split.tested].min() for split in splits)


def _check(rate: float, *counts: int) -> None:
    if not 0 < rate < 1:
        raise InputError(f"The labelling rate must lie between 0 and 1, such as 0.2, not {rate}.")
    if min(counts) < 1:
        raise InputError("runs and folds must be at least 1.")


def own_splits(network: Network, labels: Target, given: Iterable[Any] | pd.DataFrame) -> list[Split]:
    """Splits in any of the forms that ``compare`` takes."""

    def mask(ids: Iterable[Any], number: int) -> Array:
        nodes = _positions(network, ids, number)
        if len(bare := nodes[~np.isin(nodes, labels.nodes)]):
            raise InputError(f"Split {number + 1} names {network.ids[bare[0]]!r}, which has no label.")
        return np.isin(labels.nodes, nodes)

    splits = []
    for number, pair in enumerate(_pairs(given) if isinstance(given, pd.DataFrame) else given):
        if not isinstance(pair, tuple | list) or len(pair) not in (2, 3) or any(map(np.isscalar, pair)):
            raise InputError(
                f"Split {number + 1} must be a pair, (train, test), or (train, val, test): ids or masks."
            )
        *seen, tested = (mask(ids, number) for ids in pair)
        known = np.logical_or.reduce(seen)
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


def _positions(network: Network, part: Any, number: int) -> Array:
    """Of ids, or of a boolean mask: a Series by id, or anything else in node order."""
    part = part if hasattr(part, "__array__") else list(part)
    if isinstance(part, pd.Series) and pd.api.types.is_bool_dtype(part):
        return network.positions(part.index[part.fillna(False).to_numpy(bool)])
    if (values := np.asarray(part)).dtype != bool:
        return network.positions(part if isinstance(part, list) else values)
    if values.shape != (len(network),):
        raise InputError(
            f"Split {number + 1} has a mask of shape {values.shape} for {len(network):,} nodes. "
            "Give each split masks of its own, with one entry a node."
        )
    return np.flatnonzero(values)


def _pairs(frame: pd.DataFrame) -> Iterator[tuple[pd.Index, pd.Index]]:
    """A column of roles is a split. So are masks whose names differ only in the role, as train_1, test_1."""
    splits: dict[tuple[str, bool], tuple[Array, Array]] = {}
    for name, column in frame.items():
        cells = column.astype(object).where(column.notna(), "").astype(str).str.strip().str.casefold()
        key, role = str(name), re.search(_ROLE, str(name).casefold())
        if is_mask := bool(role and cells.isin(_TRUE + _FALSE).all()):
            assert role is not None
            key, cells = re.sub(_ROLE, "", key.casefold()), cells.isin(_TRUE).map({True: role[0], False: ""})
        if len(odd := column[~cells.str.fullmatch(f"{_ROLE}|").to_numpy(bool)]):
            raise InputError(
                f"The split {name!r} has {odd.iloc[0]!r} for node {odd.index[0]!r}. Write train, val or "
                "test, or leave the cell empty. A column of true and false is named as in train_mask."
            )
        seen, tested = splits.setdefault(
            (key, is_mask), (np.zeros(len(frame), bool), np.zeros(len(frame), bool))
        )
        is_test = cells.str.startswith("test").to_numpy(bool)
        seen |= (cells != "").to_numpy(bool) & ~is_test
        tested |= is_test
    return ((frame.index[seen], frame.index[tested]) for seen, tested in splits.values())
