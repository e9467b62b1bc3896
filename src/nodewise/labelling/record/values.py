"""A label as the page and the store hold it, and as the model's ``Target``."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import GivenLabels, Labels, LabelsLike, Network, Numbers, Tags, Target
from nodewise.data.targets.kinds import any_target
from nodewise.data.targets.scale import Scale
from nodewise.data.values import Context, numbers_in
from nodewise.errors import InputError, option
from nodewise.io.store import Value
from nodewise.io.tables.cells import cells_of

_THOUSANDS_OR_DECIMALS = re.compile(r"\D*[1-9]\d{0,2},\d{3}\D*")


def classes_in(value: Value | None) -> tuple[str, ...]:
    """A label's one class, or its tags. A number has none."""
    return (value,) if isinstance(value, str) else value if isinstance(value, tuple) else ()


def respelt(value: Value, spelling: Callable[[str], str]) -> Value:
    """With each class or tag under another name."""
    if isinstance(value, tuple):
        return tuple(sorted(set(map(spelling, value))))
    return spelling(value) if isinstance(value, str) else value


def typed_number(text: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise InputError(
            f"“{text}” could be {text.replace(',', '')} or {text.replace(',', '.')}. Type which."
        )
    number = float(numbers_in(cells_of([text.strip()]), Context.alone(""))[0]) if text.strip() else np.nan
    if not np.isfinite(number):
        raise InputError(f"“{text}” is not a number. Nothing was saved.")
    return number


def can_be_learnt(labels: Target) -> bool:
    """Whether the labels are not all the same."""
    return bool((labels.values != labels.values[:1]).any())


def given_target(network: Network, given: LabelsLike | None, kind: str) -> Target:
    """The labels that came with the data, which must be of the store's kind if there are any."""
    if kind == "numbers":
        return Numbers.of(network, given)
    if given is None or not len(given):
        return Labels.of(network, given)
    target = Tags.of(network, given) if kind == "tags" else any_target(network, given)
    if target.kind != kind:
        raise InputError(
            f"The store holds classes, and the given labels look like {target.kind}. "
            f"If they are classes, pass {option('as_classes', True)}. If not, use another store."
        )
    return target


def kind_given(network: Network, given: GivenLabels, multi_label: bool) -> str:
    if multi_label and given.as_numbers:
        raise InputError(f"Pass {option('multi_label', True)} or {option('as_numbers', True)}, not both.")
    return "tags" if multi_label else any_target(network, given).kind


def coded(target: Target) -> tuple[Array, list[Value]]:
    """Each label's position among the distinct ones, and those."""
    if isinstance(target, Labels):
        return target.codes, [str(name) for name in target.classes]
    if isinstance(target, Tags):
        tags = [tuple(sorted(map(str, each))) for each in target.as_given()]
        codes, distinct = pd.factorize(np.fromiter(tags, object, len(tags)))
    else:
        codes, distinct = pd.factorize(target.values)
    return codes, distinct.tolist()


def as_target(
    kind: str, nodes: Array, codes: Array, values: Sequence[Value], classes: Sequence[str], **rest: Any
) -> Target:
    """The reverse of ``coded``. ``classes`` holds those of every label, and ``rest`` is for the target."""
    if kind == "numbers":
        return Numbers(nodes, np.array(values, float)[codes], Scale.fit(np.zeros(1)), **rest).rescaled()
    column, names = {name: at for at, name in enumerate(classes)}, np.array(classes, object)
    if kind == "classes":
        columns = np.array([column.get(str(value), -1) for value in values], np.intp)
        return Labels(nodes, columns[codes], names, as_classes=True, **rest)
    members = np.zeros((len(values), len(classes)), bool)
    for row, tags in zip(members, values, strict=True):
        row[[column[tag] for tag in classes_in(tags) if tag in column]] = True
    return Tags(nodes, members[codes], names, **rest)
