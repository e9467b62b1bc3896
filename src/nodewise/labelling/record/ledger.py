"""The present labels: those that came with the data, overlaid with the store's decisions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Origin, Tags, Target
from nodewise.errors import InputError
from nodewise.io.store import ClassChange, Decision, Store, Value
from nodewise.labelling.record.catalogue import Catalogue
from nodewise.labelling.record.values import as_target, classes_in, coded, respelt

UNLABELLED = -1


class ConflictError(InputError):
    """What the person saw has since been changed elsewhere. Nothing was written."""


class UnusualError(InputError):
    """The answer looks like a slip, and is only written if the person is sure of it."""


class Ledger:
    """Follows a store, which other tabs and processes also write to. Nodes are positions."""

    def __init__(self, network: Network, given: Target, store: Store) -> None:
        self.network, self.store = network, store
        given_codes, self.values = coded(given)
        """The label of each code. It only grows, so codes stay valid."""
        self._code_of = {value: code for code, value in enumerate(self.values)}
        self.codes = np.full(len(network), UNLABELLED, np.int32)
        self._origins = np.zeros(len(network), np.int8)
        self.codes[given.nodes], self._origins[given.nodes] = given_codes, given.origins
        self._given_codes, self._given_origins = self.codes.copy(), self._origins.copy()
        self.labelled = len(given)
        self._uses = Counter(given_codes.tolist())
        """How many nodes have each code that is in use."""
        self._numbers = np.empty(0)
        self.counts: Counter[str] = Counter()
        """The labels of each class or tag."""
        if isinstance(given, Labels | Tags):
            self.counts.update(dict(zip(map(str, given.classes), given.counts.tolist(), strict=True)))
        self._given_classes = list(self.counts)
        self.class_changes: dict[int, list[ClassChange]] = {}
        self.catalogue = Catalogue(self._given_classes, ())
        self.decisions: dict[int, Decision] = {}
        """The latest decision on each node."""
        self.absent: dict[str, Decision] = {}
        """Decisions on nodes that the network no longer has."""
        self._position: dict[str, int] = {}
        """Of each id in the store, in order of arrival. Finding one anew is too slow for a key press."""
        self._locate(store.nodes())
        self.revision = 0
        self.catch_up()

    def summary(self) -> dict[str, Any]:
        saved = sum(decision.label is not None for decision in self.decisions.values()) + len(self.absent)
        return {
            "store": str(self.store.path),
            "kind": self.store.kind,
            "saved": saved,
            "labels_per_class": dict(+self.counts),
        }

    def __str__(self) -> str:
        path = self.store.path
        return f"{path} holds {self.summary()['saved']:,} labels. Give it to any command as --labels {path}"

    def label(self, node: int) -> Value | None:
        return self._value(self.codes[node])

    def given_label(self, node: int) -> Value | None:
        return self._value(self._given_codes[node])

    def origin(self, node: int) -> Origin | None:
        """How a node was first chosen; None if it is still open."""
        if decision := self.decisions.get(node):
            return decision.origin
        return None if self.is_open(node) else Origin(self._origins[node])

    def is_open(self, node: int) -> bool:
        return bool(self.codes[node] == UNLABELLED) and node not in self.decisions

    def id_of(self, node: int) -> str:
        self._position[id_ := str(self.network.ids[node])] = node
        return id_

    def node_of(self, id_: str) -> int:
        """The position of an id in the store, or -1."""
        return self._position[id_]

    def labels(self) -> Target:
        """For the model, which knows of a class without labels only if it was listed, or is on a scale."""
        nodes = np.flatnonzero(self.codes != UNLABELLED)
        catalogue, kind = self.catalogue, self.store.kind
        scale = {"ordered": True} if catalogue.ordered else {}
        is_listed = kind == "classes" and (catalogue.ordered or catalogue.phrases)
        classes = catalogue.names if is_listed else sorted(+self.counts)
        return as_target(
            kind,
            nodes,
            self.codes[nodes],
            self.values,
            classes,
            phrases=tuple(map(catalogue.phrases.get, classes)) if catalogue.phrases and classes[1:] else (),
            origins=self._origins[nodes],
            name=self.store.target,
            **scale,
        )

    def labels_differ(self) -> bool:
        return len(self._uses) > 1

    def numbers(self, codes: Array | None = None) -> Array:
        """In a store of numbers, those with these codes; by default, every label."""
        if len(self._numbers) < len(self.values):
            self._numbers = np.append(self._numbers, np.array(self.values[len(self._numbers) :], float))
        found: Array = self._numbers[self.codes[self.codes != UNLABELLED] if codes is None else codes]
        return found

    def added(self) -> Array:
        """The nodes that were decided here and had no label before, in order of arrival."""
        nodes = np.fromiter((node for node in self._position.values() if node in self.decisions), np.intp)
        return np.compress(self._given_codes[nodes] == UNLABELLED, nodes)

    def catch_up(self) -> None:
        if (last := self.store.last_step()) == self.revision:
            return
        changes, class_changes = self.store.changes(self.revision), self.store.class_changes()
        if class_changes != self.class_changes:
            self.class_changes = class_changes
            self.catalogue = Catalogue(self._given_classes, class_changes.values())
        self._locate(changes)
        for id_, decision in changes.items():
            if decision and decision.label is not None:
                decision = decision._replace(label=respelt(decision.label, self.catalogue.spelling))
            if (node := self._position[id_]) >= 0:
                self._follow(node, decision)
            elif decision and decision.label is not None:
                self.absent[id_] = decision
            else:
                self.absent.pop(id_, None)
        if (in_use := +self.counts).keys() - self.catalogue.keys:
            self.catalogue = Catalogue(self._given_classes, class_changes.values(), in_use)
        self.revision = last

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Within this the ledger is up to date, and nobody else can write."""
        with self.store.writing():
            self.catch_up()
            yield
        self.catch_up()

    def _value(self, code: int) -> Value | None:
        return None if code == UNLABELLED else self.values[code]

    def _locate(self, ids: Iterable[str]) -> None:
        if new := [id_ for id_ in ids if id_ not in self._position]:
            self._position.update(zip(new, self.network.find(new).tolist(), strict=True))

    def _follow(self, node: int, decision: Decision | None) -> None:
        self._count(node, -1)
        self.decisions.pop(node, None)
        if decision:
            self.decisions[node] = decision
        if decision and decision.label is not None:
            if decision.label not in self._code_of:
                self._code_of[decision.label] = len(self.values)
                self.values.append(decision.label)
            self.codes[node], self._origins[node] = self._code_of[decision.label], decision.origin
        else:
            self.codes[node], self._origins[node] = self._given_codes[node], self._given_origins[node]
        self._count(node, 1)

    def _count(self, node: int, change: int) -> None:
        if (label := self.label(node)) is not None:
            self.labelled += change
            self._uses[code := int(self.codes[node])] += change
            if not self._uses[code]:
                del self._uses[code]
            self.counts.update(dict.fromkeys(classes_in(label), change))
