"""One sitting: what the page may ask and do. Each public method's answer is sent as JSON."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from nodewise.data import LabelsLike, Network, Origin
from nodewise.errors import InputError
from nodewise.io.store import BY_RENAMING, ClassChange, Decision, Store
from nodewise.labelling.adviser import Adviser, Settings
from nodewise.labelling.downloads import LABELS, labels_file, labels_sheet
from nodewise.labelling.fields import fields, related_rows, search
from nodewise.labelling.findings import Doubt
from nodewise.labelling.learner import Learner
from nodewise.labelling.neighbourhood import Neighbourhood
from nodewise.labelling.offers import Offer, Offers
from nodewise.labelling.record import steps
from nodewise.labelling.record.ledger import Ledger
from nodewise.labelling.record.values import given_target
from nodewise.labelling.titles import Titles, title_columns

Answer: TypeAlias = dict[str, Any]
Label: TypeAlias = str | list | int | float | None  # type: ignore[type-arg]

_ROWS = 50
_BARS = 16
_WAYS_TO_A_NODE = ("search", "neighbour", "history", "audit")


class Session:
    """Nodes are positions. A ``tab`` is a name that each open page makes up for itself."""

    def __init__(self, network: Network, given: LabelsLike | None, store: Store, settings: Settings) -> None:
        self._network, self._store = network, store
        self._lock = threading.Lock()
        self.ledger = Ledger(network, given_target(network, given, store.kind), store)
        self._titles = Titles.of(network, store.about("title"))
        self._offers = Offers(network, self.ledger.is_open, settings.check, settings.seed)
        self.learner = Learner(Adviser(network, settings), self.ledger, self._offers, self._lock)

    @property
    def starts_from_names(self) -> bool:
        """Whether the classes' names are all there is to guess from. That is quick, so worth waiting for."""
        is_listed = self._store.kind == "classes" and self.ledger.catalogue.phrases
        return bool(is_listed and self._network.features.text_model and not self.ledger.labels_differ())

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
            return {"card": doubt and self._card(doubt.node)} | self._status()

    def open(self, node: int) -> Answer:
        with self._turn():
            return {"card": self._card(self._checked(node))} | self._status()

    def leave(self, tab: str) -> Answer:
        with self._turn():
            self._offers.release(tab)
            return {}

    def decide(self, tab: str, node: int, label: Label, was: Label, sure: bool, way: str) -> Answer:
        """Label or skip a node. The answer confirms that this is on the disk, and brings the next one."""
        with self._turn():
            # Unless it was drawn at random, a node that a person came to is not representative.
            chosen = Offer(
                self._checked(node), Origin.SUGGESTED, way if way in _WAYS_TO_A_NODE else "search", ""
            )
            if self.ledger.is_open(node):
                chosen = self._offers.held(node) or chosen
            decision = Decision(self.ledger.id_of(node), None, chosen.origin, chosen.chosen_by, chosen.reason)
            step = steps.decide(self.ledger, node, decision, label, was, sure)
            return {"step": step, "label": self.ledger.label(node)} | self._next(tab)

    def edit_classes(self, edits: list, edition: int) -> Answer:  # type: ignore[type-arg]
        """Each edit is a pair of the former name, None for a new class, and the name, None to delete it."""
        for edit in edits:
            match edit:
                case [str(), str() | None] | [None, str()]:
                    continue
            raise InputError("An edit is a pair of a former name and a new one.")
        with self._turn():
            step = steps.edit_classes(self.ledger, [ClassChange(new, old) for old, new in edits], edition)
            return {"step": step} | self._status()

    def undo(self, tab: str, step: int) -> Answer:
        with self._turn():
            before = dict(self.ledger.decisions)
            node = steps.undo(self.ledger, step)
            if node is not None and (undone := before.get(node)) and self.ledger.is_open(node):
                self._offers.offer_again(tab, Offer(node, undone.origin, undone.chosen_by, undone.reason))
            return {"card": None if node is None else self._card(node)} | self._status()

    def choose_title(self, column: str) -> Answer:
        """Call nodes by this column, or by their ids if it is empty."""
        with self._turn():
            titles = Titles.of(self._network, column)
            self._store.set_about("title", titles.column or "")
            self._titles = titles
            return self._status()

    def history(self, start: int) -> Answer:
        """The latest decision on each node, newest first."""
        with self._turn():
            made = {node: d.step for node, d in self.ledger.decisions.items() if d.chosen_by != BY_RENAMING}
            return self._page(sorted(made, key=made.__getitem__, reverse=True), start)

    def neighbours(self, node: int, start: int) -> Answer:
        """All of a node's neighbours, those with a label first."""
        with self._turn():
            around = Neighbourhood(self.ledger, self._checked(node))
            page = self._page(around.labelled_first(), start)
            return page | {"rows": [row | {"via": around.via(row["node"])} for row in page["rows"]]}

    def find(self, text: str) -> Answer:
        nodes = search(self._network, text, _ROWS + 1, self._titles.column) if text.strip() else ()
        with self._turn():
            return self._page(nodes, 0)

    def download(self, name: str) -> bytes:
        if name == LABELS:
            with self._turn():
                sheet = labels_sheet(self.ledger)
            return labels_file(sheet, self._network, self._store.target)
        with self._turn():
            labels = self.ledger.labels()
        if not (len(labels) and labels.width) and self.learner.guesses is None:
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
        ledger, learner, catalogue = self.ledger, self.learner, self.ledger.catalogue
        status = {
            "target": self._store.target,
            "kind": self._store.kind,
            "store": self._store.path.name,
            "nodes": len(self._network),
            "labelled": ledger.labelled,
            "classes": [
                entry._asdict() | {"key": catalogue.keys[entry.name], "count": ledger.counts[entry.name]}
                for entry in catalogue
            ],
            "ordered": catalogue.ordered,
            "edition": catalogue.edition,
            "spread": self._spread(),
            "title": self._titles.column or "",
            "titles": title_columns(self._network),
            "absent": len(ledger.absent),
            "learning": learner.revision != ledger.revision,
            "learnable": ledger.labels_differ(),
            "fitted": learner.is_fitted,
            "guessing": learner.guesses is not None,
            "estimate": learner.estimate,
            "warnings": learner.warnings,
            "doubts": len(self._doubts()),
            "failure": learner.failure,
        }
        return {"status": status}

    def _spread(self) -> Answer | None:
        """A histogram of the numbers so far."""
        if self._store.kind != "numbers" or not self.ledger.labelled:
            return None
        numbers = self.ledger.numbers()
        low, median, high = np.quantile(numbers, [0, 0.5, 1]).tolist()
        bars = np.minimum((numbers - low) / (high - low or 1) * _BARS, _BARS - 1).astype(int)
        return {
            "low": low,
            "median": median,
            "high": high,
            "bars": np.bincount(bars, minlength=_BARS).tolist(),
        }

    def _page(self, nodes: Any, start: int) -> Answer:
        shown = nodes[max(start, 0) :][:_ROWS]
        return {"rows": self._rows(list(map(int, shown))), "more": max(start, 0) + _ROWS < len(nodes)}

    def _rows(self, nodes: list[int]) -> list[Answer]:
        rows = []
        for node, name in zip(nodes, self._titles.of_nodes(nodes), strict=True):
            row = {"node": node, "id": str(self._network.ids[node]), "name": name}
            if (made := self.ledger.decisions.get(node)) and made.chosen_by != BY_RENAMING:
                row |= {"time": made.time, "chosenBy": made.chosen_by, "action": made.action}
            rows.append(row | {"label": self.ledger.label(node)})
        return rows

    def _card(self, node: int) -> Answer:
        ledger, guesses = self.ledger, self.learner.guesses
        offer = self._offers.held(node) if ledger.is_open(node) else None
        is_check = (offer.origin if offer else ledger.origin(node)) == Origin.CHECK
        row = self._rows([node])[0]
        return row | {
            "reason": offer and offer.reason,
            "check": is_check,
            "given": ledger.given_label(node) is not None,
            "guess": guesses.of(node) if guesses and not is_check and row["label"] is None else None,
            "likelier": next((doubt.likelier for doubt in self._doubts() if doubt.node == node), None),
            "fields": fields(self._network, node, (self._titles.column, row["name"])),
            "related": related_rows(self._network, node),
            "around": Neighbourhood(ledger, node).picture(self._titles),
        }
