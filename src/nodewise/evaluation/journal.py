"""Finished runs on disk, a line each, so that an interruption loses none of them."""

import contextlib
import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from nodewise.compute.user_cache import cache_folder
from nodewise.errors import InputError

_HEADER = '{"nodewise journal": 1}\n'


class Journal:
    """Results by key. They pass through JSON at once, so fresh and resumed ones look the same."""

    def __init__(self, file: IO[str] | None) -> None:
        self.results: dict[str, Any] = {}
        self._file, self._lock = file, threading.Lock()
        if file is None:
            return
        file.seek(0)
        if not (first := file.readline()):
            file.write(_HEADER)
        elif first != _HEADER:
            raise InputError(f"{file.name} is not a journal of runs. Give a new file name to resume from.")
        for line in file:
            with contextlib.suppress(json.JSONDecodeError):  # cut short by a crash: that run is done again
                self.results.update(json.loads(line))

    def record(self, key: str, result: Any) -> None:
        line = json.dumps({key: result}, default=_plain)
        with self._lock:
            self.results.update(json.loads(line))
            if self._file:
                # The break comes first, so that it also ends a line that was cut short.
                self._file.write(f"\n{line}")
                self._file.flush()


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


@contextlib.contextmanager
def open_journal(path: str | os.PathLike[str] | None, job: str) -> Iterator[Journal]:
    """The journal at ``path``, which is kept. Without a path, one in the cache until ``job`` is done."""
    if path is not None:
        with Path(path).open("a+", encoding="utf-8", errors="replace") as file:
            yield Journal(file)
        return
    try:
        file = (cache_folder("runs") / f"{job}.jsonl").open("a+", encoding="utf-8")
    except (OSError, RuntimeError):  # no home to write to
        yield Journal(None)
        return
    journal, finished = Journal(file), False
    try:
        yield journal
        finished = True
    finally:
        file.close()
        if finished or not journal.results:
            Path(file.name).unlink(missing_ok=True)
