"""Notes on the parts of a table, as notes on the whole."""

import re
from collections.abc import Iterable

from nodewise.io.tables.cells import counted

_COUNT = re.compile(r"(?<![^ ])(\d[\d,]*) ((?:repeated )?(?:row|edge|self-loop|node|id|cell))s?\b")


def added_up(notes: Iterable[str]) -> list[str]:
    """Notes that differ only in their count and their examples become one, with the first's examples."""
    firsts: dict[tuple[str, ...], re.Match[str] | str] = {}
    totals: dict[tuple[str, ...], int] = {}
    for note in notes:
        found = _COUNT.search(note)
        key = (note[: found.start()], found[2], note[found.end() :].partition("(")[0]) if found else (note,)
        firsts.setdefault(key, found or note)
        totals[key] = totals.get(key, 0) + (int(found[1].replace(",", "")) if found else 0)
    return [
        first
        if isinstance(first, str)
        else key[0] + counted(totals[key], key[1]) + first.string[first.end() :]
        for key, first in firsts.items()
    ]
