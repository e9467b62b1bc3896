"""Labels as users hold them: a dict from id to value."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any

from nodewise.errors import InputError

POSITIVE = "positive"
"""The class of the nodes in a plain list of ids."""


class Origin(IntEnum):
    """How a labelled node was chosen, which decides what an accuracy estimate may rest on."""

    GIVEN = 0
    """It came with the data, and is taken to be representative."""
    SUGGESTED = 1
    """A strategy or a person picked it, so it is not representative."""
    CHECK = 2
    """It was drawn uniformly at random."""


class GivenLabels(dict[Any, Any]):
    """A dict from id to label that also knows its column's name and where each label came from.

    Args:
        labels: each labelled id's class, list of tags or number.
        origins: how the nodes were chosen, where they did not come with the data.
        name: what the labels say, such as ``"segment"``.
        as_classes: take every value as a class, even if the values look like a measurement or differ
            only in case.
        only_positives: the labels all have one class, and the other nodes are to be ranked by it.
        as_numbers: take the values as amounts, even if they look like classes.
    """

    def __init__(
        self,
        labels: Mapping[Any, Any] | Iterable[tuple[Any, Any]] = (),
        origins: Mapping[Hashable, Origin] | None = None,
        name: str = "label",
        *,
        as_classes: bool = False,
        only_positives: bool = False,
        as_numbers: bool = False,
    ) -> None:
        super().__init__(labels)
        self.origins = dict(origins or {})
        self.name = name
        self.as_classes = as_classes
        self.only_positives = only_positives
        self.as_numbers = as_numbers

    def copy(self) -> "GivenLabels":
        return GivenLabels(self, **vars(self))


def note_on_unknown_ids(unknown: Sequence[Any], count: int, known: Sequence[Any], place: str = "") -> str:
    """A few labelled ids that the network lacks are skipped with this note. Most of them are an error.

    Args:
        unknown: the distinct labelled ids that the network lacks.
        count: the number of distinct labelled ids, with those.
        known: some of the network's ids.
        place: where the unknown ids stand, for the error.
    """
    lacking = f"{len(unknown):,} of {count:,} labelled ids"
    if len(unknown) > count / 2:
        raise InputError(
            f"{place}{': ' * bool(place)}{lacking} are not in the network ({_some(unknown)}). "
            f"Its ids look like {_some(known)}. "
            "Write the ids the same way in both (a spreadsheet drops leading zeros and rounds long numbers)."
        )
    return f"skipped {lacking}, which the network lacks ({_some(unknown)})"


def _some(ids: Sequence[Any]) -> str:
    return ", ".join(repr(str(node)[:40]) for node in ids[:3]) + ", ..." * (len(ids) > 3)
