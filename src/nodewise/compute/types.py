"""Names for the array types that recur."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any
"""A ``scipy.sparse.csr_array``."""
Block: TypeAlias = Any
"""Data with one row a node. On one machine an array or CSR matrix; on a cluster, its partitions."""
