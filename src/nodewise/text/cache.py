"""Vectors on disk, by a hash of their text. The texts themselves are never stored."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from nodewise.compute.types import Array
from nodewise.compute.user_cache import cache_folder

STORED_AS = np.dtype("<f2")
_KEYS_A_QUERY = 900


class VectorCache:
    """One file a model. A cache that cannot be used costs time, and never stops the work."""

    def __init__(self, fingerprint: str) -> None:
        self._database: sqlite3.Connection | None = None
        with self._or_do_without():
            path = cache_folder("text") / f"{fingerprint}.sqlite"
            path.touch(mode=0o600)
            self._database = sqlite3.connect(path, timeout=60)
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

    def find(self, texts: Sequence[str]) -> Iterator[tuple[int, Array]]:
        """The place and the vector of each of the distinct ``texts`` that is held."""
        for start in range(0, len(texts), _KEYS_A_QUERY):
            if self._database is None:
                return
            places = {_key(text): at for at, text in enumerate(texts[start : start + _KEYS_A_QUERY], start)}
            query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(places))})"
            with self._or_do_without():
                for key, vector in self._database.execute(query, list(places)).fetchall():
                    yield places[key], np.frombuffer(vector, STORED_AS)

    def add(self, texts: Sequence[str], vectors: Array) -> None:
        if self._database is not None:
            rows = zip(map(_key, texts), map(np.ndarray.tobytes, vectors), strict=True)
            with self._or_do_without(), self._database:
                self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
        self._database = None

    @contextmanager
    def _or_do_without(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, sqlite3.Error) as error:
            logging.getLogger("nodewise").warning(
                "Note: the cache in nodewise/text cannot be used (%s), so every run reads the texts anew.",
                error,
            )
            self.close()


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
