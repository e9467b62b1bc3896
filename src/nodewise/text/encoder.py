"""Running a sentence model on ONNX Runtime."""

import json
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from nodewise.compute.types import Array
from nodewise.errors import InputError
from nodewise.text.files import ModelFiles

_WINDOW = 126
"""Tokens, without the opening and closing one. Small sentence models were trained on no more."""
_MOST_WINDOWS = 16


class SentenceEncoder:
    """It may be called from several threads, and each call stays on its own."""

    def __init__(self, files: ModelFiles) -> None:
        onnxruntime.disable_telemetry_events()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 4
        self._first_token_pools = files.first_token_pools
        try:
            self._session = onnxruntime.InferenceSession(files.weights, settings, ["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            whole_texts = json.loads(files.tokenizer.read_bytes()) | {"padding": None, "truncation": None}
            tokenizer: Any = Tokenizer.from_str(json.dumps(whole_texts))
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from 1.0
            bare, framed = self._tokens("a"), self._tokenizer.encode("a").ids
            start = framed.index(bare[0])
            self._opening, self._closing = framed[:start], framed[start + len(bare) :]
            self("a")
        except Exception as error:  # neither library has a class for its errors
            raise InputError(f"{files.name} cannot be run as a sentence model: {error}") from error

    def __call__(self, text: str) -> Array:
        """A vector of length 1. A long text gets the mean of windows that are spread over all of it."""
        tokens = self._tokens(text)
        windows = np.array_split(np.array(tokens, np.int64), max(1, -(-len(tokens) // _WINDOW)))
        chosen = np.linspace(0, len(windows) - 1, min(len(windows), _MOST_WINDOWS)).round().astype(int)
        return _unit(np.sum([self._of_window(windows[at].tolist()) for at in chosen], axis=0))

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _of_window(self, tokens: list[int]) -> Array:
        # One at a time: a quantised model scales by its whole batch, so texts would change each other.
        ids = np.array([self._opening + tokens + self._closing], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})
        names = [output.name for output in self._session.get_outputs()]
        if "sentence_embedding" in names:
            return _unit(outputs[names.index("sentence_embedding")][0])
        states = np.atleast_2d(outputs[0][0])
        return _unit(states[0] if self._first_token_pools else states.mean(axis=0))


def _unit(vector: Array) -> Array:
    unit: Array = vector.astype(np.float32) / max(float(np.linalg.norm(vector)), 1e-12)
    return unit
