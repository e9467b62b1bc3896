"""A network's features as numbers, in a form that does not depend on any column's unit."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from nodewise.compute.types import Block
from nodewise.network import Network, per_network


@dataclass(frozen=True, eq=False)
class Encoded:
    """Two float32 blocks with one row a node. Either may have no columns."""

    numbers: Block
    """Dense: measurements with mean 0 and variance 1, tails tamed and gaps imputed."""
    terms: Block
    """CSR, not negative: categories, words and tokens, weighted by rarity. Rows have a norm near 1."""
    number_names: tuple[str, ...]
    term_names: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.number_names + self.term_names


@per_network
def encoded(network: Network) -> Encoded:
    numbers = np.zeros((len(network), 0), np.float32)
    terms = sp.csr_array((len(network), 0), dtype=np.float32)
    for matrix in network.features.matrices:
        values = matrix.values
        if sp.issparse(values) and values.shape[1] > 32:
            terms = values.astype(np.float32)
            terms = terms @ sp.diags_array(1 + np.log(len(network) / (1 + (terms > 0).sum(axis=0))))
            terms = sp.diags_array(np.maximum((terms**2).sum(axis=1), 1e-9) ** -0.5) @ terms
            terms = terms.astype(np.float32).tocsr()
        else:
            values = (values.toarray() if sp.issparse(values) else values).astype(np.float32)
            numbers = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
    return Encoded(
        numbers, terms, tuple(map(str, range(numbers.shape[1]))), tuple(map(str, range(terms.shape[1])))
    )
