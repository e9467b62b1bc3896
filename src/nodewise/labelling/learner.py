"""The background loop: whenever the labels have changed, ask the model again."""

import threading
from typing import Any

import numpy as np

from nodewise.labelling.adviser import Adviser
from nodewise.labelling.findings import Amounts, Doubt, Guesses
from nodewise.labelling.offers import Offers
from nodewise.labelling.record.ledger import UNLABELLED, Ledger
from nodewise.labelling.record.values import can_be_learnt
from nodewise.labelling.worker import Worker, WorkerError

_SMALLEST_BATCH, _LARGEST_BATCH = 20, 300


class Learner:
    """Keeps the model's latest answers, which may be some labels behind. ``lock`` guards the ledger."""

    def __init__(self, model: Adviser, ledger: Ledger, offers: Offers, lock: threading.Lock) -> None:
        self.worker = Worker(model)
        self._ledger, self._offers, self._lock = ledger, offers, lock
        self._changed, self._has_answered = threading.Event(), threading.Event()
        self._closed = False
        self._handed_out = 0
        self.revision = -1
        """The ledger's revision that the answers are for."""
        self.guesses: Guesses | Amounts | None = None
        self.is_fitted = False
        self.warnings: list[str] = []
        self.estimate: dict[str, Any] | None = None
        self.doubts: list[Doubt] = []
        self.failure: str | None = None

    def start(self, wait: bool = False) -> None:
        """With ``wait``, return only when the first answers are there."""
        threading.Thread(target=self._run, daemon=True).start()
        if wait:
            self._has_answered.wait()

    def wake(self) -> None:
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self.wake()
        self.worker.close()

    def _run(self) -> None:
        while not self._closed:
            self._changed.clear()
            if self.revision != self._ledger.revision:
                self._learn()
            else:
                self._changed.wait()

    def _learn(self) -> None:
        with self._lock:
            revision, labels, added = self._ledger.revision, self._ledger.labels(), self._ledger.added()
            skipped = self._ledger.codes[added] == UNLABELLED
            # Enough to last through the next refit at the person's present pace.
            used, self._handed_out = self._offers.handed_out - self._handed_out, self._offers.handed_out
        try:
            count = int(np.clip(3 * used, _SMALLEST_BATCH, _LARGEST_BATCH))
            suggested = self.worker.call("suggest", labels, added[skipped], count)
            with self._lock:
                self._offers.replace_suggestions(suggested)
            self.guesses, self.warnings = self.worker.call("guess", labels)
            if can_be_learnt(labels):
                self.estimate = self.worker.call("assess", labels, added[~skipped])
                self.doubts = self.worker.call("doubt", labels)
            else:
                self.estimate, self.doubts = None, []
            self.is_fitted, self.failure = can_be_learnt(labels), None
        except WorkerError as error:
            self.failure = str(error)
        self.revision = revision
        self._has_answered.set()
