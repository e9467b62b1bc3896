"""Whether labels are classes, tags or numbers. Those from files and from Python pass the same rules."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data.arrow import mask_of
from nodewise.data.codes import Named, named_as, shaped_as_codes
from nodewise.data.columns import LISTS
from nodewise.data.spelling import Spellings
from nodewise.data.values import Context, has_leading_zeros, numbers_in, required_numbers, without_gaps
from nodewise.errors import InputError, is_at_terminal, option

MAX_CLASSES = 5000
_FEW_VALUES = 12
"""So many whole numbers serve as classes or as numbers, whichever is asked for."""
_FEW_FRACTIONS = 20
_SAMPLED = 100_000
_BRACKETED = re.compile(r"\[.*\]|\{.*\}", re.DOTALL)
_INTERVAL = re.compile(r"\[[-+\d. ]+,[-+\d. ]+\]")
_ITEM = re.compile(r"""("(?:[^"\\]|\\.)*")|'((?:[^'\\]|\\.)*)'|(\d+(?=[\d\s]*$)|[^,\s][^,]*)""")


class MeasurementError(InputError):
    """Classes were asked for, and the labels are amounts."""


def as_class_codes(
    codes: Array, spellings: Sequence[str], *, name: str, subject: str, as_classes: bool, insist: str
) -> tuple[Array, Array, list[str]]:
    """Merge slips of spelling, and refuse values that are no classes.

    Args:
        codes: each label's position in ``spellings``.
        spellings: the distinct labels, as text.
        name: the labels' column.
        subject: what a message calls these labels.
        as_classes: whether the user vouches that the values are classes, and that their case matters.
        insist: what a Python caller types to vouch so.

    Returns:
        Each label's class, each class's position in ``spellings``, and notes on what was merged.
    """
    insist = option("as_classes", True) if is_at_terminal() else insist
    first = ", ".join(text.removesuffix(".0") for text in spellings[:3])
    opening = f"{subject} has {len(spellings):,} different values ({first}, ...)"
    anyway = f"If these really are classes, pass {insist}."
    if not as_classes and is_measurement(spellings, np.bincount(codes, minlength=len(spellings)), name):
        regress = "nodewise regress" if is_at_terminal() else "nodewise.regress"
        raise MeasurementError(
            f"{opening}, so it looks like a measurement. To predict a number, use {regress}. {anyway}"
        )
    if not as_classes and split_tags(spellings) is not None:
        raise InputError(f"{opening}, which give a node several labels, but one is needed here. {anyway}")
    if len(spellings) > MAX_CLASSES:
        raise InputError(
            f"{opening}; the limit is {MAX_CLASSES:,} classes. Is it an id? Group the values first."
        )
    return merge_spellings(codes, spellings, subject=subject, keep_case=as_classes, insist=insist)


def merge_spellings(
    codes: Array, spellings: Sequence[str], *, subject: str, keep_case: bool, insist: str
) -> tuple[Array, Array, list[str]]:
    """The part of ``as_class_codes`` that also serves tags, with the same arguments and results."""
    found = Spellings.of(spellings, np.bincount(codes, minlength=len(spellings)), keep_case)
    if found.doubtful:
        raise InputError(
            f"{subject} has {', '.join(repr(spellings[at]) for at in found.doubtful[0])}, which differ only "
            f"in case. If they are one class, spell them alike. If they are not, pass {insist}."
        )
    kept, merged = np.unique(found.commonest, return_inverse=True)
    notes = [
        f"the label {spellings[first]!r} is also spelt {', '.join(repr(spellings[at]) for at in others)}; "
        "these are one class"
        for first, *others in found.groups
        if others
    ]
    return merged[codes], kept, notes[:10]


def is_measurement(spellings: Sequence[str], counts: Array, name: str) -> bool:
    """Whether labels are amounts, or too like them to be taken for classes unasked.

    Args:
        spellings: the distinct labels, as text.
        counts: how many nodes have each.
        name: the labels' column.
    """
    text = without_gaps(pa.array(spellings, pa.string()))
    numbers = numbers_in(text, Context.alone(name))
    numeric = np.isfinite(numbers)
    if has_leading_zeros(text) or counts[numeric].sum() <= 0.7 * counts[mask_of(pc.is_valid(text))].sum():
        return False
    values, places = np.unique(numbers[numeric], return_inverse=True)
    counts, named = np.bincount(places, counts[numeric]), named_as(name)
    fractions = int((values != values.round()).sum())
    if fractions > _FEW_FRACTIONS:
        return True
    if named in (Named.CODE, Named.CLASS):
        return False
    seldom_repeat = len(values) >= 5 and len(values) > counts.sum() / 2
    if named == Named.QUANTITY:
        return len(values) > _FEW_VALUES or seldom_repeat
    if fractions:
        return len(values) > _FEW_FRACTIONS or seldom_repeat
    if len(values) <= _FEW_VALUES:
        return False
    return not (_number_classes(values, counts) or shaped_as_codes(values, int(counts.sum()), 3))


def _number_classes(values: Array, counts: Array) -> bool:
    """Whether whole numbers are like those that a program gives to classes: from 0 or 1, without a shape."""
    span = values[-1] - values[0] + 1
    # A small sample of the classes lacks some, perhaps the first few.
    gap = span / len(values) if counts.sum() < 3 * len(values) else 1
    if not -1 <= values[0] <= 3 * gap or values[-1] > MAX_CLASSES or np.median(values) < values[-1] / 4:
        return False
    every = np.bincount((values - values[0]).astype(np.intp), counts)
    if len(values) <= 30 or every.min() == every.max():
        return True
    # Ages from 0 rise and fall smoothly. Communities are numbered at random, or by size.
    ranks = pd.Series(every).rank().to_numpy() - (len(every) + 1) / 2
    smooth = ranks[1:] @ ranks[:-1] > 0.6 * (ranks @ ranks)
    tenths = [np.median(part) for part in np.array_split(every, 10)]
    return not (smooth and max(tenths[0], tenths[-1]) < max(tenths) / 2)


def look_like_class_codes(numbers: Array, name: str) -> bool:
    """Whether numbers name classes, so that an answer between two of them would mean nothing.

    Args:
        numbers: one for each label. NaN is passed over.
        name: the labels' column.
    """
    numbers = numbers[np.isfinite(numbers)]
    values, named = np.unique(numbers), named_as(name)
    if len(values) == 2:
        # Two labels always have two values.
        return len(numbers) >= 5 or values.tolist() == [0, 1]
    if len(values) < 2 or (values != values.round()).any():
        return False
    return named == Named.CODE or (named == Named.CLASS and len(values) <= max(_FEW_VALUES, len(numbers) / 2))


def kind_of_words(values: Iterable[Any]) -> str | None:
    """What to call labels of which most are no numbers, with examples. A stray word among numbers is None."""
    some = list(islice(values, _SAMPLED))
    if any(isinstance(value, LISTS) for value in some):
        return "tags"
    text = without_gaps(
        pa.array([value for value in some if isinstance(value, str)], pa.string())
    ).drop_null()
    words = text.filter(np.isnan(numbers_in(text, Context.alone("")))).to_pylist()
    if len(words) <= (len(text) + sum(isinstance(value, Number) and value == value for value in some)) / 2:
        return None
    classes = list(dict.fromkeys(words))
    # Words that seldom recur, such as dates or amounts with a unit, are no classes either.
    return None if len(classes) > max(_FEW_VALUES, len(words) / 2) else f"classes ({', '.join(classes[:3])})"


def as_floats(values: Iterable[Any], ids: Sequence[Any] | Array, name: str) -> Array:
    """Labels as numbers, in any spelling that a file may have. None, NA and the like are NaN.

    Args:
        values: numbers, truth values, or text such as ``"1,5"``, ``"$12"`` and ``"5%"``.
        ids: each value's node, for a message about one that is no finite number.
        name: the labels' column.
    """
    given = pd.Series(list(values), dtype=object)
    plain = np.array([isinstance(value, int | float | np.number | np.bool_) for value in given], bool)
    numbers = np.full(len(given), np.nan)
    numbers[plain] = given[plain].to_numpy(float)
    spelt = np.flatnonzero((~plain & given.notna().to_numpy()) | np.isinf(numbers))
    text = pa.array([str(value).strip() for value in given.iloc[spelt]], pa.string())
    context = Context.alone(name, lambda at: f"Node {str(ids[spelt[at]])!r}")
    numbers[spelt] = required_numbers(text, context, "Correct it, or leave it out.", finite=True)
    return numbers


def split_tags(values: Iterable[Any], marks: str = "") -> list[list[Any]] | None:
    """Each label as a list of tags, or None if the labels are not tags.

    They are if any is a list, or if text such as ``a;b`` has parts that recur as values do.

    Args:
        values: the labels, none of them missing.
        marks: if the labels are known to be tags, the separators that need no evidence, such as ``";|,"``.
            The first that occurs is used.
    """
    values = list(values)
    texts = {value for value in values if isinstance(value, str)}
    has_lists = any(isinstance(value, LISTS) for value in values)
    parts = _bracketed(texts) or _separated(texts, marks or ";|" * has_lists)
    if not (parts or marks or has_lists):
        return None

    def tags_of(value: Any) -> Iterable[Any]:
        if isinstance(value, str):
            return parts.get(value, [value])
        if isinstance(value, set | frozenset):
            return sorted(value, key=str)
        return (
            value.tolist()
            if isinstance(value, np.ndarray)
            else value
            if isinstance(value, LISTS)
            else [value]
        )

    return [[tag for tag in dict.fromkeys(tags_of(value)) if pd.notna(tag) and tag != ""] for value in values]


def _bracketed(texts: set[str]) -> dict[str, list[str]]:
    """Lists as JSON, Python, NumPy and PostgreSQL write them."""
    lists = [text for text in texts if _BRACKETED.fullmatch(text)]
    if len(lists) <= len(texts) / 2 or all(map(_INTERVAL.fullmatch, lists)):
        return {}
    return {text: [_item(*found).strip() for found in _ITEM.findall(text[1:-1])] for text in lists}


def _item(in_double_quotes: str, in_single_quotes: str, bare: str) -> str:
    try:
        return str(json.loads(in_double_quotes))
    except ValueError:
        return in_double_quotes[1:-1] or in_single_quotes.replace("\\'", "'") or bare


def _separated(texts: set[str], marks: str) -> dict[str, list[str]]:
    for mark in ";|,":
        if any(mark in text for text in texts):
            parts = {text: [part.strip() for part in text.split(mark) if part.strip()] for text in texts}
            if mark in marks or _parts_recur(parts, mark):
                return parts
    return {}


def _parts_recur(parts: dict[str, list[str]], mark: str) -> bool:
    """Tags turn up in any place of a cell. The halves of "Portland, OR" and of 1,5 keep to theirs."""
    cells = [[part.casefold() for part in cell] for cell in parts.values() if cell]
    cells = [list(cell) for cell in set(map(tuple, cells))]
    joined = [cell for cell in cells if len(cell) > 1]
    if not joined:
        return False
    holders, leading = Counter(part for cell in cells for part in set(cell)), {cell[0] for cell in cells}
    recurring = np.mean([holders[part] > 1 for cell in joined for part in cell])
    moving = np.mean([part in leading for cell in joined for part in cell[1:]])
    if mark == ",":
        with_commas = pa.array([text for text in parts if mark in text], pa.string())
        numeric = np.isfinite(numbers_in(with_commas, Context.alone(""))).mean()
        return bool(numeric < 0.95 and recurring >= 0.6 and moving >= 0.2)
    if len({len(cell) for cell in cells}) > 1:
        return bool(recurring > 0)
    # Cells of one length may be paths, as in Animal;Bird, or genotypes, as in 0|0 and 0|1.
    return bool(moving > 0 and all(len(set(cell)) == len(cell) for cell in cells))
