"""Keeping the garbage collector away from the libraries' modules.

They are several hundred thousand objects that are never garbage. By default Python would search them
again and again while it imports, and once more as it exits.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL, _WHILE_IMPORTING = gc.get_threshold()[0], 1_000_000


@contextmanager
def whole_process() -> Iterator[None]:
    gc.set_threshold(_WHILE_IMPORTING)
    try:
        yield
    finally:
        gc.freeze()


def imports_done() -> None:
    """From here on, garbage may hold large arrays, so it is collected as usual."""
    if gc.get_threshold()[0] == _WHILE_IMPORTING:
        gc.freeze()
        gc.set_threshold(_USUAL)
