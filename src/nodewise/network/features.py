"""What is known about each node, as it was given: a table, matrices, or both."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.errors import InputError


@dataclass(frozen=True)
class Matrix:
    """A dense or CSR matrix of numbers, with one row a node."""

    values: Any
    names: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Features:
    table: pd.DataFrame | None = None
    """Columns as a person would read them, in node order."""
    matrices: tuple[Matrix, ...] = ()

    @staticmethod
    def of(features: Any, ids: pd.Index) -> "Features":
        if features is None or isinstance(features, Features):
            return features or Features()
        if features.shape[0] != len(ids):
            raise InputError(f"The features have {features.shape[0]:,} rows for {len(ids):,} nodes.")
        if isinstance(features, pd.DataFrame):
            return Features(table=features.reset_index(drop=True))
        values = sp.csr_array(features) if sp.issparse(features) else np.asarray(features)
        return Features(matrices=(Matrix(values),))

    def __bool__(self) -> bool:
        return self.table is not None or bool(self.matrices)

    def __str__(self) -> str:
        return "features" if self else "no features"
