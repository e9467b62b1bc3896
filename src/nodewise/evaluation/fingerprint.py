"""A digest of data, settings and code that is the same in every session, to recognise finished work."""

import dataclasses
import hashlib
import secrets
import sys
import types
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.data import Network
from nodewise.data.relations import Relation


def fingerprint(*things: Any) -> str:
    """Equal for equal things. The user's own classes and functions count by their code, not their name."""
    digest = hashlib.sha256()
    # Holding what has been seen keeps its id from being used again.
    open_: dict[int, Any] = {}

    def feed(thing: Any) -> None:
        if thing is None or isinstance(thing, str | bytes | int | float | complex | np.generic | range):
            digest.update(f"{thing!r};".encode())
        elif isinstance(thing, np.ndarray) and thing.dtype != object:
            digest.update(f"{thing.dtype}{thing.shape}".encode())
            digest.update(np.ascontiguousarray(thing).reshape(-1).view(np.uint8).data)
        elif id(thing) not in open_:
            open_[id(thing)] = thing
            digest.update(b"(")
            for part in _parts(thing):
                feed(part)
            digest.update(b")")
            del open_[id(thing)]

    feed(things)
    return digest.hexdigest()[:32]


def _parts(thing: Any) -> Any:
    if isinstance(thing, Network):
        others = dict(thing.other_relations), thing.times
        return thing.adjacency, thing.directed, thing.features, thing.only, thing.ids, *others
    if isinstance(thing, Relation):  # without what it has worked out so far
        cached = (name for name in vars(thing) if isinstance(getattr(type(thing), name, 0), cached_property))
        return type(thing), {name: vars(thing)[name] for name in sorted(set(vars(thing)) - set(cached))}
    if sp.issparse(thing):
        rows = thing.tocsr()
        return rows.shape, rows.indptr, rows.indices, rows.data
    if isinstance(thing, pd.DataFrame):
        return thing.items()
    if isinstance(thing, np.ndarray | pd.Series):
        values = pd.Series(thing.ravel()) if isinstance(thing, np.ndarray) else thing
        spelt = values.astype(str) if values.dtype == object else values
        return str(values.dtype), pd.util.hash_pandas_object(spelt, index=False).to_numpy()
    if isinstance(thing, list | tuple):
        return thing
    if isinstance(thing, Mapping):
        return thing.items()
    if isinstance(thing, set | frozenset):
        return sorted(map(fingerprint, thing))
    if isinstance(thing, type | types.FunctionType | types.CodeType | types.ModuleType):
        return _code(thing)
    if isinstance(thing, property | staticmethod | classmethod):
        return [thing.fget if isinstance(thing, property) else thing.__func__]
    if dataclasses.is_dataclass(thing):
        return type(thing), *(getattr(thing, field.name) for field in dataclasses.fields(thing))
    try:
        return [list(part) if isinstance(part, Iterator) else part for part in thing.__reduce_ex__(4)]
    except TypeError:  # what cannot be inspected is never taken for the same
        return [secrets.token_hex()]


def _code(thing: Any) -> Any:
    if isinstance(thing, types.CodeType):
        return thing.co_code, thing.co_consts, thing.co_names
    if isinstance(thing, types.ModuleType):
        return [thing.__name__]
    if _is_library(package := str(thing.__module__).partition(".")[0]):
        return thing.__module__, thing.__qualname__, getattr(sys.modules.get(package), "__version__", None)
    if isinstance(thing, type):
        own = {name: value for name, value in vars(thing).items() if name not in _BOOKKEEPING}
        return thing.__bases__, {name: own[name] for name in own if _is_behaviour(name, own[name])}
    used = {name: thing.__globals__[name] for name in _names(thing.__code__) if name in thing.__globals__}
    captured = [cell.cell_contents for cell in thing.__closure__ or ()]
    return thing.__code__, thing.__defaults__, thing.__kwdefaults__, captured, used


# Filled in by abc and dataclasses, and different in every session.
_BOOKKEEPING = {"_abc_impl", "__repr__"}


def _is_behaviour(name: str, value: Any) -> bool:
    return not name.startswith("__") or isinstance(value, types.FunctionType)


def _names(code: types.CodeType) -> list[str]:
    inner = (name for part in code.co_consts if isinstance(part, types.CodeType) for name in _names(part))
    return [*code.co_names, *inner]


def _is_library(package: str) -> bool:
    place = getattr(sys.modules.get(package), "__file__", None) or ""
    installed = package != "__main__" and ("site-packages" in place or "dist-packages" in place)
    return installed or package == "nodewise" or package in sys.stdlib_module_names
