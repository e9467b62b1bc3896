"""Text columns as blocks of vectors, from a sentence model."""

from dataclasses import replace

import numpy as np

from nodewise.compute.types import Array
from nodewise.data.columns import Role, as_arrow
from nodewise.data.features import Features, Matrix
from nodewise.text.model import TextModel


def meaning_of(text: str) -> str:
    """The name of a text column's block."""
    return f"meaning of {text}"


def meaning_matrix(column: str, vectors: Array, model: TextModel, path: str = "") -> Matrix:
    """A row of zeros, where there was no text, becomes a gap."""
    vectors[~vectors.any(axis=1)] = np.nan
    text = f"{path}.{column}" if path else column
    names = tuple(f"{meaning_of(text)} {at}" for at in range(vectors.shape[1]))
    return Matrix(vectors, names, path, "meaning", text, model)


def with_meanings(features: Features, model: TextModel | None) -> Features:
    """The features, and a block for each text column of their table that has none yet."""
    if model is None or (table := features.table) is None:
        return features
    done = {matrix.text for matrix in features.matrices}
    added = (
        meaning_matrix(name, model.embed(as_arrow(table[name]).to_pylist()), model)
        for name in features.named(Role.TEXT)
        if name not in done
    )
    return replace(features, matrices=(*features.matrices, *added))
