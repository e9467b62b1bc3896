"""What column names say. These choices need a schema only, so they also serve partitioned data."""

import functools
import re
from collections.abc import Sequence

from nodewise.errors import MissingColumnError, did_you_mean, option

WEIGHT_NAMES = ("weight", "weights", "edgeweight", "wt", "combinedscore")
_END_PAIRS = [
    *[("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "tgt"), ("src", "trg")],
    *[("source", "destination"), ("source", "dest"), ("origin", "destination"), ("origin", "dest")],
    *[("sender", "receiver"), ("sender", "recipient"), ("citing", "cited"), ("follower", "followee")],
    *[("parent", "child"), ("ego", "alter"), ("subject", "object"), ("subj", "obj")],
]
_VAGUE_END_PAIRS = [("head", "tail"), ("start", "end"), ("u", "v"), ("i", "j")]
"""These count only as the first two columns: further on, `start` and `end` are likely to be dates."""
_TRIPLE_END_PAIRS = [("head", "tail"), ("h", "t"), ("s", "o")]
"""These count beside a column of relations."""
_RELATION = re.compile(r"(relation(ship)?|rel|predicate|pred|verb|interaction)(id|type|name|label)?")
_NEO4J_END = re.compile(r"(?i):(?P<end>START|END)_ID(\(.*\))?$")
_NODE_WORD = "(node|vertex|id|user|account|name|entity)*"
_NUMBERED_END = re.compile(
    r"(id|node|nodeid|vertex|user|userid|protein|gene|actor|name|interactor|v|n|txid)[1a]"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|node|vertex|key)($|[\W_]))|[a-z](Id|ID)$|(?i:^(node|user)id$)")


@functools.lru_cache(2**14)
def fold(name: str) -> str:
    """A name without case, spacing, punctuation or a type, as in ``~from`` and ``dist:int``."""
    return re.sub(r"[\W_]+", "", re.sub(r"(?<=.):\w+$", "", name).casefold())


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def is_relation_name(name: str) -> bool:
    """Whether this is what triples call their middle column."""
    return bool(_RELATION.fullmatch(fold(name)))


def id_space(name: str) -> str | None:
    """The kind of node in a Neo4j header such as ``:START_ID(Person)``."""
    found = re.search(r"(?i):(?:START_|END_)?ID\((.+)\)$", name)
    return found[1] if found else None


def is_unnamed(name: str) -> bool:
    """Whether a program made this name up for its row numbers."""
    return bool(re.fullmatch(r"unnamed\d*|index|indexlevel\d|", fold(name)))


def is_place(name: str) -> bool:
    """Whether this may give a column by its place instead of its name."""
    return name.isdecimal() or name.casefold() in ("first", "last")


def match_column(name: str, names: Sequence[str]) -> int | None:
    """The column that a user means: by name in any spelling, by number from 1, ``first`` or ``last``."""
    for spell in (str, str.casefold, fold):
        if spell(name) and (found := [at for at, other in enumerate(names) if spell(other) == spell(name)]):
            return found[0]
    places = {"first": 0, "last": len(names) - 1}
    place = int(name) - 1 if name.isdecimal() and len(name) < 9 else places.get(name.casefold(), -1)
    return place if 0 <= place < len(names) else None


def find_column(name: str, names: Sequence[str], origin: str, keyword: str) -> int:
    if (found := match_column(name, names)) is None:
        hint = did_you_mean(name, names) if names else "It has no such columns at all."
        raise MissingColumnError(
            f"{origin} has no column {name!r} ({option(keyword)}). {hint}", keyword, name
        )
    return found


def named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The source and target columns, if their names tell."""
    marked = {found["end"].lower(): at for at, name in enumerate(names) if (found := _NEO4J_END.search(name))}
    if len(marked) == 2:
        return marked["start"], marked["end"]
    folded = [fold(name) for name in names]
    triples = any(is_relation_name(name) or name in ("r", "p") for name in folded)
    certain = _END_PAIRS + (_TRIPLE_END_PAIRS if triples else [])
    for pair in certain + _VAGUE_END_PAIRS:
        for around in ("", _NODE_WORD):
            source, target = (
                next(
                    (at for at, name in enumerate(folded) if re.fullmatch(around + end + around, name)), None
                )
                for end in pair
            )
            if (
                source is not None
                and target is not None
                and (pair in certain or {source, target} == {0, 1} or folded[source] != pair[0])
            ):
                return source, target
    for at, name in enumerate(folded):
        if _NUMBERED_END.fullmatch(name) and (other := name[:-1] + chr(ord(name[-1]) + 1)) in folded:
            return at, folded.index(other)
    return None


def weight_column(
    names: Sequence[str], chosen: str | None, origin: str, also: Sequence[str] = ()
) -> int | None:
    """The weight column: the chosen one, or one that is named as a weight."""
    if chosen is not None:
        return None if chosen.casefold() == "none" else find_column(chosen, names, origin, "weight")
    folded = [fold(name) for name in names]
    return next((folded.index(name) for name in (*WEIGHT_NAMES, *also) if name in folded), None)
