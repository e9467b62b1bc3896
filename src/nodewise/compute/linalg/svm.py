"""Linear support vector machines with the squared hinge loss, by coordinate descent on the dual.

It minimises ½‖w‖² + ½b² + C Σ max(0, 1 − y(wᵀx + b))², as LIBLINEAR does (Hsieh, Chang, Lin, Keerthi
and Sundararajan, "A dual coordinate descent method for large-scale linear SVM"). The rows are sorted
by class, so a contest between two classes is two ranges of rows and nothing is copied.

A contest is (start, stop) of its positive rows, then of the rows it plays against, which may
enclose the positive ones. ``duals[contest, row]`` is y·α; it is the starting point and the result.
"""

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.types import Array

MAX_SWEEPS = 2000


@kernel
def _players(contest: Array) -> Array:
    start, stop, first, last = contest[0], contest[1], contest[2], contest[3]
    own = 0 if first <= start < last else stop - start
    players = np.empty(own + last - first, np.int64)
    for at in range(len(players)):
        players[at] = start + at if at < own else first + at - own
    return players


@kernel
def _shuffle(items: Array, count: int, state: int) -> int:
    for at in range(count - 1, 0, -1):
        state = (state * 1103515245 + 12345) & 0x7FFFFFFF
        other = (state * (at + 1)) >> 31
        items[at], items[other] = items[other], items[at]
    return state


@kernel
def _step(dual: float, sign: float, decision: float, length: float, ridge: float) -> tuple[float, float]:
    """The best change of one dual, and how far it was from its optimality condition."""
    slope = sign * (decision + ridge * dual) - 1
    change = sign * max(sign * dual - slope / (length + ridge), 0.0) - dual
    return change, abs(slope) if dual != 0 else -slope


@kernel
def _add(target: Array, factor: np.float32, source: Array, start: int, stop: int) -> None:
    for at in range(np.uint64(start), np.uint64(stop)):
        target[at] += factor * source[at]


@kernel
def solve_with_gram(gram: Array, contests: Array, cost: float, tolerance: float, duals: Array) -> bool:
    """For few rows. ``gram`` holds their inner products plus 1 for the bias. Says if it converged."""
    converged = True
    for number in range(len(contests)):
        start, stop, first, last = contests[number]
        players, dual = _players(contests[number]), duals[number]
        apart = len(players) > last - first
        decisions, state = np.zeros(len(gram), np.float32), 1
        worst = np.inf
        for sweep in range(MAX_SWEEPS):
            worst = 0.0 if sweep else np.inf
            state = _shuffle(players, len(players), state)
            for row in players:
                change = dual[row]  # the first sweep only adds up the starting point
                if sweep:
                    sign = 1.0 if start <= row < stop else -1.0
                    change, fault = _step(dual[row], sign, decisions[row], gram[row, row], 0.5 / cost)
                    dual[row] += change
                    worst = max(worst, fault)
                if change != 0:
                    _add(decisions, np.float32(change), gram[row], first, last)
                    if apart:
                        _add(decisions, np.float32(change), gram[row], start, stop)
            if worst < tolerance:
                break
        converged &= worst < tolerance
    return converged


@kernel
def solve_with_weights(
    dense: Array,
    indptr: Array,
    indices: Array,
    data: Array,
    lengths: Array,
    contests: Array,
    cost: float,
    tolerance: float,
    duals: Array,
    weights: Array,
) -> bool:
    """For many rows, each a dense part (with a 1 for the bias) and a sparse part, of squared ``lengths``.

    ``weights[contest]`` holds both parts' weights. It matches ``duals`` at the start and at the end.
    """
    converged, width = True, dense.shape[1]
    for number in range(len(contests)):
        start, stop = contests[number, 0], contests[number, 1]
        players, dual, weight = _players(contests[number]), duals[number], weights[number]
        active, state, done = len(players), 1, False
        for _ in range(MAX_SWEEPS):
            state = _shuffle(players, active, state)
            everyone, worst, kept = active == len(players), 0.0, 0
            for at in range(active):
                row, decision = players[at], np.float32(0)
                values = dense[row]
                for column in range(width):
                    decision += weight[column] * values[column]
                for entry in range(indptr[row], indptr[row + 1]):
                    decision += weight[width + indices[entry]] * data[entry]
                sign = 1.0 if start <= row < stop else -1.0
                change, fault = _step(dual[row], sign, float(decision), lengths[row], 0.5 / cost)
                worst = max(worst, fault)
                if change != 0:
                    dual[row] += change
                    _add(weight, np.float32(change), values, 0, width)
                    for entry in range(indptr[row], indptr[row + 1]):
                        weight[width + indices[entry]] += change * data[entry]
                if fault > -0.1:  # a row well beyond the margin rests until the final check
                    players[at], players[kept] = players[kept], row
                    kept += 1
            done = everyone and worst < tolerance
            if done:
                break
            active = len(players) if worst < tolerance else kept
        converged &= done
    return converged


@kernel
def smallest_margins(decisions: Array, winners: Array, losers: Array, classes: int) -> Array:
    """For each row and class, the smallest of the class's margins over its contests."""
    margins = np.empty((len(decisions), classes), np.float32)
    for row in range(len(decisions)):
        for code in range(classes):
            margins[row, code] = np.inf
        for number in range(len(winners)):
            decision = decisions[row, number]
            margins[row, winners[number]] = min(margins[row, winners[number]], decision)
            margins[row, losers[number]] = min(margins[row, losers[number]], -decision)
    return margins
