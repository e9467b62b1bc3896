"""Labels as users hold them: a dict from id to value."""

from collections.abc import Hashable, Iterable, Mapping
from enum import IntEnum
from typing import Any


class Origin(IntEnum):
    """How a labelled node was chosen, which decides what an accuracy estimate may rest on."""

    GIVEN = 0
    """It came with the data, and is taken to be representative."""
    SUGGESTED = 1
    """A strategy or a person picked it, so it is not representative."""
    CHECK = 2
    """It was drawn uniformly at random."""


class GivenLabels(dict[Any, Any]):
    """A dict from id to class that also knows its column's name and where each label came from.

    Args:
        labels: each labelled id's class.
        origins: how the nodes were chosen, where they did not come with the data.
        name: what the labels say, such as ``"segment"``.
        as_classes: take every value as a class, even if the values look like a measurement or differ
            only in case.
    """

    def __init__(
        self,
        labels: Mapping[Any, Any] | Iterable[tuple[Any, Any]] = (),
        origins: Mapping[Hashable, Origin] | None = None,
        name: str = "label",
        *,
        as_classes: bool = False,
    ) -> None:
        super().__init__(labels)
        self.origins = dict(origins or {})
        self.name = name
        self.as_classes = as_classes

    def copy(self) -> "GivenLabels":
        return GivenLabels(self, self.origins, self.name, as_classes=self.as_classes)
