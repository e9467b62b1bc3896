"""Boosted trees that correct the stack, kept only if cross-validation shows a gain."""

from typing import NamedTuple

import numpy as np

from nodewise.compute.rows.rowwise import softmax
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.trees import add_leaves, best_question
from nodewise.compute.types import Array
from nodewise.progress import track
from nodewise.validation.folds import stratified_folds, stratified_order

_BINS = 32
_DEPTH = 4
_RIDGE = 5.0
_LEARNING_RATE = 0.2
_SHARE_OF_COLUMNS = 0.3
_FOLDS = 4
_MOST_STEPS = 300
_MOST_LABELS = 20_000


class Forest(NamedTuple):
    columns: Array
    thresholds: Array
    leaves: Array

    def __call__(self, values: Array) -> Array:
        """What to add to the logits."""
        out = np.zeros((len(values), self.leaves.shape[-1]), np.float32)
        add_leaves(np.ascontiguousarray(values, np.float32), *self, out)
        return out


def _losses(logits: Array, codes: Array) -> Array:
    losses: Array = -np.log(softmax(logits)[np.arange(len(codes)), codes])
    return losses


def clear_gain(before: Array, after: Array, codes: Array, standard_errors: float) -> bool:
    """Whether the logits ``after`` have a lower log loss than chance would explain."""
    gain = _losses(before, codes) - _losses(after, codes)
    return len(gain) > 1 and bool(gain.mean() > 1e-4 + standard_errors * gain.std() / np.sqrt(len(gain) - 1))


def _grow(bins: Array, cuts: Array, moments: Array, rng: np.random.Generator) -> Forest:
    leaf = np.zeros(len(moments), np.uint8)
    columns, thresholds = np.empty((1, _DEPTH), np.uint32), np.empty((1, _DEPTH), np.float32)
    for level in range(_DEPTH):
        offered = rng.permutation(len(bins))[: max(3, int(len(bins) * _SHARE_OF_COLUMNS))]
        gains = np.zeros((len(offered), _BINS - 1))
        best_question(
            bins, offered, leaf, moments, np.empty((2**level, _BINS, moments.shape[1]), "f4"), gains, _RIDGE
        )
        choice, cut = divmod(int(gains.argmax()), _BINS - 1)
        columns[0, level], thresholds[0, level] = offered[choice], cuts[offered[choice], cut]
        leaf = 2 * leaf + (bins[offered[choice]] > cut)
    sums = np.array([np.bincount(leaf, column, 2**_DEPTH) for column in moments.T]).T
    leaves = _LEARNING_RATE * sums[:, :-1] / (sums[:, -1:] + _RIDGE)
    return Forest(columns, thresholds, np.ascontiguousarray(leaves[None], np.float32))


def boost(values: Array, logits: Array, codes: Array, seed: int) -> tuple[Forest | None, Array]:
    """The trees, if they help, and the logits corrected by trees that had not seen each row."""
    used = stratified_order(codes, seed)[:_MOST_LABELS]
    forest, corrected = _boost(values[used], logits[used], codes[used], seed)
    if forest is None:
        return None, logits
    logits = logits + forest(values)
    logits[used] = corrected
    return forest, logits


def _boost(values: Array, logits: Array, codes: Array, seed: int) -> tuple[Forest | None, Array]:
    """One booster a fold, grown side by side until their joint held-out loss stops falling, then averaged."""
    rows, folds = np.arange(len(codes)), stratified_folds(codes, _FOLDS, seed)
    generators = np.random.default_rng(seed).spawn(_FOLDS)
    ranked = np.sort(values[:4000], axis=0)
    cuts = ranked[np.arange(1, _BINS) * len(ranked) // _BINS].T
    bins = np.array(
        [np.searchsorted(edges, column) for edges, column in zip(cuts, values.T, strict=True)], np.uint8
    )
    taught = [np.flatnonzero(folds != fold) for fold in range(_FOLDS)]
    taught_bins = [np.ascontiguousarray(bins[:, seen]) for seen in taught]
    targets = np.eye(logits.shape[1], dtype=np.float32)[codes]
    current = np.repeat(logits[None], _FOLDS, axis=0).astype(np.float32)
    trees: list[Forest] = []
    best_loss, kept, best_logits = np.inf, 0, logits

    def extend(fold: int) -> Forest:
        chances = softmax(current[fold, taught[fold]])
        curvature = 1 - np.einsum("ij,ij->i", chances, chances)
        moments = np.column_stack([targets[taught[fold]] - chances, curvature])
        tree = _grow(taught_bins[fold], cuts, moments, generators[fold])
        current[fold] += tree(values)
        return tree

    for step in track(range(_MOST_STEPS), "Growing trees"):
        if (loss := _losses(current[folds, rows], codes).mean()) < best_loss:
            best_loss, kept, best_logits = loss, step, current[folds, rows]
        elif step - kept > 3 + kept // 4:
            break
        trees += in_parallel(extend, range(_FOLDS))
    if not clear_gain(logits, best_logits, codes, standard_errors=0.7):
        return None, logits
    columns, thresholds, leaves = map(np.concatenate, zip(*trees[: kept * _FOLDS], strict=True))
    return Forest(columns, thresholds, leaves / _FOLDS), best_logits
