"""What the classes mean, in words."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from nodewise.compute.types import Array
from nodewise.data.targets.class_rules import MAX_CLASSES
from nodewise.errors import InputError, option

Classes: TypeAlias = "Mapping[Any, str | None] | pd.Series[Any] | Iterable[Any]"
"""Names, or a phrase for each name."""
_WORD_BREAK = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W\d_]{2}|[\u2e80-\ud7af]")
_NO_TOPIC = re.compile(r"(?i)yes|no|true|false|others?|none|unknown|misc|no[tn][ -].*")
"""A sentence model takes "not spam" to be much like spam."""


def described(classes: Classes) -> dict[Any, str]:
    """Each class with its phrase, which is empty where the name is all that was given."""
    pairs = classes.items() if isinstance(classes, Mapping | pd.Series) else ((c, None) for c in classes)
    found: dict[Any, str] = {}
    spelt = set()
    for name, phrase in pairs:
        if not pd.api.types.is_scalar(name) or pd.isna(name) or not str(name).strip():
            raise InputError(f"{option('classes')} has {name!r}, which is no name for a class.")
        if not (isinstance(phrase, str) or (pd.api.types.is_scalar(phrase) and pd.isna(phrase))):
            raise InputError(f"{option('classes')} describes {name!r} with {phrase!r}. Give one phrase.")
        if str(name) in spelt:
            raise InputError(f"{option('classes')} names {name!r} twice. Give every class once.")
        spelt.add(str(name))
        found[name] = phrase.strip() if isinstance(phrase, str) else ""
    if not 2 <= len(found) <= MAX_CLASSES:
        raise InputError(
            f"{option('classes')} takes from 2 to {MAX_CLASSES:,} classes, and has {len(found):,}."
        )
    return found


def phrases_of(classes: Array, given: tuple[str, ...]) -> tuple[str, ...]:
    """What a text model is to read for each class. It is empty for a name such as 3, B or "other"."""
    names = (_WORD_BREAK.sub(" ", str(name)).strip() for name in classes)
    telling = (name if _WORD.search(name) and not _NO_TOPIC.fullmatch(name) else "" for name in names)
    return tuple(phrase or name for phrase, name in zip(given or ("",) * len(classes), telling, strict=True))
