"""Gradient boosting: one booster a fold, grown side by side until their joint held-out loss stops falling."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nodewise.compute.rows.rowwise import row_sums
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.trees import add_leaves, grow, to_bins
from nodewise.compute.types import Array
from nodewise.data import Target
from nodewise.data.targets.losses import Multinomial
from nodewise.progress import track
from nodewise.validation.splitters import Folds

_ROWS_BINNED = 8000
_DEEPEST = 8
_SHARE_OF_ROWS = 0.7
_PRIOR_ROWS = 20
"""Pseudo-rows, which draw a rare category to the middle of the order."""


class Growth(NamedTuple):
    learning_rate: float
    leaves: int
    bins: int
    """A power of 2, up to 256."""
    share_of_columns: float
    ridge: float
    trees_a_round: int
    most_rounds: int
    cuts_tried: float
    """For each column at each node. A few, placed at random, make the sum of the trees smoother."""


class Trees(NamedTuple):
    """One booster."""

    category_ranks: Array
    """For each of the leading columns, which hold categories: each bin's rank by its labels."""
    columns: Array
    cuts: Array
    children: Array
    leaves: Array

    def ranked(self, bins: Array) -> Array:
        if not len(self.category_ranks):
            return bins
        bins, count = bins.copy(), len(self.category_ranks)
        bins[:, :count] = self.category_ranks[np.arange(count), bins[:, :count]]
        return bins


@dataclass(frozen=True, eq=False)
class Boosters:
    edges: Array
    members: list[Trees]
    width: int

    def __len__(self) -> int:
        return sum(len(trees.columns) for trees in self.members)

    def at_most(self, trees: int) -> "Boosters":
        """With as many of the last members as that allows, and at least one."""
        return replace(self, members=self.members[-max(1, trees * len(self.members) // len(self)) :])

    def __call__(self, values: Array) -> Array:
        """What to add to the starting logits: the members' mean."""
        bins = _binned(values, self.edges)
        out = np.zeros((len(values), self.members[0].leaves.shape[-1]), np.float32)
        for trees in self.members:
            add_leaves(trees.ranked(bins), *trees[1:], out)
        return _widened(out / len(self.members), self.width)


class Boosted(NamedTuple):
    boosters: Boosters | None
    """None if no tree helped."""
    held_out: Array
    """Each tested label's logits from a booster that had not seen it, at a length that other folds chose."""


def boost(
    values: Array, categories: int, start: Array, labels: Target, folds: Folds, growth: Growth, seed: int
) -> Boosted:
    """The first ``categories`` columns of ``values`` hold codes from 0. ``start`` holds the first logits."""
    edges = _edges(values, categories, growth.bins)
    bins, sizes = _binned(values, edges), np.isfinite(edges).sum(axis=1) + 1
    # Folds that run forward in time all miss the latest labels, so one more booster sees them all.
    taught = [*~folds.hidden.T, *([np.ones(len(labels), bool)] * bool(folds.hidden.all(axis=1).any()))]
    generators = np.random.default_rng(seed).spawn(len(taught))
    growers = [
        _Grower(bins, sizes, categories, start, labels, np.flatnonzero(seen), growth, rng)
        for seen, rng in zip(taught, generators, strict=True)
    ]
    tested, truth = [np.flatnonzero(mask) for mask in folds.tested.T], labels.matrix
    history, losses, best = [], [], 0
    for step in track(range(growth.most_rounds + 1), "Growing trees"):
        history.append([grower.logits(rows) for grower, rows in zip(growers, tested, strict=False)])
        losses.append(
            [labels.loss(x, truth[rows]).sum() for x, rows in zip(history[-1], tested, strict=True)]
        )
        if sum(losses[-1]) < sum(losses[best]) * (1 - 3e-4):
            best = step
        if step - best > 1 + best // 8 or step == growth.most_rounds:
            break
        list(in_parallel(_Grower.extend, growers))
    by_fold, held_out = np.array(losses), start.copy()
    for fold, rows in enumerate(tested):  # its own luck would flatter a fold
        held_out[rows] = history[(by_fold.sum(axis=1) - by_fold[:, fold]).argmin()][fold]
    if not (rounds := int(by_fold.sum(axis=1).argmin())):
        return Boosted(None, held_out)
    members = growers if len(growers) == folds.size else [growers[0], growers[-1], growers[-1]]
    return Boosted(Boosters(edges, [grower.trees(rounds) for grower in members], labels.width), held_out)


class _Grower:
    def __init__(
        self,
        bins: Array,
        sizes: Array,
        categories: int,
        start: Array,
        labels: Target,
        taught: Array,
        growth: Growth,
        rng: np.random.Generator,
    ) -> None:
        self._loss, self._start, self._truth = labels.loss, start, labels.matrix
        self._taught, self._growth, self._rng, self._sizes = taught.astype(np.uint32), growth, rng, sizes
        # Of two classes, one column says it all.
        width = 1 if isinstance(labels.loss, Multinomial) and labels.width == 2 else labels.width
        residuals = (self._truth - labels.loss.answers(start))[taught]
        ranks = [_category_ranks(bins[taught, at], sizes[at], residuals) for at in range(categories)]
        nodes = (growth.most_rounds * growth.trees_a_round, 2 * growth.leaves - 1)
        self._trees = Trees(
            np.array(ranks, np.uint8).reshape(categories, 256),
            np.empty(nodes, np.uint16),
            np.empty(nodes, np.uint8),
            np.empty(nodes, np.uint8),
            np.empty((*nodes, width), np.float32),
        )
        self._bins, self._grown = self._trees.ranked(bins), 0
        self._added = np.zeros((len(bins), width), np.float32)
        self._least = max(8 * float(self._curvatures(labels.loss.answers(start)).mean()) / 2, 1e-3)
        offered = int(np.ceil(min(len(sizes) * growth.share_of_columns, 8 + 2 * len(sizes) ** 0.5)))
        self._histograms = np.empty((growth.leaves, offered, sizes.max(), width + 1), np.float32)

    def logits(self, rows: Array | slice) -> Array:
        logits: Array = self._start[rows] + _widened(self._added[rows], self._start.shape[1])
        return logits

    def extend(self) -> None:
        growth, rng, width = self._growth, self._rng, self._added.shape[1]
        moments = np.empty((len(self._added), width + 1), np.float32)
        totals = np.empty((2 * growth.leaves - 1, width + 1), np.float32)
        _, columns, cuts, children, leaves = self._trees
        for at in range(self._grown, self._grown + growth.trees_a_round):
            answers = self._loss.answers(self.logits(slice(None)))
            np.subtract(self._truth[:, :width], answers[:, :width], out=moments[:, :width])
            moments[:, width:] = self._curvatures(answers)
            offered = np.sort(rng.permutation(len(self._sizes))[: self._histograms.shape[1]]).astype(
                np.uint32
            )
            rows = self._taught[rng.random(len(self._taught), np.float32) < _SHARE_OF_ROWS]
            draws = rng.random((len(totals), len(offered) + 1), np.float32)
            draws[:, -1] = 1 / growth.cuts_tried
            limits = growth.ridge, self._least, _DEEPEST
            tree = columns[at], cuts[at], children[at]
            grow(
                self._bins,
                offered,
                self._sizes[offered],
                draws,
                rows,
                moments,
                self._histograms,
                *limits,
                *tree,
                totals,
            )
            leaves[at] = growth.learning_rate * totals[:, :-1] / (totals[:, -1:] + growth.ridge)
            new = slice(at, at + 1)
            add_leaves(self._bins, columns[new], cuts[new], children[new], leaves[new], self._added)
        self._grown += growth.trees_a_round

    def trees(self, rounds: int) -> Trees:
        kept = (part[: rounds * self._growth.trees_a_round].copy() for part in self._trees[1:])
        return Trees(self._trees.category_ranks, *kept)

    def _curvatures(self, answers: Array) -> Array:
        """One for all columns: twice their mean, which is exact for two classes."""
        summed: Array = row_sums(self._loss.variances(answers)) * np.float32(min(1, 3 / answers.shape[1]))
        return summed


def _widened(added: Array, width: int) -> Array:
    return added if added.shape[1] == width else np.hstack([added, -added])


def _edges(values: Array, categories: int, bins: int) -> Array:
    """Columns x edges, between distinct quantiles. Those to spare are infinite."""
    ranked = np.sort(values[:: 1 + len(values) // _ROWS_BINNED].T, axis=1)
    edges = np.full((len(ranked), (256 if categories else bins) - 1), np.inf, np.float32)
    for at, column in enumerate(ranked):
        if at < categories:
            found = np.arange(min(values[:, at].max(), 254)) + 0.5
        else:
            below = np.flatnonzero(np.diff(column) > 1e-5)  # closer values differ by rounding
            if len(below) >= bins - 1:
                quantiles = np.arange(1, bins - 1) * len(column) // (bins - 1)
                below = below[np.unique(np.searchsorted(below, quantiles - 1).clip(max=len(below) - 1))]
            found = column[below] / 2 + column[below + 1] / 2
        edges[at, : len(found)] = found
    return edges


def _binned(values: Array, edges: Array) -> Array:
    bins = np.empty(values.shape, np.uint8)
    to_bins(np.ascontiguousarray(values, np.float32), edges, bins)
    return bins


def _category_ranks(codes: Array, size: int, residuals: Array) -> Array:
    """Along the main direction of the categories' mean residuals, so that a cut parts any like ones.

    From Wright and König, "Splitting on categorical predictors in random forests".
    """
    counts = np.bincount(codes, minlength=size)[:, None]
    means = np.array([np.bincount(codes, column, size) for column in residuals.T]).T / (counts + _PRIOR_ROWS)
    direction = np.linalg.eigh(means.T @ (means * counts))[1][:, -1]
    ranks = np.zeros(256, np.uint8)
    ranks[np.argsort(means @ direction, kind="stable")] = np.arange(size)
    return ranks
