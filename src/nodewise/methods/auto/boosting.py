"""Boosted trees that correct the stack, kept only if cross-validation shows a gain."""

from typing import NamedTuple

import numpy as np

from nodewise.compute.rows.rowwise import row_sums
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.trees import add_leaves, best_question
from nodewise.compute.types import Array
from nodewise.data import Target
from nodewise.methods.auto.stack import clear_gain
from nodewise.progress import track
from nodewise.validation.splitters import Splitter

_BINS = 32
_DEPTH = 4
_RIDGE = 5.0
_LEARNING_RATE = 0.2
_SHARE_OF_COLUMNS = 0.3
_FOLDS = 4
_MOST_STEPS = 300
_MOST_LABELS = 20_000


class Trees(NamedTuple):
    columns: Array
    thresholds: Array
    leaves: Array

    def __call__(self, values: Array) -> Array:
        """What to add to the logits."""
        out = np.zeros((len(values), self.leaves.shape[-1]), np.float32)
        add_leaves(np.ascontiguousarray(values, np.float32), *self, out)
        return out


def _grow(bins: Array, cuts: Array, moments: Array, rng: np.random.Generator) -> Trees:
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
    return Trees(columns, thresholds, np.ascontiguousarray(leaves[None], np.float32))


def boost(values: Array, logits: Array, labels: Target, seed: int) -> tuple[Trees | None, Array]:
    """The trees, if they help, and the logits corrected by trees that had not seen each row."""
    used = Splitter.of(labels).order(seed)[:_MOST_LABELS]
    trees, corrected = _boost(values[used], logits[used], labels[used], seed)
    if trees is None:
        return None, logits
    logits = logits + trees(values)
    logits[used] = corrected
    return trees, logits


def _boost(values: Array, logits: Array, labels: Target, seed: int) -> tuple[Trees | None, Array]:
    """One booster a fold, grown side by side until their joint held-out loss stops falling, then averaged."""
    targets, loss = labels.matrix, labels.loss
    rows, folds = np.arange(len(labels)), Splitter.of(labels).assign(_FOLDS, seed)
    generators = np.random.default_rng(seed).spawn(_FOLDS)
    ranked = np.sort(values[:4000], axis=0)
    cuts = ranked[np.arange(1, _BINS) * len(ranked) // _BINS].T
    bins = np.array(
        [np.searchsorted(edges, column) for edges, column in zip(cuts, values.T, strict=True)], np.uint8
    )
    taught = [np.flatnonzero(folds != fold) for fold in range(_FOLDS)]
    taught_bins = [np.ascontiguousarray(bins[:, seen]) for seen in taught]
    current = np.repeat(logits[None], _FOLDS, axis=0).astype(np.float32)
    trees: list[Trees] = []
    history: list[Array] = []
    best_loss, kept = np.inf, 0

    def extend(fold: int) -> Trees:
        chances = loss.answers(current[fold, taught[fold]])
        curvature = row_sums(loss.variances(chances))
        moments = np.column_stack([targets[taught[fold]] - chances, curvature])
        tree = _grow(taught_bins[fold], cuts, moments, generators[fold])
        current[fold] += tree(values)
        return tree

    for step in track(range(_MOST_STEPS), "Growing trees"):
        history.append(current[folds, rows])
        if (mean := loss(history[-1], targets).mean()) < best_loss:
            best_loss, kept = mean, step
        elif step - kept > 3 + kept // 4:
            break
        trees += in_parallel(extend, range(_FOLDS))
    losses = np.array([loss(answers, targets) for answers in history])
    if not clear_gain(losses[0], losses[kept], standard_errors=1.3):
        return None, logits
    # Each fold is scored at the length that the others choose, or its own luck would flatter it.
    honest = logits.copy()
    for own in folds == np.arange(_FOLDS)[:, None]:
        length = losses[:, ~own].sum(axis=1).argmin()
        if clear_gain(losses[0, ~own], losses[length, ~own], standard_errors=1.3):
            honest[own] = history[length][own]
    columns, thresholds, leaves = map(np.concatenate, zip(*trees[: kept * _FOLDS], strict=True))
    return Trees(columns, thresholds, leaves / _FOLDS), honest
