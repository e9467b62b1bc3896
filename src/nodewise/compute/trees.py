"""Histogram trees with a vector in each leaf, so that one tree serves every class or tag.

A tree is three arrays over its nodes: a column, a cut, and the left child, which the right one
follows. A leaf is its own left child and has a cut that nothing passes, so rows descend without branches.
"""

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.types import Array

NO_CUT = 255
_ROWS_AT_ONCE = 128


@kernel
def _count(bins: Array, offered: Array, rows: Array, moments: Array, histogram: Array) -> None:
    histogram[:] = 0
    if moments.shape[1] == 2:  # the commonest case, and twice as quick without the inner loop
        for row in rows:
            gradient, curvature = moments[row, 0], moments[row, 1]
            for choice in range(len(offered)):
                place = bins[row, offered[choice]]
                histogram[choice, place, 0] += gradient
                histogram[choice, place, 1] += curvature
        return
    for row in rows:
        for choice in range(len(offered)):
            place = bins[row, offered[choice]]
            for at in range(moments.shape[1]):
                histogram[choice, place, at] += moments[row, at]


@kernel
def _best_split(
    histogram: Array, sizes: Array, draws: Array, total: Array, below: Array, ridge: float, least: float
) -> tuple[float, int, int]:
    """The gain, the place among the offered columns, and the last bin that goes left."""
    last = len(total) - 1
    whole = np.float32(0)
    for at in range(last):
        whole += total[at] * total[at]
    unsplit = whole / (total[last] + ridge)
    best, best_choice, best_cut = unsplit, 0, 0
    for choice in range(len(histogram) * (total[last] >= 2 * least)):
        below[:] = 0
        weight, spacing = np.float32(0), total[last] * draws[-1]
        wanted = max(least, spacing * draws[choice])
        for cut in range(sizes[choice] - 1):
            weight += histogram[choice, cut, last]
            for at in range(last):
                below[at] += histogram[choice, cut, at]
            if weight < wanted:
                continue
            if total[last] - weight < least:
                break
            wanted = max(wanted + spacing, weight + 1e-4)
            left, right = np.float32(0), np.float32(0)
            for at in range(last):
                left += below[at] * below[at]
                right += (total[at] - below[at]) * (total[at] - below[at])
            gain = left / (weight + ridge) + right / (total[last] - weight + ridge)
            if gain > best:
                best, best_choice, best_cut = gain, choice, cut
    return best - unsplit, best_choice, best_cut


@kernel
def grow(
    bins: Array,
    offered: Array,
    sizes: Array,
    draws: Array,
    rows: Array,
    moments: Array,
    histograms: Array,
    ridge: float,
    least: float,
    deepest: int,
    columns: Array,
    cuts: Array,
    children: Array,
    totals: Array,
) -> None:
    """Grow one tree, best leaf first, into the last four arrays. ``rows`` is shuffled on the way.

    A row of ``moments`` is a gradient followed by one curvature, and ``totals`` sums them by node.
    ``sizes`` counts each offered column's bins, and a leaf needs a curvature of ``least``.
    Cuts are tried at even shares of a node's curvature: its row of ``draws`` holds, from 0 to 1, where each
    offered column starts, and last the share.
    ``histograms`` (leaves x offered x bins x moments) is scratch space.
    """
    count, width = totals.shape
    state = np.zeros((count, 6), np.intp)  # first row, end, histogram, depth, best choice, best cut
    gains, below, spare = np.zeros(count), np.empty(width, np.float32), np.empty_like(rows)
    for node in range(count):
        columns[node], cuts[node], children[node] = 0, NO_CUT, node
    totals[:] = 0
    _count(bins, offered, rows, moments, histograms[0])
    state[0, 1], first, used = len(rows), 0, 1
    while True:
        for node in range(first, used):
            histogram = histograms[state[node, 2]]
            for place in range(sizes[0]):
                for at in range(width):
                    totals[node, at] += histogram[0, place, at]
            if used < count and state[node, 3] < deepest:
                gains[node], state[node, 4], state[node, 5] = _best_split(
                    histogram, sizes, draws[node], totals[node], below, ridge, least
                )
        parent = 0
        for node in range(used):
            parent = node if gains[node] > gains[parent] else parent
        if used == count or gains[parent] <= 1e-7:
            return
        column, cut, start, stop = (
            offered[state[parent, 4]],
            state[parent, 5],
            state[parent, 0],
            state[parent, 1],
        )
        columns[parent], cuts[parent], children[parent], gains[parent] = column, cut, used, 0
        middle, moved = start, 0
        for at in range(start, stop):
            row = rows[at]
            right = bins[row, column] > cut
            rows[middle] = spare[moved] = row
            middle, moved = middle + 1 - right, moved + right
        for at in range(moved):
            rows[middle + at] = spare[at]
        state[used, 0], state[used, 1], state[used + 1, 0], state[used + 1, 1] = start, middle, middle, stop
        state[used, 3] = state[used + 1, 3] = state[parent, 3] + 1
        # Only the smaller child is counted. The other is what that leaves of the parent.
        small, large = (used, used + 1) if middle - start < moved else (used + 1, used)
        state[small, 2], state[large, 2] = (used + 1) // 2, state[parent, 2]
        _count(bins, offered, rows[state[small, 0] : state[small, 1]], moments, histograms[state[small, 2]])
        counted, rest = histograms[state[small, 2]].ravel(), histograms[state[large, 2]].ravel()
        for at in range(len(rest)):
            rest[at] -= counted[at]
        first, used = used, used + 2


@kernel
def add_leaves(bins: Array, columns: Array, cuts: Array, children: Array, leaves: Array, out: Array) -> None:
    """Add every tree's leaf to each row of ``out``. Trees are the first axis of the four in between."""
    nodes = np.empty(_ROWS_AT_ONCE, np.uint8)
    for start in range(0, len(bins), _ROWS_AT_ONCE):
        part, sums = bins[start : start + _ROWS_AT_ONCE], out[start : start + _ROWS_AT_ONCE]
        for tree in range(len(columns)):
            column, cut, child, leaf = columns[tree], cuts[tree], children[tree], leaves[tree]
            nodes[:] = 0
            moving = True
            while moving:
                moving = False
                for row in range(len(part)):
                    node = nodes[row]
                    nodes[row] = child[node] + (part[row, column[node]] > cut[node])
                    moving |= nodes[row] != node
            for at in range(out.shape[1]):
                for row in range(len(part)):
                    sums[row, at] += leaf[nodes[row], at]


@kernel
def to_bins(values: Array, edges: Array, out: Array) -> None:
    """How many of its column's ``edges`` each value exceeds. Their number is a power of 2, less 1."""
    out[:] = 0
    for row in range(len(values)):
        step = (edges.shape[1] + 1) // 2
        while step:  # the columns' searches run side by side, so that none waits for its own last step
            for column in range(np.uint64(values.shape[1])):
                edge = edges[column, np.uint64(out[row, column] + step - 1)]
                out[row, column] += step * (values[row, column] > edge)
            step //= 2
