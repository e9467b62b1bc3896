"""Cheap ways in which labelled nodes may differ from the others. No node's signal sees its own label."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from nodewise.compute.rows.partitions import scatter
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data import Network, Target
from nodewise.features.encoding import encoded
from nodewise.validation.splitters import Splitter
from nodewise.views.degrees import degrees
from nodewise.views.walks import neighbour_mean

_FOLDS = 4
_MOST_STEPS = 40
_REACHED = 0.8


class Signal(NamedTuple):
    sampled: Array
    """Its value at the labelled nodes of the sample, then at the unlabelled ones."""
    everywhere: Callable[[], Block]
    describe: Callable[[Array], str]
    """The difference in plain words, given a mask of the sample's labelled nodes."""
    of_kind: bool = True
    """Whether it tells what kind of node this is, and not only how much is known about it."""


def signals(network: Network, labels: Target, ours: Array, theirs: Array) -> list[Signal]:
    nodes = np.r_[ours, theirs]
    return [
        *(_of_links(network, labels, nodes) if network.is_linked and network.times is None else ()),
        *_of_features(network, nodes, len(ours)),
        *_of_order(network, labels, nodes),
    ]


def _of_links(network: Network, labels: Target, nodes: Array) -> Iterator[Signal]:
    rows, degree = network.rows, degrees(network.bare)
    counts = np.diff(
        rows.take(network.links if network.edge_count else network.approximate_adjacency, nodes).indptr
    )

    def of_degree(ours: Array) -> str:
        means = counts[ours].mean(), counts[~ours].mean()
        which = "more" if means[0] > means[1] else "fewer"
        return f"they have {which} links ({means[0]:,.1f} on average against {means[1]:,.1f})"

    logs = rows.map(lambda _, total: np.log1p(total[:, 0]), degree)
    yield Signal(rows.take(logs, nodes), lambda: logs, of_degree, of_kind=False)

    # Each node looks at the labels of three folds, and a labelled one never at its own.
    fold, known = Splitter.of(labels).assign(_FOLDS, 0), labels.nodes
    placed = np.eye(_FOLDS, dtype=np.float32)[fold]
    share = len(labels) / len(network) * (1 - 1 / _FOLDS)

    def of_others(span: range, mass: Array) -> Array:
        own = scatter(span, known, placed)
        alone = ~own.any(axis=1)
        own[alone, np.arange(span.start, span.stop)[alone] % _FOLDS] = 1
        others: Array = (mass * (1 - own)).sum(axis=1) / share
        return others

    def as_signal(mass: Block, floor: float) -> Signal:
        block = rows.map(lambda span, part: np.log(of_others(span, part) + floor), mass)
        return Signal(
            rows.take(block, nodes),
            lambda: block,
            lambda ours: (
                "they cluster in some parts of the network"
                if (at := rows.take(block, nodes))[ours].mean() > at[~ours].mean()
                else "they keep away from each other"
            ),
        )

    mass = neighbour_mean(network.bare, rows.map(lambda span: scatter(span, known, placed)))
    yield as_signal(mass, 0.5)
    reached = -1.0
    for step in range(_MOST_STEPS):
        mass = rows.map(lambda _, own, near: 0.3 * own + 0.7 * near, mass, neighbour_mean(network.bare, mass))
        before, reached = reached, np.mean((rows.take(mass, known) * (1 - placed)).any(axis=1))
        if step and (reached >= _REACHED or (reached == before and step > 8)):
            break
    yield as_signal(mass, 0.03)


def _of_features(network: Network, nodes: Array, labelled: int) -> Iterator[Signal]:
    rows, features = network.rows, encoded(network)
    if not features.names:
        return
    numbers, terms = rows.take(features.numbers, nodes), rows.take(features.terms, nodes)

    def filled(span: range | None, numbers: Array, terms: Sparse) -> Array:
        logs: Array = np.log1p(np.count_nonzero(numbers, axis=1) + np.diff(terms.indptr))
        return logs

    def of_gaps(ours: Array) -> str:
        counts = filled(None, numbers, terms)
        return f"{'more' if counts[ours].mean() > counts[~ours].mean() else 'less'} is filled in about them"

    yield Signal(
        filled(None, numbers, terms),
        lambda: rows.map(filled, features.numbers, features.terms),
        of_gaps,
        of_kind=False,
    )
    whole = encoded(network.unmasked or network)
    for block, names in ((whole.numbers, whole.number_names), (features.terms, features.term_names)):
        if names:
            yield from _contrast(network, block, names, nodes, labelled)


def _contrast(
    network: Network, block: Block, names: tuple[str, ...], nodes: Array, labelled: int
) -> Iterator[Signal]:
    """Each row's lean towards the labelled rows' mean, on the columns where the two means clearly differ."""
    sample, is_ours = network.rows.take(block, nodes), np.arange(len(nodes)) < labelled
    dense = isinstance(sample, np.ndarray)

    sizes = np.abs(sample).sum(axis=0) / np.maximum(np.count_nonzero(sample, axis=0), 1) if dense else 0

    def expanded(part: Array | Sparse) -> Array | Sparse:
        """Sizes show labels that come from both ends of a scale, or from its middle."""
        return np.hstack([part, (np.abs(part) - sizes) * (part != 0)], dtype=np.float32) if dense else part

    sample = expanded(sample)
    mean = sample.mean(axis=0)
    variance = np.maximum((sample * sample).mean(axis=0) - mean**2, 0)
    usable = variance > 1e-8
    if dense:  # a column that is the same for all the others was filled in while labelling
        usable &= np.tile(
            np.ptp(np.quantile(sample[~is_ours, : len(names)], [0.025, 0.975], axis=0), axis=0) > 0, 2
        )
    else:
        variance += variance.mean()

    def direction(seen: Array) -> Array:
        sides = np.where(is_ours, 1 / np.sum(seen & is_ours), -1 / np.sum(seen & ~is_ours)) * seen
        scores = (
            (sides.astype(np.float32) @ sample) * usable / np.sqrt((variance + 1e-8) * np.square(sides).sum())
        )
        shrunk: Array = np.sign(scores) * np.maximum(np.abs(scores) - 1.5, 0) / np.sqrt(variance + 1e-8)
        shrunk /= np.sqrt(np.square(shrunk) @ variance + 1)
        return shrunk.astype(np.float32)

    fold = np.arange(len(nodes)) % _FOLDS
    directions = np.column_stack([direction(fold != at) for at in range(_FOLDS)])
    leans = (sample @ directions - mean @ directions)[np.arange(len(nodes)), fold]
    overall = directions.mean(axis=1)

    def describe(ours: Array) -> str:
        pulls = np.abs(overall) * np.sqrt(variance)
        top = [at for at in np.argsort(-pulls)[:3] if pulls[at] > pulls.max() / 2]
        return f"they differ in {', '.join(dict.fromkeys(names[at % len(names)] for at in top))}"

    yield Signal(
        leans,
        lambda: network.rows.map(lambda _, part: expanded(part) @ overall - mean @ overall, block),
        describe,
    )


def is_sorted_and_cut(network: Network, labels: Target) -> bool:
    """Whether the labels fill one stretch of a table that is sorted by class, so that others may follow."""
    changes = np.count_nonzero(np.diff(labels.strata))
    sizes = np.bincount(labels.strata)
    by_chance = (len(labels) - 1) * (1 - np.square(sizes / len(labels)).sum())
    in_order = changes < np.count_nonzero(sizes) and by_chance >= 3 * changes + 1
    short = np.ptp(labels.nodes) < 0.7 * len(network)
    return bool(short and (in_order or changes + 1 < by_chance / 2 - np.sqrt(by_chance)))


def _of_order(network: Network, labels: Target, nodes: Array) -> Iterator[Signal]:
    if is_sorted_and_cut(network, labels):
        first, last = labels.nodes[[0, -1]]

        def outside(positions: Array) -> Array:
            beyond: Array = ((positions < first) | (positions > last)).astype(np.float32)
            return beyond

        yield Signal(
            outside(nodes),
            lambda: network.rows.map(lambda span: outside(np.array(span))),
            lambda _: "they are one stretch of a table that is sorted by class",
        )
