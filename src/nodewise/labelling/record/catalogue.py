"""The classes or tags that exist, with or without a label, and the key of each."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from nodewise.data.spelling import plain_spelling
from nodewise.io.store import ClassChange

_LONGEST_KEY = 6


class Entry(NamedTuple):
    name: str
    number: int
    """It stays the same whatever becomes of other classes."""
    phrase: str | None = None
    """What it means. Empty if it was listed by its name alone, and None if it was not listed."""


class Catalogue:
    """Names that ``classify`` would always take for one, such as 1 and 1.0, are one class here too.

    Args:
        given: the classes that came with the data.
        steps: the store's changes, step by step.
        in_use: the classes of present labels, which exist even if the step that made them was undone.
    """

    def __init__(
        self, given: Iterable[str], steps: Iterable[Sequence[ClassChange]], in_use: Iterable[str] = ()
    ) -> None:
        self._entries: dict[str, Entry] = {}
        self._taken: set[int] = set()
        self.ordered = False
        for changes in ([*map(ClassChange, given)], *steps, [*map(ClassChange, in_use)]):
            self._follow(changes)

    def __contains__(self, name: str) -> bool:
        return plain_spelling(name) in self._entries

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(sorted(self._entries.values(), key=lambda entry: entry.number))

    @cached_property
    def names(self) -> list[str]:
        return [entry.name for entry in self]

    @cached_property
    def phrases(self) -> dict[str, str]:
        """Of every class, if any was listed."""
        is_listed = any(entry.phrase is not None for entry in self)
        return {entry.name: entry.phrase or "" for entry in self} if is_listed else {}

    @cached_property
    def edition(self) -> int:
        """Differs whenever the list does."""
        return zlib.crc32(repr(self.names).encode())

    @cached_property
    def keys(self) -> dict[str, str]:
        """What to press for each class: its name if that is a whole number, or else its number."""
        keys = {
            entry.name: plain
            for plain, entry in self._entries.items()
            if plain.isascii() and plain.isdigit() and len(plain) <= _LONGEST_KEY
        }
        named = {int(key) for key in keys.values()}
        spare = (number for number in count(1) if number not in named and number not in self._taken)
        return {
            name: keys.get(name) or str(next(spare) if number in named else number)
            for name, number, _ in self
        }

    def spelling(self, name: str) -> str:
        """The class's own, if there is such a class."""
        entry = self._entries.get(plain_spelling(name))
        return name if entry is None else entry.name

    def find(self, typed: str) -> str | None:
        """The class that a person means, in whatever case they typed it."""
        if typed in self:
            return self.spelling(typed)
        wanted = plain_spelling(typed).casefold()
        return next((entry.name for key, entry in self._entries.items() if key.casefold() == wanted), None)

    def _follow(self, changes: Sequence[ClassChange]) -> None:
        """One step's changes happen at once, so that two classes can swap names."""
        entries = self._entries
        left = {c.former: entries.pop(plain_spelling(c.former), None) for c in changes if c.former}
        if any(change.place for change in changes):
            self.ordered = True
            entries.clear()
        self._taken = {entry.number for entry in entries.values()} if left or self.ordered else self._taken
        free = (number for number in count(1) if number not in self._taken)
        for name, former, phrase, place in sorted(changes, key=lambda c: not left.get(c.former or "")):
            if name is None:
                continue
            key, before = plain_spelling(name), left.get(former or "")
            entry = entries.get(key) or (before._replace(name=name) if before else Entry(name, next(free)))
            entries[key] = Entry(
                entry.name, place or entry.number, entry.phrase if phrase is None else phrase
            )
            self._taken.add(entries[key].number)
