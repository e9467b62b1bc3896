"""The thread pool that runs kernels. ``NODEWISE_THREADS`` sets its size."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from nodewise.compute.types import Array

Item = TypeVar("Item")
Result = TypeVar("Result")

_local = threading.local()


def thread_count() -> int:
    """How many threads the calling code may use."""
    if getattr(_local, "serial", False):
        return 1
    if chosen := os.environ.get("NODEWISE_THREADS"):
        return max(1, int(chosen))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def serial() -> Iterator[None]:
    """Keep this thread's work on this thread, because its siblings already fill the cores."""
    before, _local.serial = getattr(_local, "serial", False), True
    try:
        yield
    finally:
        _local.serial = before


@functools.cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    # Keyed by process: a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(size, "nodewise", initializer=lambda: setattr(_local, "serial", True))


class _SingleThreadedBlas:
    """Holds BLAS to one thread while any caller needs that. The limit is global, so it is counted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    @functools.cached_property
    def _controller(self) -> Any:
        import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


single_threaded_blas = _SingleThreadedBlas()


def in_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield ``function(item)`` in order. Ctrl-C cancels the items that have not started."""
    if len(items) < 2 or thread_count() == 1:
        yield from map(function, items)
        return
    with single_threaded_blas:
        yield from _pool(os.getpid(), thread_count()).map(function, items)


def balanced_spans(indptr: Array, parts: int) -> list[range]:
    """Cut the rows of a CSR matrix into at most ``parts`` ranges with like numbers of entries."""
    shares = np.linspace(0, indptr[-1], parts + 1)[1:-1].astype(indptr.dtype)
    cuts = np.unique(np.r_[0, np.searchsorted(indptr, shares), len(indptr) - 1])
    return [range(start, stop) for start, stop in pairwise(cuts.tolist())]
