"""Which node each tab is shown next. There is always one ready, and no two tabs get the same."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from nodewise.data import Network, Origin

# A browser lets a tab in the background ask about once a minute.
_SECONDS_HELD = 150


class Offer(NamedTuple):
    node: int
    origin: Origin
    chosen_by: str
    reason: str


class Offers:
    """Hands out the latest suggestions, with a share ``check`` of uniformly drawn nodes between them.

    The draw is made here and not with each batch, because a refit replaces a batch long before its
    end, and because it is what can be shown before the first batch is ready.
    """

    def __init__(self, network: Network, is_open: Callable[[int], bool], check: float, seed: int) -> None:
        self._is_open, self._check = is_open, check
        eligible = np.arange(len(network)) if network.only is None else np.flatnonzero(network.only)
        # Salted: generated data may have been shuffled with the same plain seed.
        self._shuffled = iter(np.random.default_rng([seed, 0xC4EC]).permutation(eligible))
        self._suggested: deque[Offer] = deque()
        self._returned: deque[Offer] = deque()
        self._held: dict[str, tuple[Offer, float]] = {}
        self._checks_owed = 0.0
        self.handed_out = 0

    def replace_suggestions(self, offers: Iterable[Offer]) -> None:
        self._suggested = deque(offers)

    def current(self, tab: str) -> Offer | None:
        """The tab's node, or a new one if that has been decided. None when no node is left."""
        self.keep(tab)
        for other in [t for t, (_, seen) in self._held.items() if time.monotonic() - seen > _SECONDS_HELD]:
            self.release(other)
        if tab in self._held and self._is_open(self._held[tab][0].node):
            return self._held[tab][0]
        if (offer := self._first_free(self._returned) or self._fresh()) is not None:
            self._held[tab] = offer, time.monotonic()
        return offer

    def held(self, node: int) -> Offer | None:
        """How a node was offered, if it is waiting for an answer."""
        waiting = [*(offer for offer, _ in self._held.values()), *self._returned]
        return next((offer for offer in waiting if offer.node == node), None)

    def keep(self, tab: str) -> None:
        if tab in self._held:
            self._held[tab] = self._held[tab][0], time.monotonic()

    def release(self, tab: str) -> None:
        if tab in self._held:
            self._returned.appendleft(self._held.pop(tab)[0])

    def offer_again(self, tab: str, offer: Offer) -> None:
        self.release(tab)
        self._held[tab] = offer, time.monotonic()

    def _fresh(self) -> Offer | None:
        self.handed_out += 1
        self._checks_owed += self._check
        if self._checks_owed < 1 - 1e-9 and (offer := self._first_free(self._suggested)):
            return offer
        self._checks_owed = max(self._checks_owed - 1, 0)
        node = next((int(node) for node in self._shuffled if self._is_free(int(node))), None)
        if node is None:
            return self._first_free(self._suggested)
        return Offer(node, Origin.CHECK, "check", "drawn at random, to check the accuracy")

    def _first_free(self, queue: deque[Offer]) -> Offer | None:
        while queue:
            if self._is_free((offer := queue.popleft()).node):
                return offer
        return None

    def _is_free(self, node: int) -> bool:
        return self._is_open(node) and all(offer.node != node for offer, _ in self._held.values())
