"""What a person may do. Each step is checked against the present labels, and written whole or not at all."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nodewise.data import Origin
from nodewise.data.targets.class_rules import MAX_CLASSES
from nodewise.errors import InputError, option
from nodewise.io.store import BY_RENAMING, Action, ClassChange, Decision, Value
from nodewise.labelling.record.catalogue import Catalogue
from nodewise.labelling.record.ledger import ConflictError, Ledger, UnusualError
from nodewise.labelling.record.values import classes_in, respelt, typed_number

_LONGEST_NAME = 200
_FEWEST_FOR_A_RANGE = 8


def decide(ledger: Ledger, node: int, decision: Decision, answer: Any, was: Any, sure: bool) -> int:
    """Record a label or a skip.

    Args:
        ledger: the present labels.
        node: the node's position.
        decision: how the node was chosen.
        answer: a class, a list of tags, a number or its text; or None.
        was: the label that the person saw. If the node has another by now, nothing is written.
        sure: whether the person has confirmed a new class, or an unusual number.
    """
    with ledger.writing():
        label = None if answer is None else _understood(ledger, answer, sure)
        present, seen = ledger.label(node), tuple(was) if isinstance(was, list) else was
        if present != seen and (label is None or present != label):
            shown = ", ".join(present) or "no tags" if isinstance(present, tuple) else present
            now = "has no label" if present is None else f"is labelled “{shown}”"
            raise ConflictError(f"This node was changed in another tab, and now {now}. Nothing was saved.")
        origin = ledger.origin(node)
        decision = decision._replace(label=label, origin=decision.origin if origin is None else origin)
        new = [ClassChange(name) for name in classes_in(label) if name not in ledger.catalogue]
        _require_room(ledger.catalogue, len(new))
        action: Action = "label" if label is not None else "skip" if present is None else "clear"
        return ledger.store.append(action, [decision], new)


def edit_classes(ledger: Ledger, edits: Sequence[ClassChange], edition: int) -> int:
    """Make, rename, merge and delete classes or tags at once, if the list is still of that ``edition``."""
    with ledger.writing():
        catalogue = ledger.catalogue
        if edition != catalogue.edition:
            raise ConflictError("The list was changed in another tab. Nothing was saved: check it again.")
        formers = [edit.former for edit in edits if edit.former is not None]
        known = len(set(formers) & set(catalogue.names)) == len(formers)
        if not edits or not known or ledger.store.kind == "numbers":
            raise InputError("Give each change once, for a class that exists.")
        changes = _with_settled_names(edits, [name for name in catalogue.names if name not in formers])
        in_use = {*+ledger.counts, *(name for d in ledger.absent.values() for name in classes_in(d.label))}
        if kept := [change.former for change in changes if change.name is None and change.former in in_use]:
            raise ConflictError(f"“{kept[0]}” has labels, so it cannot be deleted. Merge it into another.")
        _require_room(catalogue, sum(change.former is None for change in changes))
        renamed = {former: name for name, former, *_ in changes if name and former and name != former}
        is_renaming = len(changes) == len(renamed) == 1
        return ledger.store.append("rename" if is_renaming else "classes", _moved(ledger, renamed), changes)


def put_in_order(ledger: Ledger, order: Sequence[str]) -> None:
    """Make the classes the steps of a scale. It must hold every class that has a label."""
    with ledger.writing():
        catalogue = ledger.catalogue
        names = [_now_called(ledger, name) or _tidy(name) for name in order]
        lacking = sorted((+ledger.counts).keys() - names)
        if lacking or len(Catalogue(names, ())) < len(names):
            cause = f"lacks {lacking[0]!r}" if lacking else "names a class twice"
            raise InputError(f"{option('order')} {cause}. Give every class once, the lowest first.")
        if not catalogue.ordered or names != catalogue.names:
            changes = [
                ClassChange(name, name if name in catalogue else None, place=place)
                for place, name in enumerate(names, 1)
            ]
            ledger.store.append("classes", changes=changes)


def describe(ledger: Ledger, phrases: Mapping[Any, str]) -> None:
    """List classes or tags, each with what it means. Edits made since an earlier listing stand."""
    with ledger.writing():
        catalogue = ledger.catalogue
        known = {entry.name: entry.phrase for entry in catalogue}
        changes = []
        for listed, phrase in phrases.items():
            name = _now_called(ledger, str(listed))
            if name is not None and name not in known:
                changes.append(ClassChange(name, None, phrase))
            elif (
                name
                and catalogue.find(str(listed))
                and (known[name] is None or phrase not in ("", known[name]))
            ):
                changes.append(ClassChange(name, name, phrase))
        new = [str(change.name).casefold() for change in changes if change.former is None]
        if len(Catalogue(new, ())) < len(new):
            raise InputError(f"{option('classes')} names a class twice. Give every class once.")
        _require_room(catalogue, len(new))
        if changes:
            ledger.store.append("classes", changes=changes)


def undo(ledger: Ledger, step: int) -> int | None:
    """Take a step back, unless a later one builds on it. Returns its node, if it was about one."""
    with ledger.writing():
        decided = (n for n, d in ledger.decisions.items() if d.step == step and d.chosen_by != BY_RENAMING)
        node = next(decided, None)
        later = [change for at, each in ledger.class_changes.items() if at > step for change in each]
        if node is not None:
            is_free = ledger.id_of(node) not in ledger.store.decided_after(step)
        else:
            names = {name for change in ledger.class_changes.get(step, []) for name in change[:2] if name}
            used = {name for label in ledger.store.decided_after(step).values() for name in classes_in(label)}
            touched = {name for change in later for name in change[:2]}
            is_free = ledger.store.action_of(step) in ("rename", "classes") and not names & (used | touched)
        if is_free:
            ledger.store.append("undo", undoes=step)
            is_free = not {change.former for change in later} & _restored_classes(ledger)
        if not is_free:
            raise ConflictError("Another tab has since built on that, so it was not undone.")
        return node


def _now_called(ledger: Ledger, listed: str) -> str | None:
    """A class of the command line, which may since have been renamed, or deleted: then None."""
    name: str | None = _tidy(listed)
    for changes in () if ledger.catalogue.find(listed) else ledger.class_changes.values():
        name = next((change.name for change in changes if name and change.former == name), name)
    return name and (ledger.catalogue.find(name) or name)


def _restored_classes(ledger: Ledger) -> set[str]:
    """Those of the labels that an undoing, not yet committed, brings back."""
    restored = set()
    for id_, decision in ledger.store.changes(ledger.revision).items():
        label, node = decision.label if decision else None, ledger.node_of(id_)
        restored |= set(classes_in(ledger.given_label(node) if label is None and node >= 0 else label))
    return restored


def _understood(ledger: Ledger, answer: Any, sure: bool) -> Value:
    def class_called(typed: str) -> str:
        if (name := ledger.catalogue.find(typed)) is None and not sure:
            raise ConflictError(f"“{typed}” was renamed or deleted in another tab. Nothing was saved.")
        return name or _tidy(typed)

    match ledger.store.kind, answer:
        case "classes", str():
            return class_called(answer)
        case "tags", list() if all(isinstance(tag, str) for tag in answer):
            tags = tuple(map(class_called, answer))
            return respelt(tags, Catalogue(tags, ()).spelling)
        case "numbers", str() | int() | float():
            number = typed_number(str(answer))
            if not sure:
                _require_usual(ledger, number)
            return number
    raise InputError(f"That is no label for a store of {ledger.store.kind}.")


def _require_usual(ledger: Ledger, number: float) -> None:
    """A lost decimal point, or two answers run together, would outweigh many good labels."""
    if ledger.labelled >= _FEWEST_FOR_A_RANGE and ledger.labels_differ():
        low, high = (numbers := ledger.numbers()).min(), numbers.max()
        if max(low - number, number - high) > high - low:
            raise UnusualError(f"{number:.12g} is far from the labels so far: {low:.12g} to {high:.12g}.")


def _with_settled_names(edits: Sequence[ClassChange], unchanged: list[str]) -> list[ClassChange]:
    """A name that differs from another only in case or spacing is that one."""
    changes: list[ClassChange] = []
    for edit in edits:
        if edit.name is not None:
            others = Catalogue([*unchanged, *(change.name for change in changes if change.name)], ())
            edit = edit._replace(name=others.find(edit.name) or _tidy(edit.name))
        changes.append(edit)
    return changes


def _moved(ledger: Ledger, renamed: dict[str, str]) -> list[Decision]:
    """Every label that a renaming changes, so that the store alone gives the new names."""
    codes = [code for code, value in enumerate(ledger.values) if renamed.keys() & classes_in(value)]
    nodes = np.flatnonzero(np.isin(ledger.codes, codes)).tolist()
    held = [(ledger.id_of(node), ledger.label(node), ledger.origin(node)) for node in nodes]
    held += [(id_, d.label, d.origin) for id_, d in ledger.absent.items()]
    return [
        Decision(
            id_, respelt(label, lambda name: renamed.get(name, name)), origin or Origin.GIVEN, BY_RENAMING
        )
        for id_, label, origin in held
        if label is not None and renamed.keys() & classes_in(label)
    ]


def _tidy(typed: str) -> str:
    if not 0 < len(name := " ".join(typed.split())) <= _LONGEST_NAME:
        raise InputError(f"A class or tag needs a name of 1 to {_LONGEST_NAME} characters.")
    return name


def _require_room(catalogue: Catalogue, new: int) -> None:
    if new and catalogue.ordered:
        raise InputError("The classes are a scale. To add a step, start again with it in --order.")
    if new and len(catalogue) + new > MAX_CLASSES:
        raise InputError(f"The limit is {MAX_CLASSES:,} classes or tags. Merge some first.")
