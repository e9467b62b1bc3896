"""Which sentence model is meant, and the vectors that it gives."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TypeAlias

import numpy as np

from nodewise.compute import memory
from nodewise.compute.rows.threads import in_parallel
from nodewise.compute.types import Array
from nodewise.errors import InputError, option
from nodewise.progress import track
from nodewise.text import DEFAULT_MODEL
from nodewise.text.cache import STORED_AS, VectorCache
from nodewise.text.files import ModelFiles

_TEXTS_A_SAVE = 256
_PROBE = "text"
"""Embedded with any texts, so that the vectors' width is known even where there are none."""
_FILES: dict[str, ModelFiles] = {}
"""Those that this process has found, by fingerprint."""


@dataclass(frozen=True)
class TextModel:
    """Plain data. The files are found, and the model is loaded, only when a text is not in the cache."""

    name: str
    """On the Hugging Face Hub, or a folder's full path."""
    fingerprint: str
    """Of its files. Vectors compare only if this is the same."""

    @staticmethod
    def of(choice: "TextModelLike") -> "TextModel | None":
        """``True`` is the default model. This downloads a model that is not on the machine yet."""
        if choice is None or choice is False or isinstance(choice, TextModel):
            return choice or None
        if not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
            raise InputError(f"{option('text_model')} needs more packages: pip install 'nodewise[text]'")
        files = ModelFiles.find(DEFAULT_MODEL if choice is True else os.fspath(choice))
        _FILES[files.fingerprint] = files
        return TextModel(files.name, files.fingerprint)

    def embed(self, texts: Iterable[str | None]) -> Array:
        """A row of length 1 for each text, in float32. One that is missing or blank gets zeros."""
        places = {"": 0, _PROBE: 1}
        rows = [places.setdefault(" ".join((text or "").split()), len(places)) for text in texts]
        vectors = self._of_distinct(list(places)[1:])
        memory.require(6 * len(rows) * vectors.shape[1], f"The meaning of {len(rows):,} texts")
        embedded: Array = np.vstack([np.zeros_like(vectors[:1]), vectors])[rows].astype(np.float32)
        return embedded

    def _of_distinct(self, texts: Sequence[str]) -> Array:
        with closing(VectorCache(self.fingerprint)) as cache:
            _, probe = next(cache.find([_PROBE]), None) or (0, self._encoder()(_PROBE))
            memory.require(8 * len(texts) * len(probe), f"The meaning of {len(texts):,} texts")
            vectors, held = np.empty((len(texts), len(probe)), STORED_AS), np.zeros(len(texts), bool)
            for at, vector in cache.find(texts):
                vectors[at], held[at] = vector, True
            missing = np.flatnonzero(~held)
            for start in track(range(0, len(missing), _TEXTS_A_SAVE), f"Reading {len(missing):,} texts"):
                rows = missing[start : start + _TEXTS_A_SAVE]
                some = [texts[row] for row in rows]
                vectors[rows] = list(in_parallel(self._encoder(), some))
                cache.add(some, vectors[rows])
        return vectors

    def _encoder(self) -> Callable[[str], Array]:
        if self.fingerprint not in _FILES:
            TextModel.of(self.name)
        if self.fingerprint not in _FILES:
            raise InputError(
                f"The text model {self.name} is not the one that was used before: its files have changed. "
                "Restore them, or read the data and fit again."
            )
        return _loaded(_FILES[self.fingerprint])


TextModelLike: TypeAlias = "TextModel | str | os.PathLike[str] | bool | None"


@functools.lru_cache(maxsize=1)
def _loaded(files: ModelFiles) -> Callable[[str], Array]:
    from nodewise.text.encoder import SentenceEncoder

    return SentenceEncoder(files)
