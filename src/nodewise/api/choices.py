"""Arguments that ``compare`` and ``simulate`` share."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from nodewise.data.features import distinct_names
from nodewise.errors import InputError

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


def optional_cluster(cluster: Any) -> contextlib.AbstractContextManager[Any]:
    """A Dask client for a client, an address or "local"; None for None."""
    if cluster is None:
        return contextlib.nullcontext()
    from nodewise.cluster.connection import connect

    return connect(cluster)
