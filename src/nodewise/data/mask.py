"""The parts of a network's encoded features that are not to be used."""

from typing import NamedTuple


class Redraw(NamedTuple):
    """A range of one numeric column, whose values give way to ordinary ones."""

    column: int
    low: float
    high: float
    ordinary: tuple[float, ...]


class Mask(NamedTuple):
    """Positions are those among the encoded numbers and terms."""

    numbers: tuple[int, ...] = ()
    terms: tuple[int, ...] = ()
    ranges: tuple[Redraw, ...] = ()

    def __bool__(self) -> bool:
        return any(self)
