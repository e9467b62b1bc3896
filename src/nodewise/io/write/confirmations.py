"""Telling a result as it was written from one in which someone has confirmed or corrected labels."""

import numpy as np
import pandas as pd
import pyarrow as pa

from nodewise.compute.types import Array
from nodewise.errors import InputError
from nodewise.io.options import Options
from nodewise.io.tables.cells import locate
from nodewise.io.tables.names import fold
from nodewise.io.tables.table import Table
from nodewise.io.tables.values import as_numbers

_NEARLY_CERTAIN = 0.9999999
_ROUNDING = 0.01


def with_certainty_reserved(frame: pd.DataFrame) -> pd.DataFrame:
    """Only given labels have a confidence of 1, so that a confirmed prediction can always be told."""
    if not {"source", "confidence"} <= set(frame.columns):
        return frame
    confidence = frame["confidence"]
    return frame.assign(
        confidence=confidence.where(frame["source"] == "given", confidence.clip(upper=_NEARLY_CERTAIN))
    )


def is_number_result(table: Table) -> bool:
    """Whether it has the columns that ``regress`` writes."""
    return {"value", "source", "low", "high"} <= set(map(fold, table.names))


def was_edited(result: Table) -> bool:
    """Whether a row's source or answer no longer agrees with its probabilities or its interval."""
    folded = [fold(name) for name in result.names]
    source = locate(result.text(folded.index("source")), pa.array(["given", "predicted", "prior"]))
    edited = _of_numbers if is_number_result(result) else _of_classes if "confidence" in folded else _of_tags
    try:
        return bool((source < 0).any() or edited(result, source == 0).any())
    except InputError:
        return True


def _column(result: Table, name: str) -> int:
    return [fold(known) for known in result.names].index(fold(name))


def _numbers(result: Table, name: str) -> Array:
    return as_numbers(result, _column(result, name), Options())


def _chance_columns(result: Table) -> dict[str, int]:
    return {name.removeprefix("p_"): at for at, name in enumerate(result.names) if name.startswith("p_")}


def _of_classes(result: Table, given: Array) -> Array:
    chances, confidence = _chance_columns(result), _numbers(result, "confidence")
    own = locate(result.text(_column(result, "label")), pa.array(list(chances), pa.string()))
    edited: Array = given & (confidence != 1)
    for number, at in enumerate(chances.values()):
        edited |= (own == number) & (np.abs(as_numbers(result, at, Options()) - confidence) > _ROUNDING)
    return edited


def _of_numbers(result: Table, given: Array) -> Array:
    """A given number is its own interval, and a predicted one lies within its interval."""
    value, low, high = (_numbers(result, name) for name in ("value", "low", "high"))
    edited: Array = ~((low <= value) & (value <= high)) | (given & (low != high))
    return edited


def _of_tags(result: Table, given: Array) -> Array:
    """Given tags have probabilities of 0 and 1, and predicted ones are the likeliest."""
    listed = {tag: ([tag] * len(result), at) for tag, at in _chance_columns(result).items()}
    for at, name in enumerate(result.names):
        if name.startswith("label_") and (chance := name.replace("label", "confidence")) in result.names:
            listed[name] = result.text(at).to_pylist(), result.names.index(chance)
    if not listed:
        return given
    ranked = [name not in _chance_columns(result) for name in listed]
    cells = result.text(_column(result, "label")).fill_null("").to_pylist()
    parts = {cell: {tag.strip() for tag in cell.split(";")} - {""} for cell in set(cells)}
    labels = [parts[cell] for cell in cells]
    held = np.array([list(map(set.__contains__, labels, tags)) for tags, _ in listed.values()], bool)
    chances = np.array([as_numbers(result, at, Options()) for _, at in listed.values()])
    least_held, most_left = np.where(held, chances, 1).min(axis=0), np.where(held, 0, chances).max(axis=0)
    sizes = np.array(list(map(len, labels)))
    # Only where a row lists its likeliest few can its label have tags beyond those.
    unlisted = (sizes > held.sum(axis=0)) & ~(any(ranked) & held[ranked].all(axis=0))
    # One cut serves all rows, except that a node may get its likeliest tag whatever its chance.
    cut = least_held[~given & (sizes > 1)].min(initial=1)
    misplaced = np.minimum(least_held, cut) < most_left - _ROUNDING
    edited: Array = np.where(given, (chances != held).any(axis=0), misplaced) | unlisted
    return edited
