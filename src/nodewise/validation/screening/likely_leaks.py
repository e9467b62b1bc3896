"""Columns that nearly give the target away, though unlabelled rows have them too.

Such a column may be honest, so it is only named: what a model sees never depends on the labels' values.
"""

import numpy as np
import scipy.sparse as sp

from nodewise.compute.types import Array, Sparse
from nodewise.data.columns import Role
from nodewise.features.encoded import Encoded
from nodewise.validation.screening.labelled_only import Sample

_FEWEST_LABELS = 20
_ERRORS_LEFT = 0.07
"""As a share of those that chance would make."""
_FEWEST_ERRORS_SPARED = 8


def likely_leaks(features: Encoded, labelled: Sample, codes: Array) -> list[str]:
    """The names of such columns, or of the words or values that are a class in all but name."""
    if len(codes) < _FEWEST_LABELS:
        return []
    members = sp.csr_array((np.ones(len(codes), np.float32), (np.arange(len(codes)), codes)))
    # One of a text's many coordinates may well sort its classes. If the text leaks, its words show it.
    columns = [at for block in features.blocks if not block.text for at in block.numbers]
    found = [
        features.number_names[columns[at]] for at in _scales(labelled.numbers[:, columns], codes, members)
    ]
    present = labelled.terms.astype(bool).astype(np.float32)
    copies = _copies_of_a_class(present, members)
    for block in features.blocks:
        if block.role == Role.CATEGORY and _is_key(present[:, block.terms.start : block.terms.stop], members):
            found.append(block.name)
        else:
            found += [features.term_names[at] for at in copies if at in block.terms]
    return found


def _scales(numbers: Array, codes: Array, members: Sparse) -> list[int]:
    """Columns by which a class, or every class, can be read off the row with the next value."""
    # The rows are shuffled, because ties would otherwise follow a file that is sorted by class.
    rows = np.random.default_rng(0).permutation(len(codes))[: max(200, 100_000 // max(numbers.shape[1], 1))]
    in_order = codes[rows][np.argsort(numbers[rows].T, axis=1, kind="stable")]
    column, place = np.nonzero(np.diff(in_order, axis=1))
    sizes, count = np.bincount(codes[rows]), numbers.shape[1]
    borders = sum(
        np.bincount(column * len(sizes) + in_order[column, place + side], minlength=count * len(sizes))
        for side in (0, 1)
    )
    # Even a perfect scale has a border at each end of a class.
    errors = np.maximum(np.reshape(borders, (count, len(sizes))) - 2, 0)
    by_chance = np.maximum(2 * sizes * (1 - sizes / len(rows)) - 2, 0)
    one = ((errors <= _ERRORS_LEFT * by_chance) & (by_chance >= 2 * _FEWEST_ERRORS_SPARED)).any(axis=1)
    every = (errors.sum(axis=1) <= _ERRORS_LEFT * by_chance.sum()) & (
        by_chance.sum() >= 2 * _FEWEST_ERRORS_SPARED
    )
    return [int(at) for at in np.flatnonzero(one | every)]


def _copies_of_a_class(present: Sparse, members: Sparse) -> list[int]:
    """Terms that the rows of one class have, and hardly any others."""
    shared, holders, sizes = (present.T @ members).tocoo(), present.sum(axis=0), members.sum(axis=0)
    errors = holders[shared.row] + sizes[shared.col] - 2 * shared.data
    by_chance = (2 * sizes * (1 - sizes / sizes.sum()))[shared.col]
    close = (errors <= _ERRORS_LEFT * by_chance) & (by_chance >= 2 * _FEWEST_ERRORS_SPARED)
    return [int(at) for at in np.unique(shared.row[close])]


def _is_key(present: Sparse, members: Sparse) -> bool:
    """Whether rows that share a category nearly always share their class."""
    shared, sizes = present.T @ members, members.sum(axis=0)
    holders = shared.sum(axis=1)
    compared = np.maximum(holders - 1, 0).sum()
    errors = (holders - shared.max(axis=1).toarray()).sum()
    by_chance = compared * (1 - sizes.max() / sizes.sum())
    return bool(
        compared >= sizes.sum() / 2
        and by_chance >= _FEWEST_ERRORS_SPARED
        and errors <= _ERRORS_LEFT * by_chance
    )
