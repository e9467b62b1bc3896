"""Single passes over rows that are sorted by a key and, within each key, by time."""

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.threads import balanced_spans, in_parallel
from nodewise.compute.types import Array

HALF_LIVES = (1, 5, 20)
"""Of the means that forget, counted in distinct times."""
STATISTICS = ("mean", "sum", "spread", "least", "greatest", *(f"recent {life}" for life in HALF_LIVES))
_KEPT_1, _KEPT_5, _KEPT_20 = (0.5 ** (1 / life) for life in HALF_LIVES)


@kernel
def sort_by_key(keys: Array, order: Array, count: int) -> tuple[Array, Array]:
    """The rows in ``order``, stably sorted by key, and where each key starts. Negative keys are left out."""
    starts = np.zeros(count + 1, np.int64)
    for key in keys:
        if key >= 0:
            starts[key + 1] += 1
    starts = np.cumsum(starts)
    free, rows = starts[:-1].copy(), np.empty(starts[-1], np.int32)
    for row in order:
        key = keys[row]
        if key >= 0:
            rows[free[key]] = row
            free[key] += 1
    return rows, starts


def sort_by_time(rows: Array, times: Array, starts: Array) -> None:
    """Sort ``rows`` and their ``times`` within each key, stably and in place."""
    spans = balanced_spans(starts, 1 + len(rows) // 500_000)
    list(in_parallel(lambda span: _sort_by_time(rows, times, starts[span.start : span.stop + 1]), spans))


@kernel
def _sort_by_time(rows: Array, times: Array, starts: Array) -> None:
    for key in range(len(starts) - 1):
        start, stop = starts[key], starts[key + 1]
        if stop - start > 100:
            order = np.argsort(times[start:stop], kind="mergesort")
            own_rows, own_times = rows[start:stop].copy(), times[start:stop].copy()
            for at in range(len(order)):
                rows[start + at], times[start + at] = own_rows[order[at]], own_times[order[at]]
            continue
        for at in range(start + 1, stop):  # most keys have a few rows, for which insertion is quickest
            row, time, place = rows[at], times[at], at
            while place > start and times[place - 1] > time:
                rows[place], times[place] = rows[place - 1], times[place - 1]
                place -= 1
            rows[place], times[place] = row, time


@kernel
def first_not_before(times: Array, starts: Array, stops: Array, limits: Array) -> Array:
    """In each range of ``times``, the first position whose time is not below the range's limit."""
    found = np.empty(len(starts), np.int64)
    for at in range(len(starts)):
        found[at] = starts[at] + np.searchsorted(times[starts[at] : stops[at]], limits[at])
    return found


@kernel
def summarise(values: Array, times: Array, starts: Array, stops: Array, order: Array) -> Array:
    """``STATISTICS`` of each range of ``values``, which may have NaNs. ``times`` may be empty.

    Ranges that overlap start at the same place, and ``order`` sorts them by start and then by stop. So
    each value is read once, however many ranges hold it.
    """
    out = np.full((len(starts), 8), np.nan, np.float32)
    start = place = -1
    count = first = total = squares = least = greatest = latest = 0.0
    sum_1 = sum_5 = sum_20 = weight_1 = weight_5 = weight_20 = 0.0
    for at in order:
        out[at, 1] = 0
        if stops[at] == starts[at]:
            continue
        if starts[at] != start:
            start = place = starts[at]
            count = total = squares = sum_1 = sum_5 = sum_20 = weight_1 = weight_5 = weight_20 = 0.0
        for row in range(place, stops[at]):
            value = np.float64(values[row])
            if not np.isfinite(value):
                continue
            if not count:
                first = least = greatest = value
            value -= first  # keeps the spread of large numbers exact
            count, total, squares = count + 1, total + value, squares + value * value
            least, greatest = min(least, values[row]), max(greatest, values[row])
            if len(times):
                if times[row] != latest:
                    sum_1, sum_5, sum_20 = sum_1 * _KEPT_1, sum_5 * _KEPT_5, sum_20 * _KEPT_20
                    weight_1, weight_5 = weight_1 * _KEPT_1, weight_5 * _KEPT_5
                    weight_20, latest = weight_20 * _KEPT_20, times[row]
                sum_1, sum_5, sum_20 = sum_1 + value, sum_5 + value, sum_20 + value
                weight_1, weight_5, weight_20 = weight_1 + 1, weight_5 + 1, weight_20 + 1
        place = stops[at]
        if count:
            mean = total / count
            out[at, 0], out[at, 1] = first + mean, first * count + total
            out[at, 2] = np.sqrt(max(squares / count - mean * mean, 0.0))
            out[at, 3], out[at, 4] = least, greatest
            out[at, 5], out[at, 6] = first + sum_1 / weight_1, first + sum_5 / weight_5
            out[at, 7] = first + sum_20 / weight_20
    return out


@kernel
def concatenate_ranges(values: Array, starts: Array, stops: Array) -> Array:
    out, place = np.empty((stops - starts).sum(), values.dtype), 0
    for at in range(len(starts)):
        for row in range(starts[at], stops[at]):
            out[place] = values[row]
            place += 1
    return out


@kernel
def sum_over_others(
    indptr: Array, values: Array, held: Array, weights: Array, totals: Array, own: Array
) -> Array:
    """For some rows of the CSR matrix B: B diag(weights) ``totals``, less the rows' ``own`` part in them."""
    out = np.zeros(own.shape, np.float32)
    for row in range(len(own)):
        for entry in range(indptr[row], indptr[row + 1]):
            value, amount = values[entry], held[entry]
            weight = amount * weights[value]
            for column in range(own.shape[1]):
                total = totals[value, column]
                others = total - amount * own[row, column]
                # What rounding leaves of a row's own entry must not pass for a neighbour's.
                out[row, column] += weight * others * (abs(others) > np.float32(2e-7) * abs(total))
    return out


@kernel
def sum_over_earlier(
    starts: Array, rows: Array, times: Array, gives: Array, takes: Array, block: Array, backwards: bool
) -> Array:
    """Within each key, a row ``takes`` the sum of what the strictly earlier, or later, rows give."""
    out, running = np.zeros(block.shape, np.float32), np.zeros(block.shape[1])
    step = -1 if backwards else 1
    for key in range(len(starts) - 1):
        running[:] = 0
        first, stop = (starts[key + 1] - 1, starts[key] - 1) if backwards else (starts[key], starts[key + 1])
        added = first
        for entry in range(first, stop, step):
            while times[added] != times[entry]:
                giver, amount = rows[added], gives[added]
                for column in range(len(running)):
                    running[column] += amount * block[giver, column]
                added += step
            taker, amount = rows[entry], takes[entry]
            for column in range(len(running)):
                out[taker, column] += amount * running[column]
    return out
