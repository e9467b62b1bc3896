"""What column names say. These choices need a schema only, so they also serve partitioned data."""

import re
from collections.abc import Sequence

from nodewise.errors import InputError, did_you_mean

WEIGHT_NAMES = ("weight", "weights", "edgeweight", "wt", "combinedscore")
_END_PAIRS = [
    *[("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "tgt"), ("src", "trg")],
    *[("source", "destination"), ("source", "dest"), ("origin", "destination"), ("origin", "dest")],
    *[("sender", "receiver"), ("sender", "recipient"), ("citing", "cited"), ("follower", "followee")],
    *[("parent", "child"), ("ego", "alter"), ("head", "tail"), ("start", "end"), ("u", "v"), ("i", "j")],
]
_NODE_WORD = "(node|vertex|id|user|account|name)*"
_NUMBERED_END = re.compile(
    r"(id|node|nodeid|vertex|user|userid|protein|gene|actor|name|interactor|v|n|txid)[1a]"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|node|vertex|key)($|[\W_]))|[a-z](Id|ID)$|(?i:^(node|user)id$)")


def fold(name: str) -> str:
    """A name without case, spacing, punctuation or a type, as in ``~from`` and ``dist:int``."""
    return re.sub(r"[\W_]+", "", re.sub(r"(?<=.):\w+$", "", name).casefold())


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def is_unnamed(name: str) -> bool:
    """Whether a program made this name up for its row numbers."""
    return bool(re.fullmatch(r"unnamed\d*|index|indexlevel\d|", fold(name)))


def match_column(name: str, names: Sequence[str]) -> int | None:
    """The column that a user means: by name in any spelling, by number from 1, ``first`` or ``last``."""
    for spell in (str, str.casefold, fold):
        if spell(name) and (found := [at for at, other in enumerate(names) if spell(other) == spell(name)]):
            return found[0]
    places = {"first": 0, "last": len(names) - 1}
    place = int(name) - 1 if name.isdecimal() and len(name) < 9 else places.get(name.casefold(), -1)
    return place if 0 <= place < len(names) else None


def find_column(name: str, names: Sequence[str], origin: str, option: str) -> int:
    if (found := match_column(name, names)) is None:
        hint = did_you_mean(name, names) if names else "It has no such columns at all."
        raise InputError(f"{origin} has no column {name!r} ({option}). {hint}")
    return found


def named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The source and target columns, if their names tell."""
    folded = [fold(name) for name in names]
    for pair in _END_PAIRS:
        # `start` and `end` are often dates, and `i` and `j` anything: they count only in front.
        reach = folded[:3] if pair[0] in ("start", "u", "i", "head") else folded
        for pattern in ("{}", f"{_NODE_WORD}{{}}{_NODE_WORD}"):
            found = [
                [at for at, name in enumerate(reach) if re.fullmatch(pattern.format(end), name)]
                for end in pair
            ]
            if all(found) and (
                pair[0] != "start"
                or len(names) == 2
                or {found[0][0], found[1][0]} == {0, 1}
                or pattern != "{}"
            ):
                return found[0][0], found[1][0]
    for at, name in enumerate(folded):
        if _NUMBERED_END.fullmatch(name) and (other := name[:-1] + chr(ord(name[-1]) + 1)) in folded:
            return at, folded.index(other)
    return None


def weight_column(
    names: Sequence[str], chosen: str | None, origin: str, also: Sequence[str] = ()
) -> int | None:
    """The weight column: the chosen one, or one that is named as a weight."""
    if chosen is not None:
        return None if chosen.casefold() == "none" else find_column(chosen, names, origin, "--weight")
    folded = [fold(name) for name in names]
    return next((folded.index(name) for name in (*WEIGHT_NAMES, *also) if name in folded), None)
