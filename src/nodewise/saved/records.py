"""Records to JSON data and plain arrays, and back."""

import dataclasses
import math
from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np
import pyarrow as pa

from nodewise.compute.types import Array
from nodewise.saved.vocabulary import RECORDS

_NAMES = {kind: name for name, kind in RECORDS.items()}


class Packer:
    """A record or array that several others hold is stored once. Each record comes after those it holds."""

    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []
        self.arrays: list[Array] = []
        self._seen: dict[int, tuple[Any, Any]] = {}

    def pack(self, value: Any) -> Any:
        if type(value) in _NAMES or isinstance(value, np.ndarray | pa.Array):
            if id(value) not in self._seen:
                self._seen[id(value)] = value, self._stored(value)
            return self._seen[id(value)][1]
        match value:
            case np.generic():
                return self.pack(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.pack(item) for item in value]
            case tuple():
                return {"tuple": self.pack(list(value))}
            case dict():
                return {"dict": {key: self.pack(item) for key, item in value.items()}}
        raise TypeError(f"a model file cannot hold a {type(value).__name__}")

    def _stored(self, value: Any) -> Any:
        if isinstance(value, pa.Array):
            return {"texts": value.to_pylist()}
        if isinstance(value, np.ndarray) and value.dtype.kind not in "biuf":  # ids and classes
            return {"objects": self.pack([_plain(item) for item in value.astype(object)])}
        if isinstance(value, np.ndarray):
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        fields = {name: self.pack(getattr(value, name)) for name in fields_of(type(value))}
        self.records.append({"kind": _NAMES[type(value)], "fields": fields})
        return {"record": len(self.records) - 1}


def unpack(records: list[dict[str, Any]], array: Callable[[int], Array]) -> Any:
    """The last of the records."""
    made: list[Any] = []
    readers: dict[str, Callable[[Any], Any]] = {
        "record": made.__getitem__,
        "array": array,
        "float": float,
        "tuple": lambda items: tuple(value_of(items)),
        "dict": lambda items: {key: value_of(item) for key, item in items.items()},
        "texts": lambda items: pa.array(items, pa.large_string()),
        "objects": lambda items: np.fromiter(value_of(items), object, len(items)),
    }

    def value_of(data: Any) -> Any:
        if isinstance(data, dict):
            [(form, held)] = data.items()
            return readers[form](held)
        return [value_of(item) for item in data] if isinstance(data, list) else data

    for record in records:
        made.append(RECORDS[record["kind"]](**readers["dict"](record["fields"])))
    return made[-1]


def fields_of(kind: type) -> list[str]:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return ["value"] if issubclass(kind, Enum) else list(getattr(kind, "_fields", ()))


def _plain(item: Any) -> Any:
    """An id or a class such as a date or a UUID is kept as its text."""
    if isinstance(item, tuple):
        return tuple(map(_plain, item))
    return item if isinstance(item, str | int | float | np.number | np.bool_) else str(item)
