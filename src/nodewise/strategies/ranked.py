"""Selection by a structural measure: the ranked nodes themselves, or one neighbour of each.

From Kajdanowicz, Michalski, Musial and Kazienko, "Learning in unlabeled networks: an active learning
and inference approach".
"""

from dataclasses import dataclass

import numpy as np

from nodewise.compute.types import Array, Sparse
from nodewise.data import Network
from nodewise.errors import InputError, did_you_mean
from nodewise.strategies.base import Picks, Request, Strategy
from nodewise.strategies.random import request_rng
from nodewise.views.measures import MEASURES, measure

_PASSES = 8


@dataclass(frozen=True)
class Ranked(Strategy):
    """The candidates with the highest (``top``) or lowest values of a measure. The seed breaks ties."""

    measure: str
    top: bool = True

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise InputError(f"There is no measure {self.measure!r}. {did_you_mean(self.measure, MEASURES)}")

    @property
    def criterion(self) -> str:
        return f"{'highest' if self.top else 'lowest'} {MEASURES[self.measure].title}"

    def ranking(self, network: Network, rng: np.random.Generator) -> Array:
        shuffled = rng.permutation(len(network))
        values = measure(network, self.measure)[shuffled]
        return shuffled[np.argsort(-values if self.top else values, kind="stable")]

    def choose(self, network: Network, request: Request) -> Picks:
        ranking = self.ranking(network, request_rng(request))
        places = np.flatnonzero(_mask(network, request.candidates)[ranking])[: request.count]
        return Picks(ranking[places], [f"number {place + 1:,} by {self.criterion}" for place in places])


@dataclass(frozen=True)
class Neighbours(Ranked):
    """One uniformly drawn neighbour of each ranked node, along arcs of either direction.

    Where a node has no neighbour, or its draw repeats an earlier one, the next node in the ranking
    takes its turn, so the batch never shrinks.
    """

    def _first_draws(self, network: Network, request: Request) -> tuple[Array, Array, np.random.Generator]:
        rng = request_rng(request)
        ranking = self.ranking(network, rng)
        # Labelled nodes can be drawn and then count as repeats, so a later batch continues an earlier one.
        allowed = _mask(network, np.r_[request.candidates, request.labels.nodes])
        return ranking, _draw_neighbours(network.links, allowed, rng)[ranking], rng

    def kept_share(self, network: Network, request: Request) -> float:
        """The share of the batch that would be left if failed and repeated draws were not made good."""
        drawn = self._first_draws(network, request)[1][: request.count]
        return len(np.unique(drawn[drawn >= 0])) / request.count

    def choose(self, network: Network, request: Request) -> Picks:
        ranking, drawn, rng = self._first_draws(network, request)
        free = _mask(network, request.candidates)
        nodes: list[int] = []
        reasons: list[str] = []
        for _ in range(_PASSES):
            places = np.flatnonzero((drawn >= 0) & free[drawn])
            places = np.sort(places[np.unique(drawn[places], return_index=True)[1]])
            places = places[: request.count - len(nodes)]
            nodes += drawn[places].tolist()
            reasons += [
                f"linked to {anchor}, number {place + 1:,} by {self.criterion}"
                for anchor, place in zip(network.ids[ranking[places]], places, strict=True)
            ]
            if len(nodes) == request.count:
                return Picks(np.array(nodes, np.intp), reasons)
            free[drawn[places]] = False
            drawn = _draw_neighbours(network.links, free, rng)[ranking]
        rest = ranking[free[ranking]][: request.count - len(nodes)]
        reasons += [f"next by {self.criterion}, as the neighbours ran out"] * len(rest)
        return Picks(np.r_[np.array(nodes, np.intp), rest], reasons)


def _mask(network: Network, nodes: Array) -> Array:
    mask = np.zeros(len(network), bool)
    mask[nodes] = True
    return mask


def _draw_neighbours(links: Sparse, allowed: Array, rng: np.random.Generator) -> Array:
    """For each node, one of its allowed neighbours, or -1."""
    entries = np.flatnonzero(allowed[links.indices])
    starts = np.searchsorted(entries, links.indptr)
    choices = np.diff(starts)
    picked = starts[:-1] + (rng.random(len(choices)) * choices).astype(np.intp)
    drawn = np.full(len(choices), -1)
    drawn[choices > 0] = links.indices[entries[picked[choices > 0]]]
    return drawn
