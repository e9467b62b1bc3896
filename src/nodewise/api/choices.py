"""Arguments that ``compare`` and ``simulate`` share."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from nodewise.data import Target
from nodewise.data.features import distinct_names
from nodewise.errors import InputError
from nodewise.evaluation.references import REFERENCES, resolve_contender
from nodewise.methods.base import Method
from nodewise.methods.registry import METHODS

Choice = TypeVar("Choice")


def named(
    given: Any,
    default: Iterable[str],
    groups: Mapping[str, Iterable[str]],
    resolve: Callable[[Any], Choice],
    what: str,
) -> dict[str, Choice]:
    """Names and objects, or a dict that names them, as a dict of objects. A group stands for its members."""
    if not isinstance(given, Mapping):
        if isinstance(given, str) or not isinstance(given, Iterable):
            given = default if given is None else [given]
        listed = [
            one for item in given for one in (groups.get(item, [item]) if isinstance(item, str) else [item])
        ]
        listed = [one for at, one in enumerate(listed) if one not in listed[:at]]
        names = distinct_names(one if isinstance(one, str) else type(one).__name__ for one in listed)
        given = dict(zip(names, listed, strict=True))
    if not given:
        raise InputError(f"There are no {what} to try. Name at least one.")
    return {str(name): resolve(item) for name, item in given.items()}


def methods_for(targets: Mapping[str, Target], given: Any, default: Iterable[str]) -> dict[str, Method]:
    """The methods to try on labels that are of one kind, and have something to tell apart."""
    first, *others = targets.values()
    for name, target in targets.items():
        if not len(target) or target.is_constant:
            raise InputError(
                f"This takes labels of at least two classes or values, and {name!r} has "
                f"{'one' if len(target) else 'none'}. Use `suggest` to choose nodes to label."
            )
    if other := next((target.kind for target in others if target.kind != first.kind), None):
        raise InputError(f"{first.kind.capitalize()} and {other} have no score in common. Try them apart.")
    every = METHODS if first.kind == "classes" else ["auto", *REFERENCES]
    methods = named(given, default, {"all": every}, resolve_contender, "methods")
    if unfit := [name for name, method in methods.items() if not isinstance(first, method.targets)]:
        raise InputError(
            f"The method {unfit[0]} takes classes only, and these labels are {first.kind}. "
            f"Use {', '.join(every)}."
        )
    return methods


def optional_cluster(cluster: Any) -> contextlib.AbstractContextManager[Any]:
    """A Dask client for a client, an address or "local"; None for None."""
    if cluster is None:
        return contextlib.nullcontext()
    from nodewise.cluster.connection import connect

    return connect(cluster)
