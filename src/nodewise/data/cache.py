"""Working something out once for each network."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

if TYPE_CHECKING:
    from nodewise.data.network import Network

Options = ParamSpec("Options")
Result = TypeVar("Result")


class Cache:
    """What has been worked out from a network. Each entry is computed once, whichever thread asks."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[Any, list[Any]]] = {}

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        lock, box = self._entries.setdefault(key, (threading.RLock(), []))
        with lock:
            if not box:
                box.append(compute())
        return box[0]  # type: ignore[no-any-return]

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, ()


def per_network(
    function: Callable[Concatenate[Network, Options], Result],
) -> Callable[Concatenate[Network, Options], Result]:
    """Compute a view once for each network and set of arguments. Callers must not change the result."""

    @functools.wraps(function)
    def remembered(network: Network, /, *args: Options.args, **options: Options.kwargs) -> Result:
        key = (remembered, *args, *options.items())
        return network.cache.get(key, lambda: function(network, *args, **options))

    return remembered
