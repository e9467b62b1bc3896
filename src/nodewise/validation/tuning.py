"""Choosing among settings by cross-validation."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Origin
from nodewise.progress import track
from nodewise.validation.folds import stratified_folds

FOLDS = 5
_ENOUGH_LABELS, _ENOUGH_A_CLASS = 1500, 50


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
    if len(labels) < 2:
        return Tuning(0, np.full((len(labels), labels.class_count), np.nan, np.float32))
    folds = stratified_folds(labels.codes, FOLDS, seed)
    held_out: dict[int, Array] = {}
    for fold in track(np.unique(folds), "Cross-validating"):
        hidden = folds == fold
        for setting, scores in enumerate(score(labels[~hidden], labels.nodes[hidden])):
            if setting not in held_out:
                held_out[setting] = np.full((len(labels), labels.class_count), np.nan, np.float32)
            held_out[setting][hidden] = scores
        if stop_early and _enough(labels[folds <= fold]):
            break
    best = max(held_out, key=lambda setting: np.sum(held_out[setting].argmax(axis=1) == labels.codes))
    return Tuning(best, held_out[best])


def _enough(tested: Labels) -> bool:
    """Whether these can judge a model, in its rarest class too."""
    typical = tested[tested.origins != Origin.SUGGESTED]
    return len(typical) >= _ENOUGH_LABELS and bool(typical.counts.min() >= _ENOUGH_A_CLASS)
