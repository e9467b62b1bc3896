"""The decorator that every compiled kernel uses."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but the promises that there are no NaNs and no infinities.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, and keep the result on disk.

    Numba caches beside the source, or in the user's cache directory when the install is read-only.
    """
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    with suppress(RuntimeError):  # nowhere to write, not even a home directory
        compiled._cache = _ForgivingCache(function)  # as cache=True does with Numba's own
    return cast(Function, compiled)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so neither a damaged file nor a full disk may stop the run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba's own would first import its whole compiler, when compiled code needs only the runtime.
            # (Code that hashes text would need more. Kernels take numbers and arrays.)
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # damaged pickles raise all kinds
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    announced = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if not self.announced and module.startswith("nodewise."):
            self.announced = True
            logging.getLogger("nodewise").info("Compiling kernels for this machine (first run only)...")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
