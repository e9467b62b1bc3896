"""A fixed sample of a network's nodes."""

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.data.columns import sample_rows


def sample_of(network: Network, size: int = 20_000) -> Array:
    """The same random nodes each time, ascending; all of a small network."""
    chosen = sample_rows(len(network), size)
    return np.arange(len(network)) if isinstance(chosen, slice) else chosen
