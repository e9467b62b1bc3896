"""The present labels: those that came with the data, overlaid with the store's decisions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Labels, Network, Origin
from nodewise.data.targets.class_rules import MAX_CLASSES
from nodewise.errors import InputError
from nodewise.io.store import ClassChange, Decision, Store

UNLABELLED = -1
_LONGEST_CLASS_NAME = 200


class ConflictError(InputError):
    """What the person saw has since been changed elsewhere. Nothing was written."""


class Ledger:
    """Follows a store, which other tabs and processes also write to. Nodes are positions."""

    def __init__(self, network: Network, given: Labels, store: Store) -> None:
        self._network, self._store = network, store
        self.target = store.target if given.name == "label" else given.name
        self._given_classes = [str(name) for name in given.classes]
        self.names = list(self._given_classes)
        """The class of each code. It only grows, so codes stay valid."""
        self._code_of = {name: code for code, name in enumerate(self.names)}
        self.codes = np.full(len(network), UNLABELLED, np.int32)
        self._origins = np.zeros(len(network), np.int8)
        self.codes[given.nodes], self._origins[given.nodes] = given.codes, given.origins
        self._given_codes, self._given_origins = self.codes.copy(), self._origins.copy()
        self.counts = Counter(dict(zip(self.names, given.counts.tolist(), strict=True)))
        self.decisions: dict[int, Decision] = {}
        """The latest decision on each node, oldest first."""
        self.absent: dict[str, Decision] = {}
        """Decisions on nodes that the network no longer has."""
        self._order = list(self._given_classes)
        self._position: dict[str, int] = {}
        """Of each id in the store, in order of arrival. Finding one anew is too slow for a key press."""
        self._locate(store.nodes())
        self.revision = 0
        self.catch_up()

    def summary(self) -> dict[str, Any]:
        saved = sum(decision.label is not None for decision in self.decisions.values()) + len(self.absent)
        return {"store": str(self._store.path), "saved": saved, "labels_per_class": dict(+self.counts)}

    def __str__(self) -> str:
        path = self._store.path
        return f"{path} holds {self.summary()['saved']:,} labels. Give it to any command as --labels {path}"

    @property
    def classes(self) -> list[str]:
        """In order of first use, so that a class keeps its key."""
        return list(dict.fromkeys([*self._order, *+self.counts]))

    def label(self, node: int) -> str | None:
        code = int(self.codes[node])
        return None if code == UNLABELLED else self.names[code]

    def origin(self, node: int) -> Origin | None:
        """How a node was first chosen; None if it is still open."""
        if decision := self.decisions.get(node):
            return decision.origin
        return None if self.is_open(node) else Origin(self._origins[node])

    def is_open(self, node: int) -> bool:
        return bool(self.codes[node] == UNLABELLED) and node not in self.decisions

    def was_given(self, node: int) -> bool:
        return bool(self._given_codes[node] != UNLABELLED)

    def labels(self) -> Labels:
        nodes = np.flatnonzero(self.codes != UNLABELLED)
        classes = sorted(+self.counts)
        recode = np.zeros(len(self.names), np.intp)
        recode[[self._code_of[name] for name in classes]] = range(len(classes))
        codes = recode[self.codes[nodes]]
        return Labels(nodes, codes, np.array(classes, object), origins=self._origins[nodes], name=self.target)

    def added(self) -> Array:
        """The nodes that were decided here and had no label before, in order of arrival."""
        nodes = np.fromiter((node for node in self._position.values() if node in self.decisions), np.intp)
        return np.compress(self._given_codes[nodes] == UNLABELLED, nodes)

    def catch_up(self) -> None:
        if (last := self._store.last_step()) == self.revision:
            return
        changes, self._order = self._store.changes(self.revision), list(self._given_classes)
        for (step,) in self._store.class_changes().values():
            self._follow_classes(step)
        self._locate(changes)
        for id_, decision in changes.items():
            if (node := self._position[id_]) >= 0:
                self._follow_node(node, decision)
            elif decision and decision.label is not None:
                self.absent[id_] = decision
            else:
                self.absent.pop(id_, None)
        self.revision = last

    def decide(self, node: int, decision: Decision, was: str | None, may_add_class: bool) -> int:
        """Record a label or a skip, unless the node's label is no longer ``was``."""
        with self._writing():
            name = None if decision.label is None else self._class_called(str(decision.label), may_add_class)
            if (present := self.label(node)) not in (was, name or was):
                now = "has no label" if present is None else f"is labelled “{present}”"
                raise ConflictError(
                    f"This node was changed in another tab, and now {now}. Nothing was saved."
                )
            self._position[decision.node] = node
            origin = self.origin(node)
            decision = decision._replace(label=name, origin=decision.origin if origin is None else origin)
            new = [ClassChange(name)] if name and name not in self._order else []
            return self._store.append("label" if name else "clear" if present else "skip", [decision], new)

    def rename(self, former: str, name: str) -> int:
        """Give a class another name. If a class has that name already, the two are merged."""
        with self._writing():
            former = self._class_called(former, may_add=False)
            name = self._class_called(name, may_add=True, other_than=former)
            nodes = np.flatnonzero(self.codes == self._code_of.get(former, len(self.names)))
            moved = [(str(self._network.ids[node]), Origin(self._origins[node])) for node in nodes]
            moved += [(id_, d.origin) for id_, d in self.absent.items() if d.label == former]
            decisions = [Decision(id_, name, origin, "rename") for id_, origin in moved]
            return self._store.append("rename", decisions, [ClassChange(name, former)])

    def undo(self, step: int) -> int | None:
        """Take a step back. Returns its node, unless it was a renaming."""
        with self._writing():
            changes = self._store.class_changes().get(step, [])
            node = next((node for node, d in reversed(self.decisions.items()) if d.step == step), None)
            renaming = any(change.former for change in changes)
            if node is None and not renaming:
                raise ConflictError("That has since been changed in another tab, so it was not undone.")
            self._store.append("undo", undoes=step)
            return None if renaming else node

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._store.writing():
            self.catch_up()
            yield
        self.catch_up()

    def _locate(self, ids: Iterable[str]) -> None:
        if new := [id_ for id_ in ids if id_ not in self._position]:
            self._position.update(zip(new, self._network.find(new).tolist(), strict=True))

    def _class_called(self, typed: str, may_add: bool, other_than: str | None = None) -> str:
        """The class that differs from ``typed`` at most in case and spacing, or else a new one."""
        classes = [name for name in self.classes if name != other_than]
        if typed in classes:
            return typed
        tidy = " ".join(typed.split())
        for name in classes:
            if " ".join(name.split()).casefold() == tidy.casefold():
                return name
        if not may_add:
            raise ConflictError(f"The class “{typed}” was renamed in another tab. Nothing was saved.")
        if not 0 < len(tidy) <= _LONGEST_CLASS_NAME:
            raise InputError(f"A class needs a name of 1 to {_LONGEST_CLASS_NAME} characters.")
        if len(classes) >= MAX_CLASSES:
            raise InputError(f"The limit is {MAX_CLASSES:,} classes. Merge some first.")
        return tidy

    def _follow_classes(self, step: ClassChange) -> None:
        name, former = step.name, step.former
        if name is None or name == former:
            return
        is_new = name not in self._order
        if former is not None and former in self._order:
            at = self._order.index(former)
            self._order[at : at + 1] = [name] if is_new else []
        elif is_new:
            self._order.append(name)

    def _follow_node(self, node: int, decision: Decision | None) -> None:
        if (before := self.label(node)) is not None:
            self.counts[before] -= 1
        self.decisions.pop(node, None)
        if decision:
            self.decisions[node] = decision
        if decision and isinstance(decision.label, str):
            if decision.label not in self._code_of:
                self._code_of[decision.label] = len(self.names)
                self.names.append(decision.label)
            self.codes[node], self._origins[node] = self._code_of[decision.label], decision.origin
        else:
            self.codes[node], self._origins[node] = self._given_codes[node], self._given_origins[node]
        if (after := self.label(node)) is not None:
            self.counts[after] += 1
