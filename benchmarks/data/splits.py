"""Drawing the labelled nodes of each run. The manual's figures rest on other draws of the same sizes."""

import numpy as np


def random_masks(eligible, count, runs, seed=0):
    """Runs x nodes, each run with ``count`` of the ``eligible`` nodes, whatever their classes."""
    rng, masks = np.random.default_rng([seed, count]), np.zeros((runs, len(eligible)), bool)
    for mask in masks:
        mask[rng.choice(np.flatnonzero(eligible), count, replace=False)] = True
    return masks


def most_runs(size):
    """Large graphs take longer and vary less."""
    return 3 if size > 5000 else 5


def panel_splits(truth):
    """A fifth of the known nodes; and ten a class, but at least 50 and at most a tenth."""
    known = truth >= 0
    few = min(max(50, 10 * (truth.max() + 1)), known.sum() // 10)
    counts = {"many": round(known.sum() / 5), "few": few}
    return {name: random_masks(known, count, most_runs(len(truth))) for name, count in counts.items()}


def random_roles(size, given, runs=3):
    """A task's roles. ``given`` is the share or the number of the rows to train on; the others are tested."""
    count = given if given > 1 else round(given * size)
    return np.where(random_masks(np.ones(size, bool), count, runs), "train", "test")


def fixed_roles(size, train, test):
    roles = np.full((1, size), "", object)
    roles[0, train], roles[0, test] = "train", "test"
    return roles
