"""What the names of an edge list's two ends say about the kinds of thing that they hold."""

import re
from enum import Enum, auto

from nodewise.io.tables.names import fold, id_space, named_ends

_FAMILIES = [
    "user customer client member person people employee student patient author actor player viewer reader "
    "shopper visitor voter donor reviewer subscriber researcher inventor director",
    "product item sku movie film book paper article song track album game post video page document doc "
    "course recipe patent app repo project ad",
    "company firm store shop merchant business school hospital club team group organisation organization "
    "board venue restaurant",
    "order transaction invoice claim event session",
    "device card ip phone address",
    "tag category genre keyword topic term word skill",
    "gene protein",
    "drug compound",
    "disease phenotype",
]
"""Nouns of two families never name the same thing. Those of one may, as customer and user do."""
_FAMILY_OF = {noun: at for at, family in enumerate(_FAMILIES) for noun in family.split()}
_ROLE = re.compile(
    r"(from|to|source|target|src|dst|orig|dest|other|related|similar|linked|next|prev|previous|left|right|first"
    r"|second|friend|follow\w*|neighbou?r|contact|partner|peer|spouse|co(author|worker)|colleague|parent|child"
    r"|manager|boss|supervisor|mentor|referr\w+|pay(er|ee)|call(er|ee)|cit(ing|ed)|winner|loser|whom?|reply"
    r"|sender|receiver|recipient|trust(or|ee)|predator|prey|head|tail|subject|object)s?"
)
_FILLER = re.compile(r"ids?|key|no|nr|num|number|code|name|node|vertex|column|unnamed|idx|index|.")


class Ends(Enum):
    ONE_KIND = auto()
    TWO_KINDS = auto()
    UNCLEAR = auto()


def judge_ends(source: str, target: str) -> Ends:
    if id_space(source) != id_space(target):
        return Ends.TWO_KINDS
    nouns = kind_of(source), kind_of(target)
    if len({_FAMILY_OF.get(noun) for noun in nouns} - {None}) == 2:
        return Ends.TWO_KINDS
    if nouns[0] == nouns[1] or named_ends([source, target]) or has_role(source) or has_role(target):
        return Ends.ONE_KIND
    return Ends.UNCLEAR


def kind_of(name: str) -> str:
    """The noun in a name, such as product in ``ProductID`` and ``products``; empty if there is none."""
    if space := id_space(name):
        return fold(space)
    words = _words(name)
    noun = words[-1] if words else ""
    plain = (noun, noun.removesuffix("id"), noun.removesuffix("s"))
    return next((word for word in plain if word in _FAMILY_OF), noun)


def names_nodes(name: str) -> bool:
    """Whether a column of this name is likely to point at things, and not to describe one."""
    return has_role(name) or kind_of(name) in _FAMILY_OF


def has_role(name: str) -> bool:
    return any(_ROLE.fullmatch(word.removesuffix("id")) for word in _words(name))


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return [word for word in re.findall(r"[^\W\d_]+", spaced) if not _FILLER.fullmatch(word)]
