"""Choosing among settings by cross-validation."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels
from nodewise.progress import track
from nodewise.validation.splitters import Splitter

FOLDS = 5


class Tuning(NamedTuple):
    best: int
    held_out: Array
    """The best setting's score for each label, from a model that had not seen that label."""


def tune(
    score: Callable[[Labels, Array], Iterable[Array]], labels: Labels, seed: int, stop_early: bool = False
) -> Tuning:
    """Pick the most accurate setting; the earliest wins a tie.

    ``score(known, nodes)`` yields, for each setting in turn, the class scores of ``nodes``. With
    fewer than two labels nothing can be held out: the first setting is kept, with NaN scores. With
    ``stop_early``, so are the scores of the folds that remain once enough labels have been tested.
    """
    folds, shape = Splitter.of(labels).folds(FOLDS, seed), (len(labels), labels.width)
    held_out = {0: np.full(shape, np.nan, np.float32)}
    for fold in track(range(folds.enough(labels) if stop_early else folds.size), "Cross-validating"):
        tested = folds.tested[:, fold]
        for setting, scores in enumerate(score(labels[~folds.hidden[:, fold]], labels.nodes[tested])):
            if setting not in held_out:
                held_out[setting] = np.full(shape, np.nan, np.float32)
            held_out[setting][tested] = scores
    best = max(held_out, key=lambda setting: np.sum(held_out[setting].argmax(axis=1) == labels.codes))
    return Tuning(best, held_out[best])
