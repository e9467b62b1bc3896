"""What may serve as a class. Labels from files and from Python pass the same rules."""

import re
from collections.abc import Sequence

import numpy as np

from nodewise.compute.types import Array
from nodewise.data.spelling import Spellings, is_number
from nodewise.errors import InputError

MAX_CLASSES = 5000
ONE_LABEL = "A node takes one label: keep the main one, or make a yes/no column for each class."
_MOST_FRACTIONS = 20
_MANY_CODES = 100


def as_class_codes(
    codes: Array,
    spellings: Sequence[str],
    *,
    subject: str,
    as_classes: bool,
    insist: str,
    integers_are_codes: bool = True,
) -> tuple[Array, Array, list[str]]:
    """Merge slips of spelling, and refuse values that are no classes.

    Args:
        codes: each label's position in ``spellings``.
        spellings: the distinct labels, as text.
        subject: what a message calls these labels.
        as_classes: whether the user vouches that the values are classes, and that their case matters.
        insist: what the user types to vouch so.
        integers_are_codes: whether a hundred or more whole numbers are classes, and not a measurement.

    Returns:
        Each label's class, each class's position in ``spellings``, and notes on what was merged.
    """
    opening = f"{subject} has {len(spellings):,} different values ({', '.join(spellings[:3])}, ...)"
    if len(spellings) > MAX_CLASSES:
        raise InputError(
            f"{opening}; the limit is {MAX_CLASSES:,} classes. "
            "Is it an id or a measurement? Group the values first."
        )
    found = Spellings.of(spellings, np.bincount(codes, minlength=len(spellings)), keep_case=as_classes)
    if found.doubtful:
        raise InputError(
            f"{subject} has {', '.join(repr(spellings[at]) for at in found.doubtful[0])}, which differ only "
            f"in case. If they are one class, spell them alike. If they are not, pass {insist}."
        )
    kept, merged = np.unique(found.commonest, return_inverse=True)
    classes, anyway = [spellings[at] for at in kept], f"If these really are classes, pass {insist}."
    if not as_classes and _is_measurement(classes, integers_are_codes):
        raise InputError(
            f"{opening}, so it looks like a measurement. nodewise predicts classes: "
            f"cut it into a few ranges first. {anyway}"
        )
    if not as_classes and (joined := _joined_classes(classes)):
        raise InputError(f"{subject} has {joined!r}, which gives a node several labels. {ONE_LABEL} {anyway}")
    notes = [
        f"the label {spellings[first]!r} is also spelt {', '.join(repr(spellings[at]) for at in others)}; "
        "these are one class"
        for first, *others in found.groups
        if others
    ]
    return merged[codes], kept, notes[:10]


def _is_measurement(classes: list[str], integers_are_codes: bool) -> bool:
    numbers = [value for value in classes if is_number(value)]
    fractions = sum(not re.fullmatch(r"-?\d+(\.0)?", value) for value in numbers)
    return len(numbers) >= 0.95 * len(classes) and (
        fractions > _MOST_FRACTIONS or (len(classes) >= _MANY_CODES and not integers_are_codes)
    )


def _joined_classes(classes: list[str]) -> str | None:
    """A value such as ``a;b``, whose parts are classes themselves."""
    known = set(classes)
    for value in classes:
        parts = [part.strip() for part in re.split("[;|,]", value)]
        if len(parts) > 1 and known.issuperset(parts) and not is_number(value):
            return value
    return None
