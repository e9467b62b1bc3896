"""Several views as one short vector a node."""

from collections.abc import Sequence

import numpy as np

from nodewise.compute.linalg.low_rank import principal_directions
from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.views.kernels.view import SAMPLED_ROWS, DenseView, View
from nodewise.views.samples import sample_of

_LEAST_LIKENESS = 0.03
_LENGTH = 3.0
"""Of a typical vector. The usual penalties of linear models suit it."""


def blended(network: Network, views: Sequence[View], width: int) -> Array:
    """The main directions of the dense views side by side, each weighted by its ``likeness``."""
    dense = [view for view in views if isinstance(view, DenseView)]
    roots = np.sqrt([max(view.likeness, _LEAST_LIKENESS) for view in dense]).tolist()
    nodes = sample_of(network, SAMPLED_ROWS)
    sample = np.hstack(
        [view.coordinates(network, nodes) * root for view, root in zip(dense, roots, strict=True)]
    )
    directions = np.zeros((sample.shape[1], width), np.float32)
    found = principal_directions(sample, min(width, *sample.shape))
    directions[:, : found.shape[1]] = found * _LENGTH / max(np.sqrt((sample @ found).var(axis=0).sum()), 1e-6)
    pieces = np.split(directions, np.cumsum([len(view.mean) for view in dense[:-1]]))
    slopes = [piece * view.scale * root for piece, view, root in zip(pieces, dense, roots, strict=True)]
    offset = sum(view.mean @ slope for view, slope in zip(dense, slopes, strict=True))
    vectors: Array = network.rows.map(
        lambda _, *parts: sum(part @ slope for part, slope in zip(parts, slopes, strict=True)) - offset,
        *(view.step.block(network) for view in dense),
    )
    return vectors
