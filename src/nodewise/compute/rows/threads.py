"""The thread pool that runs kernels. ``NODEWISE_THREADS`` sets its size."""

import functools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import proclimits
from threadpoolctl import ThreadpoolController

from nodewise.compute.types import Array
from nodewise.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_local = threading.local()


def thread_count() -> int:
    """How many threads the calling code may use."""
    if limit := getattr(_local, "limit", 0):
        return int(limit)
    chosen = os.environ.get("NODEWISE_THREADS", "").strip()
    if chosen.lower() in ("", "auto"):
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(cores, _cpu_quota() or cores)
    try:
        return max(1, int(chosen))
    except ValueError:
        raise InputError(f"NODEWISE_THREADS is {chosen!r}. Set it to a whole number, or to auto.") from None


@functools.cache
def _cpu_quota() -> int | None:
    """The cores' worth of time that a container grants."""
    limit = proclimits.get_cpu_limit()
    return None if limit is None else math.ceil(limit)


@contextmanager
def limited_to(threads: int) -> Iterator[None]:
    """Give this thread's work only so many threads, because others use the remaining cores."""
    before, _local.limit = getattr(_local, "limit", 0), threads
    try:
        yield
    finally:
        _local.limit = before


def serial() -> AbstractContextManager[None]:
    """Keep this thread's work on this thread."""
    return limited_to(1)


@functools.cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    # Keyed by process: a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(size, "nodewise")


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
    """Yield ``function(item)`` in order. An error or Ctrl-C cancels the items that have not started.

    The calling thread takes items too. Were it to wait instead, waking it for each result would
    cost as much as a short item.
    """
    threads = thread_count()
    if len(items) < 2 or threads == 1:
        yield from map(function, items)
        return
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}

    def take_one() -> bool:
        try:
            at, item = waiting.popleft()
        except IndexError:
            return False
        try:
            with serial():
                results[at] = function(item)
        except Exception as error:
            errors[at] = error
            waiting.clear()
        return True

    def take_all() -> None:
        while take_one():
            pass

    with single_threaded_blas:
        pool = _pool(os.getpid(), threads - 1)
        helpers = [pool.submit(take_all) for _ in range(min(threads, len(items)) - 1)]
        try:
            for at in range(len(items)):
                while at not in results and take_one():
                    pass
                if at not in results:
                    for helper in helpers:
                        if not helper.cancel():
                            helper.result()
                if at in errors:
                    raise errors[at]
                yield results.pop(at)
        finally:
            waiting.clear()


def balanced_spans(indptr: Array, parts: int) -> list[range]:
    """Cut the rows of a CSR matrix into at most ``parts`` ranges with like numbers of entries."""
    shares = np.linspace(0, indptr[-1], parts + 1)[1:-1].astype(indptr.dtype)
    cuts = np.unique(np.r_[0, np.searchsorted(indptr, shares), len(indptr) - 1])
    return [range(start, stop) for start, stop in pairwise(cuts.tolist())]
