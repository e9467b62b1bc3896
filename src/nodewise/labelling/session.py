"""One sitting: what the page may ask and do. Each public method's answer is sent as JSON."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from nodewise.data import Labels, LabelsLike, Network, Origin
from nodewise.errors import InputError
from nodewise.io.store import Decision, Store
from nodewise.labelling.adviser import Adviser, Doubt, Settings
from nodewise.labelling.downloads import LABELS, labels_file
from nodewise.labelling.fields import fields, search
from nodewise.labelling.learner import Learner
from nodewise.labelling.ledger import Ledger
from nodewise.labelling.neighbourhood import neighbourhood
from nodewise.labelling.offers import Offer, Offers
from nodewise.report.naming import display_names, shortened

Answer: TypeAlias = dict[str, Any]

_ROWS = 50
_WAYS_TO_A_NODE = ("search", "neighbour", "history", "audit")


class Session:
    """Nodes are positions. A ``tab`` is a name that each open page makes up for itself."""

    def __init__(self, network: Network, given: LabelsLike | None, store: Store, settings: Settings) -> None:
        self._network, self._store = network, store
        self._lock = threading.Lock()
        self.ledger = Ledger(network, Labels.of(network, given), store)
        self._offers = Offers(network, self.ledger.is_open, settings.check, settings.seed)
        self.learner = Learner(Adviser(network, settings), self.ledger, self._offers, self._lock)

    def status(self, tab: str) -> Answer:
        with self._turn():
            self._offers.keep(tab)
            return self._status()

    def next(self, tab: str) -> Answer:
        """The node that this tab is asked to label."""
        with self._turn():
            return self._next(tab)

    def next_doubtful(self, passed: list) -> Answer:  # type: ignore[type-arg]
        """The most doubtful label that the person has neither confirmed nor ``passed`` over."""
        with self._turn():
            doubt = next((doubt for doubt in self._doubts() if doubt.node not in passed), None)
            return {"card": doubt and self._card(doubt.node) | {"likelier": doubt.likelier}} | self._status()

    def open(self, node: int) -> Answer:
        with self._turn():
            return {"card": self._card(self._checked(node))} | self._status()

    def leave(self, tab: str) -> Answer:
        with self._turn():
            self._offers.release(tab)
            return {}

    def decide(
        self, tab: str, node: int, label: str | None, was: str | None, typed: bool, way: str
    ) -> Answer:
        """Label or skip a node. The answer confirms that this is on the disk, and brings the next one."""
        with self._turn():
            # Unless it was drawn at random, a node that a person came to is not representative.
            chosen = Offer(
                self._checked(node), Origin.SUGGESTED, way if way in _WAYS_TO_A_NODE else "search", ""
            )
            if self.ledger.is_open(node):
                chosen = self._offers.held(node) or chosen
            decision = Decision(
                str(self._network.ids[node]), label, chosen.origin, chosen.chosen_by, chosen.reason
            )
            step = self.ledger.decide(node, decision, was, may_add_class=typed)
            return {"step": step, "label": self.ledger.label(node)} | self._next(tab)

    def rename(self, former: str, name: str) -> Answer:
        with self._turn():
            return {"step": self.ledger.rename(former, name)} | self._status()

    def undo(self, tab: str, step: int) -> Answer:
        with self._turn():
            before = dict(self.ledger.decisions)
            node = self.ledger.undo(step)
            if node is not None and (undone := before.get(node)) and self.ledger.is_open(node):
                self._offers.offer_again(tab, Offer(node, undone.origin, undone.chosen_by, undone.reason))
            return {"card": None if node is None else self._card(node)} | self._status()

    def history(self, start: int) -> Answer:
        """The latest decision on each node, newest first."""
        with self._turn():
            nodes = list(islice(reversed(self.ledger.decisions), max(start, 0), max(start, 0) + _ROWS))
            return {"rows": self._rows(nodes), "more": start + _ROWS < len(self.ledger.decisions)}

    def find(self, text: str) -> Answer:
        nodes = search(self._network, text, _ROWS + 1).tolist() if text.strip() else []
        with self._turn():
            return {"rows": self._rows(nodes[:_ROWS]), "more": len(nodes) > _ROWS}

    def download(self, name: str) -> bytes:
        with self._turn():
            labels = self.ledger.labels()
        if name == LABELS:
            return labels_file(self._network, labels)
        if not len(labels):
            raise InputError("There is nothing to predict from yet. Label some nodes first.")
        content: bytes = self.learner.worker.call("download", labels, name)
        return content

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            self.ledger.catch_up()
            yield
        self.learner.wake()

    def _next(self, tab: str) -> Answer:
        offer = self._offers.current(tab)
        return {"card": offer and self._card(offer.node)} | self._status()

    def _checked(self, node: int) -> int:
        if not 0 <= node < len(self._network):
            raise InputError(f"There is no node at position {node}.")
        return node

    def _doubts(self) -> list[Doubt]:
        """Check labels are left out: bringing them into line with the model would flatter its accuracy."""
        ledger = self.ledger
        return [
            doubt
            for doubt in self.learner.doubts
            if ledger.label(doubt.node) == doubt.label
            and ledger.origin(doubt.node) != Origin.CHECK
            and not (doubt.node in ledger.decisions and ledger.decisions[doubt.node].chosen_by == "audit")
        ]

    def _status(self) -> Answer:
        ledger, learner = self.ledger, self.learner
        status = {
            "target": ledger.target,
            "store": self._store.path.name,
            "nodes": len(self._network),
            "classes": [(name, ledger.counts[name]) for name in ledger.classes],
            "absent": len(ledger.absent),
            "learning": learner.revision != ledger.revision,
            "estimate": learner.estimate,
            "doubts": len(self._doubts()),
            "failure": learner.failure,
        }
        return {"status": status}

    def _rows(self, nodes: list[int]) -> list[Answer]:
        return [
            {
                "node": node,
                "id": str(self._network.ids[node]),
                "name": shortened(name, 300),
                "label": self.ledger.label(node),
                "time": (decision := self.ledger.decisions.get(node)) and decision.time,
                "chosenBy": decision and decision.chosen_by,
            }
            for node, name in zip(nodes, display_names(self._network, np.array(nodes, int)), strict=True)
        ]

    def _card(self, node: int) -> Answer:
        ledger, guesses = self.ledger, self.learner.guesses
        offer = self._offers.held(node) if ledger.is_open(node) else None
        is_check = (offer.origin if offer else ledger.origin(node)) == Origin.CHECK
        guess = None
        if guesses and not is_check and ledger.label(node) is None:
            name = guesses.classes[guesses.codes[node]]
            guess = (name, float(guesses.confidence[node])) if ledger.counts[name] else None
        return self._rows([node])[0] | {
            "reason": offer and offer.reason,
            "check": is_check,
            "given": ledger.was_given(node),
            "guess": guess,
            "fields": fields(self._network, node),
            "around": neighbourhood(self._network, ledger, node),
        }
