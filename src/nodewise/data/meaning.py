"""Text columns as blocks of vectors, from a sentence model."""

from dataclasses import replace

import numpy as np

from nodewise.compute.types import Array
from nodewise.data.columns import Role, as_arrow
from nodewise.data.features import Features, Matrix
from nodewise.text.model import TextModel


def meaning_of(column: str) -> str:
    """The name of a text column's block."""
    return f"meaning of {column}"


def meaning_matrix(column: str, vectors: Array, model: TextModel) -> Matrix:
    """A row of zeros, where there was no text, becomes a gap."""
    vectors[~vectors.any(axis=1)] = np.nan
    name = meaning_of(column)
    return Matrix(vectors, tuple(f"{name} {at}" for at in range(vectors.shape[1])), name, text_model=model)


def with_meanings(features: Features, model: TextModel | None) -> Features:
    """The features, and a block for each text column of their table that has none yet."""
    if model is None or (table := features.table) is None:
        return features
    blocks = {matrix.block for matrix in features.matrices}
    added = (
        meaning_matrix(name, model.embed(as_arrow(table[name]).to_pylist()), model)
        for name in features.named(Role.TEXT)
        if meaning_of(name) not in blocks
    )
    return replace(features, matrices=(*features.matrices, *added))
