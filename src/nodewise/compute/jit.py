"""The decorator that every compiled kernel uses."""

import functools
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but the promises that there are no NaNs and no infinities.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, and keep the result on disk.

    Numba caches beside the source, or in the user's cache directory when the install is read-only.
    """
    compile_ = functools.partial(numba.njit, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    try:
        return cast(Function, compile_(cache=True)(function))
    except RuntimeError:  # nowhere to write, not even a home directory
        return cast(Function, compile_()(function))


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
