"""Progress bars on standard error. They appear only on a terminal, and only for long work."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

_SECONDS_BEFORE_SHOWN = 1.5
_silent = ContextVar("silent", default=False)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Iterate over ``items`` with a progress bar."""
    if _silent.get():
        return items
    return tqdm(items, description, total, leave=False, disable=None, delay=_SECONDS_BEFORE_SHOWN)


@contextmanager
def silence() -> Iterator[None]:
    """Hide the bars of work that is one step of something larger."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)
