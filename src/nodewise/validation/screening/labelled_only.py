"""Columns, values, words and ranges that occur in labelled rows and not in the others.

They cannot help to predict the others, and a model that leans on them looks far better than it is.
Only which rows have a label counts here, never what the label is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc

from nodewise.compute.types import Array, Sparse
from nodewise.data.columns import Role
from nodewise.data.mask import Mask, Redraw
from nodewise.features.encoded import Encoded, FeatureBlock

_STRAY_RATE = 0.05
"""Unlabelled rows may have the value this much as often as labelled ones: a few cells are slips."""
_CHANCE = 1e-4
"""Of masking anything when the labels are a random sample."""
_FAVOUR = 3.0
_FEWEST_MISSED = 2
_SHOWN = 4


class Sample(NamedTuple):
    """Some nodes' encoded rows."""

    numbers: Array
    terms: Sparse

    @property
    def size(self) -> int:
        return len(self.numbers)


class Finding(NamedTuple):
    column: str
    what: str
    """The part that is not used; empty for the whole column."""
    mask: Mask


@dataclass(frozen=True)
class _Odds:
    """The numbers of labelled and unlabelled rows, and of the tests made on them."""

    labelled: int
    unlabelled: int
    tests: int
    favour: float = 1.0
    """How much likelier a row may be to have a label, and that still be put down to chance."""

    @property
    def share(self) -> float:
        return self.favour * self.labelled / (self.favour * self.labelled + self.unlabelled)

    def one_sided(self, labelled: Array, unlabelled: Array) -> Array:
        """Whether a value that these numbers of rows have is the labelled rows' own, beyond chance."""
        found: Array = unlabelled * self.labelled <= _STRAY_RATE * labelled * self.unlabelled
        own, strays = labelled[found], unlabelled[found]
        found[found] = bdtrc(np.maximum(own - 1, -1), own + strays, self.share) < _CHANCE / self.tests
        return found

    def never_filled(self, labelled: Any, unlabelled: Any) -> bool:
        """A whole column that no unlabelled row has takes little proof."""
        return not unlabelled and labelled / self.labelled * self.unlabelled >= _FEWEST_MISSED


def labelled_only(
    features: Encoded, labelled: Sample, unlabelled: Sample, forecast: bool
) -> Iterator[Finding]:
    """In a ``forecast`` the labelled rows are the older ones, so their values differ by drift alone."""
    if not labelled.size or not unlabelled.size:
        return
    odds = _Odds(labelled.size, unlabelled.size, max(1, labelled.size * len(features.number_names)))
    words: list[str] = []
    for block in sorted(features.blocks, key=lambda block: bool(block.text)):
        if block.text:  # it would carry what the words give away
            gaps = (np.count_nonzero(rows.numbers[:, block.numbers.start]) for rows in (labelled, unlabelled))
            if odds.never_filled(*gaps) or any(word.startswith(f"{block.text}: ") for word in words):
                yield Finding(block.name, "", Mask(numbers=tuple(block.numbers)))
            continue
        columns = slice(block.numbers.start, block.numbers.stop)
        ours, theirs = (np.sort(rows.numbers[:, columns].T.copy()) for rows in (labelled, unlabelled))
        found = {
            c: mask
            for c, mine, others in zip(block.numbers, ours, theirs, strict=True)
            if (mask := _of_number(c, mine, others, odds))
        }
        if block.path or forecast:  # nothing writes a range into an aggregate
            found = {c: mask for c, mask in found.items() if not mask.ranges}
        if block.path and forecast:  # these come from earlier rows only
            found = {c: mask for c, mask in found.items() if not unlabelled.numbers[:, c].any()}
        if block.role == Role.VECTOR and len(found) == len(block.numbers) > 1:
            yield Finding(block.name, "", Mask(numbers=tuple(found)))
            continue
        for column, mask in found.items():
            yield Finding(features.number_names[column], "a range" if mask.ranges else "", mask)
        if block.terms:
            for finding in _of_terms(features, block, labelled, unlabelled):
                if not (block.path and forecast and finding.what):
                    words += [features.term_names[at] for at in finding.mask.terms]
                    yield finding


def _of_number(column: int, ours: Array, theirs: Array, odds: _Odds) -> Mask:
    """Both sets of values are sorted, and a gap is 0."""
    filled = np.count_nonzero(ours), np.count_nonzero(theirs)
    if odds.never_filled(*filled):
        return Mask(numbers=(column,))
    usual = theirs[(np.linspace(0.025, 0.975, 64) * len(theirs)).astype(int)]
    if varies := usual[0] < usual[-1]:
        # Labels that merely favour some values, or rows that are filled in, leave runs too.
        favour = _FAVOUR * max(1, filled[0] / len(ours) / max(filled[1] / len(theirs), _STRAY_RATE))
        odds = replace(odds, favour=favour)
    hit = _in_runs(ours, theirs, odds)
    if not hit.any():
        return Mask()
    if hit.mean() > 0.5 or not varies:
        return Mask(numbers=(column,))
    edges = np.flatnonzero(np.diff(hit, prepend=False, append=False)).reshape(-1, 2)
    ordinary = tuple(usual.tolist())
    return Mask(ranges=tuple(Redraw(column, float(ours[a]), float(ours[b - 1]), ordinary) for a, b in edges))


def _in_runs(ours: Array, theirs: Array, odds: _Odds) -> Array:
    """Which labelled values lie in a run that has hardly any unlabelled ones."""
    shortest = int(np.log(_CHANCE / odds.tests) / np.log(odds.share)) + 1
    opened = np.zeros(len(ours) + 1, int)
    below, through = np.searchsorted(theirs, ours, "left"), np.searchsorted(theirs, ours, "right")
    first, last = np.searchsorted(ours, ours, "left"), np.searchsorted(ours, ours, "right")
    for run in {min(shortest, len(ours)), min(2 * shortest, len(ours))}:  # the longer one can afford strays
        starts, stops = first[: len(ours) - run + 1], last[run - 1 :]
        own = odds.one_sided(stops - starts, through[run - 1 :] - below[: len(starts)])
        np.add.at(opened, starts[own], 1)
        np.add.at(opened, stops[own], -1)
    inside: Array = opened.cumsum()[:-1] > 0
    return inside


def _of_terms(
    features: Encoded, block: FeatureBlock, labelled: Sample, unlabelled: Sample
) -> Iterator[Finding]:
    odds = _Odds(labelled.size, unlabelled.size, len(features.term_names))
    whole = len(block.terms) == len(features.term_names)
    parts = [
        rows.terms if whole else rows.terms[:, block.terms.start : block.terms.stop]
        for rows in (labelled, unlabelled)
    ]
    ours, theirs = (np.bincount(part.indices, minlength=len(block.terms)) for part in parts)
    own = odds.one_sided(ours, theirs)
    # Rare terms prove nothing one by one, but there may be far too many of them.
    unshared, totals = (theirs == 0) & (ours > 0), ours + theirs
    by_chance = np.sum(odds.share ** totals[totals > 0])
    if unshared.sum() > 3 * by_chance + 10:
        own |= unshared
    filled = [np.count_nonzero(np.diff(part.indptr)) for part in parts]
    blank = odds.never_filled(*filled) or odds.one_sided(np.array(filled[:1]), np.array(filled[1:]))[0]
    # What is left of a status column is the same for all the others, which says nothing.
    odd = np.minimum(theirs, unlabelled.size - theirs).sum()
    spent = own.any() and odd <= _STRAY_RATE * unlabelled.size
    if blank or spent:
        yield Finding(block.name, "", Mask(terms=tuple(block.terms)))
    elif own.any():
        terms = np.flatnonzero(own)
        terms = block.terms.start + terms[np.argsort(-ours[terms], kind="stable")]
        names = [
            repr(features.term_names[at].removeprefix(block.name).lstrip("=: ")) for at in terms[:_SHOWN]
        ]
        more = f" and {len(terms) - _SHOWN:,} more" * (len(terms) > _SHOWN)
        yield Finding(block.name, ", ".join(names) + more, Mask(terms=tuple(terms.tolist())))
