"""Stratified folds."""

import numpy as np

from nodewise.compute.types import Array


def stratified_order(codes: Array, seed: int) -> Array:
    """A shuffle in which every leading part holds the classes in about their overall shares."""
    rng = np.random.default_rng(seed)
    grouped = _shuffled_by_class(codes, rng)
    counts = np.bincount(codes)
    rank = np.arange(len(codes)) - np.repeat(np.cumsum(counts) - counts, counts)
    return grouped[np.argsort((rank + rng.random(len(codes))) / np.repeat(counts, counts))]


def stratified_folds(codes: Array, count: int, seed: int) -> Array:
    """The fold of each label. Each class is dealt out in turn, so folds differ by at most one of it."""
    folds = np.empty(len(codes), np.intp)
    folds[_shuffled_by_class(codes, np.random.default_rng(seed))] = np.arange(len(codes)) % count
    return folds


def _shuffled_by_class(codes: Array, rng: np.random.Generator) -> Array:
    shuffle = rng.permutation(len(codes))
    return shuffle[np.argsort(codes[shuffle], kind="stable")]
