"""A node's related rows, for a person to look at."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nodewise.io.reduce.gather import Gathered
from nodewise.io.tables.read import ROW_LABELS
from nodewise.io.tables.table import Table


@dataclass(frozen=True, eq=False)
class RelatedRows:
    path: str
    """Such as ``orders`` or ``authorship > papers``."""
    count: int
    rows: pd.DataFrame
    """Some of them, as text; under time, the latest first."""


@dataclass(frozen=True, eq=False)
class RelatedTable:
    path: str
    table: Table
    gathered: Gathered

    def of(self, node: int, most: int) -> RelatedRows:
        rows = self.gathered.rows[self.gathered.starts[node] : self.gathered.stops[node]]
        chosen = np.ascontiguousarray((rows[::-1] if len(self.gathered.times) else rows)[:most])
        cells = {
            name: [self.table.text(at, slice(row, row + 1))[0].as_py() for row in chosen.tolist()]
            for at, name in enumerate(self.table.names)
            if name != ROW_LABELS
        }
        return RelatedRows(self.path, len(rows), pd.DataFrame(cells, dtype=object))
